"""Reads one file of decisions, and checks its moves against their design."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from coordlab.design import Block, Design
from coordlab.errors import InputError
from coordlab.loading.designs import short_name, signature, unrecorded_settings
from coordlab.reading import checks, stages
from coordlab.reading.actions import ActionReader, Recoding
from coordlab.reading.cells import refuse
from coordlab.reading.flow import is_flow, read_flow
from coordlab.reading.game_columns import named_design
from coordlab.reading.inference import (
    design_for,
    session_kinds,
    session_sizes,
    takes_size_from_table,
)
from coordlab.reading.layouts import Layout, cells_of, read_file
from coordlab.reading.moves import LeftOut, set_aside, typed_moves
from coordlab.reading.payoffs import GROUP, GROUP_ROUND, by_rules, with_group_facts
from coordlab.reading.people import PeopleTable
from coordlab.reading.recorded_payoffs import with_payoffs
from coordlab.reading.shown_payoffs import Settings
from coordlab.reading.words import names

INCOMPLETE = "Incomplete: another seat's move in the round is missing"
UNANSWERED = "Incomplete: an answer that the group's payoffs depend on is missing"
_SIZES = ("group_size", "blocks", "rounds", "matching")
TOTAL = "Total: a sum or a note, which is no move"


@dataclass(frozen=True)
class Options:
    """What the user has said about their files."""

    layout: Layout
    design: Design | None
    settings: Settings
    recode: Recoding

    @cached_property
    def arms(self) -> dict[str, Design]:
        """The stated design's treatments, by name."""
        return self.design.arms if self.design else {}

    @property
    def covariates(self) -> tuple[str, ...]:
        return self.design.analysis.covariates if self.design else ()


