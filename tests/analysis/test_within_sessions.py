"""Treatments that were dealt within sessions, against scipy and statsmodels."""

from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats

from coordlab.analysis.treatments import compare_treatments
from coordlab.analysis.within_sessions import aligned_rank, difference

NAN = np.nan


def groups_of(first, second):
    """A table with one group for each unit of two arrays at [session, unit]."""
    rows = [
        (name, session, mean)
        for name, arm in {"a": first, "b": second}.items()
        for (session, _), mean in np.ndenumerate(arm)
    ]
    table = pd.DataFrame(rows, columns=["treatment", "session", "mean"]).dropna()
    return table.assign(unit=range(len(table)))


def study(seed, sessions=3, units=3):
    """Whole numbers, so that there are ties, with a large effect of the session, and gaps."""
    generator = np.random.default_rng(seed)
    values = generator.integers(4, size=(2, sessions, units)) + 10.0 * np.arange(sessions)[:, None]
    values[generator.random(values.shape) < 0.2] = NAN
    return values


def by_listing_every_deal(first, second):
    table = groups_of(first, second).groupby("session").filter(lambda s: len(set(s.treatment)) > 1)
    aligned = table["mean"] - table.groupby("session")["mean"].transform("mean")
    table["rank"] = stats.rankdata(aligned.round(9))
    deals = [
        list(map(sum, combinations(own["rank"], (own["treatment"] == "a").sum())))
        for _, own in table.groupby("session")
    ]
    sums, seen = np.array(list(map(sum, product(*deals)))), table.query("treatment == 'a'")["rank"]
    return min(1, 2 * np.mean(sums <= seen.sum()), 2 * np.mean(sums >= seen.sum()))


def test_p_is_exact_for_each_of_many_studies_with_ties_and_gaps():
    studies = np.array([study(seed) for seed in range(25)])
    wanted = [by_listing_every_deal(*each) for each in studies]
    assert aligned_rank(studies[:, 0], studies[:, 1]) == pytest.approx(wanted)


@pytest.mark.parametrize(("units", "method"), [(5, "exact"), (40, "asymptotic")])
def test_with_one_session_it_is_the_rank_sum_test(units, method):
    first, second = np.random.default_rng(1).normal([[[0]], [[0.5]]], size=(2, 1, units))
    wanted = stats.mannwhitneyu(first[0], second[0], method=method).pvalue
    assert aligned_rank(first, second) == pytest.approx(wanted)


def test_the_difference_and_the_regressions_have_a_fixed_effect_for_each_session():
    table = groups_of(*study(3, sessions=5))
    (found,) = compare_treatments(table).to_dict("records")
    model, term = smf.ols("mean ~ treatment + C(session)", table), "treatment[T.b]"
    assert found["test"] == "aligned-rank"
    assert found["difference"] == pytest.approx(model.fit().params[term])
    assert [found["low"], found["high"]] == pytest.approx(list(model.fit().conf_int().loc[term]))
    for name in ("unit", "session"):
        fitted = model.fit(cov_type="cluster", cov_kwds={"groups": table[name]})
        assert found[f"se_{name}s"] == pytest.approx(fitted.bse[term])


@pytest.mark.parametrize("sessions", [2, 4, 20])
def test_sessions_that_differ_and_are_lopsided_give_no_false_differences(sessions):
    generator = np.random.default_rng(2)
    first, second = generator.normal(size=(2, 1500, sessions, 4)) + generator.normal(
        0, 3, (1500, sessions, 1)
    )
    first[:, ::2, 2:] = second[:, 1::2, 2:] = NAN
    assert 0.025 < np.mean(aligned_rank(first, second) < 0.05) < 0.065
    assert 0.035 < np.mean(difference(first, second).p < 0.05) < 0.065


def test_treatments_that_seldom_share_a_session_are_compared_between_sessions():
    first = np.array([[1.0, NAN], [2, 3], [4, 5], [NAN, NAN], [NAN, NAN]])
    second = np.array([[6.0, NAN], [NAN, NAN], [NAN, NAN], [7, 8], [9, 10]])
    (found,) = compare_treatments(groups_of(first, second)).to_dict("records")
    assert (found["test"], found["p"]) == ("rank-sum", pytest.approx(2 / 252))


def test_sessions_in_which_all_units_are_alike_show_no_difference():
    same = np.array([[0.1] * 3, [0.7] * 3])
    (found,) = compare_treatments(groups_of(same, same)).to_dict("records")
    assert (found["difference"], found["low"], found["p"]) == (0, 0, 1)
