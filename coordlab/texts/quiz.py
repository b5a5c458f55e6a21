"""Quiz questions, and those on the rules that any game may have."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from html import escape

from coordlab.design import Design
from coordlab.texts.language import say, show
from coordlab.texts.numbers import readings
from coordlab.texts.wording_texts import spelling_aside

TOLERANCE = 0.0051  # so that an answer may be rounded to two decimals


@dataclass(frozen=True)
class QuizQuestion:
    text: str  # HTML, as is the hint
    answer: float  # with choices, one of their `values`
    hint: str
    choices: tuple[str, ...] = ()  # plain text
    # The `answer` and `given` with which quiz.toml would work out the same answer.
    recipe: Mapping[str, object] = field(default_factory=dict, compare=False)

    @property
    def are_numbers(self) -> bool:
        return all(map(readings, self.choices))

    @property
    def values(self) -> list[float]:
        """A number for each choice: the one that it states or, for words, its place from 1."""
        if self.are_numbers:
            return list(map(_as_we_write_it, self.choices))
        return list(range(1, len(self.choices) + 1))

    @property
    def right_answer(self) -> str:
        """As a person would see it, in plain text."""
        if not self.choices:
            return show(self.answer)
        distances = [abs(value - self.answer) for value in self.values]
        return self.choices[distances.index(min(distances))]

    @property
    def asked(self) -> str:
        """The text with its choices, as HTML, for a language model that answers with a number."""
        numbered = (f"{place} = {choice}" for place, choice in enumerate(self.choices, 1))
        listed = "; ".join(self.choices if self.are_numbers else numbered)
        return f"{self.text} ({escape(listed)})" if listed else self.text

    def accepts(self, typed: object) -> bool:
        """A form posts a choice's text."""
        if isinstance(typed, str) and any(same_choice(typed, each) for each in self.choices):
            return same_choice(typed, self.right_answer)
        return any(abs(number - self.answer) < TOLERANCE for number in readings(typed))


def same_choice(one: str, other: str) -> bool:
    return spelling_aside(one).casefold() == spelling_aside(other).casefold()


def _as_we_write_it(text: str) -> float:
    """Of the two readings of "1,000", the one that the study's language has."""
    return min(readings(text), key=lambda number: (show(number) != text, number))


def on_the_rules(design: Design) -> Iterator[QuizQuestion]:
    """The questions are on the first block, since later blocks' rules are not yet known."""
    game = design.rules
    if design.each_block[0].design.messages != "none":
        yield QuizQuestion(
            say("Must someone who sends a message choose what it says? Type 1 for yes, 0 for no."),
            0,
            say("Messages bind nobody."),
        )
    if game.beliefs:
        yield QuizQuestion(
            say("How many points does a right guess earn?"),
            game.belief_prize,
            say("Read the instructions under “Guesses”."),
            recipe={"answer": "belief_prize"},
        )
    if design.continuation:
        yield QuizQuestion(
            say(
                "Round {round} has just ended. What is the chance, out of 100, of another round?",
                round=game.rounds,
            ),
            100 * design.continuation,
            say("Read the instructions under “Rounds and groups”."),
            recipe={"answer": "100 * continuation"},
        )
    if design.pay != "all":
        yield QuizQuestion(
            say("How many rounds count for your payment?")
            if design.pay == "random_round"
            else say("How many blocks count for your payment?"),
            1,
            say("Read the instructions under “Payment”."),
        )
