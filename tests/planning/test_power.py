from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.power import TTestIndPower, TTestPower

from coordlab import analysis, load_design
from coordlab.analysis.treatments import compare_treatments
from coordlab.planning.attendance import Attendance
from coordlab.planning.comparison import comparison_for
from coordlab.planning.outcomes import Outcome
from coordlab.planning.pilot import Pilot
from coordlab.planning.power import Power, TreatmentStudies, draw_studies, least_difference

# Under `random`, late effort is the mean of 20 draws from 1 to 7, whose variance is 4.
SD_OF_A_DIFFERENCE = np.sqrt(2 * 4 / 20)
SHORT = load_design("min_effort", participants=8, costs="50,500", rounds=5)
ALIKE = load_design("goeree_holt", rounds=5, treatments={"a": {}, "b": {"participation_fee": 6}})
THREE = load_design(
    "min_effort", participants=8, costs=500, blocks=1, rounds=6,
    treatments={"base": {}, "cheap": {"costs": 300}, "short": {"rounds": 5}},
)  # fmt: skip
OWN = (None,)  # the agents' own difference


@cache
def piloted(design, learner, runs, outcome=None, **losses):
    comparison = comparison_for(design)
    outcome = Outcome.named(outcome, None, None, comparison.designs)
    pilot = Pilot(comparison, outcome, learner, Attendance(**losses), 1, runs)
    return pilot, pilot.pool().groups


def exports(pilot, studies, sessions):
    """The decisions table of each study that is drawn."""
    sides = range(len(pilot.comparison.designs))
    batches = ((side, runs) for side in sides for runs in pilot.batches(side))
    played = pd.concat(pilot.play(*batch).decisions for batch in batches)
    for study in draw_studies(pilot, studies, sessions):
        own = (played[played["session"] == run + 1] for run in study)
        yield pd.concat([one.assign(session=n) for n, one in enumerate(own)], ignore_index=True)


def groups_by_treatment(pilot, decisions):
    tables = []
    for place, design in enumerate(pilot.comparison.designs):
        own = pilot.outcome.of_groups(decisions[decisions["treatment"] == design.treatment], design)
        tables.append(own.assign(treatment=design.treatment, unit=own["unit"] + 1000 * place))
    return pd.concat(tables)


@pytest.mark.parametrize("sessions", [1, 3, 12])
@pytest.mark.parametrize(
    ("outcome", "measure"), [("late_effort", "late_effort"), ("payoff", "mean_payoff")]
)
def test_each_study_of_costs_gets_the_p_that_the_report_would_give_it(outcome, measure, sessions):
    design = load_design("min_effort", rounds=8)
    pilot, groups = piloted(design, "ewa", 15, outcome, no_shows=0.05, dropouts=0.1)
    ours = Power(pilot, groups, studies=2).studies(sessions).effects
    for study, decisions in enumerate(exports(pilot, 2, sessions)):
        reported = analysis.compare_costs(getattr(analysis, measure)(decisions)).iloc[0]
        assert (ours.estimate[study], ours.p[study]) == pytest.approx(
            (reported["change"], reported["p"])
        )


@pytest.mark.parametrize("outcome", ["late_effort", "late_minimum", "payoff"])
def test_each_study_of_treatments_gets_the_p_that_the_report_would_give_it(outcome):
    pilot, groups = piloted(THREE, "ewa", 15, outcome, no_shows=0.05, dropouts=0.1)
    ours = Power(pilot, groups, studies=3).studies(12).p_holm((None, None))
    for own, decisions in zip(ours, exports(pilot, 3, 12), strict=True):
        reported = compare_treatments(groups_by_treatment(pilot, decisions))
        assert own == pytest.approx(reported["p_holm"].to_numpy())


