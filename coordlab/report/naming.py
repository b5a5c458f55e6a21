"""Gives each arm a name that tells it from the others, and a folder for its files."""

import re
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import replace

from coordlab.inputs.spelling import spell
from coordlab.loading.designs import SESSION_KEYS, game_name
from coordlab.report.arms import Arm, Cast
from coordlab.report.pooling import ByBlock

_LONGEST_NAME = 60  # of the names that are made from settings
_CAST_NAMES = {Cast.AGENTS: " (agents only)", Cast.FEW_PEOPLE: " (few people)"}


def named(arms: list[Arm]) -> list[Arm]:
    """The arms of the first cast keep plain names. The others' names say who played."""
    labels = _labels(arms)
    names: set[str] = set()
    folders: set[str] = set()
    found = []
    for arm in arms:
        cast = "" if arm.cast == arms[0].cast else _CAST_NAMES[arm.cast]
        name = _unused(labels[arm] + cast, " #", names)
        # An arm's files lie beside the page if no other arm's files could be taken for them.
        rivals = [other for other in arms if other.entries == arm.entries]
        is_main = [other for other in rivals if other.cast == rivals[0].cast] == [arm]
        folder = "" if is_main else slug(name, folders) + "/"
        found.append(replace(arm, label=labels[arm], name=name, folder=folder))
    return found


def slug(name: str, taken: set[str]) -> str:
    """A file name that every system allows and that is not in `taken`. It is added to `taken`."""
    stem = re.sub(r"[^a-z0-9]+", "_", name.lower())[:40].strip("_") or "treatment"
    if re.fullmatch(r"con|prn|aux|nul|(com|lpt)\d", stem):  # devices on Windows
        stem += "_"
    return _unused(stem, "_", taken)


def _labels(arms: list[Arm]) -> dict[Arm, str]:
    """An arm's treatment or game. If others have the same, the settings that differ are added."""
    namesakes: dict[tuple[str, bool], list[Arm]] = defaultdict(list)
    for arm in arms:
        namesakes[arm.treatment or game_name(arm.design), arm.cast == Cast.FEW_PEOPLE].append(arm)
    labels = {}
    for (name, _), alike in namesakes.items():
        used = dict.fromkeys(key for arm in alike for key in arm.settings)
        keys = [key for key in dict.fromkeys([*alike[0].design.game_keys, *used]) if key in used]
        differing = [key for key in keys if len({_value(arm, key) for arm in alike} - {None}) > 1]
        for arm in alike:
            settings = ", ".join(f"{key}={_value(arm, key) or 'unknown'}" for key in differing)
            if len(settings) > _LONGEST_NAME:
                settings = settings[: _LONGEST_NAME - 1] + "…"
            labels[arm] = f"{name} ({settings})" if settings and arm.treatment else settings or name
    return labels


def _value(arm: Arm, key: str) -> str | None:
    """A setting as text, or None if the arm's files did not record it."""
    if key in arm.settings:
        return _spelt(arm.settings[key])
    return None if key in SESSION_KEYS else _spelt(getattr(arm.design, key, ""))


def _spelt(value: Hashable) -> str:
    return "/".join(map(_spelt, value)) if isinstance(value, ByBlock) else spell(value) or "default"


def _unused(name: str, separator: str, taken: set[str]) -> str:
    numbered = (f"{name}{separator}{number}" for number in range(2, len(taken) + 3))
    free = next(each for each in (name, *numbered) if each not in taken)
    taken.add(free)
    return free
