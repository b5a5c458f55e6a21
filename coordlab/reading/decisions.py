"""Files of decisions as one checked table, with an account of all that was left out."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from agents.games import ORDER_STATISTIC
from coordlab.design import Design
from coordlab.errors import InputError
from coordlab.loading.designs import (
    from_signature,
    load_design,
    short_name,
    signature,
    unrecorded_settings,
)
from coordlab.play.columns import MEANINGS, columns_for
from coordlab.reading import checks
from coordlab.reading.cells import refuse
from coordlab.reading.inference import design_for, session_kinds
from coordlab.reading.layouts import Choices, column_map, read_cells
from coordlab.reading.moves import LeftOut, set_aside, typed_moves
from coordlab.reading.payoffs import GROUP, GROUP_ROUND, with_group_facts
from coordlab.reading.sessions import identify, session_names

INCOMPLETE = "Incomplete: another seat's move in the round is missing"
REPEATED = "Repeated: another file has the same moves"
_LEFT_OUT = ["file", "reason", "session", "rows"]


@dataclass(frozen=True)
class Reading:
    """What `read_decisions` found.

    `decisions` holds whole rounds only, with a signature in every row's `design`. It has the
    columns that any of those designs has.
    """

    decisions: pd.DataFrame
    files: pd.DataFrame  # file, rows, used
    left_out: pd.DataFrame  # file, reason, session, rows
    notes: list[str]  # what had to be assumed

    @classmethod
    def of(cls, decisions: pd.DataFrame) -> "Reading":
        """A table that is already in memory, such as a simulation's, taken as it is."""
        files = pd.DataFrame(columns=["file", "rows", "used"])
        return cls(decisions, files, pd.DataFrame(columns=_LEFT_OUT), [])


def read_decisions(
    paths: str | Path | Iterable[str | Path],
    design: str | Path | Design | None = None,
    columns: Mapping[str, str] | None = None,
    settings: Mapping[str, Any] | None = None,
    part: int | None = None,
    app: str | None = None,
) -> Reading:
    """Read decisions tables, oTree's exports, z-Tree's files, or another lab's long tables.

    `design` and `settings` state the game of tables that do not carry theirs. `columns` maps our
    names to theirs, as in `{"participant": "subject"}`. `part` picks a z-Tree treatment, and
    `app` an app of a wide export.
    """
    names = [str(path) for path in ([paths] if isinstance(paths, str | Path) else paths)]
    if not names:
        raise InputError("Give at least one file of decisions.")
    settings = settings or {}
    stated = None if design is None else load_design(design, **settings)
    choices = Choices(column_map(columns or {}), bool(stated or columns), part, app)
    files = [_File(name, stated, settings) for name in names]
    parts = [
        moves.assign(file=number)
        for number, file in enumerate(files)
        for moves in file.read(choices)
        if len(moves)
    ]
    if not parts:
        reasons = sorted({reason for file in files for reason, _ in file.left_out})
        why = f"Every row was left out. {'. '.join(reasons)}." if reasons else "There are no rows."
        raise InputError(f"{', '.join(names)}: no decisions to read. {why}")
    # Of two copies of a session, the one that records more settings, or more rounds, is kept.
    parts.sort(key=lambda part: (not part["complete"].iloc[0], -len(part)))
    moves = _joined(parts)
    identity, repeated = identify(moves, names)
    moves["design"] = moves["design"].groupby(identity).transform("first")
    for number in moves["file"][repeated].unique():
        set_aside(moves, repeated & (moves["file"] == number), REPEATED, files[number].left_out)
    moves, identity = moves[~repeated], identity[~repeated]
    used = np.bincount(moves["file"], minlength=len(files))
    left_out = [(file.path, *key, rows) for file in files for key, rows in file.left_out.items()]
    return Reading(
        _decisions(
            moves.assign(
                session=session_names(moves, identity), treatment=_treatments(moves, stated)
            )
        ),
        pd.DataFrame({"file": names, "rows": [file.rows for file in files], "used": used}),
        pd.DataFrame(left_out, columns=_LEFT_OUT),
        list(dict.fromkeys(note for file in files for note in file.notes)),
    )


