"""Quiz questions, and those on the rules that any game may have."""

from collections.abc import Iterator
from dataclasses import dataclass

from coordlab.design import Design
from coordlab.texts.language import say
from coordlab.texts.numbers import readings


@dataclass(frozen=True)
class QuizQuestion:
    text: str
    answer: float
    hint: str

    def accepts(self, typed: object) -> bool:
        return any(abs(number - self.answer) < 0.0051 for number in readings(typed))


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
        )
    if design.continuation:
        yield QuizQuestion(
            say(
                "Round {round} has just ended. What is the chance, out of 100, of another round?",
                round=game.rounds,
            ),
            100 * design.continuation,
            say("Read the instructions under “Rounds and groups”."),
        )
    if design.pay != "all":
        yield QuizQuestion(
            say("How many rounds count for your payment?")
            if design.pay == "random_round"
            else say("How many blocks count for your payment?"),
            1,
            say("Read the instructions under “Payment”."),
        )
