"""The tests and standard errors, against statsmodels and scipy."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.multitest import multipletests

from coordlab import analysis
from coordlab.analysis.significance import cost_effect, holm
from tests.report.tables import COSTS, mixed, random_efforts


def test_standard_errors():
    table = mixed(random_efforts(sessions=3))
    people = table.query("source == 'human' and round > 1")
    for row in analysis.effort_by_cost(table).itertuples():
        rows = people[people["cost"] == row.cost]
        groups = {"groups": rows.groupby(["session", "block", "group"]).ngroup()}
        fit = smf.ols("action ~ 1", rows).fit(cov_type="cluster", cov_kwds=groups)
        assert (row.mean, row.se) == pytest.approx((fit.params.iloc[0], fit.bse.iloc[0]))
        assert row.se_paper == pytest.approx(stats.sem(rows["action"]))


def test_neighbouring_costs_get_the_paired_test_and_the_papers():
    table = random_efforts(sessions=3, blocks=5, costs=COSTS)
    late = table.query("round > 1")
    blocks = late.pivot_table("action", ["session", "block"], "cost")
    sessions = blocks.groupby("session").mean()
    tests = analysis.compare_costs(analysis.late_effort(table))
    assert tests["cost"].tolist() == list(COSTS[:-1])
    for row in tests.itertuples():
        paired = stats.ttest_rel(blocks[row.next_cost], blocks[row.cost])
        assert (row.t, row.p, row.df) == pytest.approx((paired.statistic, paired.pvalue, 14))
        assert (row.low, row.high) == pytest.approx(paired.confidence_interval())
        by_session = stats.ttest_rel(sessions[row.next_cost], sessions[row.cost])
        assert row.p_sessions == pytest.approx(by_session.pvalue)
        naive = stats.ttest_ind(*(late["action"][late["cost"] == c] for c in (row[2], row[1])))
        assert (row.t_paper, row.p_paper) == pytest.approx((naive.statistic, naive.pvalue / 2))


def uneven_groups(sessions):
    groups = analysis.late_effort(random_efforts(sessions, blocks=3, costs=COSTS))
    groups = groups.sample(frac=0.85, random_state=1)
    return groups.assign(y=groups["mean"], x=groups["cost"].rank(method="dense"))


def test_the_trend_is_least_squares_with_an_effect_for_each_block():
    groups = uneven_groups(3)
    fit = smf.ols("y ~ x + C(10 * session + block)", groups).fit()
    row = analysis.cost_trend(groups).iloc[0]
    assert row[["change", "t", "p", "df"]].tolist() == pytest.approx(
        [fit.params["x"], fit.tvalues["x"], fit.pvalues["x"], fit.df_resid]
    )


def test_many_sessions_are_clusters():
    groups = uneven_groups(12)
    within = groups[["y", "x"]] - groups.groupby(["session", "block"])[["y", "x"]].transform("mean")
    clusters = {"groups": groups["session"]}
    fit = smf.ols("y ~ x - 1", within).fit(cov_type="cluster", cov_kwds=clusters, use_t=True)
    row = analysis.cost_trend(groups).iloc[0]
    assert row["basis"] == "within blocks, clustered by session"
    assert row[["t", "p"]].tolist() == pytest.approx([fit.tvalues["x"], fit.pvalues["x"]])


def test_costs_in_separate_sessions_get_welchs_test_on_sessions():
    session = np.arange(7).repeat(3)
    outcome = np.random.default_rng(0).normal(size=21)
    means = pd.Series(outcome).groupby(session).mean()
    welch = stats.ttest_ind(means[3:], means[:3], equal_var=False)
    effect = cost_effect(outcome, session >= 3, session, np.ones(21))
    assert (effect.t, effect.p, effect.df) == pytest.approx((*welch, welch.df))


def test_identical_differences_get_the_sign_test_and_not_a_p_of_zero():
    effect = cost_effect([0.1, 0.3] * 5, [0, 1] * 5, np.ones(10), np.arange(5).repeat(2))
    assert effect.p == stats.binomtest(5, 5).pvalue


@settings(max_examples=10)
@given(st.lists(st.floats(0, 1), min_size=1, max_size=8))
def test_holm(p):
    assert holm([*p, np.nan])[:-1] == pytest.approx(multipletests(p, method="holm")[1])


@pytest.mark.parametrize("sessions", [1, 3, 12])
@pytest.mark.parametrize("cost_varies_by", ["group", "block"])
def test_five_per_cent_of_studies_with_no_effect_are_rejected(sessions, cost_varies_by):
    """Groups end near 1 or near 7, by a chance that differs by session and by block."""
    chance, studies = np.random.default_rng(0), 1000
    session, block, group = np.indices((sessions, 6, 2)).reshape(3, -1)
    rejected = 0
    for _ in range(studies):
        lean = chance.normal(size=sessions)[session] + chance.normal(size=6)[block] / 2
        outcome = 1 + 6 / (1 + np.exp(-lean - chance.normal(size=len(lean))))
        dealt = chance.permuted(np.tile([0, 1], (sessions, 3)), axis=1)
        step = group if cost_varies_by == "group" else dealt[session, block]
        rejected += cost_effect(outcome, step, session, block).p < 0.05
    assert 0.03 < rejected / studies < 0.07
