"""The section on one arm of a game that has no sections of its own: its settings, and its paths."""

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.colors import BoundaryNorm, ListedColormap
from matplotlib.figure import Figure

from agents.definitions import ACTION
from agents.games import Game
from coordlab.analysis.rounds import Rounds
from coordlab.analysis.rules import typed_settings
from coordlab.analysis.seats import Question, action_range, questions
from coordlab.inputs.spelling import spell
from coordlab.output.figures import COLOURS, Margins, new_figure
from coordlab.report.arms import Arm
from coordlab.report.details import Details
from coordlab.report.document import Document
from coordlab.report.drawing import MOST_ROWS, WIDTH, evenly, group_name, label_bands, round_axis

_SEATS_SHOWN = 100  # in the figure of paths, unless one group has more
_MOST_ARMS_DRAWN = 8  # each figure takes a third of a second
_LONGEST_VALUE = 600  # characters of a setting


class GeneralDetails(Details):
    @staticmethod
    def title(game: Game) -> str:
        return "Game by formula"

    def __init__(self, document: Document, arm: Arm) -> None:
        super().__init__(document, arm)
        self.rules = ""

    def add(self) -> None:
        design = self.arm.block.design
        usual = typed_settings(type(design)())
        rows = [
            (key, text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}…")
            for key, value in typed_settings(design).items()
            if key == "feedback" or key.partition(".")[0] in design.payoff_keys
            if (text := spell(value, ", ")) and (key == "feedback" or value != usual.get(key))
        ]
        self.page.table(pd.DataFrame(rows, columns=["Setting", "Value"]), "The game's settings.")
        has_paths = self.arm.block.most_rounds > 1 and not self.arm.rounds[0].redrawn
        if has_paths and len(self.arm.scope.designs) <= _MOST_ARMS_DRAWN:
            self.document.figure("seat_paths", *_paths(self.arm.rounds[0]))


def _paths(rounds: Rounds) -> tuple[Figure, str]:
    """A row of colours for each seat of some groups, and the caption."""
    groups = rounds.first_entries
    shown = evenly(len(groups), max(1, _SEATS_SHOWN // rounds.game.players))
    moves = pd.DataFrame(
        {
            "group": rounds.lasting.repeat(rounds.sizes),
            "seat": rounds.column("seat"),
            "round": rounds.round.repeat(rounds.sizes),
            "action": rounds.column(ACTION),
        }
    )
    lists = [each for each in questions(rounds.game, by_role=False) if each.name == ACTION]
    moves = moves[moves["group"].isin(shown)]
    if lists[0].role or len(lists[0].seats) < rounds.game.players:
        moves = moves[moves["seat"].isin(lists[0].seats)]
    last = int(rounds.round.max())
    grid = moves.pivot(index=["group", "seat"], columns="round", values="action")
    grid = grid.reindex(columns=range(1, last + 1)).iloc[evenly(len(grid), MOST_ROWS)]
    height = float(np.clip(0.9 + 0.06 * len(grid), 2.2, 6))
    figure = new_figure(WIDTH, height, Margins(left=1.2, right=0.6))
    axes = figure.axes[0]
    image = axes.imshow(
        grid, aspect="auto", interpolation="nearest", **_colours(lists[0], rounds.game),
        extent=(0.5, last + 0.5, len(grid) - 0.5, -0.5),
    )  # fmt: skip
    places = rounds.places(groups).iloc[grid.index.get_level_values("group")]
    label_bands(axes, pd.Series([group_name(*place) for place in places.to_numpy()]), "white")
    round_axis(axes)
    axes.set_title(lists[0].title + (f", {lists[0].role}" if lists[0].role else ""))
    scale = figure.colorbar(image, fraction=0.05, pad=0.02)
    if _has_few_labels(lists[0]):
        scale.set_ticks(list(lists[0].labels), labels=[w[:10] for w in lists[0].labels.values()])
    caption = (
        "Each seat's action, including agents' moves. Each band is a group, with its seats in "
        "order from the top. Its label is session/block/group. A white cell has no action."
    )
    if len(shown) < len(groups):
        caption += f" {len(shown):,} of the {len(groups):,} groups are shown."
    if rounds.game.players > MOST_ROWS:
        caption += f" {MOST_ROWS} of the group's seats are shown, at even distances."
    return figure, caption


def _has_few_labels(question: Question) -> bool:
    return 1 < len(question.actions.labels) <= len(COLOURS)


def _colours(question: Question, game: Game) -> dict:
    if not _has_few_labels(question):
        lowest, highest = action_range(game)
        return {"cmap": colormaps["viridis"], "vmin": lowest, "vmax": highest}
    values = np.array(question.actions.values)
    middles = (values[1:] + values[:-1]) / 2
    edges = [2 * values[0] - middles[0], *middles, 2 * values[-1] - middles[-1]]
    return {
        "cmap": ListedColormap(COLOURS[: len(values)]),
        "norm": BoundaryNorm(edges, len(values)),
    }
