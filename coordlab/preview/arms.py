"""One treatment of one game, with the words that its participants read."""

from dataclasses import dataclass
from typing import Self

from coordlab.design import Design
from coordlab.design.checks import check_live
from coordlab.texts.game_texts import GameTexts
from coordlab.texts.study import current_study
from coordlab.texts.wording import Wording
from coordlab.texts.wording_checks import checked_wording, untold


@dataclass(frozen=True)
class Arm:
    design: Design
    texts: type[GameTexts]
    wording: Wording
    currency: str = ""
    app: str = ""  # it is named only where a session has several games

    @classmethod
    def checked(cls, design: Design, app: str = "") -> Self:
        """Read the words from the study's files, and refuse any mistake in them."""
        check_live(design)
        texts = texts_of(app or design.app)
        return cls(design, texts, checked_wording(texts, design, for_people=False))

    @property
    def title(self) -> str:
        title = f"Treatment {self.design.treatment}" if self.design.treatment else "The session"
        return f"{title}: {self.app}" if self.app else title

    @property
    def missing_rules(self) -> list[str]:
        """What the instructions leave out. People cannot play until the researcher states it."""
        return list(map(str, untold(self.texts, self.design, self.wording)))


def texts_of(app: str) -> type[GameTexts]:
    return current_study().module(f"{app}.texts").Texts
