"""Plays the corpus's cases with a learner in every seat, and measures its distance from people."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from agents import Learner
from agents.kernels import Floats
from agents.randomness import branch
from agents.sessions import play
from agents.stages import ACTIONS, PAYOFFS
from coordlab.fitting.calibration.corpus import Case
from coordlab.fitting.calibration.figures import MEANS, SCORED, Columns, Layout
from coordlab.fitting.evidence import FIRST_MOVE, LATE_PLAY, MATCHING_MOVES, PAYOFF, design_of
from coordlab.simulation import prepare

_MANY_ROWS = 10**9  # so that the simulator compiles at once
_FEWEST_ROUNDS = 4  # a shorter block gets no more runs than one of this length
_WEIGHT_OF_A_MEAN = 2  # against a distribution, whose distance also counts errors in its shape


class Trial:
    """A case whose sessions are seated once, and played many times with new draws."""

    def __init__(self, case: Case, moves: int) -> None:
        self.case, self.design = case, design_of(case.settings)
        design, simulation = self.design, prepare(self.design, "random", seed=1)
        rounds = max(design.rounds, _FEWEST_ROUNDS) * len(design.each_block)
        runs = np.arange(1, 2 + moves // (design.participants * rounds))
        self._sessions = simulation.sessions(runs)._replace(rows_in_all=_MANY_ROWS)
        self._sessions.table[:] = 1
        self._layout = Layout(simulation.table(runs, self._sessions), design, case.outcome)
        # A distribution gets one more entry, for all that people never did.
        entries = [
            (name, value, _WEIGHT_OF_A_MEAN / len(figure) if name in MEANS else 0.5)
            for name, figure in case.people.items()
            for value in (*figure.values(), *([] if name in MEANS else [0.0]))
        ]
        self.names, self.people, self.weights = map(np.array, zip(*entries, strict=True))

    def played(self, learner: Learner, draws: int) -> Columns:
        with np.errstate(over="ignore"):
            sessions = self._sessions._replace(keys=branch(self._sessions.keys, draws))
        table, said = sessions.table, self.design.rules.structure.message
        table[:] = np.nan
        play(sessions, [learner] * self.design.participants)
        return {"action": table[ACTIONS], "payoff": table[PAYOFFS], "message": table[said]}

    def figures(self, columns: Columns) -> Floats:
        """The agents' values for the entries of `people`."""
        values: list[float] = []
        for name, figure in self.case.people.items():
            if name in MEANS:
                values += [self._layout.mean(name, rounds, columns) for rounds in figure]
            else:
                shares = self._layout.distribution(name, columns)
                values += [*(shares.pop(code, 0.0) for code in figure), sum(shares.values())]
        return np.array(values)

    def distance(self, figures: Floats) -> float:
        """The corpus's measure: the mean of the total variation distances of its own figures."""
        gaps, scored = abs(figures - self.people), np.isin(self.names, SCORED)
        return gaps[scored].sum() / 2 / len(set(self.names[scored])) if scored.any() else np.nan

    def action_error(self, figures: Floats) -> float:
        """The mean absolute error of the mean actions, in the game's units."""
        low, high = self._layout.ranges["action"]
        return (high - low) * abs(figures - self.people)[self.names == "action"].mean()

    def levels(self, columns: Columns) -> dict[str, tuple[float, float]]:
        """People's and the agents' means of the kinds that a plan forecasts, as shares of a range.

        Where the actions have no order, the share of the first one stands for the mean action.
        """
        layout, people, found = self._layout, self.case.people, {}
        actions = layout.as_share("action", columns["action"])
        actions = actions if self.design.rules.ordered else actions == 0
        if "opening" in people:
            found[FIRST_MOVE] = self._by_code("opening", columns, actions[layout.first])
        if "late" in people:
            late = layout.group_means(actions.astype(float))
            if self.case.outcome == "min":
                late = layout.as_share("action", layout.codes("late", columns).astype(float))
            payoffs = layout.group_means(layout.as_share("payoff", columns["payoff"]))
            found[LATE_PLAY] = self._by_code("late", columns, late)
            found[PAYOFF] = self._by_code("late", columns, payoffs)
            if self.case.outcome in ("pair", "cell"):
                moves = columns["action"][layout.late]
                found[MATCHING_MOVES] = self._by_code("late", columns, moves[::2] == moves[1::2])
        for name, kind in () if found else zip(MEANS, (LATE_PLAY, PAYOFF), strict=True):
            *_, (rounds, mean) = people[name].items()
            found[kind] = mean, layout.mean(name, rounds, columns)
        return found

    def _by_code(self, name: str, columns: Columns, values: Floats) -> tuple[float, float]:
        """People's mean is that of the simulated values, weighted by people's distribution."""
        means = pd.Series(values, dtype=float).groupby(self._layout.codes(name, columns)).mean()
        shares = pd.Series(self.case.people[name]).reindex(means.index, fill_value=0.0)
        return float(means @ shares / shares.sum()), float(values.mean())


class Trials:
    """All cases. Each study is simulated for about `moves` decisions, and weighs the same."""

    def __init__(self, cases: Sequence[Case], moves: int) -> None:
        counts = Counter(case.study for case in cases)
        self.each = [Trial(case, moves // counts[case.study]) for case in cases]
        self.people = np.concatenate([trial.people for trial in self.each])
        self._studies = np.concatenate([[t.case.study] * len(t.people) for t in self.each])
        self._weights = np.concatenate(
            [t.weights / len(t.case.people) / counts[t.case.study] for t in self.each]
        )

    def figures(self, learner: Learner, draws: int) -> Floats:
        return np.concatenate([trial.figures(trial.played(learner, draws)) for trial in self.each])

    def weights(self, left_out: Iterable[str] = ()) -> Floats:
        """By which the absolute errors add up to the sum of the other studies' distances."""
        return self._weights * ~np.isin(self._studies, list(left_out))
