"""oTree's exports, z-Tree's files and other labs' tables, under the decisions table's names.

Only the columns named here go further, so labels and recruitment IDs stop at this point.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from agents.registry import nearest
from coordlab.errors import InputError
from coordlab.play.columns import ESSENTIAL, MEANINGS
from coordlab.reading import ztree
from coordlab.reading.cells import header_name, read_table, refuse, require

# Each maps our names to a file's.
_ANY_OTREE_APP = {
    "session": "session.code",
    "demo": "session.is_demo",
    "participant": "participant.id_in_session",
    "round": "subsession.round_number",
    "group": "group.id_in_subsession",
    "seat": "player.id_in_group",
}
_OUR_APPS = _ANY_OTREE_APP | {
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
    "belief_payoff": "player.belief_points",
    **{name: f"player.{name}" for name in ("message", "belief", "seconds")},
    **{name: f"group.{name}" for name in ("cost", "minimum", "statistic", "matching_group")},
    **{name: f"subsession.{name}" for name in ("treatment", "paid")},
}
_ZTREE = {"session": ztree.SESSION, "round": "period", "participant": "subject", "group": "group"}
_USUAL_NAMES = {"participant": "subject", "round": "period"}
_OTREE_MODELS = ("player.", "group.", "subsession.", "participant.", "session.", "session.config.")

_LEAST = ("round", "group", "participant", "action")
_WORDS = ("treatment", "source", "agent", "design")  # for which Stata's value labels are read
# In a table without a design, these names may mean anything.
_ONLY_WITH_DESIGN = ("paid", "statistic", "belief_payoff", "matching_group", "seconds")
_ADVICE = (
    "For another lab's table, state its game with --design and map its names with --column, "
    "as in --column action=effort."
)


@dataclass(frozen=True)
class Choices:
    """What the user has said of how to read their files."""

    columns: dict[str, str]  # an empty name passes over the file's own column
    described: bool = False  # whether they have given a design or any column
    part: int | None = None
    app: str | None = None


def column_map(columns: Mapping[str, str]) -> dict[str, str]:
    """A user's map from our names to a file's, checked."""
    mapped = {header_name(ours): header_name(theirs) for ours, theirs in columns.items()}
    for ours, theirs in mapped.items():
        if ours not in MEANINGS:
            hint = f"Try {theirs}={ours}." if theirs in MEANINGS else nearest(ours, MEANINGS)
            raise InputError(f"--column {ours}={theirs}: our column's name comes first. {hint}")
    return mapped


def read_cells(path: Path, choices: Choices) -> pd.DataFrame:
    """One row of text cells for each seat and round."""
    columns = choices.columns
    known = {*MEANINGS, *_OUR_APPS.values(), *_ZTREE.values(), *filter(None, columns.values())}
    labelled = [columns.get(name, name) for name in _WORDS]
    table = read_table(path, (), known, ztree_part=choices.part, labelled=labelled)
    if ztree.SESSION in table:
        return _from_ztree(table, columns)
    if "participant.id_in_session" not in table:
        return _from_long(table, choices)
    if "player.id_in_group" in table:
        return _from_otree(table, columns)
    apps = [_from_otree(app, columns) for app in _apps_of_wide(table, choices)]
    cells = pd.concat(apps).fillna("")
    cells.attrs = table.attrs
    return cells


def _from_long(table: pd.DataFrame, choices: Choices) -> pd.DataFrame:
    columns = choices.columns
    require(table, [theirs for ours, theirs in columns.items() if theirs and ours not in table])
    mapped = {ours: theirs for ours, theirs in columns.items() if theirs in table or not theirs}
    usual = {ours: theirs for ours, theirs in _USUAL_NAMES.items() if ours not in table}
    own = [name for name in MEANINGS if "design" in table or name not in _ONLY_WITH_DESIGN]
    names = {name: name for name in own if name not in mapped.values()} | usual | mapped
    cells = _renamed(table, names)
    foreign = choices.described or any(theirs in table for theirs in usual.values())
    needed: tuple[str, ...] = _LEAST if foreign and "design" not in cells else ESSENTIAL
    # Without a source, agents' moves would pass for people's.
    needed += ("source",) * ("agent" in cells and "source" not in needed)
    require(table, [name for name in needed if name not in cells and name not in table], _ADVICE)
    require(cells, needed, _ADVICE)
    return cells


def _from_ztree(table: pd.DataFrame, columns: dict[str, str]) -> pd.DataFrame:
    """`Profit` is often left at 0, or in money, so a payoff is read only where it is named."""
    names = _ZTREE | {"action": "action"} | columns
    require(table, filter(None, names.values()), _ADVICE)
    others = [name for name in table.columns if "group" in name and name != "group"]
    if "group" not in columns and others and table["group"].nunique() == 1:
        cause = (
            f"Group has everyone in one group. Name the column, as in --column group={others[0]}"
        )
        refuse(table, table.attrs["header_row"], f"{cause}, or confirm with --column group=Group.")
    cells = _renamed(table, {"treatment": "treatment"} | names)
    cells.attrs["has_practice_periods"] = True
    return cells


def _from_otree(table: pd.DataFrame, columns: dict[str, str]) -> pd.DataFrame:
    mapped = {ours: theirs and _field(table, theirs) for ours, theirs in columns.items()}
    if _OUR_APPS["round"] in table:
        require(table, _OUR_APPS.values(), _ADVICE)
        # The other columns are mapped for another lab's files.
        chosen = {ours: theirs for ours, theirs in mapped.items() if theirs in table}
        return _renamed(table, _OUR_APPS | _SOME_OF_OUR_APPS | chosen)
    names = _ANY_OTREE_APP | {"action": "player.action"} | mapped
    fields = ", ".join(name[7:] for name in table.columns if name.startswith("player."))
    advice = f"Its players' fields are {fields[:400]}. Name one, as in --column action=effort."
    require(table, filter(None, names.values()), advice)
    usual = {"treatment": _field(table, "treatment")}
    usual |= {"payoff": "player.payoff"} if _pays_each_round(table) else {}
    return _renamed(table, usual | names)


def _field(table: pd.DataFrame, name: str) -> str:
    """oTree's column for a field that is named with or without its model."""
    name = re.sub(r"^\w+\.\d+\.", "", name)
    return next((model + name for model in _OTREE_MODELS if model + name in table), name)


