"""A design in plain English, so that the experimenter sees what the settings were taken to mean."""

from collections.abc import Iterator
from typing import Any

from coordlab import money
from coordlab.design import Design
from coordlab.lab.language import Money, fill, show, speaking
from coordlab.lab.tables import formula, landmarks


def describe(design: Design, currency: str = "") -> list[str]:
    """Sentences of plain text, to be escaped for a page. The currency defaults to the study's."""
    with speaking("en"):
        return [*_seats(design), *_game(design), *_clocks(design), *_payment(design, currency)]


def _sentence(text: str, design: Design, **values: Any) -> str:
    return fill(text, lambda name: values[name] if name in values else getattr(design, name))


def _seats(design: Design) -> Iterator[str]:
    yield _sentence(
        "{participants} seats form {groups} {groups:group|groups} of {group_size}: "
        "{people} for people and {agent_seats} for agents.",
        design,
        people=design.participants - design.agent_seats,
    )
    yield _sentence(
        "Play lasts {periods} {periods:round|rounds}"
        + (", in {blocks} blocks of {rounds}." if design.blocks > 1 else "."),
        design,
    )
    if design.groups > 1:
        yield f"Groups are drawn at random for each {design.matching}."
    yield f"The agent {design.agent} plays empty seats, and for people who are away."


def _game(design: Design) -> Iterator[str]:
    game = design.rules
    if design.game == "battle_of_sexes":
        yield _sentence(
            "Partners choose {choice}. Meeting at one's own favourite pays {high} "
            "{high:point|points}, meeting at the partner's {low}, and not meeting {miss}.",
            design,
            choice="any number from 0 to 1" if design.continuous else "red or green",
            high=game.high,
            low=game.low,
            miss=game.miss,
        )
        return
    kind = "any number" if design.continuous else "a whole number"
    yield _sentence("An effort is {kind} from {lowest} to {highest}.", design, kind=kind)
    several = len(design.costs) > 1
    cost = (-1.0, "cost × own effort") if several else (-game.cost, "own effort")
    terms = [(game.benefit, "the group's minimum"), cost, (game.constant, "")]
    yield f"A round's points are {formula(terms)}."
    if several:
        costs = "; ".join(map(show, design.costs))
        yield f"{len(design.costs)} costs are dealt to the groups, once in each block: {costs}."
    seen = "everyone's effort" if design.feedback == "all" else "the minimum alone"
    yield f"After each round, people see {seen}."


def _clocks(design: Design) -> Iterator[str]:
    yield _sentence(
        "People have {reading_seconds} s for the instructions and quiz, and {decision_seconds} s "
        "for each decision. The lobby waits for {lobby_seconds} s at most.",
        design,
    )


def _payment(design: Design, currency: str) -> Iterator[str]:
    yield _sentence(
        "The fee is {fee}. {points_per_unit} {points_per_unit:point earns|points earn} {unit}, "
        "rounded up to a multiple of {cash}.",
        design,
        fee=Money(design.participation_fee, currency),
        unit=Money(1, currency),
        cash=Money(design.cash_unit, currency),
    )
    games = [design.rules._replace(cost=cost) for cost in design.costs]
    marks = landmarks(design.rules)
    points = [game.payoff(own, [other]) for game in games for own in marks for other in marks]
    least, most = (money.amount(design, end(points) * design.periods) for end in (min, max))
    yield (
        f"Someone who plays every round is paid from {show(Money(least, currency))} "
        f"to {show(Money(most, currency))}, the fee included."
    )
    if design.completion_url:
        yield f"At the end, people are sent to {design.completion_url}"
