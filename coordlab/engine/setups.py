"""One game as one treatment of a session plays it. All cohorts of that treatment share it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from coordlab.design import Design
from coordlab.loading.designs import signature, stored
from coordlab.texts.wording import Wording, current_wording


@dataclass(eq=False)
class Setup:
    arm: int  # the treatment's place among those of the session, from 0
    part: int  # the app's place in `app_sequence`, from 0
    treatment: Design  # with all the session's seats, as the exports record it
    design: Design  # with the seats of one cohort
    app: str
    # The store replaces these two with the words that the session was created with.
    wording: Wording = field(default_factory=current_wording)
    fingerprint_of_words: str = ""

    @cached_property
    def stored(self) -> dict[str, Any]:
        """It is kept between calls, because every request saves and a design seldom changes."""
        return stored(self.treatment)

    @cached_property
    def signature(self) -> str:
        return signature(self.treatment)

    def change(self, settings: dict[str, Any]) -> None:
        self.treatment = self.treatment.model_copy(update=settings)
        self.design = self.design.model_copy(update=settings)
        for name in ("stored", "signature"):
            vars(self).pop(name, None)


def setups_of(arm: int, games: Sequence[tuple[int, Design]], seats: int) -> list[Setup]:
    """`games` are one treatment's designs, each with its app's place."""
    return [Setup(arm, part, own, own.for_seats(seats), own.app) for part, own in games]
