"""Designs from presets, TOML files and single settings, and as exports and databases store them."""

import re
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from agents.games import MINIMUM
from agents.registry import nearest
from coordlab.design import BASIC_KEYS, OPTION_KEYS, Design, settings_by_block
from coordlab.design.checks import check_design
from coordlab.errors import InputError
from coordlab.games import is_kind, kind_named
from coordlab.inputs.spelling import inline_toml, read_inline, spell
from coordlab.inputs.toml_files import read_toml
from coordlab.loading import format_1
from coordlab.loading.changes import plain_keys, revised

FORMAT = 2

_FOLDER = Path(__file__).with_name("presets")
PRESETS = tuple(sorted(path.stem for path in _FOLDER.glob("*.toml")))

_WORD = re.compile(r'(?:"(?:\\.|[^"\\])*"|[^\s"])+')  # spaces part words, except within quotes


def load_design(source: str | Path | Design, /, **settings: Any) -> Design:
    """The design that a preset's name or a TOML file's path stands for, with some changes."""
    base = source if isinstance(source, Design) else _found(source)
    if isinstance(source, Design) and not settings:
        return source
    design = _changed(base, settings)
    check_design(design)
    _refuse_overridden(base, design, plain_keys(settings))
    return design


def parse_settings(pairs: list[str]) -> dict[str, str]:
    """`["rounds=20"]` as `{"rounds": "20"}`."""
    settings = {}
    for pair in pairs:
        key, equals, value = (part.strip() for part in pair.partition("="))
        if not equals or key.lower() in settings:
            raise InputError(f"Cannot read {pair!r}. Give each setting once, as in rounds=20.")
        settings[key.lower()] = value
    return settings


def signature(design: Design) -> str:
    """One line with all that shapes play in one treatment. No preset is needed to read it."""
    design = _with_its_prize(design.arm())
    options = [key for key in ("continuous", *OPTION_KEYS) if getattr(design, key) != _default(key)]
    # The basic keys come last, so that a line that was cut short lacks one of them.
    keys = ("game", *design.payoff_keys, *options, *BASIC_KEYS)
    return " ".join([f"format={FORMAT}", *(_pair(design, key) for key in keys)])


@lru_cache(maxsize=256)
def from_signature(text: str) -> Design:
    first, *pairs = _WORD.findall(text) or [""]
    if first.lower() in format_1.PRESETS:
        settings = parse_settings(format_1.PRESETS[first.lower()].split())
        settings |= parse_settings(pairs)
    elif first.lower() == f"format={FORMAT}":
        settings = parse_settings(pairs)
    elif first.lower().startswith("format="):
        raise InputError(f"This design has {first}, from a later coordlab. Upgrade to read it.")
    else:
        raise InputError(f"Unknown design {text[:200]!r}. {nearest(first, format_1.PRESETS)}")
    if lacking := [key for key in ("game", *BASIC_KEYS) if key not in settings]:
        raise InputError(f"The design {text[:200]!r} is cut short: it lacks {lacking[0]}.")
    design = revised(kind_named(settings["game"].lower())(), _unquoted(settings))
    check_design(design)
    return design


def short_name(design: Design) -> str:
    """For people to read: the nearest preset, and the settings of play that differ from it."""
    design = design.arm()
    kind = design.game, design.continuous
    alike = {name: _preset(name) for name in PRESETS}
    alike = {name: other for name, other in alike.items() if (other.game, other.continuous) == kind}
    names = [
        [name, *(_pair(design, key) for key in _differences(design, other))]
        for name, other in (alike or {design.game: type(design)()}).items()
    ]
    shortest: list[str] = min(names, key=len)
    return " ".join(shortest)


def game_name(design: Design) -> str:
    """The nearest preset if it pays as the design does. Chicken is no name for another matrix."""
    name = short_name(design).split()[0]
    payoffs = set(design.payoff_keys) - {"costs", "actions"}
    if name in PRESETS and payoffs.isdisjoint(_differences(design.arm(), _preset(name))):
        return name
    game = design.rules
    return design.game if game.statistic == MINIMUM else f"{game.statistic_name}_effort"


