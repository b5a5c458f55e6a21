"""Chooses the moves of a decisions table that are to be predicted, and the units to hold out."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from agents.games import Game
from agents.kernels import Floats, Ints
from coordlab.analysis.samples import GROUP
from coordlab.analysis.units import unit_of_rows
from coordlab.design import Design
from coordlab.errors import InputError
from coordlab.fitting.estimators import Chosen
from coordlab.fitting.histories import Condition, condition_of, counts_column, game_of, own_stages
from coordlab.loading.designs import from_signature, load_design, signature
from coordlab.play.columns import AGENT, HUMAN

_ENOUGH_UNITS = 4
INDEPENDENT = "independent groups"


@dataclass(frozen=True)
class Observed:
    conditions: list[Condition]
    units: Ints  # for each move that counts, through all conditions: what it is held out with
    unit_name: str
    treatments: pd.Series  # of the same moves
    # Every row of a whole round. `answers` is the number of its moves, and `counts` the number of
    # those that may be predicted.
    moves: pd.DataFrame
    simulated: bool  # no move is a person's

    @property
    def unit_count(self) -> int:
        return int(self.units.max()) + 1

    @cached_property
    def games(self) -> set[Game]:
        """Of every block, at each of its costs."""
        blocks = [block for each in self.conditions for block in each.design.each_block]
        return {block.game._replace(cost=cost) for block in blocks for cost in block.costs}

    def by_unit(self, values: Floats) -> Floats:
        return np.bincount(self.units, values).astype(float)

    @cached_property
    def comparable_treatments(self) -> dict[str, Chosen]:
        """Each treatment's own units, where two treatments or more have at least two."""
        own = {
            name: self.by_unit((self.treatments != name).to_numpy(float)) == 0
            for name in self.moves["treatment"].unique()
        }
        enough = {name: units for name, units in own.items() if units.sum() >= 2}
        return enough if len(enough) >= 2 else {}


def observe(decisions: pd.DataFrame, most_moves: int, rng: np.random.Generator) -> Observed:
    """If there are more than about `most_moves`, a random sample of whole units is kept."""
    # No learner reacts to money or clocks, and a fitted learner is simulated in every seat.
    rules = {
        text: signature(from_signature(str(text)), session_settings=False)
        for text in decisions["design"].unique()
    }
    decisions = decisions.assign(design=decisions["design"].map(rules)).reset_index(drop=True)
    designs = {text: from_signature(text) for text in rules.values()}
    if len(games := {design.game for design in designs.values()}) > 1:
        raise InputError(
            f"These decisions are of several games ({', '.join(sorted(games))}). Fit each game's "
            "files on their own."
        )
    simulated = not (decisions["source"] == HUMAN).any()
    treatments = decisions.get("treatment", pd.Series("", decisions.index))
    moves = _with_counts(decisions, designs, AGENT if simulated else HUMAN).assign(
        position=decisions.get("position", decisions["block"]).fillna(decisions["block"]),
        treatment=treatments.astype(object).fillna(""),
        # Categories keep the order that `read_decisions` gave them.
        order=pd.factorize(treatments, sort=treatments.dtype == "category")[0],
    )
    meeting = ["order", "session", "design", "block", "group", "round"]
    moves = moves.sort_values([*meeting, "seat"], ignore_index=True)
    meetings = moves.groupby(meeting, observed=True)
    moves = moves.assign(
        person=_number(moves, ["session", "participant"]),
        size=meetings["seat"].transform("size"),
        place=meetings.cumcount(),
    )
    moves["unit"] = unit_of_rows(moves)
    sampled = moves["person"].isin(_sample(moves, most_moves, rng))
    conditions, counted = [], []
    for design, table in _by_condition(moves, designs):
        if table["counts"][sampled[table.index]].any():
            conditions.append(each := condition_of(design, table, sampled[table.index]))
            rematched = any(block.game.rematched for block in design.each_block)
            counted.append(each.rows[each.counts].assign(rematched=rematched))
    fitted = pd.concat(counted, ignore_index=True)
    return Observed(conditions, *_units(fitted), fitted["treatment"], moves, simulated)


def _with_counts(decisions: pd.DataFrame, designs: dict[str, Design], source: str) -> pd.DataFrame:
    """Mark the answers that `source` gave in paid rounds, by stage, and count them in each row."""
    blocks = [(text, block) for text, one in designs.items() for block in one.each_block]
    unpaid = [(text, block.number) for text, block in blocks if not block.paid]
    paid = ~pd.MultiIndex.from_frame(decisions[["design", "block"]]).isin(unpaid)
    stages = list(dict.fromkeys(name for _, block in blocks for name in own_stages(block.game)))
    answered = decisions.reindex(columns=stages).notna()
    # A person may have answered the first stages of a round in which an agent then took over.
    begun = decisions.reindex(columns=["person_answered"])["person_answered"].dropna()
    named = begun.astype(str).str.findall(r"\w+").explode()
    theirs = decisions["source"] == source
    marks = {
        counts_column(name): answered[name]
        & paid
        & (theirs | decisions.index.isin(named.index[named == name]))
        for name in stages
    }
    return decisions.assign(**marks, answers=answered.sum(axis=1), counts=sum(marks.values()))


def _number(moves: pd.DataFrame, keys: list[str]) -> pd.Series:
    return moves.groupby(keys, observed=True).ngroup()


def _sample(moves: pd.DataFrame, most_moves: int, rng: np.random.Generator) -> pd.Index:
    people = moves.groupby("person").agg(unit=("unit", "first"), moves=("counts", "sum"))
    people = people[people["moves"] > 0]
    if len(people) < 2:
        raise InputError(
            "A fit needs the moves of two people or more, so that one can be predicted from "
            "another. Agents' and takeover moves do not count as people's."
        )
    turn = rng.permutation(moves["unit"].max() + 1)[people["unit"]]
    queue = people["moves"].iloc[np.argsort(turn, kind="stable")]
    return queue.index[: max(2, int((queue.cumsum() - queue < most_moves).sum()))]


def _by_condition(
    moves: pd.DataFrame, designs: dict[str, Design]
) -> Iterator[tuple[Design, pd.DataFrame]]:
    rows: dict[tuple[str, int], list[pd.DataFrame]] = {}
    keys = ["design", "block", "size"]
    for _, table in moves.groupby(keys, observed=True):
        text, block, size = table[keys].iloc[0]
        game = game_of(designs[text], int(block))
        unplanned_size = 0 if size == game.players else int(size)
        rows.setdefault((text, unplanned_size), []).append(table)
    for (text, size), tables in rows.items():
        design = designs[text]
        if size:  # another lab's groups may differ in size
            seats = size * min(design.groups, 1000 // size)
            design = load_design(design, group_size=size, participants=seats, matching_group=None)
        yield design, pd.concat(tables)


def _units(counted: pd.DataFrame) -> tuple[Ints, str]:
    """What is held out together: independent units, or if they are too few, groups or people."""
    if counted["unit"].nunique() >= _ENOUGH_UNITS:
        return pd.factorize(counted["unit"])[0], INDEPENDENT
    groups = _number(counted, GROUP)
    if not counted["rematched"].any() and groups.nunique() >= _ENOUGH_UNITS:
        return groups.to_numpy(), "groups that share people"
    return pd.factorize(counted["person"])[0], "people"
