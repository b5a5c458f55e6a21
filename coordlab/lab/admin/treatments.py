"""Chooses a new session's treatment, and names it as changed if the experimenter changed it."""

import random
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from coordlab.design import Design
from coordlab.errors import InputError
from coordlab.inputs.spelling import PARAMETER_PREFIX, spell
from coordlab.loading.changes import MAX_NAME_LENGTH, revised

# Beside the rules of play, these settings make a treatment what it is.
_STAKES_AND_TALK = ("points_per_unit", "chat_seconds")


@dataclass
class EarlierSessions:
    """How many real sessions a config already has, by treatment."""

    run: Counter[str] = field(default_factory=Counter)
    unopened: Counter[str] = field(default_factory=Counter)


def varied_keys(study: Design) -> set[str]:
    """Return the settings in which the design's treatments differ from each other."""
    arms = [study.arm(name) for name in study.treatments]
    varied = {key for key in study.setting_keys if len({getattr(arm, key) for arm in arms}) > 1}
    # The number of participants follows the turnout, so it is given for every session.
    return varied - {"treatment", "participants"}


def choose(study: Design, given: Mapping[str, object], earlier: EarlierSessions) -> list[Design]:
    """Return the treatments to deal, or the chosen one, or one of those that have been run least.

    Unopened sessions only break ties, so that sessions created in advance take turns too.
    """
    if len(study.arms) > 1 and (clashes := varied_keys(study).intersection(given)):
        raise InputError(
            f"The treatments differ in {min(clashes)}, so it cannot be changed while the "
            f"treatment is left to chance. Choose the treatment too: {' or '.join(study.arms)}."
        )
    if revised(study, {"assign": given.get("assign", study.assign)}).assign == "matching_group":
        return list(study.arms.values())
    names = random.sample(list(study.arms), len(study.arms))
    return [study.arms[min(names, key=lambda name: (earlier.run[name], earlier.unopened[name]))]]


def defining_keys(study: Design) -> set[str]:
    """Return the settings that cannot be changed without making a treatment a different one."""
    in_tables = {key for table in study.treatments.values() for key in table}
    parameters = (key for key in study.setting_keys if key.startswith(PARAMETER_PREFIX))
    return {*study.game_keys, *parameters, *_STAKES_AND_TALK, *in_tables} - {
        "participants",
        "wording",
        "start",
        "assign",
    }


def differences(study: Design, arm: Design, played: Design, given: Collection[str]) -> str:
    """Return the given settings that change the treatment, as in "messages=none rounds=5"."""
    keys = sorted(defining_keys(study).intersection(given)) if arm.treatment else []
    changed = [key for key in keys if getattr(played, key) != getattr(arm, key)]
    return " ".join(f"{key}={spell(getattr(played, key))}" for key in changed)


def recorded_name(treatment: str, differences: str) -> str:
    """Return the treatment's name for the Report tab and the exports."""
    if not differences:
        return treatment
    name = f"{treatment} (changed: {differences})"
    return name if len(name) <= MAX_NAME_LENGTH else f"{treatment} (changed)"
