"""Any game of two players, given by its table of payoffs."""

import re
from contextlib import suppress
from typing import Any, ClassVar

from pydantic import ValidationInfo, field_validator

from agents import forms
from agents.definitions import Definition
from coordlab.design import Amount, Design, setting
from coordlab.errors import InputError
from coordlab.inputs.spelling import inline_toml, read_inline

MAX_LABEL_LENGTH = 30
_STAG_HUNT = [[45, 0], [35, 40]]


class Matrix(Design):
    game: str = "matrix"
    actions: tuple[str, ...] = setting((), "The actions' labels; if empty, A, B and so on")
    actions_2: tuple[str, ...] = setting((), "Seat 2's labels, if it has other actions than seat 1")
    payoffs: tuple[tuple[Amount, ...], ...] = setting(
        (), "One's own points, with a row for one's own action and a column for the other's",
        examples=[_STAG_HUNT],
    )  # fmt: skip
    payoffs_2: tuple[tuple[Amount, ...], ...] = setting(
        (), "The same from seat 2's side, where the game is not symmetric", examples=[_STAG_HUNT]
    )

    optional_keys: ClassVar[tuple[str, ...]] = ("actions_2",)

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

    @field_validator("actions", "actions_2", mode="before")
    @classmethod
    def _words(cls, value: Any, info: ValidationInfo) -> Any:
        labels = read_inline(str(info.field_name), value, '["Left", "Right"]')
        if isinstance(labels, str):
            labels = re.split("[,;|]", labels) if labels else ()
        return (
            [str(label).strip() for label in labels] if isinstance(labels, list | tuple) else labels
        )

    def lower(self) -> Definition:
        unnamed = forms.matrix(self.payoffs, self.payoffs_2).stages
        _check_labels("actions", self.actions, "payoffs", unnamed[0].actions.labels)
        _check_labels("actions_2", self.actions_2, "payoffs_2", unnamed[-1].actions.labels)
        return forms.matrix(self.payoffs, self.payoffs_2, self.actions, self.actions_2)


def _check_labels(key: str, labels: tuple[str, ...], table: str, letters: tuple[str, ...]) -> None:
    fit = (label.isprintable() and 0 < len(label) <= MAX_LABEL_LENGTH for label in labels)
    distinct = {label.casefold() for label in labels}
    if labels and not (len(labels) == len(distinct) == len(letters) and all(fit)):
        raise InputError(
            f"{key} = {inline_toml(labels)[:200]} will not do: each of the {len(letters)} rows of "
            f"{table} needs a label of its own, of at most {MAX_LABEL_LENGTH} characters. "
            f"Try {key} = {inline_toml(letters)}."
        )
