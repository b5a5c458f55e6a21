"""Reads oTree's per-app and wide exports, of our apps and of any other."""

import json
import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from agents.spelling import nearest
from coordlab.errors import InputError
from coordlab.play.columns import ESSENTIAL, MEANINGS
from coordlab.reading.cells import header_name, refuse, require
from coordlab.reading.renaming import ColumnMap, renamed, require_named
from coordlab.reading.words import BLANKS, is_blank

_EVERY_APP = {
    "participant": "participant.id_in_session",
    "round": "subsession.round_number",
    "group": "group.id_in_subsession",
}
# People often delete these before they share an export.
_USUALLY_THERE = {
    "session": "session.code",
    "demo": "session.is_demo",
    "bot": "participant._is_bot",
    "seat": "player.id_in_group",
}
_OUR_APPS = _EVERY_APP | {
    "session": "session.code",
    "seat": "player.id_in_group",
    "block": "subsession.block",
    "round": "subsession.round_in_block",
    "design": "subsession.design",
    "seed": "subsession.seed",
    "action": "player.action",
    "payoff": "player.points",
    "source": "player.source",
    "agent": "player.agent",
}
_SOME_OF_OUR_APPS = {
    "demo": "session.is_demo",
    "belief_payoff": "player.belief_points",
    **{name: f"player.{name}" for name in ("message", "belief", "seconds", "person_answered")},
    **{name: f"group.{name}" for name in ("cost", "minimum", "statistic", "matching_group")},
    **{name: f"subsession.{name}" for name in ("treatment", "paid")},
}
_OF_EACH_GROUP = {
    "block": "group.block",
    "round": "group.round_in_block",
    "group": "group.number_in_block",
    "position": "group.position",
    "treatment": "group.treatment",
    "design": "group.design",
}
_JSON_FIELDS = ("player.draws", "player.answers")
# Columns under our own names, which someone has added to another app's export.
_ADDED_BY_HAND = (*ESSENTIAL, "agent", "cost")
_PARTICIPANT_CODE = "participant.code"
COLUMNS = {*_EVERY_APP.values(), *_USUALLY_THERE.values(), *_OUR_APPS.values(), _PARTICIPANT_CODE}

_MODELS = ("player.", "group.", "subsession.", "participant.", "session.", "session.config.")
_WIDE_COLUMN = re.compile(r"(\w+)\.(\d+)\.((?:player|group|subsession)\..+)")
_UNDOTTED = re.compile(r"(player|group|subsession|participant|session_?config|session)_*([^.]+)")


def is_export(table: pd.DataFrame) -> bool:
    has_rounds = any(
        _dotted(name) == _EVERY_APP["round"] or _WIDE_COLUMN.fullmatch(name)
        for name in table.columns
    )
    return has_rounds or _EVERY_APP["participant"] in table


def from_export(
    table: pd.DataFrame, columns: ColumnMap, app: str | None, of_design: Collection[str]
) -> pd.DataFrame:
    """One row of cells for each person and round, under our names.

    `of_design` names the draws and stages of the design that the user stated.
    """
    if not any(map(_WIDE_COLUMN.fullmatch, table.columns)):
        dotted = table.rename(columns=_dotted)
        return _from_one_app(dotted.loc[:, ~dotted.columns.duplicated()], columns, of_design)
    apps = [_from_one_app(each, columns, of_design) for each in _apps_of_wide(table, columns, app)]
    cells = pd.concat(apps).fillna("")
    cells.attrs = table.attrs
    return cells


def _dotted(name: str) -> str:
    """oTree's own name for a column whose dots Stata or R has dropped or made underscores."""
    if not (found := _UNDOTTED.fullmatch(name)):
        return name
    model = "session.config" if found[1].endswith("config") else found[1]
    return f"{model}.{'_is_bot' if found[2] == 'is_bot' else found[2]}"


def _from_one_app(
    table: pd.DataFrame, columns: ColumnMap, of_design: Collection[str]
) -> pd.DataFrame:
    mapped = {ours: theirs and _field(table, theirs) for ours, theirs in columns.items()}
    if _OUR_APPS["round"] in table:
        require(table, _OUR_APPS.values(), "Download the export again, and delete no column.")
        # A name that this export lacks was given for another lab's file.
        chosen = {ours: theirs for ours, theirs in mapped.items() if theirs in table}
        return _with_json_fields(
            _with_groups_own(table, _OUR_APPS | _SOME_OF_OUR_APPS | chosen), table
        )
    needed = _EVERY_APP | {"action": "player.action"}
    if needed["participant"] not in table and _PARTICIPANT_CODE in table:
        needed["participant"] = _PARTICIPANT_CODE
    needed |= {name: name for name in _ADDED_BY_HAND if name in table}
    fields = ", ".join(name[7:] for name in table.columns if name.startswith("player."))
    require_named(table, needed | mapped, columns, f"Its players' fields are {fields[:400]}.")
    usual = _USUALLY_THERE | {"payoff": "player.payoff"}
    usual |= {name: _field(table, name) for name in ("treatment", "role", *of_design)}
    cells = renamed(table, usual | needed | mapped)
    if "payoff" in cells and "payoff" not in mapped and not _pays_each_round(cells):
        return cells.drop(columns="payoff")
    return cells


