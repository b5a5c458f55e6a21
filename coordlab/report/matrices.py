"""The sections on a matrix game."""

import pandas as pd
from matplotlib.figure import Figure

from agents.games import payoff
from coordlab.analysis import matrices
from coordlab.analysis.series import pure_equilibria
from coordlab.output.figures import new_figure
from coordlab.report.arms import Arm
from coordlab.report.details import Details
from coordlab.report.document import Document
from coordlab.report.drawing import MOST_LINES, WIDTH, line_style, round_axis
from coordlab.report.words import listed


class MatrixDetails(Details):
    title = "Matrix game"

    def __init__(self, document: Document, arm: Arm) -> None:
        super().__init__(document, arm)
        self.words = dict(enumerate(arm.block.design.labels, 1))
        self.equilibria = pure_equilibria(self.game)
        self.rules = f"The actions, from 1, are {listed(self.words.values())}."
        cells = [self._cell(*cell) for cell in self.equilibria]
        if len(cells) > 1:
            self.findings = [f"The pure equilibria are {listed(cells[:12])}."]
            if len(cells) > 12:
                self.findings = [f"The game has {len(cells)} pure equilibria."]
        else:
            self.findings = [
                f"The one pure equilibrium is {cells[0]}."
                if cells
                else "No pure equilibrium exists."
            ]

    def add(self) -> None:
        document, page, game, designs = self.document, self.page, self.game, self.arm.rounds
        page.heading("Payoffs and pure equilibria", 3)
        page.text(self.findings[0])
        rows = [
            [word, *(self._pays(one, other) for other in self.words)]
            for one, word in self.words.items()
        ]
        caption = "Seat 1's payoff (rows) and seat 2's (columns). A star marks a pure equilibrium."
        page.table(pd.DataFrame(rows, columns=["", *self.words.values()]), caption)
        stable = [(a, b, payoff(game, 1, a, b), payoff(game, 2, b, a)) for a, b in self.equilibria]
        names = ["action_1", "action_2", "payoff_1", "payoff_2"]
        document.save("equilibria", pd.DataFrame(stable, columns=names), "The pure equilibria.")

        page.heading("Actions, outcomes and efficiency by round", 3)
        actions, outcomes = matrices.actions_by_round(designs), matrices.outcomes_by_round(designs)
        efficiency = matrices.efficiency_by_round(designs)
        words = actions["action"].map(self.words)
        if "seat" in actions:
            words = "Seat " + actions["seat"].astype(str) + ": " + words
        cells = list(map(self._cell, outcomes["action_1"], outcomes["action_2"]))
        order = "in either order" if game.symmetric else "seat 1's first"
        self._shares("actions_by_round", actions, words, "The share of moves at each action.")
        self._shares(
            "outcomes_by_round", outcomes, cells, f"The share of pairs at each outcome, {order}."
        )
        with page.folded("Efficiency as a table"):
            document.table("efficiency_by_round", efficiency, "Efficiency by round.")

    def _shares(self, name: str, table: pd.DataFrame, labels: object, caption: str) -> None:
        lines = table.assign(line=labels).groupby("line", sort=False)  # type: ignore[arg-type]
        commonest = lines["share"].mean().nlargest(MOST_LINES).index
        shown = {str(label): rows for label, rows in lines if label in commonest}
        some = f" The {len(shown)} commonest are shown." if len(shown) < lines.ngroups else ""
        if shown:
            self.document.figure(name, _lines(shown), caption + some)
        with self.page.folded("The shares as a table"):
            self.document.table(name, table, caption)

    def _cell(self, one: int, other: int) -> str:
        return f"({self.words[one]}, {self.words[other]})"

    def _pays(self, one: int, other: int) -> str:
        both = f"{payoff(self.game, 1, one, other):g}, {payoff(self.game, 2, other, one):g}"
        return f"{both} ★" if (one, other) in self.equilibria else both


def _lines(shares: dict[str, pd.DataFrame]) -> Figure:
    figure = new_figure(WIDTH, max(2.8, 0.22 * len(shares) + 0.4))
    axes = figure.axes[0]
    for place, rows in enumerate(shares.values()):
        axes.plot(rows["round"], rows["share"], **line_style(place, len(rows)))
    axes.set(ylabel="Share", ylim=(-0.03, 1.03))
    round_axis(axes)
    figure.legend(axes.lines, list(shares), loc="outside right center")
    return figure
