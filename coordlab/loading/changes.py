"""Applies settings as users give them to a design, and refuses each invalid value."""

from collections.abc import Collection, Iterable, Mapping
from difflib import get_close_matches
from typing import Literal, get_args, get_origin

from pydantic import ValidationError

from agents.spelling import meant, nearest
from coordlab.design import BLOCK_KEYS, BLOCK_SWITCHES, Changes, Design
from coordlab.design.checks import within
from coordlab.errors import InputError
from coordlab.games import KINDS, all_keys
from coordlab.inputs.spelling import PARAMETER_PREFIX, plain_key, quoted, read_inline, spell
from coordlab.loading.analysis_table import read_analysis

MAX_BLOCKS, MAX_TREATMENTS, MAX_NAME_LENGTH = 1000, 100, 60

_READ_APART = ("treatments", "treatment", "analysis")
_NOT_BY_TREATMENT = ("game", "seed", "treatments", "treatment", "assign")
_SWITCH_WORDS = {"true": True, "false": False, "yes": True, "no": False, "1": True, "0": False}
_EXAMPLES = {
    "blocks": '[{rounds = 2, paid = false}, {messages = "intent"}]',
    "treatments": '{baseline = {}, talk = {messages = "intent"}}',
    "seed": "1",
    "continuation": "0.9",
    "agent": '"ewa"',
    "bot": '"ewa"',
    "matching_group": '""',
    "belief_prize": "1",
    "lost_round_points": "0",
    "completion_url": '"https://example.org/done"',
    "declined_url": '"https://example.org/return"',
}


def revised(base: Design, settings: Mapping[str, object]) -> Design:
    """Return `base` with some settings changed. `check_design` tests whether they fit together."""
    settings = plain_keys(settings)
    tables = {key: settings.pop(key) for key in _READ_APART if key in settings}
    if isinstance(tables.get("treatment"), Mapping):
        raise InputError("A treatment's table is headed [treatments.NAME], with an s.")
    design = base.with_changes(_checked(base, settings))
    if design.game != base.game:
        raise InputError(f"game cannot be changed. Start from the preset {design.game}.")
    if "analysis" in tables:
        design = design.with_analysis(read_analysis(tables["analysis"], design))
    if "treatments" in tables:
        design = design.with_changes({"treatments": _treatments(design, tables["treatments"])})
    chosen = _chosen(design, spell(tables.get("treatment", design.treatment)).strip())
    return design.with_changes({"treatment": chosen})


def plain_keys(settings: Mapping[str, object]) -> dict[str, object]:
    """The settings by their proper keys, with every `parameters.NAME` inside `parameters`."""
    plain = {}
    for typed, value in settings.items():
        if (key := plain_key(typed)) in plain:
            raise InputError(f"{key} is given twice. Keep one.")
        plain[key] = value
    if dotted := [key for key in plain if key.startswith(PARAMETER_PREFIX)]:
        table = read_inline("parameters", plain.get("parameters") or {}, "{capacity = 4}")
        named = {key.removeprefix(PARAMETER_PREFIX): plain.pop(key) for key in dotted}
        if not isinstance(table, Mapping) or named.keys() & table.keys():
            raise InputError(f"parameters and {dotted[0]} are both given. Keep one.")
        plain["parameters"] = {**table, **named}
    return plain


def _checked(base: Design, settings: Mapping[str, object]) -> dict[str, object]:
    """Return the settings with the types that a design holds."""
    fields = type(base).model_fields
    for key, value in settings.items():
        if isinstance(value, Mapping) and not meant(key, all_keys()):
            tables = [f"[{name}]" for name in fields if isinstance(getattr(base, name), Mapping)]
            raise InputError(
                f"A design has no such section. Remove the line [{key}], or use one of these: "
                f"{', '.join(tables).replace('treatments', 'treatments.NAME')}, [analysis]."
            )
        if key not in fields:
            _refuse_key(base, key)
    values = {key: _tidied(base, key, value) for key, value in settings.items()}
    blocks = read_inline("blocks", values.get("blocks"), _EXAMPLES["blocks"])
    if listed := isinstance(blocks, list | tuple | Mapping):
        del values["blocks"]
    try:
        valid = type(base).model_validate(dict(base) | values)
    except ValidationError as failure:
        raise _refusal(base, settings, failure) from None
    for key in settings.keys() - valid.setting_keys:
        _refuse_key(valid, key)
    values = {key: getattr(valid, key) for key in values}
    base.check_changes(values)
    return values | ({"blocks": _blocks(valid, blocks)} if listed else {})


def _tidied(base: Design, key: str, value: object) -> object:
    field = type(base).model_fields[key]
    if isinstance(value, bool) and field.annotation is not bool:
        raise InputError(f"{key} = {spell(value)} will not do. Try {_example(base, key)}.")
    if not isinstance(value, str):
        return value
    if field.default is None and value.strip().lower() in ("", "none"):
        return None
    is_word = get_origin(field.annotation) is Literal or key == "game"
    return plain_key(value) if is_word else value.strip()


def _refuse_key(design: Design, key: str) -> None:
    if key in BLOCK_SWITCHES:
        raise InputError(f"{key} belongs in a block. Write blocks = [{{}}, {{{key} = false}}].")
    if key in all_keys():
        games = [name for name, kind in KINDS.items() if key in kind.model_fields]
        other = "" if design.game in games else f' It belongs to game = "{games[0]}".'
        if close := meant(key, design.payoff_keys):
            other = f" Did you mean {close}?{other}"
        own = ", ".join(design.payoff_keys)
        raise InputError(f"{key} does not apply to this game, whose payoffs use {own}.{other}")
    raise _unknown(design, key, design.setting_keys)