def _with_groups_own(table: pd.DataFrame, names: ColumnMap) -> pd.DataFrame:
    """Where a round's groups can differ in their block or treatment, each records its own."""
    cells, own = renamed(table, names), renamed(table, _OF_EACH_GROUP)
    if "group" not in own:
        return cells
    is_given = ~is_blank(own["group"]).to_numpy()
    for name in own.columns:
        cells[name] = own[name].where(is_given, cells.get(name, ""))
    return cells


def _with_json_fields(cells: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """A seat's draws, and its answers other than the action, are each stored as one JSON text."""
    for field in (field for field in _JSON_FIELDS if field in table):
        codes, texts = pd.factorize(table[field])
        records = [_numbers_in(text) for text in texts]
        if None in records:
            row = table.index[int(np.argmax(codes == records.index(None)))]
            refuse(table, row, f"{field} has been changed. Download the export again.")
        for name in {name for record in records for name in record or ()} - MEANINGS.keys():
            values = np.array([(record or {}).get(name, "") for record in records], object)
            cells[name] = pd.array(values[codes], "str")
    return cells


def _numbers_in(text: str) -> dict[str, str] | None:
    try:
        record = {} if text.lower() in BLANKS else json.loads(text)
        return {header_name(name): f"{float(value):.15g}" for name, value in record.items()}
    except (ValueError, TypeError, AttributeError, RecursionError):
        return None


def _field(table: pd.DataFrame, name: str) -> str:
    """oTree's column for a field that is named with or without its model."""
    name = re.sub(r"^\w+\.\d+\.", "", name)
    candidates = (*(model + name for model in _MODELS), name, _dotted(name))
    return next((candidate for candidate in candidates if candidate in table), name)


def _pays_each_round(cells: pd.DataFrame) -> bool:
    """Many apps leave `payoff` at 0 in all but the round that is drawn for payment."""
    pays = cells["payoff"].str.contains("[1-9]")
    rounds = [cells[name].to_numpy() for name in ("session", "round") if name in cells]
    return bool(pays.groupby(rounds).any().mean() > 0.5 and pays.mean() > 0.25)


def _apps_of_wide(table: pd.DataFrame, columns: ColumnMap, app: str | None) -> list[pd.DataFrame]:
    """The chosen apps' columns, such as min_effort.3.player.action, as per-app exports."""
    rounds: dict[str, dict[str, ColumnMap]] = {}  # by app and round: each field's column
    shared = {}
    for name in table.columns:
        if found := _WIDE_COLUMN.fullmatch(name):
            rounds.setdefault(found[1], {}).setdefault(found[2], {})[found[3]] = name
        else:
            shared[name] = name
    fields = {name: {field for each in rounds[name].values() for field in each} for name in rounds}
    attrs, table.attrs = table.attrs, {}  # pandas would copy them for each of thousands of columns
    stacked = []
    for name in _chosen_apps(fields, columns, app, attrs["path"]):
        each_round = (
            renamed(table, own | shared).assign(**{_EVERY_APP["round"]: number})
            for number, own in rounds[name].items()
        )
        stacked.append(pd.concat(each_round).fillna(""))
        stacked[-1].attrs = attrs
    table.attrs = attrs
    return stacked


def _chosen_apps(
    fields: dict[str, set[str]], columns: ColumnMap, app: str | None, path: str
) -> list[str]:
    if app:
        if (name := header_name(app)) not in fields:
            raise InputError(f"{path} has no app {app}. {nearest(name, fields)}")
        return [name]
    action = columns.get("action", "").rpartition(".")[2]
    named = [name for name in fields if f"player.{action}" in fields[name]]
    ours = [name for name in fields if _OUR_APPS["round"] in fields[name]]
    if len(named) == 1 or (ours and set(named) <= set(ours)):
        return named or ours
    if len(fields) == 1:
        return list(fields)
    raise InputError(f"{path} holds the apps {', '.join(named or fields)}. Pick one with --app.")
