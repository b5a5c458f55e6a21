"""What the report says about one part by itself. Each form of game has a subclass."""

import numpy as np

from coordlab.loading.designs import PRESETS, load_design
from coordlab.report.document import Document
from coordlab.report.parts import Part, pooling_key
from coordlab.report.words import count


class Details:
    title: str  # of the game; {} stands for its statistic
    rules: str  # what it pays

    def __init__(self, document: Document, part: Part) -> None:
        self.document, self.page, self.part = document, document.page, part
        self.game, self.most_rounds = part.measured.game, part.measured.most_rounds
        self.findings: list[str] = []  # for the top of the page
        self.methods: list[str] = []

    def add(self) -> None:
        """The part's sections. It is called only if the measured block was played."""
        raise NotImplementedError

    def is_preset(self) -> bool:
        """Whether this is the design of the paper from which the game comes."""
        design = self.part.design
        return design.game in PRESETS and pooling_key(design) == pooling_key(
            load_design(design.game)
        )

    def cut_short(self) -> list[str]:
        short = sum(
            int(np.sum(each.largest_by_group(each.round) < self.game.rounds))
            for each in self.part.rounds
        )
        return [
            f"{count(short, 'group')} stopped before round {self.game.rounds} in {self.part.name}. "
            "Late rounds are the last of the design, so such a group may have no late outcome."
        ] if short else []  # fmt: skip
