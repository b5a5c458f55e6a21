"""A round's columns, and its stages as steps.

A group's round is one table of numbers, at [column, seat index]. A seat's index counts from 0.
A step asks some seats one question at the same time.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from agents.definitions import ACTION, BELIEF, MESSAGE, Definition, Stage

ACTIONS, PAYOFFS, FIRST_RESULT = range(3)  # columns of every table
ACTS, SPEAKS, GUESSES, ANSWERS = range(4)  # what a step asks; the last is any other stage
EACH_GROUP, EACH_SEAT, EACH_MATCHING_GROUP = range(3)  # who has a draw to themselves
REFEREE = 0  # in place of a seat's number: a viewer from whom nothing is hidden
NEVER = 2**15 - 1  # a step that never comes

PAYOFF, BELIEF_PAYOFF = "payoff", "belief_payoff"
KINDS = {ACTION: ACTS, MESSAGE: SPEAKS, BELIEF: GUESSES}


@dataclass(frozen=True)
class Step:
    stage: Stage
    seats: tuple[int, ...]  # those that are asked, if the stage's `when` holds for them
    condition: int = -1  # the index of the declared stage whose `when` applies


def columns_of(definition: Definition) -> tuple[str, ...]:
    """A game's own columns. Those of messages and beliefs follow them."""
    results = (f"={name}" for name in definition.results)
    return tuple(dict.fromkeys((ACTION, PAYOFF, *results, *definition.names)))


def steps_of(definition: Definition, players: int, messages: str, beliefs: bool) -> Iterator[Step]:
    everyone = tuple(range(1, players + 1))
    declared = [
        Step(stage, stage.who or everyone, index if stage.when else -1)
        for index, stage in enumerate(definition.stages)
    ]
    acting = [step for step in declared if step.stage.name == ACTION]
    for step in declared:
        if step is acting[0]:
            yield from _before_actions(definition, acting, messages, beliefs)
        if step.stage.in_turn:
            yield from (replace(step, seats=(seat,)) for seat in step.seats)
        else:
            yield step


def _before_actions(
    definition: Definition, acting: Sequence[Step], messages: str, beliefs: bool
) -> Iterator[Step]:
    """Messages and guesses come just before the first action, from the seats that will act."""
    # A later `when` may depend on an action, which is not known yet.
    asked = [
        step if step is acting[0] and not step.stage.in_turn else replace(step, condition=-1)
        for step in acting
    ]
    leader = min(asked, key=lambda step: step.seats[0])
    senders = {"intent": asked, "leader": [replace(leader, seats=leader.seats[:1])]}
    for step in senders.get(messages, ()):
        yield replace(step, stage=Stage(MESSAGE, step.stage.actions, step.seats))
    for step in asked if beliefs else ():
        assert definition.guesses, "Beliefs need one figure to guess."
        by_seat = {
            seat: definition.guesses_by_seat.get(seat, definition.guesses) for seat in step.seats
        }
        for guesses in dict.fromkeys(by_seat.values()):
            seats = tuple(seat for seat in by_seat if by_seat[seat] == guesses)
            yield Step(Stage(BELIEF, guesses, seats, shown="never"), seats, step.condition)
