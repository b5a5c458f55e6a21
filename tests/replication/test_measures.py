import numpy as np
import pandas as pd
import pytest

from coordlab import load_design
from coordlab.loading.learners import resolve_learner
from coordlab.replication import battle, costs, opponents, readings, self_play
from coordlab.replication.bench import Bench, Runs, holds_from


def runs_of(**columns):
    """One run, from each column's [round, seat] values."""
    rounds, seats = np.shape(next(iter(columns.values())))
    table = {name: np.ravel(values) for name, values in columns.items()}
    return Runs(pd.DataFrame(table).assign(session=1, round=np.repeat(range(1, rounds + 1), seats)))


def test_convergence_starts_after_the_last_lapse():
    flags = np.array([[1, 1, 1, 1], [1, 0, 1, 1], [1, 1, 1, 0]], bool)
    assert holds_from(flags).tolist() == [1, 3, 5]


def test_both_kinds_of_convergence_wait_for_every_player():
    runs = runs_of(
        action=[[0.1, 0.9], [0.1, 0.5], [0.1, 0.2], [0.11, 0.21]],
        confidence=[[10, 10], [6000, 10], [6000, 5000], [6000, 5001]],
    )
    assert (runs.converged_in_strategies(), runs.converged_in_confidence()) == (3, 4)


@pytest.mark.parametrize(
    ("cycle", "ending", "period"),
    [
        ([[1, 0.9]], "one equilibrium", 1),
        ([[0, 0], [1, 1]], "pattern of equilibria", 2),
        ([[0, 0], [1, 1], [1, 1]], "pattern of equilibria", 3),
        ([[0, 1], [1, 0]], "never meets", 0),
        ([[0, 0], [1, 0]], "unsettled", 0),
        ([[0, 0]] * 9 + [[1, 1]] * 3, "unsettled", 0),
    ],
)
def test_endings_of_the_battle(cycle, ending, period):
    actions = np.tile(cycle, (12, 1))[None]
    assert (battle.endings(actions)[0], battle.period_of_meetings(actions)[0]) == (ending, period)


def test_alternating_and_settling_need_every_round_met():
    matches = np.array([[[1, 1], [2, 2], [1, 1]], [[2, 2]] * 3, [[1, 2], [2, 1], [1, 2]]])
    assert self_play.alternates(matches).tolist() == [True, False, False]
    assert self_play.settles(matches).tolist() == [False, True, False]


def test_payoff_by_horizon_is_a_running_mean():
    runs = runs_of(payoff=[[0, 2], [4, 6], [0, 0]])
    assert costs.payoff_by_horizon(runs).tolist() == [[1, 3, 2]]


def test_the_search_reports_each_stretch_of_horizons_that_rises():
    planted = np.array([[-1, -1, -1, -1, -1], [-1, 1, 2, 0, 3]])
    steps = planted + np.random.default_rng(1).normal(0, 0.1, (50, *planted.shape))
    assert list(costs.clear_rises("", (1, 2, 3), steps)) == [
        ("", "2 to 3", "2 to 3", pytest.approx(2, abs=0.05), 3),
        ("", "2 to 3", "5 to 5", pytest.approx(3, abs=0.05), 5),
    ]


@pytest.mark.parametrize(
    ("name", "others"), [("pattern", readings.PATTERN), ("hmm_em_max", readings.EM)]
)
def test_each_other_reading_differs_from_ours_and_the_rest(name, others):
    design = load_design("battle_of_sexes")
    learners = {resolve_learner(f"{name}:{settings}", design) for settings in others.values()}
    assert len(learners) == len(others)


def test_table_2_to_six_places():
    ours = [claim.ours.value for claim in self_play.table_2(Bench(1)).claims]
    assert ours == pytest.approx([-1.386365, 0.324471, np.log(1 / 4), 0.5], abs=1e-4)
    assert ours[0] == pytest.approx(-1.386365, abs=1e-6)


@pytest.mark.thorough
def test_the_maximising_bayesian_follows_an_alternator_from_memory_11(monkeypatch):
    monkeypatch.setattr(opponents, "MEMORIES", (7, 8, 10, 11))
    table = opponents.alternator(Bench(1)).tables["alternator"]
    assert table.query("learner == 'hmm_bayes_max'")["rounds met"].tolist() == [0.5, 0.5, 0.5, 1]