class DecisionsFile:
    def __init__(self, path: str, options: Options) -> None:
        self.path, self.options = path, options
        self.rows = 0
        self.left_out = LeftOut()
        self.people: PeopleTable | None = None
        self.flow = pd.DataFrame()  # has rows only if the file is a flow export
        self.notes: list[str] = []
        self._confirmed = 0  # payoffs of another laboratory that a stated formula gives too

    def read(self) -> list[pd.DataFrame]:
        """The file's checked moves, in one table for each treatment and design."""
        layout, covariates = self.options.layout, self.options.covariates
        table = read_file(Path(self.path), layout, covariates)
        if is_flow(table):
            self.flow, self.rows = read_flow(table), len(table)
            return []
        self.people, self.rows = PeopleTable(table, layout.columns, covariates), len(table)
        if self.people.has_no_moves:
            return []
        cells, game, totals = cells_of(table, layout)
        del table  # a large file's other columns need not stay in memory
        self.rows = len(cells) + totals
        if totals:
            self.left_out[TOTAL, ""] = totals
        if "source" not in cells and "bot" not in cells:
            self._note("has no source column, so every move is taken to be a person's.")
        recode, arms = self.options.recode, tuple(self.options.arms.values())
        actions = ActionReader(recode, arms, self._design_of_cells, self._note)
        moves = typed_moves(cells, game, actions, self.left_out)
        moves["run"] = moves.groupby(["session", "seed", "design"], dropna=False).ngroup()
        moves["has_seat"] = "seat" in moves
        if "design" not in cells:
            moves = _renumbered(moves if "block" in cells else _in_blocks_by_treatment(moves))
        checks.refuse_duplicates(moves)
        checks.refuse_mixed_groups(moves)
        checked = (
            self._checked(rows)
            for _, arm in with_group_facts(moves).groupby("treatment")
            for _, rows in arm.groupby("design" if "design" in cells else self._kinds(arm))
        )
        tables = [table for table in checked if len(table)]
        if self._confirmed:
            self._note(
                f"has {self._confirmed:,} payoffs that were checked, and all fit the design."
            )
        return tables

    def _kinds(self, moves: pd.DataFrame) -> pd.Series:
        """For a treatment's rows that name no design: a number for those that can share one."""
        stated = self._stated_arm(moves["treatment"].iloc[0])
        if stated is None:
            return session_kinds(moves)
        if self._leaves_size_open(stated) and not _is_for_any_size(stated):
            return moves["run"].map(session_sizes(moves)).fillna(0)
        return 0 * moves["run"]

    def _leaves_size_open(self, design: Design) -> bool:
        is_set = self.options.design is None or "group_size" in self.options.settings
        return takes_size_from_table(design) and not is_set

    def _checked(self, moves: pd.DataFrame) -> pd.DataFrame:
        moves.attrs.setdefault("path", self.path)
        text = moves["design"].iloc[0]
        design = self._design(moves, text)
        # A replication package names the design of another laboratory's rows, which have no seed.
        is_open = moves["seed"].isna().all() if text else self._leaves_size_open(design)
        is_open &= bool(unrecorded_settings(text))
        sizes_may_differ = bool(is_open) and _is_for_any_size(design)
        checks.refuse_impossible(moves, design, sizes_may_differ)
        pieces = [
            self._of_one_game(own, block, design, sizes_may_differ)
            for block, own in by_rules(moves, design)
        ]
        moves = pd.concat([piece for piece in pieces if len(piece)] or pieces).sort_index()
        if moves.empty:
            return moves
        if sizes_may_differ and moves["size"].nunique() > 1:
            self._note(f"has groups of {moves['size'].min()} to {moves['size'].max()}, pooled.")
        paid = checks.of_block(moves, design, lambda block: float(block.paid))
        # oTree's own export leaves `paid` blank where people's pay draws differ. That stays blank.
        records_all = not unrecorded_settings(text)
        return self._with_plan(moves, design).assign(
            role=moves["role"].astype(str).astype("category"),
            design=_repeated(signature(design, records_all), len(moves)),
            rules=_repeated(signature(design, session_settings=False), len(moves)),
            records_all=records_all,
            app=design.app,
            shares_session=design.assign == "matching_group",
            names_design=bool(text),
            agent_in_group=checks.agent_in_group(moves, design),
            paid=moves.get("paid", paid).fillna(paid if design.pay == "all" else paid[paid == 0]),
        )

    def _of_one_game(
        self, moves: pd.DataFrame, block: Block, design: Design, sizes_may_differ: bool
    ) -> pd.DataFrame:
        """The whole rounds among the moves of blocks that have the same rules, with payoffs."""
        game = block.game
        moves = stages.with_roles(stages.with_columns(moves, block, self._note), game, self._note)
        stages.refuse_illegal(moves, block, design)
        seats = moves.groupby(GROUP)["size"].transform("max") if sizes_may_differ else game.players
        moves = set_aside(moves, moves["size"] < np.maximum(seats, 2), INCOMPLETE, self.left_out)
        if moves.empty:
            return moves
        moves, lacking = stages.with_answers(stages.with_draws(moves, game), block, self._note)
        if lacking.any():
            lacking = lacking.groupby([moves[key] for key in GROUP_ROUND]).transform("any")
            moves = set_aside(moves, lacking, UNANSWERED, self.left_out)
        if "payoff" in moves and checks.has_formula(design) and (moves["design"] == "").all():
            self._confirmed += int(moves["payoff"].count())
        return with_payoffs(moves, block, design, self._note) if len(moves) else moves

    def _with_plan(self, moves: pd.DataFrame, design: Design) -> pd.DataFrame:
        """Add how many blocks and rounds there should be, where more than the moves shows that."""
        is_whole = bool(moves["design"].iloc[0]) or not isinstance(design.blocks, int)
        if is_whole or design.continuation or "rounds" in self.options.settings:
            rounds = checks.of_block(moves, design, lambda block: block.game.rounds)
            moves = moves.assign(planned_rounds=rounds)
        return moves.assign(planned_blocks=len(design.each_block) if is_whole else 0)

    def _design(self, moves: pd.DataFrame, text: str) -> Design:
        stated, settings = self.options.design, self.options.settings
        if text:
            if stated and stated.analysis:
                self._note("names its own design, so --design gives only the analysis plan.")
            elif stated or settings:
                self._note("names its own design, so --design and --set do not apply to it.")
            return _named_design(moves, text, moves["row"].iloc[0])
        treatment = moves["treatment"].iloc[0]
        design = design_for(moves, self._stated_arm(treatment), settings)
        basis = "your options and its sizes" if stated else "its columns and payoffs"
        which = f" of treatment {treatment}" if treatment else ""
        if checks.has_formula(design):
            sizes = " ".join(f"{key}={getattr(design, key)}" for key in _SIZES)
            if isinstance(design.blocks, int):
                self._note(f"is read with your design{which}, and with {sizes}.")
            return design
        self._note(f"names no design. From {basis}, the design{which} is: {short_name(design)}.")
        return design

    def _design_of_cells(self, cells: pd.DataFrame) -> Design | None:
        """The design of some rows of one treatment, if it is known before their moves are read."""
        text, treatment = (names(cells[:1], name).iloc[0] for name in ("design", "treatment"))
        return _named_design(cells, text, cells.index[0]) if text else self._stated_arm(treatment)

    def _stated_arm(self, treatment: str) -> Design | None:
        """The stated design's treatment of this name, if it has treatments."""
        stated = self.options.arms
        if len(stated) < 2:
            return next(iter(stated.values()), None)
        arms = {name.casefold(): arm for name, arm in stated.items()}
        if treatment.casefold() not in arms:
            raise InputError(
                f"{self.path}: the design has the treatments {', '.join(stated)}, and "
                f"some rows have {treatment or 'none'}. Say which it is with --set treatment=NAME."
            )
        return arms[treatment.casefold()]

    def _note(self, text: str) -> None:
        self.notes.append(f"{Path(self.path).name} {text}")


