"""The report's figures, as SVG."""

import io
from collections.abc import Iterator

import matplotlib as mpl
import numpy as np
from matplotlib.artist import setp
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from recdb.evaluation.intervals import Estimate, Summary
from recdb.evaluation.results import Evaluation
from recdb.evaluation.tables import HEADINGS

SHOWN = ("r_precision", "ndcg", "clicks")
STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "recdb",
    "text.parse_math": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
}
WIDTH = 10


def figures(evaluation: Evaluation, heterogeneity: dict[str, np.ndarray]) -> Iterator[tuple[str, str, str]]:
    """Each figure's heading, caption and SVG."""
    with mpl.rc_context(STYLE):  # type: ignore[arg-type]
        yield (
            "Metrics by category",
            "Whiskers are 95% intervals. Fewer clicks are better.",
            _svg(_by_category(evaluation)),
        )
        for method, parts in evaluation.ablations.items():
            caption = "The score with each part less the score without it, as a mean over all categories."
            yield f"Ablations of {method}", caption, _svg(_ablations(parts))
        caption = "ArH = log2(distinct tracks / distinct artists) of long playlists, under three ways to sample them."
        if heterogeneity:
            yield "Artist heterogeneity", caption, _svg(_heterogeneity(heterogeneity))
        caption = "The share of known tracks that any list holds, and how popular the listed and hidden tracks are."
        yield "Catalogue coverage and popularity bias", caption, _svg(_exposure(evaluation))


def _by_category(evaluation: Evaluation) -> Figure:
    figure = Figure((WIDTH, 3.4), layout="constrained")
    labels, width = [*map(str, evaluation.queries), "all"], 0.8 / len(evaluation.scores)
    for axes, metric in zip(figure.subplots(1, len(SHOWN)), SHOWN, strict=True):
        for number, (method, summary) in enumerate(evaluation.scores.items()):
            values, errors = _with_errors([found[metric] for found in (*summary.categories.values(), summary.mean)])
            places = np.arange(len(labels)) - 0.4 + width * (number + 0.5)
            axes.bar(places, values, width, yerr=errors, label=method, error_kw={"linewidth": 0.7})
        axes.set(title=HEADINGS[metric], xlabel="category")
        axes.set_xticks(range(len(labels)), ["whole" if label == "0" else label for label in labels], fontsize=8)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=5)
    return figure


def _ablations(parts: dict[str, Summary]) -> Figure:
    figure = Figure((WIDTH, 0.8 + 0.24 * len(parts)), layout="constrained")
    for axes, metric in zip(figure.subplots(1, len(SHOWN), sharey=True), SHOWN, strict=True):
        values, errors = _with_errors([gain.mean[metric] for gain in parts.values()])
        axes.barh(list(parts), values, xerr=errors, error_kw={"linewidth": 0.7})
        axes.axvline(0, color="black", linewidth=0.7)
        axes.set(title=HEADINGS[metric], ylim=(len(parts) - 0.4, -0.6))
        axes.locator_params(axis="x", nbins=5)
    return figure


def _heterogeneity(samplings: dict[str, np.ndarray]) -> Figure:
    figure = Figure((WIDTH, 3.2), layout="constrained")
    axes, random = figure.subplots(), np.random.default_rng(0)
    for place, values in enumerate(samplings.values()):
        if np.ptp(values):
            setp(axes.violinplot(values, [place], widths=0.8, showextrema=False)["bodies"], color="0.6")
        axes.scatter(place + random.uniform(-0.2, 0.2, len(values)), values, s=3, alpha=0.5, linewidths=0)
    axes.set_xticks(range(len(samplings)), [f"{name}\nmean {values.mean():.2f}" for name, values in samplings.items()])
    axes.set(ylabel="ArH")
    return figure


def _exposure(evaluation: Evaluation) -> Figure:
    figure = Figure((WIDTH, 3.2), layout="constrained")
    coverage, bias = figure.subplots(1, 2, width_ratios=(2, 3))
    popularity, answers = evaluation.key.popularity, evaluation.key.answers
    played = popularity > 0
    for method, counts in evaluation.exposure.items():
        coverage.bar_label(coverage.barh(method, np.mean(counts[played] > 0), 0.6), fmt="{:.1%}", padding=3)
    coverage.set(title="Coverage", xlim=(0, 1.1), ylim=(len(evaluation.exposure) - 0.3, -0.7))
    coverage.xaxis.set_major_formatter(PercentFormatter(1))

    hidden = np.bincount(answers.indices, minlength=len(popularity))
    for name, counts in (*evaluation.exposure.items(), ("hidden tracks", hidden)):
        shares = np.cumsum(np.bincount(popularity.astype(int), counts)) / max(counts.sum(), 1)
        style = {"color": "black", "linestyle": "--"} if counts is hidden else {}
        bias.plot(np.arange(1, len(shares)), shares[1:], label=name, **style)
    bias.set(title="Popularity bias", xscale="log", xlabel="playlists that hold the track", ylabel="share at or below")
    bias.xaxis.set_major_formatter("{x:,.0f}")
    bias.yaxis.set_major_formatter(PercentFormatter(1))
    bias.legend()
    return figure


def _with_errors(estimates: list[Estimate]) -> tuple[np.ndarray, np.ndarray]:
    values, lows, highs = np.array([(found.value, found.low, found.high) for found in estimates]).T
    return values, np.maximum([values - lows, highs - values], 0)


def _svg(figure: Figure) -> str:
    output = io.StringIO()
    figure.savefig(output, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    return output.getvalue()[output.getvalue().index("<svg") :]
