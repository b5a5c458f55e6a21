"""Joins files of decisions into one checked table, with an account of all that was left out."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from coordlab.design import Design
from coordlab.errors import InputError
from coordlab.loading.designs import from_signature, load_design
from coordlab.play.columns import MEANINGS, columns_for
from coordlab.reading.actions import recoding
from coordlab.reading.flow import joined_flow
from coordlab.reading.game_columns import GameColumns, held_as
from coordlab.reading.layouts import Layout
from coordlab.reading.missing import missing_rounds, notes_on_missing
from coordlab.reading.moves import set_aside
from coordlab.reading.one_file import DecisionsFile, Options
from coordlab.reading.people import notes_on_people, people_in
from coordlab.reading.renaming import column_map
from coordlab.reading.sessions import identify, session_names

REPEATED = "Repeated: another file has the same moves"
_LEFT_OUT = ["file", "reason", "session", "rows"]
_IF_NOT_BLANK = ("treatment", "fallback_for", "person_answered", "words")
_WORD_COLUMNS = ["session", "agent", "design", "rules", "role", "file_participant", *_IF_NOT_BLANK]


@dataclass(frozen=True)
class Reading:
    """What `read_decisions` found. The order of the rows and files that it read has no effect.

    `decisions` holds only rounds in which the whole group moved. Every row's `design` is a
    signature, and the table has the columns that any of those designs has.
    """

    decisions: pd.DataFrame
    files: pd.DataFrame  # file, rows, used
    left_out: pd.DataFrame  # file, reason, session, rows; rounds that no file has count as 0 rows
    notes: list[str]  # what had to be assumed, and which rounds are missing
    design: Design | None = None  # the one that was stated, which holds the analysis plan
    # A row for each participant, with `session`, `participant` and the plan's covariates.
    people: pd.DataFrame = field(default_factory=pd.DataFrame)
    flow: pd.DataFrame = field(default_factory=pd.DataFrame)  # the rows of any flow exports

    @classmethod
    def of(cls, decisions: pd.DataFrame) -> "Reading":
        """A table that is already in memory, such as a simulation's, taken as it is."""
        files = pd.DataFrame(columns=["file", "rows", "used"])
        return cls(decisions, files, pd.DataFrame(columns=_LEFT_OUT), [])


def read_decisions(
    paths: str | Path | Iterable[str | Path],
    design: str | Path | Design | None = None,
    columns: Mapping[str, str] | None = None,
    settings: Mapping[str, object] | None = None,
    part: int | None = None,
    app: str | None = None,
    recode: Mapping[str, str | float] | Mapping[float, str | float] | None = None,
) -> Reading:
    """Read decisions tables, oTree's exports, z-Tree's files, or another lab's long tables.

    `design` and `settings` state the game of tables that do not carry theirs. `columns` maps our
    names to theirs, as in `{"participant": "subject"}`. `part` picks a z-Tree treatment, and
    `app` an app of a wide export. `recode` maps their actions to ours, as in `{"Stag": 1}`.
    """
    names = sorted(map(str, [paths] if isinstance(paths, str | Path) else paths))
    if not names:
        raise InputError("Give at least one file of decisions.")
    settings = dict(settings or {})
    stated = None if design is None else load_design(design, **settings)
    game = GameColumns.of([stated] if stated else [])
    described = bool(stated or columns or recode)
    layout = Layout(column_map(columns or {}, game.names), described, part, app, game)
    options = Options(layout, stated, settings, recoding((recode or {}).items()))
    files = [DecisionsFile(name, options) for name in names]
    moves = _each_move_once(_joined(files), files)
    moves["treatment"] = _treatments(moves, stated)
    missing = missing_rounds(moves)
    for number, session, rounds in missing.itertuples(index=False):
        files[number].left_out[f"Missing: no moves in {rounds}", session] = 0
    left_out = [
        (file.path, *key, file.left_out[key]) for file in files for key in sorted(file.left_out)
    ]
    tables = [file.people for file in files if file.people]
    people = people_in(moves, tables, options.covariates)
    used = np.bincount(moves["file"], minlength=len(files))
    used += [file.people.used * file.people.has_no_moves if file.people else 0 for file in files]
    notes = list(dict.fromkeys(note for file in files for note in sorted(file.notes)))
    notes += notes_on_people(tables)
    return Reading(
        _decisions(moves),
        pd.DataFrame({"file": names, "rows": [file.rows for file in files], "used": used}),
        pd.DataFrame(left_out, columns=_LEFT_OUT),
        notes + notes_on_missing(moves, missing),
        stated,
        people,
        joined_flow([file.flow for file in files], list(moves["treatment"].cat.categories)),
    )


