"""What the report says about one arm by itself. Its measures decide which subclass says it."""

import numpy as np

from agents.games import Game
from coordlab.analysis.scope import blocks_in_words
from coordlab.loading.designs import PRESETS, load_design
from coordlab.report.arms import Arm
from coordlab.report.document import Document
from coordlab.report.path_figures import draw_paths
from coordlab.report.pooling import play_settings
from coordlab.report.words import count

MOST_ARMS_DRAWN = 8  # with paths, unless these are of efforts: each figure takes time


class Details:
    rules: str  # what the game pays

    def __init__(self, document: Document, arm: Arm) -> None:
        self.document, self.page, self.arm = document, document.page, arm
        self.game, self.most_rounds = arm.block.game, arm.block.most_rounds
        self.findings: list[str] = []  # for the top of the page
        self.methods: list[str] = []

    @staticmethod
    def title(game: Game) -> str:
        raise NotImplementedError

    def add(self) -> None:
        """Add the arm's sections. This is called only if the measured block was played."""
        raise NotImplementedError

    def add_paths(self) -> None:
        self.page.heading("Each group's path", 3)
        with self.document.about(self.arm.folder, ""):  # it has all blocks, measured or not
            self.document.figure("group_paths", *draw_paths(self.arm))

    @property
    def blocks_note(self) -> str:
        """For each caption: the blocks that it is about, if the design has several."""
        design = self.arm.design
        if len(design.each_block) == 1:
            return ""
        return f"{blocks_in_words(self.arm.scope.blocks(design)).capitalize()}."

    def is_preset(self) -> bool:
        """Whether this is the design of the paper from which the game comes."""
        design = self.arm.design
        return design.game in PRESETS and play_settings(design) == play_settings(
            load_design(design.game)
        )

    def cut_short(self) -> list[str]:
        rounds = self.game.rounds
        short = sum(
            int(np.sum(each.largest_by_group(each.round) < rounds)) for each in self.arm.rounds
        )
        if not short:
            return []
        return [
            f"{count(short, 'group')} stopped before round {rounds} in {self.arm.name}. The late "
            "rounds are the last ones of the design, so such a group may have no late outcome."
        ]
