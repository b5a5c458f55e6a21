"""The calculator with which people work out points that no table shows.

A page sends back the numbers that were typed, with those that it was given. So the server needs
nothing but the rules, and can give nothing away that is hidden in the round.
"""

import math
from collections.abc import Mapping

from coordlab.texts.formulas import naming, plain
from coordlab.texts.formulas.calculator_fields import NOT_ASKED, as_sent, repeats
from coordlab.texts.formulas.payoff_tables import may_be_missing
from coordlab.texts.formulas.quantities import Payoff, Quantity, Value, payoff_of
from coordlab.texts.game_texts import GameTexts
from coordlab.texts.numbers import readings

_ROUNDING = 0.0051  # a listed value may be typed with two decimals


def reply(texts: GameTexts, query: Mapping[str, str]) -> dict[str, str]:
    """`text` is for the person. `wrong` is the key of a field that cannot be used, if any."""
    if not (payoff := _payoff_meant(texts, query)):
        return {"text": plain.say("The calculator cannot be reached. Please try again.")}
    values: dict[Quantity, Value] = {}
    for index, quantity in enumerate(payoff.quantities):
        typed = query.get(str(index), "").strip()
        if not typed and repeats(payoff, quantity):
            typed = as_sent(values[payoff.quantities[index - 1]])
        if not typed:
            return {"text": plain.say("Fill in every box to see your points.")}
        if typed in (NOT_ASKED, "-") and may_be_missing(payoff, quantity):
            values[quantity] = None
        elif len(meant := _possible(quantity, typed)) == 1:
            values[quantity] = meant.pop()
        else:
            return {"text": _refusal(payoff, quantity, bool(meant)), "wrong": str(index)}
    points = payoff.points(values)
    if points is None:
        return {"text": plain.say("These numbers cannot occur together.")}
    return {"text": plain.say("Your points would be {points}.", points=points)}


def _payoff_meant(texts: GameTexts, query: Mapping[str, str]) -> Payoff | None:
    """Instructions have a calculator for each role. In a round, a person has only their own."""
    game, rounds = texts.game, range(1, texts.block.most_rounds + 1)
    seats = range(1, game.players + 1) if texts.is_for_everyone else [game.seat]
    seat = next((seat for seat in seats if str(seat) == query.get("seat")), None)
    round = next((round for round in rounds if str(round) == query.get("round")), None)
    return payoff_of(texts.block, seat, round) if seat and texts.has_calculator else None


def _possible(quantity: Quantity, typed: str) -> set[float]:
    """Each of the quantity's values that the text can mean."""
    meant = set()
    for number in readings(typed):
        nearest = min(quantity.values, key=lambda value: abs(value - number), default=math.inf)
        is_mean = quantity.figure is not None and quantity.figure.function == "mean"
        if abs(nearest - number) < _ROUNDING:
            meant.add(nearest)
        elif quantity.lowest <= number <= quantity.highest and (is_mean or not quantity.values):
            meant.add(number)
    return meant


def _refusal(payoff: Payoff, quantity: Quantity, is_ambiguous: bool) -> str:
    name = naming.name_of(payoff, quantity)
    if is_ambiguous:
        problem = plain.say(
            "That can be read as two different numbers. Please leave out the mark between "
            "thousands, or add a 0 after the last decimal."
        )
    elif math.isfinite(quantity.highest - quantity.lowest):
        problem = plain.say(
            "Please type one of the possible numbers from {lowest} to {highest}.",
            lowest=quantity.lowest,
            highest=quantity.highest,
        )
    else:
        problem = plain.say("Please type a number.")
    return f"{name}: {problem}"
