"""The names that a formula may use."""

import keyword
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from agents.definitions import ACTION, GameError

SETS = ("group", "others", "neighbours", "team", "rivals")
OF_SETS = ("min", "max", "median", "mean", "sum", "count")
OF_NUMBERS = ("abs", "sqrt", "exp", "log", "floor")
CHANCES = ("uniform", "normal", "pick")
PLACE = ("seat", "round", "block", "size")
RESERVED = (*SETS, *OF_SETS, *OF_NUMBERS, *CHANCES, *PLACE, "own", "other", "plays")
_COLUMNS = ("payoff", "message", "belief", "belief_payoff", "chat")
_LONGEST_NAME = 40


@dataclass(frozen=True)
class Scope:
    """What one formula can reach."""

    players: int
    seats: tuple[str, ...]  # each seat's role
    has_network: bool
    parameters: Mapping[str, tuple[int, int]]  # each one's index, and how deeply its lists nest
    columns: Mapping[str, int]  # of the draws and stages
    only_seat: Mapping[str, int]  # of each stage that asks a single seat
    barred: Mapping[str, str] = field(default_factory=dict)  # names, and why not here

    @property
    def roles(self) -> list[str]:
        return list(dict.fromkeys(self.seats))

    @property
    def usable(self) -> list[str]:
        names = (*self.parameters, *self.columns, *self.roles, *RESERVED)
        return [name for name in names if name not in self.barred]

    def why_not(self, name: str) -> str:
        """Why a name that exists cannot be used here. It is empty if it can."""
        if name == "neighbours" and not self.has_network:
            return 'neighbours needs a network. Try network = "ring".'
        if name in ("team", "rivals") and len(self.roles) < 2:
            return f'{name} needs seats with two roles or more. Try seats = ["A", "A", "B", "B"].'
        if name == "other" and self.players != 2:
            return (
                f"other is the partner in a group of two, not of {self.players}. Try min(others)."
            )
        return self.barred.get(name, "")


def check_names(
    parameters: Iterable[str], roles: Iterable[str], draws: Iterable[str], stages: Iterable[str]
) -> None:
    """Each name must be a word that a formula can hold, and stand for one thing."""
    taken = dict.fromkeys(RESERVED, "a word of the formulas") | dict.fromkeys(_COLUMNS, "a column")
    kinds = {"stage": stages, "parameter": parameters, "role": roles, "draw": draws}
    for kind, names in kinds.items():
        for name in dict.fromkeys(names):
            is_word = name.isidentifier() and name == unicodedata.normalize("NFKC", name)
            if kind == "role" and not is_word:
                continue  # such as "Team A", which a formula reaches as team or rivals
            if (
                not is_word
                or keyword.iskeyword(name)
                or name[0] == "_"
                or len(name) > _LONGEST_NAME
            ):
                raise GameError(
                    f"The {kind} {name[:100]!r} needs a name that a formula can hold: a letter, "
                    f"and then letters, digits and _, up to {_LONGEST_NAME} in all. Python's own "
                    f"words, such as lambda and if, will not do. Try {_mended(name, kind)}."
                )
            if name in taken:
                raise GameError(f"The {kind} {name} is already {taken[name]}. Try my_{name}.")
            taken[name] = f"a {kind}"
    if taken.get(ACTION) != "a stage":
        raise GameError(f'One of the stages must have name = "{ACTION}". It is `own` in formulas.')


def _mended(name: str, kind: str) -> str:
    word = "".join(sign if sign.isascii() and sign.isalnum() else "_" for sign in name).strip("_")
    return f"my_{word[:30] or kind}"
