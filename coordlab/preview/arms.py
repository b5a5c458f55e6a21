"""One treatment of one game, with the words that its participants read."""

from dataclasses import dataclass
from typing import Self

from coordlab.design import Design
from coordlab.design.checks import check_live
from coordlab.texts.game_texts import GameTexts
from coordlab.texts.study import current_study
from coordlab.texts.wording import Wording, read_wording


@dataclass(frozen=True)
class Arm:
    title: str
    design: Design
    texts: type[GameTexts]
    wording: Wording
    currency: str = ""

    @classmethod
    def checked(cls, design: Design, app: str = "", title: str = "") -> Self:
        """Read the words from the study's files, and refuse any mistake in them."""
        check_live(design)
        texts = current_study().module(f"{app or design.app}.texts").Texts
        return cls(
            title or cls.title_of(design.treatment), design, texts, read_wording(design, app)
        )

    @staticmethod
    def title_of(treatment: str) -> str:
        return f"Treatment {treatment}" if treatment else "The session"
