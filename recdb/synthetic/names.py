"""Made-up names and URIs that follow from a number, so that none needs storing."""

from string import ascii_letters, digits

import numpy as np

from recdb.synthetic.corpus import TASTES

ADJECTIVES = (
    "Amber Bitter Blue Brave Broken Burning Copper Crooked Distant Electric Empty Faded Frozen Gentle Golden Hollow "
    "Honest Idle Lonely Lost Lucky Midnight Neon Northern Open Paper Quiet Restless Rolling Secret Silver Slow "
    "Sudden Sweet Velvet Wild Wooden"
).split()
NOUNS = (
    "Anchor Arrow Avenue Balloon Bridge Canyon Carousel Compass Daylight Echo Ember Engine Feather Fever Garden "
    "Harbour Heart Highway Horizon Island Lantern Letter Meadow Mirror Moon Ocean Orchard Parade Radio River Shadow "
    "Signal Skyline Sparrow Static Station Thunder Tide Valley Window Winter"
).split()
ENSEMBLES = "Band Brothers Choir Club Collective Crew Duo Kids Machine Orchestra Project Quartet Sisters".split()
GENRES = "pop rap country rock indie house soul jazz folk metal latin reggae blues punk disco gospel".split()
STYLES = "new classic mellow dark summer underground".split()
OCCASIONS = "chill party workout roadtrip study throwbacks favourites morning sleep wedding".split()
BASE62 = np.frombuffer((digits + ascii_letters).encode(), np.uint8)


def uris(kind: str, numbers: np.ndarray) -> list[str]:
    """Well-formed Spotify URIs, which differ as the numbers do."""
    # Multiplying by an odd number loses nothing, and 11 digits in base 62 hold all 64 bits.
    halves = [_scrambled(numbers, len(kind) + salt) for salt in (0, 100)]
    places = np.uint64(62) ** np.arange(11, dtype=np.uint64)
    characters = BASE62[np.hstack([half[:, None] // places % np.uint64(62) for half in halves])]
    return [f"spotify:{kind}:{code}" for code in characters.view("S22").ravel().astype(str).tolist()]


def names(kind: str, numbers: np.ndarray) -> list[str]:
    lists = [ADJECTIVES, NOUNS, *{"artist": [ENSEMBLES], "album": [], "track": [NOUNS]}[kind]]
    draws = _scrambled(numbers, len(kind)) >> np.uint64(24)
    words = [
        np.array(words, object)[(draws >> np.uint64(7 * place)) % np.uint64(len(words))]
        for place, words in enumerate(lists)
    ]
    return list(map(" ".join, zip(*words, strict=True)))


def title(taste: int, random: np.random.Generator) -> str:
    """A title as people write them: often telling, sometimes vague, in any case, now and then spaced or an emoji."""
    genre, style = GENRES[taste % len(GENRES)], STYLES[taste * len(STYLES) // TASTES]
    occasion = OCCASIONS[(taste + random.geometric(0.5)) % len(OCCASIONS)]
    forms = [
        f"{style} {genre}",
        f"{style.title()} {genre.title()}!",
        genre.upper(),
        f"{genre} {occasion}",
        occasion,
        f"{occasion}{random.integers(2010, 2018)}",
        " ".join(genre),
        chr(0x1F330 + taste % 64),
    ]
    return forms[random.choice(len(forms), p=(0.25, 0.15, 0.15, 0.15, 0.15, 0.09, 0.03, 0.03))]


def _scrambled(numbers: np.ndarray, salt: int) -> np.ndarray:
    return (numbers.astype(np.uint64) + np.uint64(salt << 32)) * np.uint64(0x9E3779B97F4A7C15)
