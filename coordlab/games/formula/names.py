"""Which names a design may give to its parameters, roles, draws and stages.

`agents.formulas` refuses the rest: a name that a formula cannot hold, a word of the formula
language, and one name for two things.
"""

import unicodedata

from coordlab.errors import InputError
from coordlab.games.formula.values import SETTINGS, misplaced

# The columns of the decisions table. A test compares them with `coordlab.play.columns`.
COLUMNS = (
    "session", "block", "round", "group", "seat", "participant", "action", "payoff", "source",
    "agent", "seed", "agent_in_group", "demo", "design", "treatment", "matching_group", "paid",
    "message", "belief", "belief_payoff", "seconds", "fallback_for", "role", "position", "chat",
    "words", "person_answered",
)  # fmt: skip
# Only effort games have these columns, so they are free for a name that does not become a column.
EFFORT_COLUMNS = ("cost", "minimum", "statistic")


def check_role(name: str) -> None:
    """A role may have any label, though only a plain name can stand in a formula."""
    _refuse_taken("role", name, name, COLUMNS, name.capitalize())


def parameter_name(typed: object) -> str:
    name = _plain(typed)
    _refuse_taken("parameter", name, name, COLUMNS, f"my_{name}")
    return name


def column_name(kind: str, typed: object) -> str:
    """A draw's or a stage's name. Programs that read a table often ignore letter case."""
    name = _plain(typed)
    _refuse_taken(kind, name, name.lower(), COLUMNS + EFFORT_COLUMNS, f"my_{name}")
    return name


def _plain(typed: object) -> str:
    return unicodedata.normalize("NFKC", str(typed).strip())  # as Python reads a formula's names


def _refuse_taken(kind: str, name: str, compared: str, columns: tuple[str, ...], cure: str) -> None:
    if compared in SETTINGS:
        hint = "" if kind in ("role", "stage") else f" {misplaced(compared)}"
        raise InputError(f"{name} cannot name a {kind}, because it is a setting. Try {cure}.{hint}")
    if compared in columns:
        raise InputError(
            f"{name} cannot name a {kind}, because it is a column of the decisions table. "
            f"Try {cure}."
        )
