"""Myung and Romero, section 4.1.2: how the continuous battle of the sexes ends."""

import numpy as np
import pandas as pd

from agents.kernels import Floats, Ints
from coordlab.replication.bench import LAST, LEARNERS, Bench, Runs
from coordlab.replication.claims import PROBE, STATED, Claim, Findings
from coordlab.replication.estimates import Flags, share

# The paper gives "c = 0.5" for a game that has no c. The second value fits its counts better.
ASYMMETRIES = {0.5: STATED, 0.25: PROBE}
_ROUNDS = 100
ENDINGS = ("one equilibrium", "pattern of equilibria", "never meets", "unsettled")


def period_of_meetings(actions: Floats) -> Ints:
    """After how many rounds a pair's closing meetings repeat; 0 if they miss or never repeat."""
    sides = actions[:, -LAST:] > 0.5
    met = (sides[..., 0] == sides[..., 1]).all(axis=1)
    periods = range(1, LAST // 2 + 1)
    repeats = [(sides[:, period:] == sides[:, :-period]).all(axis=(1, 2)) for period in periods]
    return np.select(repeats, periods) * met


def endings(actions: Floats) -> np.ndarray:
    """Which of `ENDINGS` each run has, judged by the half of the range that each action is in."""
    sides, period = actions[:, -LAST:] > 0.5, period_of_meetings(actions)
    never = (sides[..., 0] != sides[..., 1]).all(axis=1)
    return np.select([period == 1, period > 1, never], ENDINGS[:3], ENDINGS[3])


def patterns_by_papers_test(runs: Runs) -> Flags:
    """Converged in confidence, but not in strategies."""
    return _in_time(runs.converged_in_confidence()) & ~_in_time(runs.converged_in_strategies())


def _in_time(converged_at: Ints) -> Flags:
    return converged_at <= _ROUNDS - LAST + 1


def play(bench: Bench, learner: str, b: float) -> Runs:
    return bench.play("battle_of_sexes_continuous", learner, b=b, inner_state=True)


def study(bench: Bench) -> Findings:
    played = {(learner, b): play(bench, learner, b) for learner in LEARNERS for b in ASYMMETRIES}
    actions = {
        learner: np.concatenate([played[learner, b]["action"] for b in ASYMMETRIES])
        for learner in LEARNERS
    }
    tables = {
        "battle_endings": pd.DataFrame([_counts(*key, runs) for key, runs in played.items()]),
        "battle_examples": pd.concat(
            [
                _example("fictitious", "never meets", actions["fictitious"]),
                _example("evolutionary", "one equilibrium", actions["evolutionary"]),
                _example("pattern", "pattern of equilibria", actions["pattern"]),
            ]
        ),
    }
    return Findings(_claims(played, actions), tables)


def _claims(played: dict[tuple[str, float], Runs], actions: dict[str, Floats]) -> list[Claim]:
    fictitious, evolutionary = endings(actions["fictitious"]), endings(actions["evolutionary"])
    periods = period_of_meetings(actions["pattern"])
    return [
        *(
            Claim(
                f"Battle, fictitious: 41 runs of 300 cycle without meeting (b = {b})",
                "0.137",
                share(endings(played["fictitious", b]["action"]) == "never meets"),
                kind,
            )
            for b, kind in ASYMMETRIES.items()
        ),
        Claim(
            "Battle, fictitious: all other runs reach one equilibrium",
            "1.000",
            share(fictitious[fictitious != "never meets"] == "one equilibrium"),
        ),
        Claim(
            "Battle, evolutionary: all runs reach one equilibrium",
            "1.000",
            share(evolutionary == "one equilibrium"),
        ),
        Claim(
            "Battle, pattern: some runs keep up a pattern of equilibria", "> 0", share(periods > 1)
        ),
        *(
            Claim(
                f"Battle, pattern: 15 runs of 300 converge in confidence alone (b = {b})",
                "0.050",
                share(patterns_by_papers_test(played["pattern", b])),
                kind,
            )
            for b, kind in ASYMMETRIES.items()
        ),
        Claim(
            "Battle, pattern: 14 patterns of 15 are plain alternation",
            "0.933",
            share(periods[periods > 1] == 2),
        ),
    ]


def _counts(learner: str, b: float, runs: Runs) -> dict[str, object]:
    ended = endings(runs["action"])
    counts = {ending: (ended == ending).sum() for ending in ENDINGS}
    counts["converged in strategies"] = _in_time(runs.converged_in_strategies()).sum()
    if "confidence" in runs.decisions:
        counts["converged in confidence"] = _in_time(runs.converged_in_confidence()).sum()
        counts["in confidence alone"] = patterns_by_papers_test(runs).sum()
    return {"learner": learner, "b": b, **counts}


def _example(learner: str, ending: str, actions: Floats) -> pd.DataFrame:
    """The first run with that ending, or no rows."""
    first = actions[endings(actions) == ending][:1].reshape(-1, 2)
    table = pd.DataFrame(first, columns=["seat 1", "seat 2"])
    return table.assign(round=table.index + 1, learner=learner, ending=ending)
