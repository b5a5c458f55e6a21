"""Loads designs from presets, files and settings, and writes them for exports and databases."""

import re
import tomllib
import zlib
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from pathlib import Path, PureWindowsPath
from typing import Any

from agents.spelling import nearest
from coordlab.design import BASIC_KEYS, DEFAULT_AGENT, OPTION_KEYS, Design, settings_by_block
from coordlab.design.checks import check_design, within
from coordlab.errors import InputError
from coordlab.games import is_kind, kind_named
from coordlab.inputs.spelling import (
    PARAMETER_PREFIX,
    inline_toml,
    plain_key,
    readable,
    shortened,
    spell,
)
from coordlab.inputs.toml_files import read_toml
from coordlab.loading import format_1
from coordlab.loading.analysis_table import check_measures
from coordlab.loading.changes import plain_keys, revised
from coordlab.loading.learners import is_file_name, kinds_in

STORED_FORMAT = 2  # of the record that a session keeps in its database

# The settings that leave the rules and the points as they are, but can change how people play.
# A signature names one only if it is not at its default, so these defaults must never change.
MONEY_KEYS = ("points_per_unit", "participation_fee", "waiting_pay", "cash_unit")
CLOCK_KEYS = (
    "lobby_seconds", "reading_seconds", "decision_seconds", "chat_seconds",
    "block_seconds", "agent_seconds",
)  # fmt: skip
AGENT_KEYS = ("agent_seats", "agent_placement", "agent")
SESSION_KEYS = (*MONEY_KEYS, *CLOCK_KEYS, *AGENT_KEYS, "wording")

_OPTIONAL_PLAY_KEYS = ("continuous", *OPTION_KEYS)
_NEVER_OVERRIDDEN = ("treatments", "treatment", "agent", "parameters")
_WITHOUT_SESSION_KEYS, _WITH_SESSION_KEYS = "format=2", "format=3"
_NUMERIC_PARAMETER = re.compile(r"(?<==)-?\d*\.?\d+(e-?\d+)?(?=,|$)")  # 0.50 is recorded as 0.5
_LONGEST_AGENT = 40  # characters of one learner's name and parameters in a signature

_FOLDER = Path(__file__).with_name("presets")
PRESETS = tuple(sorted(path.stem for path in _FOLDER.glob("*.toml")))

_WORD = re.compile(r'(?:"(?:\\.|[^"\\])*"|[^\s"])+')  # spaces separate words, except in quotes


def load_design(source: str | Path | Design, /, **settings: object) -> Design:
    """The design that a preset's name or a TOML file's path stands for, with some changes."""
    base = source if isinstance(source, Design) else _found(source)
    if isinstance(source, Design) and not settings:
        return source
    design = _changed(base, settings)
    # A kind's own name stands for an empty design, to which the settings may add any parameter.
    _refuse_stray_parameters(design if base == type(base)() else base, design)
    check_design(design)
    parameters = [key for key in design.setting_keys if key.startswith(PARAMETER_PREFIX)]
    _refuse_overridden(base, design, (*plain_keys(settings), *parameters))
    return design


def game_of(source: str | Path) -> str:
    """The name of the kind of game that a preset or a file plays."""
    return _found(source).game


def parse_settings(pairs: list[str]) -> dict[str, str]:
    """`["rounds=20"]` as `{"rounds": "20"}`."""
    settings = {}
    for pair in pairs:
        key, equals, value = (word.strip() for word in pair.partition("="))
        if not equals or plain_key(key) in settings:
            raise InputError(f"Cannot read {pair!r}. Give each setting once, as in rounds=20.")
        settings[plain_key(key)] = value
    return settings


def signature(design: Design, session_settings: bool = True) -> str:
    """The text of the `design` column: one line with every setting that can change behaviour.

    No preset is needed to read it. Pass `session_settings=False` if the values of `SESSION_KEYS`
    are unknown. The line then has the format of release 0.2.0, which did not record them.
    """
    design = _as_recorded(design.arm())
    optional = (*_OPTIONAL_PLAY_KEYS, *(SESSION_KEYS if session_settings else ()))
    in_use = [key for key in optional if getattr(design, key) != _default(key)]
    own = [key for key in design.payoff_keys if not _is_unused(design, key)]
    # The basic keys come last, so that a line that was cut short lacks one of them.
    keys = dict.fromkeys(("game", *own, *in_use, *BASIC_KEYS))
    mark = _WITH_SESSION_KEYS if session_settings else _WITHOUT_SESSION_KEYS
    line = " ".join([mark, *(_pair(design, key) for key in keys)])
    # A design that release 0.2.0 could play keeps that release's spelling of ', < and &.
    return readable(line) if set(own) & set(design.optional_keys) else line


