"""What participants see in place of a design's names for roles, actions, stages and draws.

Every function returns plain text, from the wording's `texts.toml` or else from the design.
"""

from collections.abc import Iterable

from agents.definitions import ACTION, BELIEF, MESSAGE, Draw, Stage
from coordlab.design import Design
from coordlab.texts.wording import current_record, current_wording
from coordlab.texts.wording_texts import ACTIONS, DRAWS, FEEDBACK, ROLES, STAGES, Keys


def role(name: str | int) -> str:
    return _shown((ROLES, str(name)), str(name))


def action(label: str, stage: str = ACTION) -> str:
    """Messages and guesses name actions, so they share the actions' labels."""
    shared = _entries().get((ACTIONS, label), label)
    if stage in (ACTION, MESSAGE, BELIEF):
        return _shown((ACTIONS, label), _entries().get((ACTIONS, ACTION, label), label))
    return _shown((ACTIONS, stage, label), shared)


def label(named: Stage | Draw) -> str:
    return _label(named, named.label or named.name.replace("_", " "))


def given(named: Stage | Draw) -> str:
    """The label, or "" if neither the wording nor the design has one."""
    return _label(named, named.label)


def about(named: Stage | Draw) -> str:
    return _shown((*_keys(named), "about"), _with_words(named.about))


def question(stage: Stage) -> str:
    return _shown((*_keys(stage), "question"), _with_words(stage.question))


def result(label: str) -> str:
    """One of the labels in a formula game's `feedback`."""
    return _shown((FEEDBACK, label), _with_words(label))


def keys_in(design: Design, roles: Iterable[str]) -> set[Keys]:
    """Every name that `texts.toml` can give for this design."""
    keys: set[Keys] = {(ROLES, name) for name in roles}
    for declared in {block.game.structure.definition for block in design.each_block}:
        keys |= {(FEEDBACK, label) for label in declared.results}
        for stage in declared.stages:
            keys |= {(ACTIONS, label) for label in stage.actions.labels}
            keys |= {(ACTIONS, stage.name, label) for label in stage.actions.labels}
            keys.add((*_keys(stage), "question"))
        for named in list[Stage | Draw]((*declared.stages, *declared.draws)):
            keys |= {_keys(named), (*_keys(named), "label"), (*_keys(named), "about")}
    return keys


def _label(named: Stage | Draw, default: str) -> str:
    return _shown((*_keys(named), "label"), _entries().get(_keys(named), _with_words(default)))


def _keys(named: Stage | Draw) -> Keys:
    return STAGES if isinstance(named, Stage) else DRAWS, named.name


def _entries() -> dict[Keys, str]:
    return current_wording().rewording.entries


def _with_words(text: str) -> str:
    return current_wording().rewording.with_words(text)


def _shown(keys: Keys, default: str) -> str:
    shown = _entries().get(keys, default)
    if shown and (used := current_record()):
        used.names.setdefault(keys, shown)
    return shown
