"""Learners by name: `name`, `name:key=value,key=value` or `package.module:Class`."""

import re
from dataclasses import MISSING, Field

from agents.custom import Custom
from agents.earlier_forms import as_meant_before
from agents.evolutionary import Evolutionary
from agents.ewa import Ewa
from agents.fictitious import Fictitious
from agents.games import Game
from agents.hmm_bayes import BayesMatching, BayesMaximising
from agents.hmm_em import EmMatching, EmMaximising
from agents.humanlike import Humanlike
from agents.humanlike_battle import HumanlikeBattle
from agents.humanlike_effort import HumanlikeEffort
from agents.humanlike_general import HumanlikeGeneral
from agents.language_model import LanguageModel
from agents.learner import Learner, LearnerError
from agents.pattern import Pattern
from agents.scripted import Alternate, Constant, Random
from agents.spelling import nearest

LEARNERS: tuple[type[Learner], ...] = (
    Pattern,
    Fictitious,
    Evolutionary,
    EmMaximising,
    EmMatching,
    BayesMaximising,
    BayesMatching,
    Ewa,
    Humanlike,
    HumanlikeEffort,
    HumanlikeBattle,
    HumanlikeGeneral,
    Constant,
    Alternate,
    Random,
)

_BY_NAME = {kind.name: kind for kind in LEARNERS} | {LanguageModel.name: LanguageModel}
_CUSTOM = re.compile(r"([A-Za-z_][\w.]*):([A-Za-z_]\w*)(?::(.*))?")
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def learner_for(spec: str | Learner, game: Game) -> Learner:
    """The learner that `spec` names, checked against the game that it is to play."""
    learner = spec if isinstance(spec, Learner) else _parse(spec.strip(), game)
    if reason := learner.cannot_play(game):
        able = dict.fromkeys(kind.name for kind in LEARNERS if not kind.cannot_play(game))
        raise LearnerError(f"{learner.name} {reason}. These can play it: {', '.join(able)}.")
    learner.check(game)
    return learner


def names_a_class(spec: str) -> bool:
    """Whether `spec` is written as `module:Class`. Nothing is imported."""
    built_in = spec.partition(":")[0].strip().lower() in _BY_NAME
    return not built_in and _CUSTOM.fullmatch(spec.strip()) is not None


def named_parameters(spec: str) -> set[str]:
    """The parameters to which `name:key=value,key=value` gives a value."""
    return {key.lower() for key in _pairs(spec, spec.partition(":")[2])}


def _parse(spec: str, game: Game) -> Learner:
    name, _, settings = spec.partition(":")
    kind = _BY_NAME.get(name.strip().lower())
    if kind is None:
        if custom := _CUSTOM.fullmatch(spec):
            return Custom.load(custom[1], custom[2], _pairs(spec, custom[3] or ""))
        raise LearnerError(f"Unknown learner {name!r}. {nearest(name, _BY_NAME)}")
    specs = {field.name: field for field in kind.parameters()}
    values = {}
    for key, text in _pairs(spec, settings).items():
        if key.lower() not in specs:
            hint = _earlier_form_with(key, spec, game) or nearest(key, specs)
            raise LearnerError(f"{kind.name} has no parameter {key!r}. {hint}")
        values[key.lower()] = _value(kind.name, specs[key.lower()], text)
    for key, field in specs.items():
        if field.default is MISSING and values.get(key, "") == "":
            example = "NAME" if field.type is str else f"{game.lowest:g}"
            raise LearnerError(f"{kind.name} needs {key}. Try {kind.name}:{key}={example}.")
    return kind(**values)


def _earlier_form_with(key: str, spec: str, game: Game) -> str:
    """A hint, if `spec` gives `humanlike` a parameter that it had up to release 0.2.0."""
    earlier = as_meant_before(spec, [game])
    kind = _BY_NAME[earlier.partition(":")[0].strip().lower()]
    has_it = any(field.name == key.lower() for field in kind.parameters())
    return f"It belongs to an earlier form of that learner. Try {earlier}." if has_it else ""


def _pairs(spec: str, settings: str) -> dict[str, str]:
    pairs = {}
    for item in filter(str.strip, settings.split(",")):
        key, equals, value = (text.strip() for text in item.partition("="))
        if not equals or key in pairs:
            raise LearnerError(
                f"Cannot read {item.strip()!r} in {spec!r}. Give each parameter once, as "
                "name:key=value,key=value, with a point for decimals."
            )
        pairs[key] = value
    return pairs


def _value(name: str, field: Field[float | str], text: str) -> float | str:
    if field.type is str:
        return text
    try:
        if field.type is bool:
            return _TRUTH[text.lower()]
        return int(text) if field.type is int else float(text)
    except (KeyError, ValueError):
        kinds: dict[object, str] = {bool: "true or false", int: "a whole number", float: "a number"}
        raise LearnerError(f"{name}: {field.name}={text} is not {kinds[field.type]}.") from None
