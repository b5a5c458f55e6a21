"""Reads the [analysis] table of a design file."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any, NoReturn

from agents.definitions import ACTION, GameError
from agents.formulas.measures import read_measure
from agents.spelling import nearest
from agents.stages import PAYOFF
from coordlab.design import Analysis, Changes, Design
from coordlab.errors import InputError
from coordlab.inputs.spelling import plain_key, quoted, read_inline

MAX_NAMES = 20  # outcomes, covariates or measures
_LONGEST_NAME = 60
_EXAMPLES = {
    "outcomes": '["action", "payoff"]',
    "window": "10",
    "block": "1",
    "covariates": '["gender", "age"]',
    "hypotheses": '"Effort is higher with talk."',
    "measures": '{entry = "mean(group)"}',
}


def read_analysis(given: object, design: Design) -> Analysis:
    table = read_inline("analysis", given, "{window = 10}")
    if not isinstance(table, Mapping):
        raise InputError("analysis is a table. Write a line [analysis], and its keys below it.")
    values = {plain_key(key): value for key, value in table.items()}
    for key in sorted(values.keys() - {each.name for each in fields(Analysis)}):
        hint = nearest(key, _EXAMPLES)
        if key in design.setting_keys:
            hint = "It is a setting of the design, so write it above the first [table]."
        raise InputError(f"[analysis] has no key {key}. {hint}")
    analysis = Analysis(
        outcomes=_names("outcomes", values.get("outcomes", ())),
        window=_count("window", values.get("window")),
        block=_count("block", values.get("block")),
        covariates=_names("covariates", values.get("covariates", ())),
        hypotheses=_hypotheses(values.get("hypotheses", "")),
        measures=_measures(values.get("measures", {})),
    )
    if {"session", "participant", "treatment"} & set(map(plain_key, analysis.covariates)):
        reason = "session, participant and treatment say who a person is, and are no covariates"
        _refuse("covariates", analysis.covariates, reason)
    return analysis


def check_measures(design: Design) -> None:
    """Refuse a formula that no block of any treatment can work out."""
    games = {block.game: None for arm in design.arms.values() for block in arm.each_block}
    for name, text in design.analysis.measures.items():
        failures = []
        for game in games:
            try:
                read_measure(game, name, text)
            except GameError as error:
                failures.append(str(error))
        if len(failures) == len(games):
            raise InputError(failures[0])


def _refuse(key: str, value: object, reason: str) -> NoReturn:
    raise InputError(
        f"In [analysis], {key} = {quoted(value)} will not do: {reason}. "
        f"Try {key} = {_EXAMPLES[key]}."
    )


def _names(key: str, given: Any) -> tuple[str, ...]:
    listed = given.split(",") if isinstance(given, str) else given
    if not isinstance(listed, list | tuple) or not all(isinstance(name, str) for name in listed):
        _refuse(key, given, "it should be a list of names in quotes")
    names = tuple(name.strip() for name in listed)
    if not all(0 < len(name) <= _LONGEST_NAME and name.isprintable() for name in names):
        _refuse(key, given, f"a name has 1 to {_LONGEST_NAME} characters")
    if len(set(map(plain_key, names))) < len(names):
        _refuse(key, given, "a name is given twice")
    if len(names) > MAX_NAMES:
        _refuse(key, given, f"the limit is {MAX_NAMES} names")
    return names


def _count(key: str, given: Any) -> int | None:
    if given is not None and not (str(given).isdecimal() and 0 < int(given) <= 10_000):
        _refuse(key, given, "it should be a whole number from 1")
    return None if given is None else int(given)


def _hypotheses(given: Any) -> str:
    """The items of a list each get a line."""
    listed = given if isinstance(given, list | tuple) else [given]
    if not all(isinstance(text, str) for text in listed):
        _refuse("hypotheses", given, "it should be a text in quotes, or a list of texts")
    return "\n".join(text.strip() for text in listed).strip()


def _measures(given: Any) -> Changes:
    if not isinstance(given, Mapping) or not all(isinstance(text, str) for text in given.values()):
        _refuse("measures", given, "each measure is a name and a formula in quotes")
    for name in _names("measures", list(given)):
        if not name.isidentifier():
            _refuse("measures", given, f"{name} should be one word of letters, digits and _")
        if name.lower() in (ACTION, PAYOFF):
            _refuse("measures", given, f"{name} is an outcome of every game, so use another name")
    return Changes({name.strip(): " ".join(text.split()) for name, text in given.items()})
