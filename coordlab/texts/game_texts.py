"""One seat's game in words and tables. Each app's `texts.py` fills in its own family of games."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from html import escape
from typing import Any, ClassVar, Self

from agents import Game
from agents.definitions import ACTION, BELIEF, MESSAGE
from agents.games import BEFORE_THE_ROUND, at_step
from agents.referee import BELIEF_TOLERANCE
from agents.stages import PAYOFF, REFEREE
from coordlab.design import Block, Design
from coordlab.play.board import Seen
from coordlab.texts import answers, rendering
from coordlab.texts import wording_names as names
from coordlab.texts.language import Html, say
from coordlab.texts.quiz import QuizQuestion
from coordlab.texts.tables import preview, slider, uses_slider

# What a template is filled with, by name.
Variables = dict[str, Any]
# Some of what a seat is shown: under each heading, one or more values. Both are HTML.
Facts = dict[str, list[str]]


def before_the_round(game: Game, seat: int) -> Game:
    """The game as a seat meets it, with no draw and no answer."""
    blank = game._replace(step=BEFORE_THE_ROUND, table=game.structure.blank_table(), first=0)
    return blank.for_seat(seat)


@dataclass(frozen=True)
class Played:
    """A settled round, as one seat knows it."""

    game: Game
    taken_over: bool = False

    @classmethod
    def of(cls, seen: Seen) -> Self:
        return cls(seen.game, seen.taken_over)

    @property
    def round(self) -> int:
        """In its block."""
        return self.game.round

    @property
    def own(self) -> float:
        """The action, in a game that asks every seat for one."""
        action = self.game.value(ACTION)
        assert action is not None
        return self.game.plain(action)

    @property
    def others(self) -> list[float]:
        """The feedback."""
        return self.game.others

    @property
    def points(self) -> float | None:
        """None if they are not shown."""
        return self.game.value(PAYOFF)


@dataclass(frozen=True)
class GameTexts(ABC):
    design: Design  # of one treatment
    game: Game  # as this seat meets it, with only what the seat is shown
    group: int = 1

    choice_template: ClassVar[str] = "lab/choice.html"
    result_template: ClassVar[str] = "lab/result.html"
    has_calculator: ClassVar[bool] = False

    @classmethod
    def example(cls, design: Design, block: Block) -> Self:
        """The game from which a block's instructions take their table, examples and quiz."""
        return cls(design, block.game)

    @classmethod
    def template(cls, name: str) -> str:
        """One of the app's own templates."""
        return f"{cls.__module__.partition('.')[0]}/{name}.html"

    @classmethod
    def unstated(cls, design: Design) -> list[str]:
        """For the experimenter: each rule of one treatment that our instructions cannot state."""
        return []

    @property
    def block(self) -> Block:
        return self.design.each_block[self.game.block - 1]

    @property
    def role(self) -> str | int | None:
        """The design's name for the seat's role, in a game whose instructions speak of roles."""
        return None

    @property
    def role_name(self) -> str:
        """What participants call the role, as plain text."""
        return names.role(self.role) if self.role else ""

    @property
    def is_for_everyone(self) -> bool:
        """Whether the texts speak to no seat in particular, as first instructions may."""
        return self.game.viewer == REFEREE

    def choosing(self, seat: int | None = None) -> Self:
        """The same round at the moment when a seat, by default this one, chooses its action."""
        seat = seat or self.game.seat
        step = int(self.game.structure.place_at[seat - 1].home)
        return replace(self, game=self.game._replace(step=step).for_seat(seat))

    def before_the_round(self) -> Self:
        """The same seat and round, with none of its draws and answers."""
        return replace(self, game=before_the_round(self.game, self.game.seat))

    def guessing(self) -> Self:
        """The same round at the moment when the seat makes its guess, if it is asked for one."""
        steps = enumerate(self.game.structure.steps)
        own = (n for n, step in steps if step.stage.name == BELIEF and self.game.seat in step.seats)
        step = next(own, None)
        return self if step is None else replace(self, game=at_step(self.game, step))

    # The present question.

    @property
    def names_actions(self) -> bool:
        """Whether its answers are shown as words, and not as numbers."""
        return bool(self.game.labels)

    @property
    def asks_by_slider(self) -> bool:
        return uses_slider(self.game)

    def actions(self) -> list[float]:
        """Its answers in the order in which they are shown, or none if any number will do."""
        return self.game.actions

    def word(self, action: float) -> str:
        """What people call an answer, as plain text."""
        return answers.word(self.game.question, action, self.game.stage)

    def label(self, action: float) -> str:
        """The same as HTML."""
        return escape(self.word(action))

    def keys(self) -> list[str]:
        """The key on the keyboard for each answer."""
        return [self.word(action) for action in self.actions()]

    def question(self) -> str:
        if self.game.stage == MESSAGE:
            return say("Your message: what do you intend to choose?")
        return self.guess_prompt() if self.game.stage == BELIEF else self.prompt()

    def prompt(self) -> str:
        return say("Make your choice") if self.game.labels else say("Choose your number")

    def refusal(self) -> str:
        return answers.refusal(self.game.question)

    def control(self, name: str, prompt: str, previewed: bool = False) -> Variables:
        """Variables for `choice_template`, which asks for an answer in the form's field `name`."""
        if self.asks_by_slider:
            given = self.given() if previewed else ""
            shown = preview(self.game) if given else {}
            return {"slider": slider(self.game, name, prompt) | {"given": given} | shown}
        options = [
            (action, self.label(action), escape(key))
            for action, key in zip(self.actions(), self.keys(), strict=True)
        ]
        words = any(len(self.word(action)) > 3 for action in self.actions())
        return {"slider": None, "name": name, "prompt": prompt, "options": options, "words": words}

    def given(self) -> str:
        """The heading of the cases for which the slider previews the points, if it does."""
        return say("If the other chooses")

    # The round so far.

    def place(self) -> list[str]:
        """Who the reader is in the group, for the line below a page's title."""
        return [say("You have role {role}", role=self.role_name)] if self.role else []

    def known(self) -> Facts:
        """The draws and the answers that the seat has been shown, besides messages."""
        return {}

    def notes(self) -> list[str]:
        """Sentences on the present question."""
        return []

    def sample_points(self) -> str:
        """What a language model reads in place of the page's calculator, as plain text."""
        return ""

    def network(self) -> str:
        """A picture of the group's network as HTML, if it has one."""
        return ""

    def talk(self) -> Facts:
        """This round's messages."""
        game, facts = self.game, Facts()
        sent = [
            seat for seat in range(1, game.players + 1) if game.value(MESSAGE, seat) is not None
        ]
        for seat in sorted(sent, key=lambda seat: seat != game.seat):
            if seat == game.seat:
                heading = say("Your message")
            elif game.structure.messages == "leader":
                heading = say("The sender's message")
            else:
                heading = say(
                    "The other {count:member's message|members' messages}", count=len(game.heard)
                )
            message = game.value(MESSAGE, seat)
            assert message is not None
            facts.setdefault(heading, []).append(self.message_label(seat, message))
        return facts

    def message_label(self, seat: int, message: float) -> str:
        return self.choosing(seat).label(message)

    # The instructions.

    def payoff_table(self) -> Html:
        return Html(rendering.render(self.template("table"), {"table": self.table()}))

    def arrangements(self) -> Variables:
        """Further variables of `lab/arrangements.html`, which follows a researcher's own rules."""
        game = self.guessing().game
        return {
            "guess_rule": Html(self.guess_rule()) if game.beliefs else "",
            "leeway": 0 if game.levels else BELIEF_TOLERANCE * (game.highest - game.lowest),
            "has_roles": self.role is not None,
            "own_role": self.role_name,
            "has_numbers": False,
            "has_sides": False,
            "some_only_watch": False,
            "table_stays": False,
            "has_practice_table": False,
        }

    def rules(self) -> Variables:
        """Further variables of the app's `rules.html`."""
        return {}

    # What each family of games supplies.

    @abstractmethod
    def table(self) -> Variables:
        """The variable `table` of the app's `table.html`."""

    @abstractmethod
    def all_tables(self) -> list[Variables]:
        """Each table that some seat may meet in this block."""

    @abstractmethod
    def quiz(self) -> list[QuizQuestion]: ...

    @abstractmethod
    def guess_prompt(self) -> str: ...

    @abstractmethod
    def guess_rule(self) -> str:
        """What the instructions say is to be guessed."""

    @abstractmethod
    def seen(self, played: Played) -> Facts:
        """What a settled round shows, besides the seat's points."""

    def outcome(self, past: Sequence[Played]) -> Variables:
        """Further variables of `result_template`, which shows the last of the rounds."""
        return {}
