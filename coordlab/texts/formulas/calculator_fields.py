"""The fields of a calculator, and some of its results for a reader who cannot operate it."""

import math
from collections.abc import Iterator, Mapping
from html import escape
from itertools import islice, product

from coordlab.texts.formulas import naming, plain
from coordlab.texts.formulas.payoff_tables import may_be_missing, sample
from coordlab.texts.formulas.quantities import Payoff, Quantity, Value
from coordlab.texts.game_texts import Variables
from coordlab.texts.language import show
from coordlab.texts.numbers import unmistakable

NOT_ASKED = "none"
_LONGEST_MENU = 25
_MOST_SAMPLES = 150


def fields(payoff: Payoff, known: Mapping[Quantity, Value]) -> Variables:
    """Variables for `lab/calculator.html`."""
    asked, given = [], [("seat", str(payoff.game.seat))]
    given += [("round", str(payoff.game.round))] if payoff.of_one_round else []
    for index, quantity in enumerate(payoff.quantities):
        if quantity in known:
            given.append((str(index), as_sent(known[quantity])))
            continue
        options = [
            (as_sent(value), escape(naming.value_word(payoff.game, quantity, value)))
            for value in _menu(payoff, quantity)
        ]
        label = escape(naming.name_of(payoff, quantity))
        signed = quantity.lowest < 0 or may_be_missing(payoff, quantity)  # a phone must offer "-"
        asked.append({"key": index, "label": label, "options": options, "signed": signed})
    notes = dict.fromkeys(naming.legend(payoff.game, quantity) for quantity in payoff.quantities)
    typed = [each for each in payoff.quantities if each not in known and not _menu(payoff, each)]
    if any(repeats(payoff, quantity) for quantity in typed):
        notes[plain.say("An empty box for a member counts as the same as the box above it.")] = None
    if any(may_be_missing(payoff, quantity) for quantity in typed):
        notes[plain.say("Type a dash (-) where nobody is asked.")] = None
    return {"asked": asked, "given": given, "note": escape(" ".join(filter(None, notes)))}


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
    free = [quantity for quantity in unknown if not repeats(payoff, quantity)]

    def grid(count: int) -> list[tuple[float, ...]]:
        return [example_values(quantity, count) for quantity in free]

    fits = (n for n in range(21, 2, -1) if math.prod(map(len, grid(n))) <= _MOST_SAMPLES)
    for values in product(*grid(next(fits, 2))):
        case: dict[Quantity, Value] = dict(zip(free, values, strict=True))
        for index, quantity in enumerate(unknown):
            case.setdefault(quantity, case.get(unknown[index - 1]))
        yield case


def as_sent(value: Value) -> str:
    return NOT_ASKED if value is None else unmistakable(round(float(value), 9))


def _menu(payoff: Payoff, quantity: Quantity) -> list[Value]:
    """The values to pick from, or none if the number is typed."""
    values = quantity.values
    words = (naming.value_word(payoff.game, quantity, value) for value in values[:1] + values[-1:])
    are_numbers = list(words) == list(map(show, values[:1] + values[-1:]))
    if not values or (len(values) > _LONGEST_MENU and are_numbers):
        return []
    return [*values, None] if may_be_missing(payoff, quantity) else [*values]


def repeats(payoff: Payoff, quantity: Quantity) -> bool:
    """Whether it is one member's answer, and follows another member's to the same question."""
    index = payoff.quantities.index(quantity)
    pair = payoff.quantities[max(index - 1, 0) : index + 1]
    alike = {(each.column, each.values, each.lowest, each.highest) for each in pair}
    return len(pair) == 2 and len(alike) == 1 and all(q.figure and not q.sums_up for q in pair)
