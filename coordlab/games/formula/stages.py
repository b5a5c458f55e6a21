"""The questions of a round, in the order in which they are asked."""

from collections.abc import Mapping
from typing import Any

from agents.definitions import ACTION, Audience, Stage
from coordlab.design import Changes
from coordlab.design.checks import within
from coordlab.errors import InputError
from coordlab.games.formula import actions, names, values
from coordlab.games.formula.seats import Named, read_named, seats_named
from coordlab.games.formula.values import Key
from coordlab.inputs.spelling import read_inline

MAX_STAGES = 20


def _read_name(key: str, given: object, example: str) -> str:
    if not isinstance(given, str):
        values.refuse(key, given, "it should be a name in quotes", example)
    return ACTION if given.strip().lower() == ACTION else names.column_name("stage", given)


_KEYS = {
    "name": Key(_read_name, '"action"'),
    "who": Key(read_named, "1"),
    "when": Key(values.formula, '"round > 1"'),
    **actions.KEYS,
    "in_turn": Key(values.switch, "true"),
    "shown": values.SHOWN,
    "to": Key(read_named, '"team"'),
    "label": values.LABEL,
    "about": values.SENTENCE,
    "question": values.SENTENCE,
}


def read_stages(key: str, given: Any, example: str) -> tuple[Changes, ...]:
    tables = () if isinstance(given, str) and not given else read_inline(key, given, example)
    if not values.is_list(tables) or not all(isinstance(table, Mapping) for table in tables):
        raise InputError(
            "stages is a list of tables. Write the line [[stages]], with two pairs of brackets, "
            f"above each stage's keys, or try stages = {example}."
        )
    if len(tables) > MAX_STAGES:
        raise InputError(f"There are {len(tables)} stages. Try {MAX_STAGES} or fewer.")
    stages = []
    for number, table in enumerate(tables, 1):
        with within(f"stage {number}"):
            stages.append(values.known_keys(table, _KEYS))
            if "name" not in stages[-1]:
                raise InputError('name is missing. Try name = "action".')
            name = stages[-1]["name"]
            first = next(each["name"] for each in stages if each["name"].lower() == name.lower())
            if name != first:
                reason = f"it differs from the stage {first} only in letter case"
                values.refuse("name", name, reason, f'"{first}", or another name')
    return tuple(stages)


def stages_of(
    tables: tuple[Mapping[str, Any], ...], game_actions: Mapping[str, Any],
    roles: tuple[str, ...], size: int,
) -> tuple[Stage, ...]:  # fmt: skip
    """`game_actions` has the game's value for each of `actions.KEYS`, which a stage may change."""
    if not tables:
        return (Stage(ACTION, actions.actions_of(**game_actions)),)
    stages = []
    for number, table in enumerate(tables, 1):
        with within(f"stage {number}"):
            own = {key: table[key] for key in table if key in actions.KEYS}
            rest = {key: table[key] for key in table if key not in actions.KEYS}
            inherited = {**game_actions, **actions.displaced_by(own)}
            rest["actions"] = actions.actions_of(**inherited | own)
            rest["who"] = seats_named("who", table.get("who", ()), roles, size)
            rest["to"] = _audience(table.get("to", ()), roles, size)
            stages.append(Stage(**rest))
    return tuple(stages)


def _audience(named: Named, roles: tuple[str, ...], size: int) -> Audience:
    word = values.as_word(named[0]) if len(named) == 1 and named[0] not in roles else ""
    if word == "team":
        return "team"
    return "neighbours" if word == "neighbours" else seats_named("to", named, roles, size)