@lru_cache(maxsize=256)
def from_signature(text: str) -> Design:
    """The design in a `design` column. Settings in `unrecorded_settings` get their defaults."""
    first, *pairs = _WORD.findall(text) or [""]
    if first.lower() in format_1.PRESETS:
        settings = parse_settings(format_1.PRESETS[first.lower()].split())
        settings |= parse_settings(pairs)
    elif first.lower() in (_WITH_SESSION_KEYS, _WITHOUT_SESSION_KEYS):
        settings = parse_settings(pairs)
    elif first.lower().startswith("format="):
        raise InputError(f"This design has {first}, from a later coordlab. Upgrade to read it.")
    else:
        raise InputError(f"Unknown design {text[:200]!r}. {nearest(first, format_1.PRESETS)}")
    if lacking := [key for key in ("game", *BASIC_KEYS) if key not in settings]:
        raise InputError(f"The design {text[:200]!r} is cut short: it lacks {lacking[0]}.")
    # A kind of game may have defaults of its own, but a line leaves out only those of `Design`.
    defaults = {key: _default(key) for key in (*_OPTIONAL_PLAY_KEYS, *SESSION_KEYS)}
    blank = kind_named(settings["game"].lower())().model_copy(update=defaults)
    design = revised(blank, _unquoted(settings))
    check_design(design)
    return design


def unrecorded_settings(text: str) -> frozenset[str]:
    """The settings whose values the text of a `design` column does not tell."""
    is_complete = text.lower().split()[:1] == [_WITH_SESSION_KEYS]
    return frozenset(() if is_complete else SESSION_KEYS)


def short_name(design: Design) -> str:
    """For people to read: a preset or a kind of game, and the settings that differ from it.

    A preset is named only if it has the design's payoffs, so a stag hunt is never "chicken".
    """
    design = design.arm()
    bases = _presets_that_pay_as(design) or dict([_start_of_kind(design)])
    names = [
        [name, *(_readable_pair(design, key) for key in _differences(design, base))]
        for name, base in bases.items()
    ]
    shortest: list[str] = min(names, key=len)
    return " ".join(shortest)


def game_name(design: Design) -> str:
    """The nearest preset that has the design's payoffs, or else the kind of game."""
    if _presets_that_pay_as(design.arm()):
        return short_name(design).split()[0]
    statistic = getattr(design.rules.payoffs, "statistic_name", "minimum")
    return design.game if statistic == "minimum" else f"{statistic}_effort"


def stored(design: Design) -> dict[str, Any]:
    """Every setting as plain values, for a session's own record."""
    whole = design if design.treatments else _with_its_prize(design)
    return {"format": STORED_FORMAT} | whole.model_dump(
        mode="json", include=set(design.setting_keys)
    )


def from_stored(values: Mapping[str, Any]) -> Design:
    """The design is not checked again: a session must open even if this release would refuse it."""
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
        _refuse_stray_parameters(design, design)
        check_design(design)
        check_measures(design)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return design


@cache
def _preset(name: str) -> Design:
    values = read_toml(_FOLDER / f"{name}.toml")
    return revised(kind_named(values["game"])(), values)


def _from_values(values: Mapping[str, object]) -> Design:
    """A file starts from the preset that it names, or else from its game's own."""
    values = plain_keys(values)
    if "preset" in values:
        name = str(values.pop("preset")).strip().lower()
        if name not in PRESETS:
            hint = f'Try game = "{name}".' if is_kind(name) else nearest(name, PRESETS)
            raise InputError(f"preset = {name!r} is unknown. {hint}")
        return _changed(_preset(name), values)
    if "game" not in values:
        raise InputError(
            'The first line should say where to start, as in preset = "min_effort" or '
            'game = "formula".'
        )
    name = str(values["game"]).strip().lower()
    if name in PRESETS and not is_kind(name):
        raise InputError(f'game = {name} names a preset. Try preset = "{name}".')
    blank = kind_named(name)()
    blank = revised(blank, {"continuous": values.get("continuous", blank.continuous)})
    return _changed(_start_of_kind(blank)[1], values)


def _start_of_kind(design: Design) -> tuple[str, Design]:
    """The name and the settings that a design of this kind of game starts from."""
    name = f"{design.game}_continuous" if design.continuous else design.game
    if name in PRESETS:
        return name, _preset(name)
    return design.game, type(design)(continuous=design.continuous)


def _presets_that_pay_as(design: Design) -> dict[str, Design]:
    """The presets with the design's payoffs. The costs and the actions' labels may differ."""
    keys = [
        "game",
        "continuous",
        *sorted(set(design.payoff_keys) - {"costs", "actions", "actions_2"}),
    ]
    return {
        name: _preset(name)
        for name in PRESETS
        if all(getattr(_preset(name), key) == getattr(design, key) for key in keys)
    }


