from functools import cache

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.power import TTestPower

from coordlab import analysis, load_design
from coordlab.planning.attendance import Attendance
from coordlab.planning.comparison import comparison_for
from coordlab.planning.outcomes import Outcome
from coordlab.planning.pilot import Pilot
from coordlab.planning.power import Power, draw_studies

# Under `random`, late effort is the mean of 20 draws from 1 to 7, whose variance is 4.
SD_OF_A_DIFFERENCE = np.sqrt(2 * 4 / 20)
SHORT = load_design("min_effort", participants=8, costs="50,500", rounds=5)


@cache
def piloted(design, learner, runs, outcome=None, same_design=False, **losses):
    comparison = comparison_for(design, versus={"rounds": design.rounds} if same_design else None)
    pilot = Pilot(
        comparison, Outcome.named(outcome, None, design), learner, Attendance(**losses), 1, runs
    )
    return pilot, pilot.pool().groups


@pytest.mark.parametrize("sessions", [1, 3, 12])
@pytest.mark.parametrize(
    ("outcome", "measure"),
    [
        ("late_effort", analysis.late_effort),
        ("payoff", analysis.mean_payoff),
        ("convergence", analysis.rounds_to_converge),
        ("agreement", analysis.agreement),
    ],
)
def test_each_study_gets_the_p_that_the_report_would_give_it(outcome, measure, sessions):
    design = load_design("min_effort", rounds=8)
    pilot, groups = piloted(design, "ewa", 15, outcome, no_shows=0.05, dropouts=0.1)
    played = pd.concat(simulation.export(*rest) for simulation, *rest in pilot.batches(side=0))
    tested = Power(pilot, groups, studies=2).effects(sessions)
    for study, ours in zip(draw_studies(pilot, 2, sessions), tested, strict=True):
        decisions = pd.concat(
            [played[played["session"] == run + 1].assign(session=n) for n, run in enumerate(study)],
            ignore_index=True,
        )
        reported = analysis.compare_costs(measure(decisions)).iloc[0]
        assert (ours.estimate, ours.p) == pytest.approx((reported["change"], reported["p"]))


@pytest.mark.parametrize(
    ("piloting", "effect", "sizes"),
    [
        pytest.param((SHORT, "random", 4000), None, (1, 4, 20), id="blind to cost"),
        pytest.param((SHORT, "ewa", 4000), 0.0, (4, 20), id="difference taken out"),
        pytest.param(
            (load_design("goeree_holt"), "ewa", 2000, None, True), None, (12, 40), id="same design"
        ),
        pytest.param(
            (load_design("battle_of_sexes", participants=10), "hmm_em_match", 1000, None, True),
            None,
            (12, 40),
            id="same battle",
        ),
    ],
)
def test_power_is_about_5_percent_where_nothing_differs(piloting, effect, sizes):
    power = Power(*piloted(*piloting), studies=1500, effect=effect)
    assert [power.at(size) for size in sizes] == pytest.approx([0.05] * len(sizes), abs=0.02)


def test_power_sessions_needed_and_detectable_difference_match_the_paired_t_tests():
    power = Power(*piloted(SHORT, "random", 4000), studies=1000, effect=-0.35)
    size, theory = 0.35 / SD_OF_A_DIFFERENCE, TTestPower()
    for sessions in (2, 4, 8):
        assert power.at(sessions) == pytest.approx(theory.power(size, 5 * sessions, 0.05), abs=0.04)
        least = theory.solve_power(nobs=5 * sessions, alpha=0.05, power=0.8) * SD_OF_A_DIFFERENCE
        assert power.detectable(sessions) == pytest.approx(least, rel=0.06)
    assert power.needed([1, 30]) == np.ceil(theory.solve_power(size, alpha=0.05, power=0.8) / 5)


def test_a_difference_out_of_reach_has_no_answer():
    assert Power(*piloted(SHORT, "random", 4000), studies=100, effect=0.01).needed([5, 20]) is None


def test_a_study_too_small_to_test_finds_nothing():
    power = Power(*piloted(load_design("goeree_holt"), "ewa", 2000, None, True), 50, effect=100)
    assert (power.at(2), power.at(10)) == (0, 1)
    assert np.isnan(power.detectable(2))
