"""The calculator with which people work out points that no table shows.

A page sends back the numbers that were typed, with those that it was given. So the server needs
nothing but the rules, and can give nothing away that is hidden in the round.
"""

import math
from collections.abc import Iterator, Mapping
from html import escape
from itertools import islice, product

from coordlab.texts.formulas import naming, plain
from coordlab.texts.formulas.payoff_tables import may_be_missing, sample
from coordlab.texts.formulas.quantities import Payoff, Quantity, Value, payoff_of
from coordlab.texts.game_texts import GameTexts, Variables
from coordlab.texts.language import show
from coordlab.texts.numbers import readings, unmistakable

_NOT_ASKED = "none"
_LONGEST_MENU = 25
_ROUNDING = 0.0051  # a listed value may be typed with two decimals
_MOST_SAMPLES = 150


def fields(payoff: Payoff, known: Mapping[Quantity, Value]) -> Variables:
    """Variables for `lab/calculator.html`."""
    asked, given = [], [("seat", str(payoff.game.seat))]
    given += [("round", str(payoff.game.round))] if payoff.of_one_round else []
    for index, quantity in enumerate(payoff.quantities):
        if quantity in known:
            given.append((str(index), _sent(known[quantity])))
            continue
        options = [
            (_sent(value), escape(naming.value_word(payoff.game, quantity, value)))
            for value in _menu(payoff, quantity)
        ]
        label = escape(naming.name_of(payoff, quantity))
        signed = quantity.lowest < 0 or may_be_missing(payoff, quantity)  # a phone must offer "-"
        asked.append({"key": index, "label": label, "options": options, "signed": signed})
    notes = dict.fromkeys(naming.legend(payoff.game, quantity) for quantity in payoff.quantities)
    typed = [each for each in payoff.quantities if each not in known and not _menu(payoff, each)]
    if any(_repeats(payoff, quantity) for quantity in typed):
        notes[plain.say("An empty box for a member counts as the same as the box above it.")] = None
    if any(may_be_missing(payoff, quantity) for quantity in typed):
        notes[plain.say("Type a dash (-) where nobody is asked.")] = None
    return {"asked": asked, "given": given, "note": escape(" ".join(filter(None, notes)))}


def reply(texts: GameTexts, query: Mapping[str, str]) -> dict[str, str]:
    """`text` is for the person. `wrong` is the key of a field that cannot be used, if any."""
    if not (payoff := _payoff_meant(texts, query)):
        return {"text": plain.say("The calculator cannot be reached. Please try again.")}
    values: dict[Quantity, Value] = {}
    for index, quantity in enumerate(payoff.quantities):
        typed = query.get(str(index), "").strip()
        if not typed and _repeats(payoff, quantity):
            typed = _sent(values[payoff.quantities[index - 1]])
        if not typed:
            return {"text": plain.say("Fill in every box to see your points.")}
        if typed in (_NOT_ASKED, "-") and may_be_missing(payoff, quantity):
            values[quantity] = None
        elif len(meant := _possible(quantity, typed)) == 1:
            values[quantity] = meant.pop()
        else:
            return {"text": _refusal(payoff, quantity, bool(meant)), "wrong": str(index)}
    points = payoff.points(values)
    if points is None:
        return {"text": plain.say("These numbers cannot occur together.")}
    return {"text": plain.say("Your points would be {points}.", points=points)}


def samples(payoff: Payoff, known: Mapping[Quantity, Value]) -> str:
    """Some of what the calculator gives, as a table in plain text, for a language model."""
    unknown = [quantity for quantity in payoff.quantities if quantity not in known]
    heads = [naming.name_of(payoff, quantity) for quantity in unknown]
    lines = [
        plain.say("In place of the calculator, here are your points in some cases."),
        f"| {' | '.join([*heads, plain.say('Your points')])} |",
    ]
    for case in islice(_cases(payoff, unknown), _MOST_SAMPLES):
        if (points := payoff.points({**known, **case})) is not None:
            words = [naming.value_word(payoff.game, each, case[each]) for each in unknown]
            lines.append(f"| {' | '.join([*words, show(points)])} |")
    return "\n".join(lines)


def example_values(quantity: Quantity, count: int) -> tuple[float, ...]:
    """Like `sample`, also for a number that has no lowest or highest value."""
    if math.isfinite(quantity.highest - quantity.lowest):
        return sample(quantity, count)
    return tuple(float(n) for n in range(count) if quantity.lowest <= n <= quantity.highest)


def _cases(payoff: Payoff, unknown: list[Quantity]) -> Iterator[dict[Quantity, Value]]:
    """A grid of values, as fine as it can be. Like members all give the same answer in it."""
    free = [quantity for quantity in unknown if not _repeats(payoff, quantity)]

    def grid(count: int) -> list[tuple[float, ...]]:
        return [example_values(quantity, count) for quantity in free]

    fits = (n for n in range(21, 2, -1) if math.prod(map(len, grid(n))) <= _MOST_SAMPLES)
    for values in product(*grid(next(fits, 2))):
        case: dict[Quantity, Value] = dict(zip(free, values, strict=True))
        for index, quantity in enumerate(unknown):
            case.setdefault(quantity, case.get(unknown[index - 1]))
        yield case


def _payoff_meant(texts: GameTexts, query: Mapping[str, str]) -> Payoff | None:
    """Instructions have a calculator for each role. In a round, a person has only their own."""
    game, rounds = texts.game, range(1, texts.block.most_rounds + 1)
    seats = range(1, game.players + 1) if texts.is_for_everyone else [game.seat]
    seat = next((seat for seat in seats if str(seat) == query.get("seat")), None)
    round = next((round for round in rounds if str(round) == query.get("round")), None)
    return payoff_of(texts.block, seat, round) if seat and texts.has_calculator else None


def _sent(value: Value) -> str:
    return _NOT_ASKED if value is None else unmistakable(round(float(value), 9))


def _menu(payoff: Payoff, quantity: Quantity) -> list[Value]:
    """The values to pick from, or none if the number is typed."""
    values = quantity.values
    words = (naming.value_word(payoff.game, quantity, value) for value in values[:1] + values[-1:])
    are_numbers = list(words) == list(map(show, values[:1] + values[-1:]))
    if not values or (len(values) > _LONGEST_MENU and are_numbers):
        return []
    return [*values, None] if may_be_missing(payoff, quantity) else [*values]


def _repeats(payoff: Payoff, quantity: Quantity) -> bool:
    """Whether it is one member's answer, and follows another member's to the same question."""
    index = payoff.quantities.index(quantity)
    pair = payoff.quantities[max(index - 1, 0) : index + 1]
    alike = {(each.column, each.values, each.lowest, each.highest) for each in pair}
    return len(pair) == 2 and len(alike) == 1 and all(q.figure and not q.sums_up for q in pair)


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
