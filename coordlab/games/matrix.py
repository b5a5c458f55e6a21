"""Any game of two players, given by its table of payoffs."""

import re
from contextlib import suppress
from typing import Any

from pydantic import ValidationInfo, field_validator

from agents import Game, forms
from coordlab.design import Amount, Design, setting
from coordlab.errors import InputError
from coordlab.inputs.spelling import inline_toml, read_inline

MAX_LABEL_LENGTH = 30
_STAG_HUNT = [[45, 0], [35, 40]]


class Matrix(Design):
    game: str = "matrix"
    actions: tuple[str, ...] = setting((), "The actions' labels; if empty, A, B and so on")
    payoffs: tuple[tuple[Amount, ...], ...] = setting(
        (), "One's own points, with a row for one's own action and a column for the other's",
        examples=[_STAG_HUNT],
    )  # fmt: skip
    payoffs_2: tuple[tuple[Amount, ...], ...] = setting(
        (), "The same from seat 2's side, where the game is not symmetric", examples=[_STAG_HUNT]
    )

    @field_validator("payoffs", "payoffs_2", mode="before")
    @classmethod
    def _rows(cls, value: Any, info: ValidationInfo) -> Any:
        key, example = str(info.field_name), inline_toml(_STAG_HUNT)
        rows = read_inline(key, value, example)
        if isinstance(rows, str):
            if rows:
                raise InputError(f"{key} = {rows} is no list of rows. Try {key} = {example}.")
            return ()
        with suppress(TypeError, LookupError):
            if isinstance(rows[0][0], list | tuple):
                raise InputError(
                    f"Each cell of {key} is one number: one's own payoff. Try payoffs = {example}, "
                    "and payoffs_2 from seat 2's side if the game is not symmetric."
                )
        return rows

    @field_validator("actions", mode="before")
    @classmethod
    def _words(cls, value: Any) -> Any:
        labels = read_inline("actions", value, '["Left", "Right"]')
        if isinstance(labels, str):
            labels = re.split("[,;|]", labels) if labels else ()
        return (
            [str(label).strip() for label in labels] if isinstance(labels, list | tuple) else labels
        )

    def lower(self) -> Game:
        game = forms.matrix(self.payoffs, self.payoffs_2)
        fit = (label.isprintable() and 0 < len(label) <= MAX_LABEL_LENGTH for label in self.actions)
        distinct = {label.casefold() for label in self.actions}
        if self.actions and not (len(self.actions) == len(distinct) == game.levels and all(fit)):
            letters = self.with_changes({"actions": ()}).labels
            raise InputError(
                f"actions = {inline_toml(self.actions)[:200]} will not do: each of the "
                f"{game.levels} rows of payoffs needs a label of its own, of at most "
                f"{MAX_LABEL_LENGTH} characters. Try actions = {inline_toml(letters)}."
            )
        return game

    @property
    def labels(self) -> tuple[str, ...]:
        return self.actions or super().labels
