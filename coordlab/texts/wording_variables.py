"""What a researcher's instructions and quiz can print and test. Nothing here is secret."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import partial
from html import unescape
from typing import Any

from agents.definitions import ACTION
from agents.games import at_step
from coordlab.design import Block, Design
from coordlab.texts import rendering, wording_answers
from coordlab.texts import wording_names as names
from coordlab.texts.game_texts import GameTexts, Variables
from coordlab.texts.language import Html, show
from coordlab.texts.wording_markdown import ROLE_TABLE
from coordlab.texts.wording_tags import SECRET

_NOT_FOR_READERS = ("rules_template", "table_template", "agent", "bot", "payoff", "own_role")


@dataclass(frozen=True, eq=False)
class Role:
    """It is tested by the design's name for it, and printed by the wording's."""

    name: str

    def __eq__(self, other: object) -> bool:
        return self.name == (other.name if isinstance(other, Role) else str(other))

    def __hash__(self) -> int:
        return hash(self.name)

    def __bool__(self) -> bool:
        return bool(self.name)

    def __str__(self) -> str:
        return names.role(self.name)


class Listed(tuple[Any, ...]):
    """A list that counts from 1, as in a design's formulas."""

    def __getitem__(self, place: Any) -> Any:
        if not isinstance(place, int) or place < 1:
            raise IndexError(place)
        return super().__getitem__(place - 1)

    def __str__(self) -> str:
        items = list(map(show, self))
        return ("; " if any("," in item for item in items) else ", ").join(items)


def role_of(texts: GameTexts) -> str:
    return str(texts.role or "")


def by_role(texts: type[GameTexts], design: Design, block: Block) -> dict[str, GameTexts]:
    """The block's example game from the first seat of each role. It is empty without roles."""
    example = texts.example(design, block)
    seats = range(block.game.players, 0, -1)
    each = (replace(example, game=example.game.for_seat(seat)) for seat in seats)
    found = {role_of(seat): seat for seat in each if role_of(seat)}
    return dict(sorted(found.items(), key=lambda item: item[1].game.seat))


def visible(variables: Variables, reader: GameTexts, role: str = "") -> Variables:
    """What a text sees, given the `variables` of our own rules. `reader` has the game to print."""
    design = reader.block.design
    settings = {key: getattr(design, key) for key in design.payoff_keys} | {"game": design.game}
    parameters = {name: _plain(value) for name, value in getattr(design, "parameters", {}).items()}
    seen = {name: _plain(value) for name, value in (settings | variables).items()}
    seen = {name: value for name, value in seen.items() if value is not NotImplemented}
    seen["actions_of"] = actions = _actions_by_stage(reader)
    seen |= {"actions": actions[ACTION]} if ACTION in actions else {}
    seen |= {"game": design.game, "rank": unescape(variables.get("rank", ""))}
    seen |= {"block": reader.block.number, "position": variables["block_number"]}
    # The example of a game for pairs is that of role 1, which the reader may not get.
    table = _real_tables(reader) if reader.role and not role else reader.payoff_table()
    seen |= {"payoff_table": table, "payoff_tables": _real_tables(reader)}
    seen["parameters"] = parameters
    seen = {name: seen[name] for name in seen if name not in (*SECRET, *_NOT_FOR_READERS)}
    work_out = partial(wording_answers.value_of, reader)
    seen |= {"role": Role(role), ROLE_TABLE: seen["payoff_table"], rendering.CALCULATOR: work_out}
    return seen | parameters


def in_role(everyones: Variables, own: Variables) -> Variables:
    """What a text would see for one role, if it showed the tables and pictures meant for all."""
    of_role = ("role", "actions", "actions_of", ROLE_TABLE, rendering.CALCULATOR)
    return everyones | {name: own[name] for name in of_role if name in own}


def _actions_by_stage(reader: GameTexts) -> dict[str, Listed]:
    """The possible answers: the reader's own, or else those of the first who is asked."""
    found = {}
    steps = list(enumerate(reader.game.structure.steps))
    for index, step in sorted(steps, key=lambda each: reader.game.seat not in each[1].seats):
        asked = replace(reader, game=at_step(reader.game, index))
        if step.stage.name not in found and asked.actions():
            shown = map(asked.word, asked.actions()) if asked.names_actions else asked.actions()
            found[step.stage.name] = Listed(shown)
    return found


def _real_tables(reader: GameTexts) -> Html:
    """Each role's table, and each that can be dealt."""
    tables = type(reader)(reader.design, reader.block.game).all_tables()
    template = reader.template("table")
    return Html("".join(rendering.render(template, {"table": table}) for table in tables))


def _plain(value: object) -> object:
    """Numbers, texts and lists of them. Anything else could lead a text on to what is secret."""
    if value is None or isinstance(value, str | int | float | Decimal):
        return value
    if isinstance(value, Mapping) or type(value) not in (list, tuple):
        return NotImplemented
    items = [_plain(item) for item in value]  # type: ignore[attr-defined]
    return NotImplemented if any(item is NotImplemented for item in items) else Listed(items)
