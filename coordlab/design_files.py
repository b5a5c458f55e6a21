"""Designs from presets, TOML files and single settings, and back into one line of text."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from agents.registry import nearest
from coordlab.design import PAYOFF_KEYS, Design
from coordlab.errors import InputError
from coordlab.toml_files import read_toml

_FOLDER = Path(__file__).with_name("presets")
PRESETS = tuple(sorted(path.stem for path in _FOLDER.glob("*.toml")))


def load_design(source: str | Path | Design, /, **settings: Any) -> Design:
    """The design that a preset's name or a TOML file's path stands for, with some changes."""
    if isinstance(source, Design):
        return _changed(source, settings)
    name = str(source).strip().lower()
    if isinstance(source, str) and name in PRESETS:
        return _changed(_preset(name), settings)
    path = Path(source)
    if not path.is_file():
        hint = "" if path.suffix else f" {nearest(name, PRESETS)}"
        raise InputError(f"{str(source)!r} is neither a preset nor a design file.{hint}")
    try:
        from_file = _from_values(read_toml(path))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return _changed(from_file, settings)


def signature(design: Design) -> str:
    """One line that holds the settings that shape play: a preset, and what differs from it."""

    def differences(name: str) -> list[str]:
        ours, theirs = design.model_dump(), _preset(name).model_dump()
        return [f"{key}={spell(ours[key])}" for key in design.game_keys if ours[key] != theirs[key]]

    kind = (design.game, design.continuous)
    alike = [name for name in PRESETS if (_preset(name).game, _preset(name).continuous) == kind]
    closest = min(alike, key=lambda name: len(differences(name)))
    return " ".join([closest, *differences(closest)])


def from_signature(text: str) -> Design:
    name, *pairs = text.lower().split() or [""]
    if name not in PRESETS:
        raise InputError(f"Unknown design {text!r}. {nearest(name, PRESETS)}")
    return _changed(_preset(name), parse_settings(pairs))


def parse_settings(pairs: list[str]) -> dict[str, str]:
    """`["rounds=20"]` as `{"rounds": "20"}`."""
    settings = {}
    for pair in pairs:
        key, equals, value = (part.strip() for part in pair.partition("="))
        if not equals or key.lower() in settings:
            raise InputError(f"Cannot read {pair!r}. Give each setting once, as in rounds=20.")
        settings[key.lower()] = value
    return settings


def spell(value: Any, separator: str = "|") -> str:
    """A setting's value as a user would type it."""
    if isinstance(value, tuple):
        return separator.join(map(spell, value))
    if isinstance(value, bool | float):
        return str(value).lower().removesuffix(".0")
    return "" if value is None else str(value)


@cache
def _preset(name: str) -> Design:
    return Design(**read_toml(_FOLDER / f"{name}.toml"))


def _from_values(values: Mapping[str, Any]) -> Design:
    """A file starts from the preset that it names, or else from its game's own."""
    values = _plain_keys(values)
    if "preset" in values:
        name = str(values.pop("preset")).strip().lower()
        if name not in PRESETS:
            raise InputError(f"preset = {name!r} is unknown. {nearest(name, PRESETS)}")
        return _changed(_preset(name), values)
    if "game" not in values:
        raise InputError('The first line should say where to start, as in preset = "min_effort".')
    kind = _validated(
        Design(), {key: values[key] for key in ("game", "continuous") & values.keys()}
    )
    return _changed(_preset(kind.game + "_continuous" * kind.continuous), values)


def _plain_keys(settings: Mapping[str, Any]) -> dict[str, Any]:
    plain = {}
    for key, value in settings.items():
        name = key.strip().lower().replace("-", "_").replace(" ", "_")
        if name in plain:
            raise InputError(f"{name} is given twice. Keep one.")
        if isinstance(value, dict):
            raise InputError(f"A design has no sections. Remove the line [{key}].")
        plain[name] = value
    return plain


def _changed(base: Design, settings: Mapping[str, Any]) -> Design:
    settings = _plain_keys(settings)
    for key in settings:
        if key not in Design.model_fields:
            raise InputError(f"Unknown setting {key!r}. {nearest(key, Design.model_fields)}")
    lone_group = base.groups == 1 and base.game == "min_effort"
    if lone_group and "group_size" in settings and "participants" not in settings:
        settings["participants"] = settings["group_size"]
    design = _validated(base, settings)
    if design.game != base.game:
        raise InputError(f"game cannot be changed. Start from the preset {design.game}.")
    own = PAYOFF_KEYS[design.game, design.continuous]
    for key in settings:
        if key not in own and any(key in keys for keys in PAYOFF_KEYS.values()):
            raise InputError(f"{key} has no part in this game. Its payoffs use {', '.join(own)}.")
    return design


def _validated(base: Design, settings: Mapping[str, Any]) -> Design:
    for key, value in settings.items():
        if isinstance(value, bool) and key != "continuous":
            raise InputError(f"{key} = {spell(value)} will not do. Try {_example(base, key)}.")
    try:
        return Design(**base.model_dump() | dict(settings))
    except ValidationError as failure:
        problems = failure.errors()
    # Blame a setting that the user gave before one that followed from it.
    problem = max(problems, key=lambda problem: problem["loc"][:1] != ("participants",))
    if problem["type"] == "value_error":
        raise InputError(str(problem["ctx"]["error"]))
    key = str(problem["loc"][0])
    reason = problem["msg"].replace("Input should", "it should").partition(", unable")[0]
    if problem["type"] == "string_pattern_mismatch":
        reason = "it should start with https://"
    raise InputError(f"{key} = {settings[key]} will not do: {reason}. Try {_example(base, key)}.")


def _example(base: Design, key: str) -> str:
    blank = {"seed": "1", "bot": "pattern", "completion_url": "https://example.org/done"}
    blank["declined_url"] = blank["completion_url"]
    value = getattr(base, key)
    quote = '"' if isinstance(value, str | tuple) else ""
    return f"{key} = {quote}{spell(value, ',') or blank[key]}{quote}"