@pytest.mark.parametrize(
    ("piloting", "targets", "sizes"),
    [
        pytest.param((SHORT, "random", 4000), OWN, (1, 4, 20), id="blind to cost"),
        pytest.param((SHORT, "ewa", 4000), (0.0,), (4, 20), id="difference taken out"),
        pytest.param((ALIKE, "ewa", 2000), OWN, (16, 40), id="same design"),
    ],
)
def test_power_is_about_5_percent_where_nothing_differs(piloting, targets, sizes):
    power = Power(*piloted(*piloting), studies=1500)
    found = [power.at(size, targets)[0] for size in sizes]
    assert found == pytest.approx([0.05] * len(sizes), abs=0.02)


def test_power_sessions_needed_and_detectable_difference_match_the_paired_t_tests():
    power = Power(*piloted(SHORT, "random", 4000), studies=1000)
    size, theory = 0.35 / SD_OF_A_DIFFERENCE, TTestPower()
    for sessions in (2, 4, 8):
        expected = theory.power(size, 5 * sessions, 0.05)
        assert power.at(sessions, (-0.35,))[0] == pytest.approx(expected, abs=0.04)
        least = theory.solve_power(nobs=5 * sessions, alpha=0.05, power=0.8) * SD_OF_A_DIFFERENCE
        assert power.detectable(sessions, OWN) == pytest.approx(least, rel=0.06)
    needed = np.ceil(theory.solve_power(size, alpha=0.05, power=0.8) / 5)
    assert power.needed((-0.35,), 0, [1, 30]) == needed


def test_power_between_treatments_is_that_of_scipys_rank_sum_test():
    first, second = np.random.default_rng(1).normal(size=(2, 600, 8))
    found = stats.mannwhitneyu(first, second + 1.5, axis=1, method="exact").pvalue < 0.05
    assert TreatmentStudies([first, second + 1.5], [1.5]).power(OWN)[0] == found.mean()
    imposed = TreatmentStudies([first, second], [0]).power((1.5,))[0]
    assert imposed == pytest.approx(found.mean(), abs=0.01)


@pytest.mark.parametrize(("treatments", "pairs"), [(2, 1), (3, 2.5)])
def test_the_least_difference_is_a_little_above_that_of_the_t_test(treatments, pairs):
    # Holm's rule divides the level by 3 for one of two true differences, and by 2 for the other.
    arms = np.random.default_rng(2).normal(size=(treatments, 1000, 20))
    studies = TreatmentStudies(list(arms), [0] * (treatments - 1))
    least = least_difference(studies, OWN * (treatments - 1), largest=10)
    by_t = TTestIndPower().solve_power(nobs1=20, alpha=0.05 / pairs, power=0.8)
    assert 1 < least / by_t < 1.12


@pytest.mark.parametrize("treatments", [2, 3])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_target_has_enough_power_just_if_it_reaches_the_least_difference(treatments, sign):
    skewed = np.random.default_rng(4).exponential(size=(treatments, 200, 8))
    studies, enough = TreatmentStudies(list(skewed), [0] * (treatments - 1)), []
    for size in np.arange(1.3, 2.1, 0.08):
        targets = (sign * size,) * (treatments - 1)
        enough.append(studies.power(targets).min() >= 0.8)
        assert enough[-1] == (least_difference(studies, targets, largest=10) <= size)
    assert not enough[0] and enough[-1]


def test_a_least_difference_beyond_the_outcomes_scale_is_none():
    studies = TreatmentStudies(list(np.random.default_rng(5).normal(size=(2, 200, 6))), [0])
    assert least_difference(studies, OWN, largest=10) > 1
    assert np.isnan(least_difference(studies, OWN, largest=1))


def test_ties_do_not_make_a_tiny_imposed_difference_look_easy_to_find():
    first, second = (np.random.default_rng(3).random((2, 300, 20)) < 0.1).astype(float)
    assert TreatmentStudies([first, second], [0]).power((0.001,))[0] < 0.1


def test_a_difference_out_of_reach_has_no_answer():
    assert Power(*piloted(SHORT, "random", 4000), studies=100).needed((0.01,), 0, [5, 20]) is None


def test_three_units_against_three_find_nothing():
    power = Power(*piloted(ALIKE, "ewa", 2000), 50)
    assert (power.at(6, (100,))[0], power.at(8, (100,))[0]) == (0, 1)
    assert np.isnan(power.detectable(6, OWN))