def _unknown(design: Design, key: str, allowed: Iterable[str]) -> InputError:
    whole, parameters = key.partition(".")[0], {own.lower(): own for own in design.setting_keys}
    if PARAMETER_PREFIX + key in parameters:
        hint = f"Write {parameters[PARAMETER_PREFIX + key]}."
    elif whole != key and whole in design.setting_keys:
        hint = f"Write the whole of {whole}, as in a design file."
    else:
        hint = nearest(key, allowed)
    return InputError(f"Unknown setting {key!r}. {hint}")


def _refusal(base: Design, settings: Mapping[str, object], failure: ValidationError) -> InputError:
    # `participants` can follow from another setting. If so, report that other setting.
    problem = max(failure.errors(), key=lambda problem: problem["loc"][:1] != ("participants",))
    if problem["type"] == "value_error":
        return InputError(str(problem["ctx"]["error"]))
    key = str(problem["loc"][0])
    reason = problem["msg"].replace("Input should", "it should").partition(", unable")[0]
    if problem["type"] == "string_pattern_mismatch" and key.endswith("_url"):
        reason = "it should start with https://"
    given = str(settings.get(key, getattr(base, key)))[:200]
    if key == "roles" and "seats" in base.setting_keys and given.startswith("["):
        reason += " (the key for each seat's role is seats)"
    reason = reason.replace("valid tuple", "list in brackets")
    return InputError(f"{key} = {given} will not do: {reason}. Try {_example(base, key, given)}.")


def _example(base: Design, key: str, given: str = "") -> str:
    """Suggest a valid value: the word nearest to the one given, or else the present value."""
    field, value = type(base).model_fields[key], getattr(base, key)
    if get_origin(field.annotation) is Literal:
        value = next(iter(get_close_matches(given.lower(), get_args(field.annotation))), value)
    if not value and key in _EXAMPLES:
        return f"{key} = {_EXAMPLES[key]}"
    return f"{key} = {quoted(value or next(iter(field.examples or ()), value))}"


def _blocks(design: Design, given: Collection[object]) -> tuple[Changes, ...]:
    tables = [table for table in given if isinstance(table, Mapping)]
    if not 0 < len(given) <= MAX_BLOCKS or len(tables) < len(given):
        raise InputError(
            f"blocks is a number, or a list of 1 to {MAX_BLOCKS:,} tables. "
            f"Try blocks = {_EXAMPLES['blocks']}."
        )
    blocks = []
    for number, table in enumerate(tables, 1):
        with within(f"block {number}"):
            table = plain_keys(table)
            _refuse_others(design, table, (*BLOCK_KEYS, *BLOCK_SWITCHES, *design.payoff_keys))
            switches = {key: _switch(key, table.pop(key)) for key in BLOCK_SWITCHES if key in table}
            blocks.append(Changes(_checked(design, table) | switches))
    return tuple(blocks)


def _switch(key: str, value: object) -> bool:
    if (word := str(value).strip().lower()) not in _SWITCH_WORDS:
        raise InputError(f"{key} = {value} will not do. Try {key} = false.")
    return _SWITCH_WORDS[word]


def _treatments(design: Design, given: object) -> Changes:
    tables = read_inline("treatments", given, _EXAMPLES["treatments"]) or {}
    if not isinstance(tables, Mapping) or not all(isinstance(t, Mapping) for t in tables.values()):
        raise InputError(
            "Each treatment is a table of changes. Write a line such as [treatments.baseline], "
            "and its settings below it."
        )
    if len(tables) > MAX_TREATMENTS:
        raise InputError(f"There are {len(tables)} treatments. Try {MAX_TREATMENTS} or fewer.")
    allowed = [key for key in design.setting_keys if key not in _NOT_BY_TREATMENT]
    treatments: dict[str, Changes] = {}
    for typed, table in tables.items():
        name = str(typed).strip()
        if not (0 < len(name) <= MAX_NAME_LENGTH and name.isprintable()):
            raise InputError(
                f"A treatment's name has 1 to {MAX_NAME_LENGTH} characters on one line, unlike "
                f"{name[:200]!r}. Try [treatments.baseline]."
            )
        if name.lower() in map(str.lower, treatments):
            raise InputError(f"The treatment {name} is given twice. Keep one.")
        with within(f"treatment {name}"):
            _refuse_others(design, plain_keys(table), allowed)
            treatments[name] = Changes(_checked(design, plain_keys(table)))
    return Changes(treatments)


def _refuse_others(design: Design, table: Iterable[str], allowed: Iterable[str]) -> None:
    for key in table:
        if key not in allowed and key in (*design.setting_keys, "analysis"):
            raise InputError(f"{key} cannot be changed here. Write it at the top of the design.")
        if key not in allowed and key not in all_keys() and key not in BLOCK_SWITCHES:
            raise _unknown(design, key, allowed)


def _chosen(design: Design, name: str) -> str:
    if not design.treatments:
        if name not in ("", design.treatment):
            raise InputError(
                f"treatment = {name}, but this design has no treatments to choose from. "
                f"Write a table [treatments.{name}] in its file."
            )
        return design.treatment
    names = {known.lower(): known for known in design.treatments}
    if name and name.lower() not in names:
        raise InputError(f"treatment = {name} is unknown. Try {' or '.join(names.values())}.")
    return names.get(name.lower(), "")