class _File:
    def __init__(self, path: str, stated: Design | None, settings: Mapping[str, Any]) -> None:
        self.path, self.stated, self.settings = path, stated, settings
        self.rows = 0
        self.left_out = LeftOut()
        self.notes: list[str] = []

    def read(self, choices: Choices) -> list[pd.DataFrame]:
        """The file's checked moves, one table for each treatment and design."""
        cells = read_cells(Path(self.path), choices)
        self.rows = len(cells)
        if "source" not in cells:
            self._note("has no source column, so every move is taken to be a person's.")
        moves = typed_moves(cells, self.left_out)
        runs = moves.groupby(["session", "seed", "design"], sort=False, dropna=False)
        moves["run"] = runs.ngroup()
        if "design" not in cells:
            moves = _renumbered(moves if "block" in cells else _in_blocks_by_treatment(moves))
        checks.refuse_duplicates(moves)
        checks.refuse_mixed_groups(moves)
        inferred = "design" not in cells and not self.stated
        return [
            self._checked(part, part["design"].iloc[0])
            for _, arm in with_group_facts(moves).groupby("treatment")
            for _, part in arm.groupby(session_kinds(arm) if inferred else "design")
        ]

    def _checked(self, moves: pd.DataFrame, text: str) -> pd.DataFrame:
        moves.attrs.setdefault("path", self.path)
        design = self._design(moves, text)
        any_size = bool(self.stated) and not text and "group_size" not in self.settings
        any_size &= design.form == ORDER_STATISTIC and isinstance(design.blocks, int)
        stages = {stage for block in design.each_block for stage in block.stages}
        moves = moves.drop(columns=list({"message", "belief"} - stages), errors="ignore")
        checks.refuse_impossible(moves, design, any_size)
        seats = checks.of_block(moves, design, lambda block: block.game.players)
        seats = moves.groupby(GROUP)["size"].transform("max") if any_size else seats
        moves = set_aside(moves, moves["size"] < np.maximum(seats, 2), INCOMPLETE, self.left_out)
        if moves.empty:
            return moves
        if any_size and moves["size"].nunique() > 1:
            self._note(f"has groups of {moves['size'].min()} to {moves['size'].max()}, pooled.")
        counts = checks.of_block(moves, design, lambda block: float(block.paid))
        complete = not unrecorded_settings(text)
        return checks.with_payoffs(moves, design).assign(
            design=pd.Categorical([signature(design, complete)]).repeat(len(moves)),
            rules=pd.Categorical([signature(design, session_settings=False)]).repeat(len(moves)),
            complete=complete,
            form=design.form,
            names_design=bool(text),
            agent_in_group=checks.agent_in_group(moves, design),
            paid=moves["paid"].fillna(counts) if "paid" in moves else counts,
        )

    def _design(self, moves: pd.DataFrame, text: str) -> Design:
        if not text:
            treatment = moves["treatment"].iloc[0]
            design = design_for(moves, self._arm(treatment), self.settings)
            basis = "the options and its sizes" if self.stated else "its columns and payoffs"
            which = f"treatment {treatment}" if treatment else "it"
            self._note(f"names no design. By {basis} {which} is: {short_name(design)}.")
            return design
        if self.stated or self.settings:
            self._note("names its own design, so --design and --set do not apply to it.")
        try:
            return from_signature(text if text.startswith("format=") else text.lower())
        except InputError as error:
            refuse(moves, moves["row"].iloc[0], str(error))

    def _arm(self, treatment: str) -> Design | None:
        """The stated design's treatment of this name, if it has treatments."""
        if self.stated is None or len(self.stated.arms) == 1:
            return self.stated and self.stated.arm()
        arms = {name.casefold(): arm for name, arm in self.stated.arms.items()}
        if treatment.casefold() not in arms:
            raise InputError(
                f"{self.path}: the design has the treatments {', '.join(self.stated.arms)}, and "
                f"some rows have {treatment or 'none'}. Say which it is with --set treatment=NAME."
            )
        return arms[treatment.casefold()]

    def _note(self, text: str) -> None:
        self.notes.append(f"{Path(self.path).name} {text}")


def _in_blocks_by_treatment(moves: pd.DataFrame) -> pd.DataFrame:
    """Treatments that follow each other in a session are its blocks."""
    began = moves.groupby(["run", "treatment"])["round"].transform("min")
    return moves.assign(block=began.groupby(moves["run"]).rank(method="dense").astype(np.int64))


def _renumbered(moves: pd.DataFrame) -> pd.DataFrame:
    """Another lab's numbering as ours: people from 1, rounds from 1 in each block, and seats."""
    people = moves.groupby("run")["participant"]
    blocks = moves.groupby(["run", "block"])["round"]
    before = blocks.max().groupby("run").shift(fill_value=0)
    counted_on = before.where(blocks.min() > before, 0).to_numpy()[blocks.ngroup()]
    moves = moves.assign(
        participant=people.rank(method="dense").astype(np.int64), round=moves["round"] - counted_on
    )
    if "seat" not in moves:
        # A round that lacks a row must not shift the others' seats, unless groups are redrawn.
        fixed = moves.groupby(["run", "block", "participant"])["group"].nunique().max() == 1
        seats = moves.groupby(GROUP if fixed else GROUP_ROUND)["participant"]
        moves["seat"] = seats.rank(method="dense").astype(np.int64)
    return moves


def _joined(parts: list[pd.DataFrame]) -> pd.DataFrame:
    words = ["session", "agent", "design", "rules", "treatment", "fallback_for"]
    moves = pd.concat([part.drop(columns=words) for part in parts], ignore_index=True)
    moves.attrs = {}
    for name in words:
        moves[name] = union_categoricals([part[name] for part in parts]).remove_unused_categories()
    return moves


def _treatments(moves: pd.DataFrame, stated: Design | None) -> pd.Categorical:
    """Each row's treatment, in an order that does not depend on the order of rows or files.

    The order is that of the stated design. Other treatments go by the number of their first
    session, then by their first block, and then by name.
    """
    # Two files may spell one treatment in different letter case.
    spelt = {name.casefold(): name for name in sorted(moves["treatment"].cat.categories)}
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
    wanted = set(columns_for(*designs))
    wanted |= {name for name in ("treatment", "fallback_for") if (moves[name] != "").any()}
    wanted |= {"seconds"} if "seconds" in moves and moves["seconds"].notna().any() else set()
    table = moves.assign(demo=0).reindex(columns=[name for name in MEANINGS if name in wanted])
    whole = {"seed", "paid", "matching_group"}
    if not any(design.continuous for design in designs):
        whole |= {"action", "minimum", "statistic"}
    for name in whole & wanted:
        table[name] = table[name].round().astype("Int64" if table[name].hasnans else np.int64)
    return table.sort_values(["session", "block", "round", "group", "seat"], ignore_index=True)
