"""The flow table in the report, and the test of whether attrition differs by treatment."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from coordlab import InputError, read_decisions, simulate
from coordlab.analysis.attrition import attrition, equal_shares
from coordlab.package.anonymous import anonymous
from coordlab.report.document import Document
from coordlab.report.flow import FlowSection

DEALT = {
    "participants": 4,
    "group_size": 2,
    "rounds": 1,
    "assign": "matching_group",
    "treatments": {"silence": {}, "+talk": {"messages": "intent"}},
}


def row(session, treatment, reading=0, playing=0, wait=10.0, **others):
    """Twenty pairs start. `reading` more people leave before that, and `playing` pairs break."""
    return {
        "session": session, "treatment": treatment, "arrived": 40 + reading,
        "left_reading": reading, "left_waiting": 0, "unmatched": 0, "not_started": 0,
        "started": 40, "left_playing": playing, "playing": 0, "finished": 40 - playing,
        "groups_started": 20, "groups_with_agents": 0, "groups_finished": 20 - playing,
        "mean_wait": wait, "longest_wait": 2 * wait, "demo": 0,
    } | others  # fmt: skip


@pytest.fixture
def read(saved):
    decisions = simulate("van_huyck", "random", runs=2, seed=1, **DEALT)
    decisions = saved(decisions.assign(session="code" + decisions["session"].astype(str)))
    return lambda *files: read_decisions([decisions, *(saved(pd.DataFrame(f)) for f in files)])


def test_the_report_sums_the_sessions_and_says_that_attrition_differs(read):
    first = [row("code1", "silence", 1), row("code1", "'+talk", 14, 1)]
    second = [row("code2", "silence", 2, wait=30.0), row("code2", "'+talk", 12)]
    earlier = [row("code2", "silence", 2) | {"finished": 0, "playing": 40}]
    reading = read(first, second, earlier, [row("demo", "silence", 9, demo=1)])
    section, document = FlowSection(reading), Document("", {})
    assert "was 25% in +talk and 4% in silence (p < 0.001)" in section.add(document)
    (caution,) = section.cautions()
    assert "differs between the treatments (overall and before the start" in caution
    page = document.page.html().replace(' class="number"', "")
    assert "<td>Took a seat</td><td>106</td><td>83</td>" in page
    assert "<td>Mean wait (seconds)</td><td>10</td><td>20</td>" in page


def test_the_report_names_sessions_that_the_flow_table_lacks_and_a_package_renames_them(read):
    reading = read([row("code2", "silence"), row("unplayed", "silence")])
    assert FlowSection(reading).cautions() == ["The flow table lacks these sessions: code1."]
    assert list(anonymous(reading, {}, ()).flow["session"]) == ["s2", "x1"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"finished": 39}, "row 2: started is not the sum"), ({"unmatched": -1}, "whole number")],
)
def test_a_flow_table_that_does_not_add_up_is_refused(change, cause, read):
    with pytest.raises(InputError, match=cause):
        read([row("code1", "silence") | change])


@pytest.mark.parametrize("lost", [(0, 0), (1, 4), (2, 9), (7, 8)])
def test_for_one_session_and_equal_arms_p_is_fishers(lost):
    wanted = stats.fisher_exact([lost, [30 - each for each in lost]]).pvalue
    assert equal_shares(np.array([lost]), np.array([[30, 30]])) == pytest.approx(wanted, abs=0.01)


def test_for_large_counts_p_is_that_of_the_chi_squared_test():
    lost, of = np.array([[200, 330, 100]]), np.array([[1000, 1500, 600]])
    wanted = stats.chi2_contingency([lost[0], of[0] - lost[0]]).pvalue
    assert equal_shares(lost, of) == pytest.approx(wanted, abs=0.005)


def test_a_session_that_loses_many_is_not_taken_for_a_treatment_that_does():
    counts = [("day", "a", 100, 5), ("day", "b", 20, 1), ("night", "a", 20, 10)]
    rows = [
        row(session, arm, lost, arrived=arrived)
        for session, arm, arrived, lost in [*counts, ("night", "b", 100, 50)]
    ]
    overall = attrition(pd.DataFrame(rows)).query("stage == 'overall'")
    assert list(overall["share"]) == [15 / 120, 51 / 120] and list(overall["p"]) == [1, 1]
