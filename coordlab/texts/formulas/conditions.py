"""A stage's `when`: whether it holds as far as a reader can tell, and what it says in words."""

import math
from collections.abc import Iterable
from itertools import groupby

from agents import Game
from agents.definitions import ACTION, Stage
from agents.formulas.outcomes import evaluate
from agents.formulas.terms import MEMBER, Aggregate, Scalar, Term
from agents.stages import REFEREE
from coordlab.texts import wording_names as names
from coordlab.texts.formulas import members, naming, plain
from coordlab.texts.formulas.quantities import ROUND, actions_of, stages_named, when_of
from coordlab.texts.language import show

_MOST_STRETCHES = 30  # of rounds with the same members
_SIGNS = {
    "equal": "==", "unequal": "!=", "less": "<", "at_most": "<=", "greater": ">", "at_least": ">=",
}  # fmt: skip
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_NEGATED = {"==": "!=", "!=": "==", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_OF_THE_ROUND = ("scalar", "aggregate", "own", "plays")


class NoWordsError(Exception):
    """A formula is of a kind that we cannot put into words."""


def is_asked(game: Game, stage: Stage, seat: int, rounds: Iterable[int]) -> bool | None:
    """None if the game's table does not tell, or if it differs between the rounds."""
    if stage.who is not None and seat not in stage.who:
        return False
    if not stage.when:
        return True
    root, reader = when_of(game, stage), game._replace(seat=seat, viewer=REFEREE)
    each = rounds if root.uses(ROUND) else [game.round]
    verdicts = {_holds(root, reader._replace(round=round)) for round in each}
    return verdicts.pop() if len(verdicts) == 1 else None


def _holds(term: Term, game: Game) -> bool | None:
    """One false half settles an `and`, and one true half an `or`, whatever the other half is."""
    if term.operation == "either":
        test, then, otherwise = term.arguments
        verdict = _holds(test, game)
        if_true = True if then == test else _holds(then, game)
        if_false = False if otherwise == test else _holds(otherwise, game)
        if verdict is None:
            return if_true if if_true == if_false else None
        return if_true if verdict else if_false
    scalars = (part for part in term.parts if isinstance(part, Scalar))
    is_open = any(math.isnan(evaluate(scalar, game, {})) for scalar in scalars)
    if is_open or term.uses("aggregate", "own", "plays"):
        return None
    return bool(evaluate(term, game, {}))


def who_is_asked(game: Game, stage: Stage, rounds: range) -> list[str]:
    """Sentences for the instructions. Raises `NoWordsError`."""
    seats = stage.who or members.everyone(game)
    if stage.when and not when_of(game, stage).uses(*_OF_THE_ROUND):
        return _by_round(game, stage, rounds)
    who = members.full_name(game, seats)
    if not stage.when:
        return [
            plain.capital(plain.say("{who} {count:chooses|choose}.", who=who, count=len(seats)))
        ]
    test = _test(game, when_of(game, stage), seats[0])
    return [
        plain.say("Who may be asked: {who}.", who=who),
        plain.say("A member is asked only if this holds: {test}.", test=test),
    ]


def constant(game: Game, term: Term) -> float | None:
    """The value of a term that is the same for every seat and round of the block."""
    varying = (*_OF_THE_ROUND, "seat", ROUND, "member")
    if term.uses(*varying) or any(part.operation.startswith("draw_") for part in term.parts):
        return None
    return evaluate(term, game, {})


def _by_round(game: Game, stage: Stage, rounds: range) -> list[str]:
    def asked(round: int) -> str:
        seats = [seat for seat in members.everyone(game) if is_asked(game, stage, seat, [round])]
        return members.full_name(game, seats)

    stretches = [(who, list(own)) for who, own in groupby(rounds, asked)]
    if len(stretches) == 1:
        return [plain.say("Who chooses: {who}.", who=stretches[0][0])]
    by_members: dict[str, list[int]] = {}
    for who, own in stretches:
        by_members.setdefault(who, []).extend(own)
    if len(by_members) > _MOST_STRETCHES:
        raise NoWordsError
    return [
        plain.say(
            "Who chooses in {count:round|rounds} {rounds}: {who}.",
            count=len(own),
            rounds=plain.runs(own),
            who=who,
        )
        for who, own in by_members.items()
    ]


def _test(game: Game, term: Term, seat: int, negated: bool = False, inner: bool = False) -> str:
    """The reader of formulas writes `and`, `or` and `not` all as `either`."""
    if term.operation == "either":
        test, then, otherwise = term.arguments
        if (constant(game, then), constant(game, otherwise)) == (0, 1):
            return _test(game, test, seat, not negated, inner)
        if test not in (then, otherwise):
            raise NoWordsError
        pair = (test, then if test == otherwise else otherwise)
        first, last = (_test(game, each, seat, negated, inner=True) for each in pair)
        if (test == otherwise) != negated:
            text = plain.say("{first} and {last}", first=first, last=last)
        else:
            text = plain.say("{first} or {last}", first=first, last=last)
        return f"[{text}]" if inner else text
    left, right = term.arguments if term.operation in _SIGNS else (term, Term("number"))
    sign = _SIGNS.get(term.operation, "!=")
    if constant(game, left) is not None:
        left, right, sign = right, left, _MIRRORED.get(sign, sign)
    sign = _NEGATED[sign] if negated else sign
    name = _subject(game, left, seat)
    return plain.say("{name} is {value}", name=name, value=_bound(game, left, sign, right, seat))


def _bound(game: Game, left: Term, sign: str, right: Term, seat: int) -> str:
    bound = constant(game, right)
    if bound is None:
        return naming.compared(sign, _subject(game, right, seat))
    if answer := _single_answer(game, left, seat):
        name, whose = answer
        actions = actions_of(game, name, whose)
        if actions.labels:
            below, above = "<" in sign or sign == "!=", ">" in sign or sign == "!="
            same = "=" in sign and sign != "!="
            passing = [
                naming.word(game, name, whose, value)
                for value in actions.values
                if (below if value < bound else above if value > bound else same)
            ]
            if not passing:
                raise NoWordsError
            return plain.either(passing)
    return naming.compared(sign, show(bound))


def _single_answer(game: Game, term: Term, seat: int) -> tuple[str, int] | None:
    """The stage and the seat, if the term is one answer."""
    if term.operation == "own":
        return ACTION, seat
    if isinstance(term, Scalar) and stages_named(game, str(term.value)):
        return str(term.value), term.seat or seat
    if isinstance(term, Aggregate) and term.body == MEMBER and stages_named(game, term.column):
        seats = _members_of(game, term, seat)
        if len(seats) == 1 and term.function != "count":
            return term.column, seats[0]
    return None


def _members_of(game: Game, term: Aggregate, seat: int) -> list[int]:
    """The seats of a set that may have answered. It is empty if they differ by who is asked."""
    if term.set == "others" and game.players == 2:
        return [3 - seat]
    by_role = members.seats_by_role(game)
    seats = members.everyone(game) if term.set == "group" else by_role.get(term.set, [])
    stages = stages_named(game, term.column)
    return [each for each in seats if any(each in (stage.who or [each]) for stage in stages)]


def _subject(game: Game, term: Term, seat: int) -> str:
    if term.operation == "seat":
        return plain.say("the member's number")
    if term.operation == ROUND:
        return plain.say("the round's number")
    if answer := _single_answer(game, term, seat):
        name, whose = answer
        is_own = term.operation == "own" or (isinstance(term, Scalar) and not term.seat)
        who = plain.say("the member's own") if is_own else members.short_name(game, [whose])
        if isinstance(term, Aggregate) and term.set == "others":
            who = plain.say("the member's partner")
        return naming.whose(naming.quoted(naming.title(game, name, whose)), who)
    if isinstance(term, Scalar):
        return naming.quoted(naming.title(game, str(term.value)))
    if isinstance(term, Aggregate):
        return _figure(game, term, seat)
    raise NoWordsError


def _figure(game: Game, term: Aggregate, seat: int) -> str:
    """A figure of the answers so far, of the whole group or of one role."""
    seats = _members_of(game, term, seat)
    if not seats:
        raise NoWordsError
    label = naming.quoted(naming.title(game, term.column, seats[0]))
    label = label if term.set == "group" else naming.whose(label, names.role(term.set))
    actions = actions_of(game, term.column, seats[0])
    counted = None
    if term.function == "sum" and term.body == MEMBER and actions.values == (0, 1):
        counted = 1.0
    elif term.function == "sum" and term.body.operation == "equal":
        counted = constant(game, term.body.arguments[1])
    if counted is not None and MEMBER in (term.body, *term.body.arguments[:1]):
        answer = naming.word(game, term.column, seats[0], counted)
        return plain.say(
            "the count of members who have chosen {answer} for {label}", answer=answer, label=label
        )
    if term.body != MEMBER or actions.labels or term.function == "count":
        raise NoWordsError
    return {
        "min": lambda: plain.say("the lowest answer so far for {label}", label=label),
        "max": lambda: plain.say("the highest answer so far for {label}", label=label),
        "median": lambda: plain.say("the median answer so far for {label}", label=label),
        "mean": lambda: plain.say("the average answer so far for {label}", label=label),
        "sum": lambda: plain.say("the sum of the answers so far for {label}", label=label),
    }[term.function]()
