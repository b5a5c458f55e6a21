"""The section on one arm of a game that has no sections of its own: its settings, and its paths."""

import pandas as pd

from agents.games import Game
from coordlab.analysis.rules import typed_settings
from coordlab.inputs.spelling import spell
from coordlab.report.arms import Arm
from coordlab.report.details import MOST_ARMS_DRAWN, Details
from coordlab.report.document import Document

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
        if len(self.arm.scope.designs) <= MOST_ARMS_DRAWN:
            self.add_paths()
