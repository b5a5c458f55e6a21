"""What a seat has been shown in a round, under headings: draws, answers and results."""

from collections import Counter
from collections.abc import Iterator, Mapping
from html import escape

from agents import Game
from agents.formulas.terms import MEMBER, Aggregate
from coordlab.texts import wording_names as names
from coordlab.texts.formulas import members, naming, plain
from coordlab.texts.formulas.quantities import stages_named
from coordlab.texts.game_texts import Facts
from coordlab.texts.language import show

_LONGEST_LIST = 12  # more answers than this are counted, and not listed


def shown_facts(game: Game) -> Facts:
    facts: Facts = {}
    for heading, words in (*_draws(game), *_answers(game), *_results(game)):
        heading = escape(heading)
        while heading in facts:  # a researcher may have given two things the same label
            heading += " "
        facts[heading] = list(map(escape, words))
    return facts


def of_member(game: Game, seat: int, word: str) -> str:
    """An answer with the number of its member, where members go by numbers."""
    if game.players > 2 and members.are_numbered(game):
        return plain.say("No. {seat}: {answer}", seat=seat, answer=word)
    return word


def _draws(game: Game) -> Iterator[tuple[str, list[str]]]:
    for draw in game.structure.draws:
        if (value := game.value(draw.name)) is not None:
            yield naming.title(game, draw.name), [naming.word(game, draw.name, game.seat, value)]


def _answers(game: Game) -> Iterator[tuple[str, list[str]]]:
    for name in dict.fromkeys(stage.name for stage in game.structure.definition.stages):
        values = ((seat, game.value(name, seat)) for seat in members.everyone(game))
        words = {s: naming.word(game, name, s, value) for s, value in values if value is not None}
        if game.seat in words:
            yield naming.own_title(game, name), [words.pop(game.seat)]
        lots: dict[str, dict[int, str]] = {}
        for seat in sorted(words, key=lambda seat: seat not in game.neighbours):
            lots.setdefault(_heading(game, name, seat), {})[seat] = words[seat]
        for heading, lot in lots.items():
            yield heading, _listed(game, lot)


def _heading(game: Game, name: str, seat: int) -> str:
    if game.players == 2:
        return naming.partners_title(game, name)
    if seat in game.neighbours:
        kinds = [plain.say("{count:your neighbour|your neighbours}", count=len(game.neighbours))]
    else:
        kinds = [] if game.role else [plain.say("other members")]
    if role := members.role_at(game, seat):
        is_own = role == game.role and not kinds
        shown = names.role(role)
        kinds.append(plain.say("others with the role {role}", role=shown) if is_own else shown)
    return naming.whose(naming.title(game, name, seat), ", ".join(kinds))


def _listed(game: Game, words: Mapping[int, str]) -> list[str]:
    counts = Counter(words.values())
    if len(words) > _LONGEST_LIST >= len(counts) and not members.are_numbered(game):
        return [
            plain.say("{answer} ({count}×)", answer=w, count=n) for w, n in sorted(counts.items())
        ]
    if members.roles_of(game, words) and len(words) == 1:
        return list(words.values())
    return [of_member(game, seat, word) for seat, word in words.items()]


def _results(game: Game) -> Iterator[tuple[str, list[str]]]:
    for label in game.results_shown:
        if (value := game.value(f"={label}")) is None:
            continue
        root, word = game.payoffs.formulas[f"feedback.{label}"].root, show(value)
        is_answer = isinstance(root, Aggregate) and root.function in ("min", "max", "median")
        if is_answer and root.body == MEMBER:
            offered = {stage.actions for stage in stages_named(game, root.column)}
            word = naming.word(game, root.column, game.seat, value) if len(offered) == 1 else word
        yield names.result(label), [word]
