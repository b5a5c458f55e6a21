"""A sweep's plot: the first varied key along the bottom, and a line for each value of the rest."""

import re
from collections.abc import Sequence
from textwrap import fill

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from coordlab.analysis.measures import leading, named
from coordlab.design import Block
from coordlab.inputs.spelling import spell
from coordlab.output.figures import COLOURS, MARKERS, new_figure, rendered, styled

# The panels of a sweep that has all the columns of one of these sets.
_USUAL_PANELS = (
    {
        "late_payoff": "Payoff in late rounds",
        "late_coordination": "Share of late rounds in which pairs meet",
        "late_alternation": "Share of pairs that take turns",
    },
    {
        "late_share_1": "Share of action 1 in late rounds",
        "late_payoff": "Payoff in late rounds",
        "late_coordination": "Share of late rounds in equilibrium",
    },
    {
        "late_action": "Effort in late rounds",
        "mean_payoff": "Mean payoff",
        "late_coordination": "Share of late rounds in agreement",
    },
)
_DASHES = ("-", "--", ":")
_MOST_NAMED = len(COLOURS) * len(_DASHES)


def plotted(summary: pd.DataFrame, keys: Sequence[str], block: Block, kind: str) -> bytes:
    """`block` is the measured block of the first cell."""
    usual = [each for each in _USUAL_PANELS if set(each) <= set(summary)]
    panels = usual[0] if usual else _panels(summary, block)
    with styled():
        return rendered(_draw(summary, keys, panels), kind)


def _panels(summary: pd.DataFrame, block: Block) -> dict[str, str]:
    """The report's leading outcomes, and then the payoff and efficiency, in the late rounds."""
    measures = named(block.game.payoffs.swept, block)
    names = dict.fromkeys([*leading(measures), "payoff", "efficiency"])
    shown = [name for name in names if name in measures and f"late_{name}" in summary][:3]
    return {f"late_{name}": f"{measures[name].label} in late rounds" for name in shown}


def _draw(summary: pd.DataFrame, keys: Sequence[str], panels: dict[str, str]) -> Figure:
    across, *rest = keys
    lines = list(summary.groupby(rest, sort=False, observed=True)) if rest else [((), summary)]
    has_legend = 1 < len(lines) <= _MOST_NAMED
    labels = [", ".join(map("{} = {}".format, rest, map(spell, mix))) for mix, _ in lines]
    columns = max(1, min(4, 130 // (8 + max(map(len, labels)))))
    figure = new_figure(10, 3.6 + has_legend * 0.2 * -(-len(lines) // columns), ncols=len(panels))
    for axes, (name, title) in zip(figure.axes, panels.items(), strict=True):
        for index, (_, rows) in enumerate(lines):
            style = _style(index) if len(lines) <= _MOST_NAMED else {"color": "grey", "alpha": 0.4}
            nudge = 0.4 * ((index + 0.5) / len(lines) - 0.5)
            _line(axes, rows, across, name, style | {"label": labels[index]}, nudge)
        axes.set(title=title, xlabel=across)
        if title.startswith("Share"):
            axes.set_ylim(-0.03, 1.03)
    if has_legend:
        handles, labels = figure.axes[0].get_legend_handles_labels()
        figure.legend(handles, labels, loc="outside lower center", ncols=columns)
    runs = summary["runs"].iloc[0]
    note = f"Means of {runs:,} runs, with 95% intervals" if runs > 1 else "One run in each cell"
    crowd = f". {len(lines):,} lines are too many to name" if len(lines) > _MOST_NAMED else ""
    figure.suptitle(note + crowd, x=0.01, ha="left", fontsize=9)
    return figure


def _style(index: int) -> dict[str, object]:
    turn, place = divmod(index, len(COLOURS))
    return {"color": COLOURS[place], "marker": MARKERS[place], "linestyle": _DASHES[turn]}


def _line(
    axes: Axes, rows: pd.DataFrame, across: str, name: str, style: dict, nudge: float
) -> None:
    if pd.api.types.is_numeric_dtype(rows[across]):
        rows = rows.sort_values(across)
        places = rows[across].to_numpy()
        if places.dtype.kind == "i":
            axes.xaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
    else:
        # Words have no order, so no line joins them, and their points stand side by side.
        places, style = np.arange(len(rows)) + nudge, style | {"linestyle": "none"}
        style.setdefault("marker", "o")
        words = [fill(re.sub("([:,+])", r"\1 ", word), 24) for word in rows[across]]
        axes.set_xticks(range(len(rows)), words, rotation=30, ha="right", rotation_mode="anchor")
        axes.set_xlim(-0.5, len(rows) - 0.5)
    axes.errorbar(places, rows[name], rows[f"{name}_margin"], markersize=4, linewidth=1.2, **style)
