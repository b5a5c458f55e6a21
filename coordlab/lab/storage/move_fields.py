"""How a move is kept in the fields of its Player row."""

import json
from collections.abc import Mapping
from typing import Any

from agents.definitions import ACTION, BELIEF, MESSAGE
from coordlab.lab.storage.models import StagesPlayer
from coordlab.play.moves import Move

_PLAIN = ("source", "agent", "agent_error", "seconds", "points", "belief_points")
_STAGES_WITH_A_FIELD = (MESSAGE, BELIEF, ACTION)
_AS_JSON = ("answers", "draws")


def names(player: type) -> tuple[str, ...]:
    """The fields of this Player class that hold a move."""
    of_stages = _AS_JSON if issubclass(player, StagesPlayer) else ()
    return (*_PLAIN, *_STAGES_WITH_A_FIELD, "person_answered", *of_stages)


def written(move: Move, player: type) -> dict[str, Any]:
    others = {k: value for k, value in move.answers.items() if k not in _STAGES_WITH_A_FIELD}
    row = {name: getattr(move, name) for name in (*_PLAIN, *_STAGES_WITH_A_FIELD)}
    row["person_answered"] = " ".join(move.person_answered) or None
    for name, numbers in zip(_AS_JSON, (others, move.draws), strict=True):
        row[name] = json.dumps(numbers, ensure_ascii=False) if numbers else None
    return {name: row[name] for name in names(player)}


def read(row: Mapping[str, Any]) -> Move:
    others, draws = (json.loads(row.get(name) or "{}") for name in _AS_JSON)
    return Move(
        **{name: row[name] for name in _PLAIN},
        answers={name: row[name] for name in _STAGES_WITH_A_FIELD if row[name] is not None}
        | others,
        draws=draws,
        person_answered=tuple((row["person_answered"] or "").split()),
    )
