"""An evaluation as tables of text, for the terminal and for the report."""

from collections.abc import Iterator
from dataclasses import dataclass

from recdb.challenge import CATEGORIES
from recdb.evaluation.generation import KS, LENGTH, GenerationEvaluation
from recdb.evaluation.intervals import Estimate, Summary
from recdb.evaluation.results import Evaluation

HEADINGS = {
    "r_precision": "R-precision",
    "r_precision_tracks": "tracks only",
    "r_precision_paper": "paper's form",
    "ndcg": "NDCG",
    "clicks": "clicks",
}


@dataclass(frozen=True)
class Table:
    title: str
    rows: list[list[str]]

    def __str__(self) -> str:
        first, *others = (max(map(len, column)) for column in zip(*self.rows, strict=True))
        lines = ["  ".join([row[0].ljust(first), *map(str.rjust, row[1:], others)]) for row in self.rows]
        return "\n".join([self.title, *lines])


def summary_line(evaluation: Evaluation) -> str:
    seed = "" if evaluation.seed is None else f", seed {evaluation.seed}"
    queries = sum(evaluation.queries.values())
    return (
        f"{queries:,} queries from {evaluation.key.description}{seed}; {evaluation.level} level; ± is a 95% interval."
    )


def as_text(evaluation: Evaluation) -> str:
    return "\n\n".join(["\n".join([summary_line(evaluation), *evaluation.notes]), *map(str, tables(evaluation))])


def tables(evaluation: Evaluation) -> Iterator[Table]:
    for method, summary in evaluation.scores.items():
        yield _by_category(method, summary, evaluation.queries, signed=False)
    for method, summary in evaluation.differences.items():
        yield _by_category(f"{method} less {evaluation.first}, paired", summary, evaluation.queries, signed=True)
    for method, parts in evaluation.ablations.items():
        rows = [[part, *_cells(gain.mean, signed=True), _affected(gain)] for part, gain in parts.items()]
        yield Table(f"What each part adds to {method}, paired", [["part", *HEADINGS.values(), "categories"], *rows])
    if len(evaluation.scores) > 1:
        yield side_by_side(evaluation)


def side_by_side(evaluation: Evaluation) -> Table:
    rows = [
        [name, *_cells(evaluation.scores[name].mean, False), str(points)] for name, points in evaluation.borda.items()
    ]
    return Table("Side by side", [["method", *HEADINGS.values(), "Borda"], *rows])


def generation_text(evaluation: GenerationEvaluation) -> str:
    ranking, generation = [["method", *(f"at {k}" for k in KS)]], [["method", *(f"at {k}" for k in (*KS, LENGTH))]]
    generation[0] += ["leakage", "without negatives"]
    for name, scores in evaluation.scores.items():
        ranking.append([name, *(f"{value:.4f}" for value in scores.ranking.values())])
        values = [*scores.generation.values(), scores.leakage, scores.leakage_without_negatives]
        generation.append([name, *(f"{value:.4f}" for value in values)])
    inputs = ", ".join(f"{kind} {count:,}" for kind, count in evaluation.inputs.items())
    tables = (
        Table(f"Precision of the playlists ranked for {evaluation.tracks:,} hidden tracks", ranking),
        Table(
            f"Precision and leakage of {LENGTH} tracks generated for {evaluation.pairs:,} pairs of hidden playlists",
            generation,
        ),
    )
    return "\n\n".join([f"Tracks with each input: {inputs}.", *map(str, tables), *evaluation.notes])


def category_name(number: int) -> str:
    if number not in CATEGORIES:
        return "whole" if number == 0 else str(number)
    category = CATEGORIES[number]
    seeds = [f"{category.seeds} random" if category.scattered else f"first {category.seeds}"] * bool(category.seeds)
    return f"{number:>2} " + ", ".join(["title"] * category.titled + seeds)


def _by_category(title: str, summary: Summary, queries: dict[int, int], signed: bool) -> Table:
    rows = [
        [category_name(number), f"{queries[number]:,}", *_cells(found, signed)]
        for number, found in summary.categories.items()
    ]
    mean = ["mean", f"{sum(queries.values()):,}", *_cells(summary.mean, signed)]
    return Table(title, [["category", "queries", *HEADINGS.values()], *rows, mean])


def _cells(estimates: dict[str, Estimate], signed: bool) -> list[str]:
    cells = []
    for metric, found in estimates.items():
        digits = 2 if metric == "clicks" else 4
        cells.append(f"{found.value:{'+' * signed}z.{digits}f} ±{(found.high - found.low) / 2:.{digits}f}")
    return cells


def _affected(gain: Summary) -> str:
    return ",".join(str(number) for number, found in gain.categories.items() if found["ndcg"].value) or "none"