def _is_for_any_size(design: Design) -> bool:
    """Whether groups of different sizes can be pooled, as they meet one statistic of the group."""
    return "minimum" in design.rules.payoffs.columns


def _named_design(table: pd.DataFrame, text: str, row: int) -> Design:
    try:
        return named_design(text)
    except InputError as error:
        refuse(table, row, str(error))


def _repeated(text: str, rows: int) -> "pd.Categorical[str]":
    return pd.Categorical([text]).repeat(rows)


def _in_blocks_by_treatment(moves: pd.DataFrame) -> pd.DataFrame:
    """Treatments that follow each other in a session are its blocks."""
    began = moves.groupby(["run", "treatment"])["round"].transform("min")
    return moves.assign(block=began.groupby(moves["run"]).rank(method="dense").astype(np.int64))


def _renumbered(moves: pd.DataFrame) -> pd.DataFrame:
    """Another lab's numbering as ours: people from 1, rounds from 1 in each block, and seats."""
    people = moves.groupby("run")["participant"]
    in_order = "position" if "position" in moves and moves["position"].notna().all() else "block"
    blocks = moves.groupby(["run", in_order])["round"]
    before = blocks.max().groupby("run").shift(fill_value=0)
    earlier_rounds = before.where(blocks.min() > before, 0).to_numpy()[blocks.ngroup()]
    # z-Tree's number of periods is that of the whole session, so only the last block can lack it.
    is_last = moves["block"] == moves.groupby("run")["block"].transform("max")
    moves = moves.assign(
        participant=people.rank(method="dense").astype(np.int64),
        round=moves["round"] - earlier_rounds,
        planned_rounds=(moves["planned_rounds"] - earlier_rounds).where(is_last),
    )
    if "seat" not in moves:
        # A round that lacks a row must not shift the others' seats, unless groups are redrawn.
        fixed = moves.groupby(["run", "block", "participant"])["group"].nunique().max() == 1
        seats = moves.groupby(GROUP if fixed else GROUP_ROUND)["participant"]
        moves["seat"] = seats.rank(method="dense").astype(np.int64)
    return moves
