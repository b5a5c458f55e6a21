"""One seat's game in words and tables. Each app's `texts.py` fills in its own family of games."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import Any, ClassVar, Self

from agents import Game
from coordlab.design import Block, Design
from coordlab.play.board import Seen
from coordlab.texts.language import say, show
from coordlab.texts.quiz import QuizQuestion
from coordlab.texts.tables import slider, uses_slider

# What a template is filled with, by name.
Variables = dict[str, Any]


@dataclass(frozen=True)
class Played:
    """A settled round, as one seat knows it."""

    round: int  # in its block
    own: float
    others: Sequence[float]  # the feedback
    points: float
    taken_over: bool = False

    @classmethod
    def of(cls, seen: Seen) -> Self:
        return cls(seen.game.round, seen.own, seen.others, seen.points, seen.taken_over)


@dataclass(frozen=True)
class GameTexts(ABC):
    design: Design  # of one treatment
    game: Game  # as this seat meets it
    group: int = 1

    choice_template: ClassVar[str] = "lab/choice.html"
    names_actions: ClassVar[bool] = (
        False  # whether discrete actions are shown as words, not numbers
    )

    @classmethod
    def example(cls, design: Design, block: Block) -> Self:
        """The game from which a block's instructions take their table, examples and quiz."""
        return cls(design, block.game)

    @classmethod
    def template(cls, name: str) -> str:
        """One of the app's own templates."""
        return f"{cls.__module__.partition('.')[0]}/{name}.html"

    @property
    def block(self) -> Block:
        return self.design.each_block[self.game.block - 1]

    @property
    def role(self) -> int | None:
        """The seat's role, in a game whose instructions speak of roles."""
        return None

    # Naming and asking for an action.

    def actions(self) -> list[int]:
        """A discrete game's actions, in the order in which they are shown."""
        return self.game.actions

    def word(self, action: float) -> str:
        """What people call an action, as plain text."""
        return show(action)

    def label(self, action: float) -> str:
        """The same as HTML."""
        return escape(self.word(action))

    def keys(self) -> list[str]:
        """The key on the keyboard for each action."""
        return [self.word(action) for action in self.actions()]

    def prompt(self) -> str:
        return say("Choose your number")

    def refusal(self) -> str:
        limits = {"lowest": self.game.lowest, "highest": self.game.highest}
        if self.game.levels:
            return say("Please choose a whole number from {lowest} to {highest}.", **limits)
        return say("Please choose a number from {lowest} to {highest}.", **limits)

    def control(self, name: str, prompt: str, previewed: bool = False) -> Variables:
        """Variables for `choice_template`, which asks for an action in the form's field `name`."""
        if uses_slider(self.game):
            given = self.given() if previewed else ""
            return {"slider": slider(self.game) | {"name": name, "label": prompt, "given": given}}
        options = [
            (action, self.label(action), escape(key))
            for action, key in zip(self.actions(), self.keys(), strict=True)
        ]
        words = any(len(self.word(action)) > 3 for action in self.actions())
        return {"slider": None, "name": name, "prompt": prompt, "options": options, "words": words}

    def given(self) -> str:
        """The heading of the cases for which the slider previews the points."""
        return say("If the other chooses")

    # What each family of games supplies.

    @abstractmethod
    def table(self) -> Variables:
        """The variable `table` of the app's `table.html`."""

    @abstractmethod
    def all_tables(self) -> list[Variables]:
        """Each table that some seat may meet in this block."""

    def rules(self) -> Variables:
        """Further variables of the app's `rules.html`."""
        return {}

    @abstractmethod
    def quiz(self) -> list[QuizQuestion]: ...

    @abstractmethod
    def guess_prompt(self) -> str: ...

    @abstractmethod
    def seen(self, played: Played) -> dict[str, list[str]]:
        """A round's choices as far as the feedback shows them, as HTML under their headings."""

    def outcome(self, past: Sequence[Played]) -> Variables:
        """Further variables of the app's `Outcome.html`, which shows the last of the rounds."""
        return {}