def _pays_each_round(table: pd.DataFrame) -> bool:
    """Many apps leave `payoff` at 0 in all but the round that is drawn."""
    if "player.payoff" not in table:
        return False
    pays = table["player.payoff"].str.contains("[1-9]")
    rounds = [table[_ANY_OTREE_APP[name]].to_numpy() for name in ("session", "round")]
    paying = pays.groupby(rounds).any()
    return bool(paying.mean() > 0.5 and pays.mean() > 0.25)


def _apps_of_wide(table: pd.DataFrame, choices: Choices) -> list[pd.DataFrame]:
    """The chosen apps' columns, such as min_effort.3.player.action, as their own exports."""
    rounds: dict[str, dict[str, dict[str, str]]] = {}  # by app and round: each field's column
    shared = []
    for name in table.columns:
        if found := re.fullmatch(r"(\w+)\.(\d+)\.(.+)", name):
            rounds.setdefault(found[1], {}).setdefault(found[2], {})[found[3]] = name
        else:
            shared.append(name)
    fields = {app: {field for each in rounds[app].values() for field in each} for app in rounds}
    attrs, table.attrs = table.attrs, {}  # pandas would copy them for each of thousands of columns
    stacked = []
    for app in _chosen_apps(fields, choices, attrs["path"]):
        columns = (each | dict(zip(shared, shared, strict=True)) for each in rounds[app].values())
        stacked.append(pd.concat(_renamed(table, each) for each in columns).fillna(""))
        stacked[-1].attrs = attrs
    table.attrs = attrs
    return stacked


def _chosen_apps(fields: dict[str, set[str]], choices: Choices, path: str) -> list[str]:
    if choices.app:
        if (app := header_name(choices.app)) not in fields:
            raise InputError(f"{path} has no app {choices.app}. {nearest(app, fields)}")
        return [app]
    action = choices.columns.get("action", "").rpartition(".")[2]
    named = [app for app in fields if f"player.{action}" in fields[app]]
    ours = [app for app in fields if _OUR_APPS["round"] in fields[app]]
    if len(named) == 1 or (ours and set(named) <= set(ours)):
        return named or ours
    apps = ", ".join(named or fields) or "none"
    if len(fields) == 1:
        return list(fields)
    raise InputError(f"{path} holds the apps {apps}. Pick one with --app. {_ADVICE}")


def _renamed(table: pd.DataFrame, names: Mapping[str, str]) -> pd.DataFrame:
    present = {ours: theirs for ours, theirs in names.items() if theirs in table}
    return table[list(present.values())].set_axis(list(present), axis=1)
