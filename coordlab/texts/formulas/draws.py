"""A game's draws in words: how each comes about, and who is shown it."""

import math
from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import product

from agents import Game
from agents.definitions import Draw
from agents.formulas.cases import without_talk
from agents.formulas.outcomes import outcomes
from agents.formulas.terms import Scalar, Term
from coordlab.texts import wording_names as names
from coordlab.texts.formulas import members, naming, plain
from coordlab.texts.formulas.conditions import NoWordsError, constant
from coordlab.texts.formulas.quantities import ROUND, own_quantity
from coordlab.texts.game_texts import before_the_round
from coordlab.texts.language import show

_MOST_CASES = 24
_MOST_BRANCHES = 200  # ways in which chance can decide one draw
_MOST_VALUES = 24  # that are listed with their chances


def draw_sentences(game: Game, draw: Draw, rounds: range, one_block: bool) -> list[str]:
    try:
        chances = chance_sentences(game, draw, rounds)
    except NoWordsError:
        chances = []
    return [names.about(draw), *chances, *_sharing(game, draw, one_block), _sight(game, draw)]


def chance_sentences(game: Game, draw: Draw, rounds: range) -> list[str]:
    """Raises `NoWordsError`."""
    root = game.payoffs.formulas[f"draws.{draw.name}.value"].root
    if root.uses(ROUND):
        return [_by_round(game, draw, root, rounds)]
    try:
        return list(_by_case(game, draw, root, rounds))
    except NoWordsError:
        how = plain.say("It is {value}.", value=_phrase(game, root))
    if not draw.decimals:
        return [how, plain.say("It is rounded to a whole number.")]
    rounded = plain.say("It is rounded to {count} {count:decimal|decimals}.", count=draw.decimals)
    return [how, rounded]


def _is_random(term: Term) -> bool:
    return any(part.operation.startswith("draw_") for part in term.parts)


def _by_round(game: Game, draw: Draw, root: Term, rounds: range) -> str:
    """The order is not told: a researcher who lists values by round may mean them to be new."""
    if _is_random(root) or root.uses("scalar"):
        raise NoWordsError
    seats = members.everyone(game) if root.uses("seat") else [1]
    each = (own_quantity(before_the_round(game, seat), draw.name, rounds) for seat in seats)
    values = sorted({value for quantity in each for value in quantity.values})
    if not values or len(values) > _MOST_VALUES:
        raise NoWordsError
    words = [naming.word(game, draw.name, 1, value) for value in values]
    return plain.say(
        "It has been fixed in advance for each round, and is {values}.", values=plain.either(words)
    )


def _by_case(game: Game, draw: Draw, root: Term, rounds: range) -> Iterator[str]:
    """The chances of a few values, for each value of the earlier draws that it depends on."""
    earlier = [str(part.value) for part in root.parts if isinstance(part, Scalar)]
    values = [own_quantity(game, name, rounds).values for name in earlier]
    seats = members.everyone(game) if root.uses("seat") else [1]
    if not 0 < math.prod(map(len, values)) <= _MOST_CASES:
        raise NoWordsError
    sentences = []
    for case in product(*values):
        given = dict(zip(earlier, case, strict=True))
        by_words: dict[str, list[int]] = {}
        for seat in seats:
            chances = _chances_given(game.for_seat(seat), draw, given)
            by_words.setdefault(_chances(game, draw, seat, chances), []).append(seat)
        each = [
            plain.say("{value} for {who}", value=words, who=members.full_name(game, own))
            for words, own in by_words.items()
        ]
        value = "; ".join(each) if len(each) > 1 else next(iter(by_words))
        tests = [
            plain.say(
                "{name} is {value}",
                name=naming.quoted(naming.title(game, name)),
                value=naming.word(game, name, 1, number),
            )
            for name, number in given.items()
        ]
        if tests:
            sentences.append(
                plain.say("If {test}, it is {value}.", test=plain.both(tests), value=value)
            )
        else:
            sentences.append(plain.say("It is {value}.", value=value))
    yield from sentences


def _chances_given(game: Game, draw: Draw, given: Mapping[str, float]) -> Mapping[float, float]:
    referee = without_talk(game)
    for name, value in given.items():
        referee.table[referee.structure.column(name)] = value
    found = outcomes(referee, draw, _MOST_BRANCHES)
    if not found.complete or not 0 < len(found.chances) <= _MOST_VALUES:
        raise NoWordsError
    return found.chances


