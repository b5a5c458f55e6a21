"""Any game of two players, given by its table of payoffs."""

import re
from typing import Any

from pydantic import ValidationInfo, field_validator

from agents import Game, forms
from coordlab.design import Amount, Design, setting
from coordlab.errors import InputError
from coordlab.spelling import inline_toml, read_inline

MAX_LABEL_LENGTH = 30
_EXAMPLE = "[[45, 0], [35, 40]]"


class Matrix(Design):
    game: str = "matrix"
    actions: tuple[str, ...] = setting((), "The actions' labels; if empty, A, B and so on")
    payoffs: tuple[tuple[Amount, ...], ...] = setting(
        (), "One's own points, with a row for one's own action and a column for the other's"
    )
    payoffs_2: tuple[tuple[Amount, ...], ...] = setting(
        (), "The same from seat 2's side, where the game is not symmetric"
    )

    @field_validator("payoffs", "payoffs_2", mode="before")
    @classmethod
    def _rows(cls, value: Any, info: ValidationInfo) -> Any:
        rows = read_inline(str(info.field_name), value, _EXAMPLE)
        if isinstance(rows, str) and rows:
            raise InputError(
                f"{info.field_name} = {rows} is no list of rows. Try {info.field_name} = {_EXAMPLE}."
            )
        return () if isinstance(rows, str) else rows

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
