import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from coordlab import InputError, analysis
from coordlab.analysis import published
from coordlab.analysis.significance import paper_test
from tests.report.tables import COSTS, effort_table, mixed, one_group, random_efforts, with_agents

TOGETHER, APART = [3, 3, 3, 4], [1, 1, 1, 7]


def test_table_4():
    """The paper prints the fourth profile as [3, 3, 4, 4] again. Its 0.92 fits [2, 3, 4, 4]."""
    table = one_group([3, 3, 3, 4], [3, 3, 4, 4], [2, 3, 3, 4], [2, 3, 4, 4], [3, 3, 3, 5])
    found = analysis.effort_variance(table)["variance"].tolist()
    assert found == pytest.approx([0.25, 0.33, 0.66, 0.92, 1], abs=0.007)


@pytest.mark.parametrize(("measure", "rows"), [("early_payoff", 240), ("payoff", 900)])
def test_tables_6_and_8_follow_from_5_and_7(measure, rows):
    """The means are printed as whole numbers, which moves t by up to 0.02."""
    means = np.transpose([published.MEANS[measure], published.ERRORS[measure]])
    t, p = np.transpose([paper_test(*means[n + 1], *means[n], 2 * rows - 2) for n in range(4)])
    assert t == pytest.approx(published.T[measure], abs=0.02)
    assert p == pytest.approx(published.P[measure], abs=0.002)


def test_table_2_gives_the_t_values_that_the_report_quotes():
    means = np.transpose([published.MEANS["effort"], published.ERRORS["effort"]])
    found = [paper_test(*means[n + 1], *means[n], 1318)[0] for n in range(4)]
    assert found == pytest.approx([-2.58, -30.89, -0.48, -2.96], abs=0.005)


@pytest.mark.parametrize(
    ("rounds", "converged", "censored"),
    [
        ([TOGETHER] * 5, 1, False),
        ([APART, APART, TOGETHER, TOGETHER, TOGETHER], 3, False),
        ([TOGETHER, TOGETHER, APART, TOGETHER, TOGETHER], 4, False),
        ([TOGETHER] * 4 + [APART], 1, False),
        ([TOGETHER] * 3 + [APART, TOGETHER], 5, True),
        ([[3, 4]] * 5, 1, False),  # a variance of exactly 0.5
    ],
)
def test_round_of_convergence(rounds, converged, censored):
    (group,) = analysis.rounds_to_converge(one_group(*rounds)).to_dict("records")
    assert (group["mean"], group["censored"]) == (converged, censored)


def test_censored_groups_stay_in_the_summary():
    groups = [[APART] * 5, [APART] * 5, [APART] + [TOGETHER] * 4]
    table = effort_table(np.swapaxes(groups, 0, 1)[None, None], costs=(500,))
    (row,) = analysis.convergence_by_cost(table).to_dict("records")
    assert (row["groups"], row["censored"], row["mean"], row["mean_converged"]) == (3, 2, 4, 2)
    assert np.isnan(row["median"])


def test_similarness():
    table = one_group([2, 2, 2, 2], [1, 1, 1, 7], [1, 1, 2, 2], [1, 1, 2, 3], [1, 2, 3, 4])
    shares = analysis.similarness(table)
    classes = shares[["all_same", "all_but_one", "some_same", "all_different"]]
    assert classes.to_numpy().tolist() == np.eye(4)[[0, 1, 2, 2, 3]].tolist()
    assert shares["efforts"].tolist() == [1, 2, 2, 3, 4]
    assert shares["modal_share"].tolist() == [1, 0.75, 0.5, 0.5, 0.25]
    assert analysis.agreement(table)["mean"].tolist() == [0.4]


SHAPE = (2, 2, 6, 2, 3)


