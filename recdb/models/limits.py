"""The values that each parameter may take."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    least: float
    most: float
    whole: bool = False

    def allows(self, value: float) -> bool:
        return self.least <= value <= self.most and (not self.whole or value == int(value))

    def __str__(self) -> str:
        return f"a {'whole ' * self.whole}number from {self.least:g} to {self.most:g}"


_COUNT, _SWITCH, _SHARE, _WEIGHT = Limits(1, 20_000, True), Limits(0, 1, True), Limits(0, 1), Limits(0, 10**6)
LIMITS = {
    **dict.fromkeys(("depth", "k", "candidates", "seeds", "tracks"), _COUNT),
    **dict.fromkeys(("by_sum", "late"), _SWITCH),
    **dict.fromkeys(("alpha", "beta", "discount"), _SHARE),
    **dict.fromkeys(("weight", "shrink", "cluster_1", "cluster_2", "cluster_3", "cluster_4"), _WEIGHT),
    "power": Limits(0.05, 5),
    "distance_power": Limits(0, 5),
    "recent": Limits(0, 20_000, True),
}
