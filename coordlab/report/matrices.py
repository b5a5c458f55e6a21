"""The sections on a matrix game."""

import pandas as pd

from agents.games import Game
from coordlab.analysis import matrices
from coordlab.analysis.series import pure_equilibria
from coordlab.report.arms import Arm
from coordlab.report.details import MOST_ARMS_DRAWN, Details
from coordlab.report.document import Document
from coordlab.report.drawing import MOST_LINES
from coordlab.report.line_figures import draw_shares
from coordlab.report.words import listed


class MatrixDetails(Details):
    @staticmethod
    def title(game: Game) -> str:
        return "Matrix game"

    def __init__(self, document: Document, arm: Arm) -> None:
        super().__init__(document, arm)
        self.seats = self.game.for_seat(1), self.game.for_seat(2)
        self.rows, self.columns = (dict(enumerate(seat.labels, 1)) for seat in self.seats)
        self.equilibria = pure_equilibria(self.game)
        self.rules = f"The actions, from 1, are {listed(self.rows.values())}."
        if self.rows != self.columns:
            self.rules = (
                f"Seat 1's actions, from 1, are {listed(self.rows.values())}. "
                f"Seat 2's are {listed(self.columns.values())}."
            )

    def add(self) -> None:
        document, page, game, designs = self.document, self.page, self.game, self.arm.rounds
        page.heading("Payoffs and pure equilibria", 3)
        rows = [
            [word, *(self._pays(one, other) for other in self.columns)]
            for one, word in self.rows.items()
        ]
        caption = "Seat 1's payoff (rows) and seat 2's (columns). A star marks a pure equilibrium."
        page.table(pd.DataFrame(rows, columns=["", *self.columns.values()]), caption)
        stable = [(*cell, *self._payoffs(*cell)) for cell in self.equilibria]
        names = ["action_1", "action_2", "payoff_1", "payoff_2"]
        document.save("equilibria", pd.DataFrame(stable, columns=names), "The pure equilibria.")

        page.heading("Actions, outcomes and efficiency by round", 3)
        actions, outcomes = matrices.actions_by_round(designs), matrices.outcomes_by_round(designs)
        efficiency = matrices.efficiency_by_round(designs)
        words = actions["action"].map(self.rows)
        if "seat" in actions:
            words = words.where(actions["seat"] == 1, actions["action"].map(self.columns))
            words = "Seat " + actions["seat"].astype(str) + ": " + words
        cells = list(map(self._cell, outcomes["action_1"], outcomes["action_2"]))
        order = "in either order" if matrices.is_symmetric(game) else "seat 1's first"
        self._shares("actions_by_round", actions, words, "The share of moves at each action.")
        self._shares(
            "outcomes_by_round", outcomes, cells, f"The share of pairs at each outcome, {order}."
        )
        with page.folded("Efficiency as a table"):
            document.table("efficiency_by_round", efficiency, "Efficiency by round.")
        if len(self.arm.scope.designs) <= MOST_ARMS_DRAWN:
            self.add_paths()

    def _shares(self, name: str, table: pd.DataFrame, labels: object, caption: str) -> None:
        lines = table.assign(line=labels).groupby("line", sort=False)  # type: ignore[arg-type]
        commonest = lines["share"].mean().nlargest(MOST_LINES).index
        shown = {str(label): rows for label, rows in lines if label in commonest}
        some = f" The {len(shown)} commonest are shown." if len(shown) < lines.ngroups else ""
        if shown:
            self.document.figure(name, draw_shares("Share", shown, "share"), caption + some)
        with self.page.folded("The shares as a table"):
            self.document.table(name, table, caption)

    def _cell(self, one: int, other: int) -> str:
        return f"({self.rows[one]}, {self.columns[other]})"

    def _payoffs(self, one: int, other: int) -> tuple[float, float]:
        return self.seats[0].payoff(one, [other]), self.seats[1].payoff(other, [one])

    def _pays(self, one: int, other: int) -> str:
        both = "{:g}, {:g}".format(*self._payoffs(one, other))
        return f"{both} ★" if (one, other) in self.equilibria else both
