"""The tests between treatments, and their versions for arrays, against scipy and statsmodels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.multitest import multipletests

from coordlab.analysis import many_studies
from coordlab.analysis.significance import cost_effect, rank_sum, signed_rank, smallest_p, welch
from coordlab.analysis.treatments import compare_treatments, in_both_orders, treatment_means

EXACT = stats.PermutationMethod(n_resamples=np.inf)
ARM = st.lists(st.integers(1, 5), min_size=2, max_size=6)


@settings(max_examples=40)
@given(ARM, ARM)
def test_the_rank_sum_test_permutes_mid_ranks_exactly(first, second):
    theirs = stats.mannwhitneyu(first, second, method=EXACT).pvalue
    assert rank_sum(first, second) == pytest.approx(theirs)
    assert many_studies.rank_sum(first, second) == pytest.approx(theirs)


@pytest.mark.parametrize(("n", "m"), [(10, 10), (11, 4), (30, 25), (50, 41)])
def test_larger_arms_agree_with_scipys_exact_test_where_nothing_ties(n, m):
    rng = np.random.default_rng(n)
    first, second = rng.normal(0, 1, n), rng.normal(0.5, 1, m)
    theirs = stats.mannwhitneyu(first, second, method="exact").pvalue
    assert rank_sum(first, second) == pytest.approx(theirs)
    ours = many_studies.rank_sum(first, second)
    assert ours == pytest.approx(theirs, abs=1e-12 if n == m else 0.005)
    assert ours == many_studies.rank_sum(first[::-1], second)


def test_stacked_studies_with_gaps_get_their_own_results():
    rng = np.random.default_rng(1)
    first, second = np.where(
        rng.random((2, 12, 12)) < 0.2, np.nan, rng.integers(6, size=(2, 12, 12))
    )
    ranked, effect = many_studies.rank_sum(first, second), many_studies.welch(first, second)
    for study, (one, other) in enumerate(zip(first, second, strict=True)):
        one, other = one[~np.isnan(one)], other[~np.isnan(other)]
        theirs = stats.ttest_ind(other, one, equal_var=False)
        assert ranked[study] == rank_sum(one, other)
        assert [effect.p[study], welch(one, other).p] == pytest.approx([theirs.pvalue] * 2)
        assert (effect.estimate + effect.margin)[study] == pytest.approx(
            theirs.confidence_interval().high
        )


def test_rounding_error_breaks_no_tie_and_few_units_reach_no_5_percent():
    assert rank_sum([0.1 + 0.2] * 5, [0.3] * 5) == 1
    assert rank_sum([1, 2, 3], [4, 5, 6]) == pytest.approx(smallest_p(3, 3)) == 0.1
    assert np.isnan(many_studies.rank_sum([], [1, 2]))


@settings(max_examples=25)
@given(st.lists(st.integers(-3, 3).filter(bool), min_size=2, max_size=8))
def test_the_signed_rank_test_permutes_mid_ranks_exactly(changes):
    assert signed_rank([*changes, 0]) == pytest.approx(stats.wilcoxon(changes, method=EXACT).pvalue)


def test_the_signed_rank_test_of_many_pairs():
    changes = np.random.default_rng(1).normal(0.1, 1, 300).round(1)
    assert signed_rank(changes) == pytest.approx(stats.wilcoxon(changes, method="approx").pvalue)


def test_holm_adjusts_each_study_alone():
    p = np.random.default_rng(1).random((3, 4)) / 5
    assert many_studies.holm(p) == pytest.approx(
        np.array([multipletests(row, method="holm")[1] for row in p])
    )
    assert many_studies.holm([0.02, np.nan, 0.01]) == pytest.approx(
        [0.02, np.nan, 0.02], nan_ok=True
    )


@pytest.fixture
def groups():
    """Three treatments of 3 sessions, each with 2 units of 2 groups."""
    place = np.arange(36)
    outcome = np.random.default_rng(1).normal(place // 12, 1)
    names = np.array(["plain", "bonus", "talk"])[place // 12]
    return pd.DataFrame(
        {"treatment": names, "session": place // 4, "unit": place // 2, "mean": outcome}
    )


def test_treatments_are_compared_on_units_and_by_clustered_regression(groups):
    means, tests = treatment_means(groups), compare_treatments(groups)
    assert means[["treatment", "units"]].to_numpy().tolist() == [
        ["plain", 6],
        ["bonus", 6],
        ["talk", 6],
    ]
    assert list(tests["p_holm"]) == pytest.approx(multipletests(tests["p"], method="holm")[1])
    row, both = tests.iloc[0], groups[:24].assign(second=lambda t: t["treatment"] == "bonus")
    plain, bonus = both["mean"].to_numpy().reshape(2, 6, 2).mean(axis=2)
    assert row["p"] == pytest.approx(stats.mannwhitneyu(plain, bonus, method="exact").pvalue)
    assert row["low"] == pytest.approx(
        stats.ttest_ind(bonus, plain, equal_var=False).confidence_interval().low
    )
    for cluster in ("unit", "session"):
        options = {"cov_type": "cluster", "cov_kwds": {"groups": both[cluster]}, "use_t": True}
        theirs = smf.ols("mean ~ second", both).fit(**options)
        ours = row[[f"se_{cluster}s", f"p_{cluster}s"]].tolist()
        assert ours == pytest.approx([theirs.bse.iloc[1], theirs.pvalues.iloc[1]])


@pytest.mark.parametrize("sessions", [1, 3, 12])
def test_many_studies_of_costs_get_the_results_of_single_studies(sessions):
    rng = np.random.default_rng(sessions)
    session, block, _ = np.indices((20, 3, 3)).reshape(3, -1)
    outcome, step = rng.normal(size=len(session)), rng.integers(2, size=len(session)).astype(float)
    studies = rng.integers(20, size=(15, sessions))
    together = many_studies.cost_effects(outcome, step, session, block, studies)
    for number, drawn in enumerate(studies):
        rows = np.concatenate([np.flatnonzero(session == each) for each in drawn])
        alone = cost_effect(outcome[rows], step[rows], np.arange(len(rows)) // 9, block[rows])
        assert [each[number] for each in together[:3]] == pytest.approx(alone[:3], nan_ok=True)


def test_an_effect_in_both_orders_is_free_of_experience():
    effect, experience, noise = 1, 5, np.array([-0.1, 0, 0.1])
    forward = np.tile(noise, 2) + effect + experience  # twice as many in this order
    found = in_both_orders(forward, noise + effect - experience)
    assert found.difference == pytest.approx(effect)
    assert found.low < effect < found.high < 2


def test_treatments_that_the_same_units_played_are_compared_within_them(groups):
    both = groups[:24].assign(unit=np.arange(24) % 12 // 2)
    plain, bonus = both["mean"].to_numpy().reshape(2, 6, 2).mean(axis=2)
    row = compare_treatments(both).iloc[0]
    assert row["p"] == pytest.approx(stats.wilcoxon(bonus, plain).pvalue)
    assert row["low"] == pytest.approx(stats.ttest_rel(bonus, plain).confidence_interval().low)