@settings(max_examples=15)
@given(arrays(int, SHAPE, elements=st.integers(1, 7)), arrays(bool, 144, elements=st.booleans()))
def test_means_cover_every_human_decision_and_no_other(efforts, by_agent):
    table = with_agents(effort_table(efforts, (50, 900)), by_agent, "takeover")
    people = table if by_agent.all() else table[~by_agent]
    efforts = analysis.effort_by_cost(table).set_index("cost")["mean"]
    expected = people.query("round > 1").groupby("cost")["action"].mean()
    assert efforts.to_dict() == pytest.approx(expected.to_dict())
    payoffs = analysis.payoff_by_cost(table).set_index(["cost", "rounds"])["mean"]
    assert payoffs.to_dict() == pytest.approx(
        {
            (cost, rounds): rows["payoff"].mean()
            for rounds in (4, 6)
            for cost, rows in people[people["round"] <= rounds].groupby("cost")
        }
    )


@pytest.mark.parametrize(
    "statistic", [analysis.convergence_by_cost, analysis.similarness, analysis.effort_by_round]
)
def test_agents_efforts_change_no_statistic_about_people(statistic):
    table = mixed(random_efforts())
    other = table.assign(action=table["action"].where(table["source"] == "human", 7))
    pd.testing.assert_frame_equal(statistic(table), statistic(other))


def test_without_agents_drops_the_whole_block_of_a_group_with_one_takeover():
    table = random_efforts(sessions=1)
    table = with_agents(table, table.eval("block == 2 and round == 6 and participant == 1"))
    kept = analysis.without_agents(table)
    assert kept.equals(table.query("not (block == 2 and group == 1)"))


def test_a_block_cut_short_has_no_late_rounds_and_no_round_of_convergence():
    table = random_efforts(sessions=1, rounds=15).query("block == 1 or round <= 8")
    assert set(analysis.late_effort(table)["block"]) == {1}
    assert set(analysis.rounds_to_converge(table)["block"]) == {1}
    assert set(analysis.mean_payoff(table)["block"]) == {1, 2}


def test_joined_tables_that_share_session_numbers_are_refused():
    joined = pd.concat([random_efforts(seed=1), random_efforts(seed=2)], ignore_index=True)
    with pytest.raises(InputError, match="two moves for one seat"):
        analysis.effort_by_cost(joined)


def test_a_joined_table_may_repeat_its_index():
    first, second = mixed(random_efforts()), random_efforts(seed=1).eval("session = session + 2")
    joined = pd.concat([first, second])
    for statistic in (analysis.verdicts, analysis.payoff_by_cost, analysis.without_agents):
        found = statistic(joined).reset_index(drop=True)
        assert found.equals(statistic(joined.reset_index(drop=True)).reset_index(drop=True))


def around(centres):
    """Three sessions whose groups play near the given effort at each cost."""
    shape = (3, 5, 15, 5, 4)
    _, block, _, group, _ = np.indices(shape)
    noise = np.random.default_rng(1).choice([-1, 0, 1], shape, p=[0.05, 0.9, 0.05])
    return effort_table((np.array(centres)[(group + block) % len(COSTS)] + noise).clip(1, 7))


@pytest.mark.parametrize(
    ("centres", "effort", "payoff"),
    [
        ((7, 6, 5, 3, 1), "supported", "inconclusive"),
        ((2, 3, 4, 5, 6), "contradicted", "contradicted"),
        ((6, 6, 1, 6, 1), "mixed", "supported"),
        ((4, 4, 4, 4, 4), "inconclusive", "contradicted"),
    ],
)
def test_verdicts(centres, effort, payoff):
    found = analysis.verdicts(around(centres))["verdict"]
    assert (found[0], found[2]) == (effort, payoff)


def test_faster_convergence_at_higher_costs_is_supported():
    shape = (3, 5, 15, 5, 4)
    _, block, round_, group, seat = np.indices(shape)
    settled = 10 - 2 * ((group + block) % 5) + block % 2 * group % 2
    table = effort_table(np.where(round_ >= settled, 1, 1 + 2 * seat))
    assert analysis.verdicts(table)["verdict"][1] == "supported"


def test_one_group_at_each_of_two_costs_is_not_testable():
    verdicts = analysis.verdicts(random_efforts(sessions=1, blocks=1))
    assert set(verdicts["verdict"]) == {"not testable"}
