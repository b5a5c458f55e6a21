"""The outcomes that a study can be planned for, as the report measures them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from agents.registry import nearest
from coordlab import analysis
from coordlab.analysis.effort import LATE_ROUNDS
from coordlab.analysis.pairs import LAST_ROUNDS
from coordlab.analysis.samples import GROUP, last_rounds, rematched
from coordlab.columns import HUMAN
from coordlab.design import Design
from coordlab.errors import InputError


class _Measure(NamedTuple):
    meaning: str  # with a place for the window
    window: Callable[[Design], int] | None  # its default, in rounds
    of_groups: Callable[[pd.DataFrame, int], pd.DataFrame]  # a `mean` for each group


def _of_rounds(column: str) -> Callable[[pd.DataFrame, int], pd.DataFrame]:
    def of_groups(decisions: pd.DataFrame, last: int) -> pd.DataFrame:
        rounds = analysis.pair_rounds(last_rounds(decisions, last))
        lasting = rounds.assign(
            group=rounds["group"].mask(rematched(rounds), 0), coordination=rounds["winner"] > 0
        )
        return lasting.groupby(GROUP).agg(mean=(column, "mean")).reset_index()

    return of_groups


def _alternation(decisions: pd.DataFrame, last: int) -> pd.DataFrame:
    pairs = analysis.classify_pairs(decisions, last)
    return pairs.assign(mean=pairs["pattern"] == "alternating")


def _fairness(decisions: pd.DataFrame, last: int) -> pd.DataFrame:
    return analysis.classify_pairs(decisions, last).rename(columns={"fairness": "mean"})


# Each game's default comes first.
_MEASURES = {
    "min_effort": {
        "late_effort": _Measure(
            "mean effort in the last {} rounds", lambda _: LATE_ROUNDS, analysis.late_effort
        ),
        "payoff": _Measure(
            "mean payoff in the first {} rounds", lambda design: design.rounds, analysis.mean_payoff
        ),
        "convergence": _Measure(
            "round of convergence", None, lambda rows, _: analysis.rounds_to_converge(rows)
        ),
        "agreement": _Measure(
            "share of rounds in which all, or all but one, choose alike",
            None,
            lambda rows, _: analysis.agreement(rows),
        ),
    },
    "battle_of_sexes": {
        name: _Measure(f"{meaning} in the last {{}} rounds", lambda _: LAST_ROUNDS, of_groups)
        for name, meaning, of_groups in [
            ("coordination", "rate of coordination", _of_rounds("coordination")),
            ("efficiency", "efficiency", _of_rounds("efficiency")),
            ("alternation", "share of pairs who alternate", _alternation),
            ("fairness", "fairness", _fairness),
        ]
    },
}


@dataclass(frozen=True)
class Outcome:
    name: str
    window: int | None = None  # None for the measure's own

    @classmethod
    def named(cls, name: str | None, window: int | None, design: Design) -> "Outcome":
        measures = _MEASURES[design.game]
        key = (name or next(iter(measures))).strip().lower().replace("-", "_").replace(" ", "_")
        if key not in measures:
            raise InputError(f"This game has no outcome {name!r}. {nearest(key, measures)}")
        if window is not None and measures[key].window is None:
            raise InputError(f"{key} is measured over all rounds. Leave out the window.")
        if window is not None and not 1 <= window <= design.rounds:
            raise InputError(f"window = {window} will not do. Try 1 to {design.rounds} rounds.")
        return cls(key, window)

    def _rounds(self, design: Design) -> int:
        default = _MEASURES[design.game][self.name].window
        return min(self.window or (default(design) if default else design.rounds), design.rounds)

    def meaning(self, designs: Sequence[Design]) -> str:
        windows = " or ".join(dict.fromkeys(str(self._rounds(design)) for design in designs))
        text = _MEASURES[designs[0].game][self.name].meaning.format(windows)
        return text.replace(" 1 rounds", " round")

    def of_groups(self, rows: pd.DataFrame, design: Design) -> pd.DataFrame:
        """From `people_rows`: the session, block, cost and `mean` of each group."""
        groups = _MEASURES[design.game][self.name].of_groups(rows, self._rounds(design))
        return groups.reindex(columns=["session", "block", "cost", "mean"]).astype(float)


def people_rows(decisions: pd.DataFrame, design: Design) -> pd.DataFrame:
    """The moves that a statistic about people may use.

    A pair's outcome is the work of both, so pairs with an agent are left out, unless the design
    itself gives every person an agent. Then the pairs are those whose person stayed.
    """
    human = decisions["source"] == HUMAN
    if human.all() or design.game == "min_effort":
        return decisions[human]
    if not people_face_agents(design):
        return analysis.without_agents(decisions)
    pair = [decisions[key] for key in GROUP + ["round"] * (design.matching == "round")]
    return decisions[human.groupby(pair).transform("mean") == 0.5]


def people_face_agents(design: Design) -> bool:
    """Whether this is a battle of the sexes in which no two people are seated together."""
    people = design.participants - design.agent_seats
    apart = design.agent_placement == "spread" and people <= design.groups
    return design.game == "battle_of_sexes" and (people == 1 or apart)


def by_round(rows: pd.DataFrame, design: Design) -> pd.DataFrame:
    """From `people_rows`: the `mean` effort or coordination, of `n`, at each cost and round."""
    if design.game == "min_effort":
        return analysis.effort_by_round(rows)
    rounds = analysis.coordination_by_round(rows)
    return rounds.rename(columns={"coordination": "mean", "pairs": "n"}).assign(cost=float("nan"))