def _chances(game: Game, draw: Draw, seat: int, chances: Mapping[float, float]) -> str:
    words = {naming.word(game, draw.name, seat, v): chances[v] for v in sorted(chances)}
    if len(words) == 1:
        return next(iter(words))
    if math.isclose(min(words.values()), max(words.values())):
        return plain.say("{values}, each with the same chance", values=plain.either(list(words)))
    return plain.either([_with_chance(word, chance) for word, chance in words.items()])


def _with_chance(word: str, chance: float) -> str:
    """Out of 100, unless a small fraction is exact where that is not."""
    fraction = Fraction(chance).limit_denominator(100)
    part, whole = 100 * chance, 100
    if not math.isclose(part, round(part)) and math.isclose(fraction, chance):
        part, whole = fraction.numerator, fraction.denominator
    return plain.say("{value} (chance {part} in {whole})", value=word, part=part, whole=whole)


def _phrase(game: Game, term: Term) -> str:
    """A sum of numbers, earlier draws and random numbers."""
    if (number := constant(game, term)) is not None:
        return show(number)
    if isinstance(term, Scalar):
        return naming.quoted(naming.title(game, str(term.value)))
    if term.operation not in ("+", "-", "draw_uniform", "draw_normal", "draw_pick"):
        raise NoWordsError
    # Words have no brackets, so only the last term of a sum may be a phrase of several words.
    first, *_, last = term.arguments * 2
    is_sum = term.operation in ("+", "-")
    if term.operation == "+" and _is_random(first) and not _is_random(last):
        first, last = last, first
    is_nested = _is_random(first) if is_sum else any(map(_is_random, term.arguments))
    subtracts_sum = term.operation == "-" and last.operation in ("+", "-")
    if is_nested or (subtracts_sum and constant(game, last) is None):
        raise NoWordsError
    if term.operation == "draw_pick":
        values = plain.either([_phrase(game, each) for each in term.arguments])
        return plain.say("one of these, each with the same chance: {values}", values=values)
    words = {"first": _phrase(game, first), "last": _phrase(game, last)}
    if is_sum:
        if term.operation == "+":
            return plain.say("{first} plus {last}", **words)
        return plain.say("{first} minus {last}", **words)
    if term.operation == "draw_uniform":
        return plain.say(
            "a random value between {first} and {last}, with all values in that range equally "
            "likely",
            **words,
        )
    return plain.say(
        "a random value from a normal (bell-shaped) distribution with mean {first} and standard "
        "deviation {last}",
        **words,
    )


def _sharing(game: Game, draw: Draw, one_block: bool) -> list[str]:
    root = game.payoffs.formulas[f"draws.{draw.name}.value"].root
    if draw.each != "seat":
        whose = plain.say("It is the same for all members of your group.")
    elif _is_random(root):
        whose = plain.say("It is drawn separately for each member.")
    else:
        whose = plain.say("Each member has their own.") if draw.shown == "never" else ""
    if not _is_random(root):
        return [whose]
    if draw.every == "round":
        return [whose, plain.say("It is drawn anew in every round.")]
    if one_block:
        lasts = plain.say("It is drawn only once, for all rounds.")
    else:
        lasts = plain.say("It is drawn only once in each block, for all of its rounds.")
    if draw.each == "group" and game.rematched:
        moves = plain.say("In each round you get that of the group that you are drawn into.")
        return [whose, lasts, moves]
    return [whose, lasts]


def _sight(game: Game, draw: Draw) -> str:
    if draw.shown == "never":
        return plain.say("It is shown to nobody.")
    is_early = draw.shown == "before"
    when = plain.say("At the start of the round") if is_early else plain.say("Only after the round")
    if draw.to and len(draw.to) < game.players:
        who = members.full_name(game, draw.to)
        told = plain.say("{when}, this is shown to: {who}.", when=when, who=who)
        own = plain.say("Each sees only their own.") if draw.each == "seat" else ""
        return f"{told} {own}".strip()
    if draw.each == "seat":
        return plain.say("{when}, each member sees their own, and nobody else's.", when=when)
    return plain.say("{when}, this is shown to all members.", when=when)