def stored(design: Design) -> dict[str, Any]:
    """Every setting as plain values, for a session's own record."""
    whole = design if design.treatments else _with_its_prize(design)
    return {"format": FORMAT} | whole.model_dump(mode="json", include=set(design.setting_keys))


def from_stored(values: Mapping[str, Any]) -> Design:
    """It is not checked again: a session must open even if a later release would refuse it."""
    kind = kind_named(values["game"])
    blank = kind(continuous=values["continuous"], treatment=values.get("treatment", ""))
    # Format 1 holds the keys of every game.
    return revised(blank, {key: values[key] for key in blank.setting_keys if key in values})


def _found(source: str | Path) -> Design:
    name = str(source).strip().lower()
    if isinstance(source, str) and name in PRESETS:
        return _preset(name)
    if isinstance(source, str) and is_kind(name):
        return kind_named(name)()
    path = Path(source)
    if not path.is_file():
        hint = "" if path.suffix else f" {nearest(name, PRESETS)}"
        raise InputError(f"{str(source)!r} is neither a preset nor a design file.{hint}")
    try:
        design = _from_values(read_toml(path))
        check_design(design)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return design


@cache
def _preset(name: str) -> Design:
    values = read_toml(_FOLDER / f"{name}.toml")
    return revised(kind_named(values["game"])(), values)


def _from_values(values: Mapping[str, Any]) -> Design:
    """A file starts from the preset that it names, or else from its game's own."""
    values = plain_keys(values)
    if "preset" in values:
        name = str(values.pop("preset")).strip().lower()
        if name not in PRESETS:
            hint = f'Try game = "{name}".' if is_kind(name) else nearest(name, PRESETS)
            raise InputError(f"preset = {name!r} is unknown. {hint}")
        return _changed(_preset(name), values)
    if "game" not in values:
        raise InputError('The first line should say where to start, as in preset = "min_effort".')
    name = str(values["game"]).strip().lower()
    if name in PRESETS and not is_kind(name):
        raise InputError(f'game = {name} names a preset. Try preset = "{name}".')
    blank = kind_named(name)()
    blank = revised(blank, {"continuous": values.get("continuous", blank.continuous)})
    name = f"{blank.game}_continuous" if blank.continuous else blank.game
    return _changed(_preset(name) if name in PRESETS else blank, values)


def _changed(base: Design, settings: Mapping[str, Any]) -> Design:
    """A session of one group stays one group, and a small one is its own matching group."""
    design, given = revised(base, settings), plain_keys(settings)
    if base.participants == base.group_size and "participants" not in given:
        return design.with_changes({"participants": design.group_size})
    if "matching_group" not in given and design.participants < (base.matching_group or 0):
        return design.with_changes({"matching_group": None})
    return design


def _refuse_overridden(base: Design, design: Design, keys: Iterable[str]) -> None:
    """A change that every treatment or block undoes would otherwise be ignored without a word."""
    arms = list(design.arms.values())
    blocks = [own for arm in arms for own, _ in settings_by_block(arm)]
    for key in keys:
        value = getattr(design, key)
        if value == getattr(base, key) or key in ("treatments", "treatment", "agent"):
            continue
        if all(getattr(played, key) != value for played in (arms if key == "blocks" else blocks)):
            raise InputError(
                f"{key} = {spell(value, ', ')} would change nothing, since every treatment or "
                f"block sets {key} itself. Write the change there."
            )


def _with_its_prize(design: Design) -> Design:
    """The prize is written out, since its default is a formula that may change."""
    prizes = [block.game.belief_prize for block in design.each_block if block.game.beliefs]
    return design.with_changes({"belief_prize": prizes[0] if prizes else None})


def _default(key: str) -> Any:
    return Design.model_fields[key].default


def _differences(design: Design, other: Design) -> list[str]:
    return [key for key in design.game_keys if getattr(design, key) != getattr(other, key)]


def _pair(design: Design, key: str) -> str:
    value = getattr(design, key)
    plain = not isinstance(value, str) or re.fullmatch(r"[\w.-]*", value)
    return f"{key}={spell(value) if plain else inline_toml(value)}"


def _unquoted(settings: Mapping[str, str]) -> dict[str, Any]:
    return {
        key: read_inline(key, f"[{text}]", '"word"')[0] if text.startswith('"') else text
        for key, text in settings.items()
    }