def _joined(files: list[DecisionsFile]) -> pd.DataFrame:
    """The moves of all files. Of two copies of a session, the one to keep comes first."""
    tables = [own.assign(file=number) for number, file in enumerate(files) for own in file.read()]
    if not tables:
        reasons = sorted({reason for file in files for reason, _ in file.left_out})
        why = f"Every row was left out. {'. '.join(reasons)}." if reasons else "There are no rows."
        if all(not file.people or file.people.has_no_moves for file in files):
            why = "The header has no column round or action."
        raise InputError(f"{', '.join(file.path for file in files)}: no decisions to read. {why}")
    # A copy that records more settings, or more rounds, is the later one.
    tables.sort(key=lambda table: (not table["records_all"].iloc[0], -len(table)))
    moves = pd.concat([table.drop(columns=_WORD_COLUMNS) for table in tables], ignore_index=True)
    moves.attrs = {}
    for name in _WORD_COLUMNS:
        moves[name] = union_categoricals([table[name] for table in tables], sort_categories=True)
    return moves


def _each_move_once(moves: pd.DataFrame, files: list[DecisionsFile]) -> pd.DataFrame:
    """Without the moves that two files share, and with one name and one design for each session."""
    identity, repeated = identify(moves, [file.path for file in files])
    for number in moves["file"][repeated].unique():
        set_aside(moves, repeated & (moves["file"] == number), REPEATED, files[number].left_out)
    moves, identity = moves[~repeated], identity[~repeated]
    # Two copies of a session may record different clocks, if one was changed during play.
    moves["design"] = moves["design"].groupby([identity, moves["rules"]]).transform("first")
    for name in _WORD_COLUMNS:
        moves[name] = moves[name].cat.remove_unused_categories()
    return moves.assign(session=session_names(moves, identity), file_session=moves["session"])


def _treatments(moves: pd.DataFrame, stated: Design | None) -> pd.Categorical:
    """Each row's treatment, as categories in the order of the stated design.

    Without one, treatments go by the number of their first session, then by their first block, and
    then by name.
    """
    # Two files may spell one treatment in different letter case.
    spelt = {name.casefold(): name for name in moves["treatment"].cat.categories}
    names = moves["treatment"].map(lambda name: spelt[name.casefold()])
    starts = moves[["session", "block"]].assign(name=names).drop_duplicates().astype({"name": str})
    listed = [name.casefold() for name in stated.arms] if stated else []
    starts = starts.assign(
        listed=starts["name"].str.casefold().map({name: at for at, name in enumerate(listed)}),
        session=pd.to_numeric(starts["session"].astype(str), errors="coerce"),
        number=pd.to_numeric(starts["name"], errors="coerce"),
        word=starts["name"].str.casefold(),
    )
    in_order = starts.sort_values(["listed", "session", "block", "number", "word"])
    return pd.Categorical(names, in_order["name"].unique())


def _decisions(moves: pd.DataFrame) -> pd.DataFrame:
    designs = [from_signature(text) for text in moves["design"].unique()]
    listed = columns_for(*designs)
    listed += [name for name in _IF_NOT_BLANK if (moves[name] != "").any()]
    listed += ["seconds"] if "seconds" in moves and moves["seconds"].notna().any() else []
    wanted = [name for name in dict.fromkeys([*MEANINGS, *listed]) if name in listed]
    table = (
        moves.assign(demo=0).reindex(columns=list(map(held_as, wanted))).set_axis(wanted, axis=1)
    )
    whole = {"seed", "paid", "matching_group", "position"}
    games = [block.game for design in designs for block in design.each_block]
    lists = {
        s.actions.values for game in games for s in game.structure.stages if s.name == "action"
    }
    if all(values and not np.any(np.mod(values, 1)) for values in lists):
        whole |= {"action", "minimum", "statistic"}
    for name in whole.intersection(wanted):
        table[name] = table[name].round().astype("Int64" if table[name].hasnans else np.int64)
    order = ["session", "block", "round", "group", "seat", "design"]
    return table.sort_values(order, ignore_index=True)