def _changed(base: Design, settings: Mapping[str, object]) -> Design:
    """Apply the settings, and adjust two sizes that the user has not set.

    A design with a single group keeps a single group. A session that is smaller than the design's
    matching group becomes one matching group.
    """
    design, given = revised(base, settings), plain_keys(settings)
    if base.participants == base.group_size and "participants" not in given:
        return design.with_changes({"participants": design.group_size})
    if "matching_group" not in given and design.participants < (base.matching_group or 0):
        return design.with_changes({"matching_group": None})
    return design


def _refuse_stray_parameters(base: Design, design: Design) -> None:
    """A change that adds a parameter which no formula uses has mistyped the parameter's name."""
    declared = [key for key in base.setting_keys if key.startswith(PARAMETER_PREFIX)]
    for name, changes in (design.treatments or {"": {}}).items():
        blocks = [own for own, _ in settings_by_block(design.with_changes(changes))]
        idle = [own.idle_keys for own in blocks]
        used = {
            key
            for own, unused in zip(blocks, idle, strict=True)
            for key in own.setting_keys
            if key not in unused
        }
        if stray := set().union(*idle) - used - set(declared):
            names = [key.removeprefix(PARAMETER_PREFIX) for key in (min(stray), *declared)]
            is_at_top = not name or min(stray) in design.setting_keys
            with within("" if is_at_top else f"treatment {name}"):
                raise InputError(
                    f"{min(stray)} would change nothing, since the design has no such parameter "
                    f"and no formula uses it. {nearest(names[0], names[1:])}"
                )


def _refuse_overridden(base: Design, design: Design, keys: Iterable[str]) -> None:
    """Refuse a change that every treatment or block overrides, since it would have no effect."""
    arms = list(design.arms.values())
    blocks = [own for arm in arms for own, _ in settings_by_block(arm)]
    for key in keys:
        value = getattr(design, key)
        if value == getattr(base, key, None) or key in _NEVER_OVERRIDDEN:
            continue
        if all(getattr(played, key) != value for played in (arms if key == "blocks" else blocks)):
            raise InputError(
                f"{key} = {spell(value, ', ')} would change nothing, since every treatment or "
                f"block sets {key} itself. Write the change there."
            )


def _as_recorded(design: Design) -> Design:
    """Reset each setting that has no effect, so that reports pool sessions that differ in it."""
    has_effect = {
        "chat_seconds": any("chat" in block.stages for block in design.each_block),
        "agent_seconds": design.agents_can_move,
        "agent_placement": design.agents_can_move,
        "agent": design.agents_can_move and design.agent.strip().lower() not in ("", DEFAULT_AGENT),
    }
    unused = {key: _default(key) for key in has_effect if not has_effect[key]}
    agent = "; ".join(map(_short_agent, kinds_in(design.agent)))
    amounts = ("participation_fee", "waiting_pay", "cash_unit")
    money = {key: getattr(design, key).normalize() + 0 for key in amounts}
    return _with_its_prize(design).with_changes({"agent": agent} | money | unused)


def _short_agent(spec: str) -> str:
    """A learner's name and parameters, with a checksum in place of a long list of parameters."""
    if is_file_name(spec):
        return PureWindowsPath(spec).name  # the folders may hold the researcher's name
    spec = _NUMERIC_PARAMETER.sub(lambda number: f"{float(number[0]):.15g}", spec)
    name, colon, parameters = spec.partition(":")
    if len(spec) <= _LONGEST_AGENT or not colon:
        return spec
    return f"{name}#{zlib.crc32(parameters.encode()):08x}"


def _with_its_prize(design: Design) -> Design:
    """Write out the prize for beliefs, since a later release may change its default."""
    prizes = [block.game.belief_prize for block in design.each_block if block.game.beliefs]
    return design.with_changes({"belief_prize": prizes[0] if prizes else None})


def _default(key: str) -> object:
    return Design.model_fields[key].default


def _is_unused(design: Design, key: str) -> bool:
    """Whether it is one of the game's optional keys, and is at its default."""
    default = type(design).model_fields[key].default
    return key in design.optional_keys and getattr(design, key) == default


def _differences(design: Design, other: Design) -> list[str]:
    return [key for key in design.game_keys if getattr(design, key) != getattr(other, key)]


def _pair(design: Design, key: str) -> str:
    value = getattr(design, key)
    plain = not isinstance(value, str) or re.fullmatch(r"[\w.-]*", value)
    return f"{key}={spell(value) if plain else inline_toml(value)}"


def _readable_pair(design: Design, key: str) -> str:
    if getattr(design, key) is None:
        return f"{key}=none"
    return shortened(readable(_pair(design, key)))


def _without_quotes(key: str, text: str) -> str:
    try:
        return str(tomllib.loads(f"word = {text}")["word"])
    except tomllib.TOMLDecodeError:
        raise InputError(f"{key} = {text[:200]} cannot be read as a text in quotes.") from None


def _unquoted(settings: Mapping[str, str]) -> dict[str, object]:
    return {
        key: _without_quotes(key, text) if text.startswith('"') else text
        for key, text in settings.items()
    }
