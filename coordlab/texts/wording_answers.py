"""Works out a formula in a researcher's instructions or quiz, from the game that is played."""

from collections.abc import Callable, Mapping

from coordlab.errors import InputError
from coordlab.texts.game_texts import GameTexts


def value_of(reader: GameTexts, formula: str, variable: Callable[[str], object]) -> float:
    return answer(reader, formula, {}, variable)


def answer(
    reader: GameTexts, formula: str, given: Mapping[str, object], variable: Callable[[str], object]
) -> float:
    if isinstance(value := variable(formula.strip()), int | float):
        return value
    raise InputError(f"{formula} cannot be worked out.")


def as_shown(reader: GameTexts, given: Mapping[str, object]) -> dict[str, object]:
    return {name: value for name, value in given.items() if name != "role"}
