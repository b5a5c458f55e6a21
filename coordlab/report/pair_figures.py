"""Figures of pairs in the battle of the sexes."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from agents.forms.battles import favourite
from agents.games import Game
from coordlab.analysis.measures import LAST_ROUNDS
from coordlab.analysis.samples import GROUP
from coordlab.analysis.series import PATTERNS
from coordlab.output.figures import COLOURS, MARKERS, new_figure
from coordlab.report.drawing import (
    GREY,
    MOST_ROWS,
    WIDTH,
    evenly,
    group_name,
    label_bands,
    round_axis,
)

_MOST_NAMED = 60
PATTERN_COLOURS = (*COLOURS[:3], "#222222")
OUTCOME_COLOURS = (COLOURS[0], COLOURS[1], "#222222", "#dcdcdc")


def triangles(pairs: pd.DataFrame, game: Game) -> Figure:
    kinds = pairs.groupby("kind")
    rows, columns = (2, 2) if kinds.ngroups == 4 else (1, kinds.ngroups)
    height = 0.5 + rows * min(4, WIDTH / columns + 0.2)
    figure = new_figure(WIDTH, height, nrows=rows, ncols=columns)
    for axes, (kind, ours) in zip(figure.axes, kinds, strict=True):
        _triangle(axes, ours, game)
        names = ("Person", "Agent") if kind == "person-agent" else ("Seat 1", "Seat 2")
        axes.set(title=f"{kind} ({len(ours):,})".capitalize(), aspect="equal")
        axes.set(xlabel=f"{names[0]}'s mean payoff", ylabel=f"{names[1]}'s mean payoff")
    legend = [
        Line2D([], [], ls="", color=colour, marker=marker, label=_words(pattern))
        for pattern, colour, marker in zip(PATTERNS, PATTERN_COLOURS, MARKERS, strict=False)
    ]
    figure.legend(handles=legend, loc="outside lower center", ncols=4)
    return figure


def _triangle(axes: Axes, pairs: pd.DataFrame, game: Game) -> None:
    high, low, miss = game.payoffs.high, game.payoffs.low, game.payoffs.miss
    axes.fill([miss, high, low], [miss, low, high], facecolor="#f3f5f7", edgecolor=GREY, lw=0.8)
    swapped = pairs["person_seat"].eq(2).fillna(False).to_numpy(bool)[:, None]
    payoffs = pairs[["payoff_1", "payoff_2"]].to_numpy()
    grain = (high - miss) / 300  # points this near look like one
    points = pd.DataFrame((np.where(swapped, payoffs[:, ::-1], payoffs) / grain).round() * grain)
    counts = points.assign(pattern=pairs["pattern"].to_numpy()).value_counts()
    stacks = counts[counts > 0].reset_index()
    sizes = (22 if len(pairs) > 50 else 40) * stacks["count"] ** min(
        1, np.log(10) / np.log(stacks["count"].max() + 1)
    )
    for pattern, colour, marker in zip(PATTERNS, PATTERN_COLOURS, MARKERS, strict=False):
        ours = stacks["pattern"] == pattern
        axes.scatter(
            stacks.loc[ours, 0], stacks.loc[ours, 1], sizes[ours], color=colour, marker=marker,
            alpha=0.8, edgecolors="white", linewidths=0.4,
        )  # fmt: skip
    limits = (miss - 0.08 * (high - miss), high + 0.08 * (high - miss))
    axes.set(xlim=limits, ylim=limits, xticks=[miss, low, high], yticks=[miss, low, high])


def strips(rounds: pd.DataFrame, pairs: pd.DataFrame, game: Game) -> tuple[Figure, str]:
    """The figure and its caption, for pairs of one kind. A cell's colour gives both moves."""
    kind, fixed_length = rounds["kind"].iloc[0], rounds["round"].max() <= game.rounds
    game = game.with_terms(rounds=max(game.rounds, rounds["round"].max()))
    liked = {seat: favourite(game, seat) for seat in (1, 2)}
    insists = [(rounds[f"action_{seat}"] - liked[seat]).abs() < 0.5 for seat in (1, 2)]
    winner, sides = rounds["winner"], ("Seat 1's", "Seat 2's")
    if kind == "person-agent":
        winner = winner.where(rounds["human_1"], (3 - winner) % 3)
        sides = ("The person's", "The agent's")
    outcome = np.select([winner == 1, winner == 2, insists[0] & insists[1]], [0, 1, 2], 3)
    cells = rounds.assign(outcome=outcome, by_agent=1.0 - (rounds["human_1"] & rounds["human_2"]))
    order = rounds[GROUP].drop_duplicates().merge(pairs, how="left", on=GROUP)
    order = order.sort_values(["pattern", "payoff_1", "payoff_2"], ascending=[True, False, False])
    shown = order.iloc[evenly(len(order), MOST_ROWS)].set_index(GROUP)
    cells = cells.set_index(GROUP).loc[lambda table: table.index.isin(shown.index)]

    def grid(column: str) -> pd.DataFrame:
        table = cells.set_index("round", append=True)[column].unstack("round")
        return table.reindex(index=shown.index, columns=range(1, game.rounds + 1))

    named = len(shown) <= _MOST_NAMED
    figure = new_figure(WIDTH, 1.3 + (0.13 * max(2, len(shown)) if named else 5.5))
    axes = figure.axes[0]
    axes.imshow(
        grid("outcome"), cmap=ListedColormap(OUTCOME_COLOURS), vmin=0, vmax=3, aspect="auto",
        interpolation="nearest", extent=(0.5, game.rounds + 0.5, len(shown) - 0.5, -0.5),
    )  # fmt: skip
    axes.set_title(f"{kind} pairs".capitalize())
    round_axis(axes)
    caption = "Each row is a pair, in order of pattern."
    if fixed_length and game.rounds > LAST_ROUNDS:
        axes.axvline(game.rounds - LAST_ROUNDS + 0.5, color="white", lw=1.5, ls="--")
        caption += " Patterns are judged to the right of the dashed line."
    patterns = shown["pattern"].astype(object).fillna("unfinished").map(_words)
    if named:
        names = [
            f"{group_name(*pair)}  {word}" for pair, word in zip(shown.index, patterns, strict=True)
        ]
        axes.set_yticks(range(len(shown)), names, fontsize=7)
        axes.hlines(np.arange(1, len(shown)) - 0.5, 0.5, game.rounds + 0.5, "white", lw=1.5)
        caption += " Labels give session/block/group."
        if kind == "interrupted":
            row, column = np.nonzero(grid("by_agent").to_numpy() == 1)
            axes.scatter(column + 1, row, s=10, color="white", edgecolors="black", lw=0.4)
            caption += " A dot marks a round in which an agent moved."
    else:
        label_bands(axes, patterns, "white")
        if len(shown) < len(order):
            caption += f" {len(shown)} of {len(order):,} are shown."
    missed = "Both gave way" if game.levels else "Other miss"
    labels = [*(f"{side} favourite" for side in sides), "Both insisted", missed]
    legend = [Patch(color=c, label=label) for c, label in zip(OUTCOME_COLOURS, labels, strict=True)]
    figure.legend(handles=legend, loc="outside lower center", ncols=4)
    return figure, caption


def _words(pattern: str) -> str:
    return pattern.replace("_", " ")
