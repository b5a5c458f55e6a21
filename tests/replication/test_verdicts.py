import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

from coordlab.replication.claims import VERDICTS, Claim
from coordlab.replication.estimates import (
    MISSING,
    Estimate,
    largest,
    mean,
    share,
    slope,
    smallest,
)


@pytest.mark.parametrize(
    ("paper", "ours", "verdict"),
    [
        ("0.94", (0.93, 0.92, 0.94), "replicated"),
        ("0.94", (0.921, 0.911, 0.931), "replicated"),  # 0.019 < 0.0141 + 0.005
        ("0.94", (0.92, 0.91, 0.93), "partly"),
        ("0.94", (0.84, 0.83, 0.85), "not replicated"),
        ("0.32", (0.3245,) * 3, "replicated"),
        ("0.320", (0.3245,) * 3, "partly"),
        ("-1.3864", (-1.386365,) * 3, "replicated"),
        ("0.000", (0.02, 0.015, 0.03), "not replicated"),
        ("0.050", (0.02, 0.019, 0.045), "replicated"),  # the reach on the paper's side counts
        (">= 0.90", (1.0, 1.0, 1.0), "replicated"),
        (">= 0.99", (0.94, 0.93, 0.95), "partly"),
        ("> 0", (2, 1, 3), "replicated"),
        ("> 0", (1, -1, 3), "partly"),
        ("> 0", (0, 0, 0.01), "not replicated"),
        ("> 0.5", (0.4, 0.2, 0.6), "not replicated"),
        ("< 0", (-2, -3, -1), "replicated"),
        ("< 0", (-1, -3, 1), "partly"),
        ("< 0", (2, 1, 3), "not replicated"),
        ("> 0", MISSING, "not tested"),
    ],
)
def test_the_rule(paper, ours, verdict):
    assert Claim("", paper, Estimate(*ours)).verdict == verdict


@settings(derandomize=True, deadline=None)
@given(st.floats(0, 1), st.floats(0, 1), st.floats(0, 0.2), st.sampled_from([-1, 1]))
def test_a_figure_further_from_the_papers_never_does_better(near, further, reach, side):
    def rank(gap):
        value = 0.5 + side * gap
        return VERDICTS.index(
            Claim("", "0.50", Estimate(value, value - reach, value + reach)).verdict
        )

    assert rank(near) <= rank(near + further + 1e-9)


def test_intervals_agree_with_the_libraries():
    sample = np.random.default_rng(1).normal(size=40)
    assert mean(sample)[1:] == pytest.approx(stats.ttest_1samp(sample, 0).confidence_interval())
    assert share(np.arange(300) < 41)[1:] == pytest.approx(
        proportion_confint(41, 300, 0.05, "wilson")
    )
    assert np.isnan(share(np.array([], bool)).value)


def test_slope_and_extremes():
    lines = np.array([[1.0, 3, 7], [0, 4, 12]])
    assert slope([0, 1, 3], lines).value == pytest.approx(3)
    assert (smallest(lines).value, largest(lines).value) == (0.5, 9.5)


def test_a_search_of_many_means_finds_no_more_false_alarms_than_one_test():
    noise = np.random.default_rng(2).normal(size=(400, 30, 50))
    assert np.mean([largest(sample).low > 0 for sample in noise]) < 0.05
    assert np.mean([largest(sample).value > 0 for sample in noise]) == 1
