"""The report by treatment, against recounts of the decisions table and scipy."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from coordlab import InputError, simulate, write_report
from tests.report.pages import text_of
from tests.report.tables import battle_table, effort_table, random_efforts, with_agents

pytestmark = pytest.mark.usefixtures("without_warnings", "undrawn")

BLOCKS = [{"rounds": 2, "paid": False}, {"rounds": 6}, {"rounds": 6, "regroup": False}]
TREATMENTS = {
    "baseline": {"blocks": BLOCKS},
    "bonus": {"blocks": [*BLOCKS[:2], BLOCKS[2] | {"benefit": 0.4}]},
    "talk": {"blocks": [*BLOCKS[:2], BLOCKS[2] | {"messages": "intent", "beliefs": True}]},
}


@pytest.fixture(scope="module")
def study():
    sizes = {"participants": 12, "group_size": 3, "matching_group": 6}
    table = simulate("van_huyck", "random", runs=9, seed=4, treatments=TREATMENTS, **sizes)
    return table.assign(source="human", agent="")


def unit_means(rows, value):
    """A treatment's are at its name. Here the units are the sessions' matching groups."""
    keys = [rows[key] for key in ("treatment", "session", "matching_group")]
    return rows.eval(value).groupby(keys, observed=True).mean()


def arms(groups, names=("baseline", "chat")):
    """Each group is a session. The second arm always plays 7, and the first never does."""
    efforts = np.random.default_rng(0).integers(1, 7, (2 * groups, 1, 10, 1, 4))
    efforts[groups:] = 7
    table = effort_table(efforts, costs=(500,))
    return table.assign(treatment=np.where(table["session"] > groups, names[1], names[0]))


def saved_table(folder, name):
    return pd.read_csv(folder / f"{name}.csv")


def test_means_and_tests_by_treatment(study, tmp_path):
    write_report(study, tmp_path)
    means, tests = saved_table(tmp_path, "treatments"), saved_table(tmp_path, "treatment_tests")
    assert ",".join(means) == "outcome,treatment,units,mean,se"
    assert ",".join(tests) == "outcome,first,second,difference,low,high,p,p_holm"
    means = means.set_index(["outcome", "treatment"]).sort_index()
    last, late = study.query("block == 3"), study.query("round > 1")
    before, after = (unit_means(late[late["block"] == block], "action") for block in (2, 3))
    talk = last.query("treatment == 'talk'")
    expected = {
        "late_effort": after,
        "late_effort_change": after - before,
        "late_minimum": unit_means(last.query("round > 1"), "minimum"),
        "first_effort": unit_means(last.query("round == 1"), "action"),
        "payoff": unit_means(last, "payoff"),
        "truthfulness": unit_means(talk, "action == message"),
        "belief_accuracy": unit_means(talk, "belief_payoff > 0"),
    }
    for name, units in expected.items():
        theirs = (
            units.astype(float).groupby("treatment", observed=True).agg(["size", "mean", "sem"])
        )
        assert means.loc[name].to_numpy() == pytest.approx(theirs.to_numpy(float)), name
    exact = stats.PermutationMethod(n_resamples=np.inf)
    for row in tests.query("outcome == 'late_effort'").itertuples():
        first, second = (after[name].astype(float).round(9) for name in (row.first, row.second))
        welch = stats.ttest_ind(second, first, equal_var=False).confidence_interval()
        assert (row.low, row.high) == pytest.approx(welch)
        assert row.p == pytest.approx(stats.mannwhitneyu(first, second, method=exact).pvalue)
    changes = saved_table(tmp_path, "block_changes").query("outcome == 'late_effort'").iloc[1]
    within = (after - before)["bonus"].astype(float).round(9)
    assert changes["p"] == pytest.approx(stats.wilcoxon(within[within != 0], method=exact).pvalue)
    assert not (tmp_path / "effort_by_cost.csv").exists()
    assert (tmp_path / "talk" / "effort_by_cost.csv").exists()


def test_another_block(study, tmp_path):
    write_report(study, tmp_path, block=2)
    means = saved_table(tmp_path, "treatments").query("outcome == 'late_effort'")
    expected = study.query("block == 2 and round > 1").groupby("treatment")["action"].mean()
    assert list(means["mean"]) == pytest.approx(list(expected))
    assert saved_table(tmp_path / "talk", "effort_by_cost")["mean"][0] == pytest.approx(
        expected["talk"]
    )
    with pytest.raises(InputError, match=r"There is no block 4\. Try 1 to 3"):
        write_report(study, tmp_path, block=4)


def test_a_treatment_that_never_reached_the_measured_block(study, tmp_path):
    write_report(study.query("treatment != 'baseline' or block < 3"), tmp_path)
    assert "baseline has no outcomes: nothing was played in block 3" in text_of(tmp_path)
    assert set(saved_table(tmp_path, "treatments")["treatment"]) == {"bonus", "talk"}


def test_the_page_opens_with_the_answer(tmp_path):
    summary = write_report(arms(8), tmp_path).summary
    assert re.search(r"in baseline and 7 in chat\..* is significant .*p < 0\.001", summary[0])
    assert saved_table(tmp_path, "treatment_tests")["p"][0] == pytest.approx(2 / 12870)
    page = (tmp_path / "report.html").read_text("utf-8")
    places = [page.index(mark) for mark in ("in baseline", "<img", "<table", "What was read")]
    assert places == sorted(places)
    assert "16 independent units" in page
    assert "too few" not in text_of(tmp_path).split("What was read")[0]


def test_too_few_units_are_named(tmp_path):
    assert any(
        "no data could give a p below 0.1." in line
        for line in write_report(arms(3), tmp_path).summary
    )


def test_the_papers_table_has_a_column_for_each_treatment_and_keeps_names_as_text(tmp_path):
    write_report(arms(4, ("=50% & $5_", r"../\input{x}<b>")), tmp_path / "out")
    latex = (tmp_path / "out" / "treatments.tex").read_text("utf-8")
    head, first = [line.split(" & ") for line in latex.splitlines() if line.endswith(r"\\")][:2]
    assert head[1] == r"=50\% \& \$5\_"
    assert (first[0], *first[2:]) == (
        "Late effort (rounds 6--10)",
        "7.00 (0.00)",
        "0.029",
        r"4 / 4 \\",
    )
    assert r"\input" not in latex
    assert "<b>" not in (tmp_path / "out" / "report.html").read_text("utf-8")
    assert saved_table(tmp_path / "out", "treatments")["treatment"][0].startswith("'=")
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


def test_games_on_different_scales_are_neither_pooled_nor_tested(tmp_path):
    small = simulate("min_effort_continuous", "random", seed=1, blocks=1, rounds=5)
    large = simulate("goeree_holt", "random", seed=1).assign(session=2)
    write_report(pd.concat([small, large]), tmp_path)
    assert saved_table(tmp_path, "treatment_tests").empty
    efforts = {
        path.parent.name: pd.read_csv(path)["mean"] for path in tmp_path.rglob("effort_by_cost.csv")
    }
    assert set(efforts) == {"min_effort_continuous", "goeree_holt"}
    assert efforts["min_effort_continuous"].max() < 1 < 110 < efforts["goeree_holt"].min()


def test_designs_stand_as_treatments_where_none_is_named(tmp_path):
    quiet, chat = (
        simulate("van_huyck", "random", runs=2, seed=1, messages=messages)
        for messages in ("none", "chat")
    )
    write_report(pd.concat([quiet, chat.eval("session = session + 2")]), tmp_path)
    first = saved_table(tmp_path, "treatment_tests").iloc[0]
    assert (first["first"], first["second"]) == ("messages=none", "messages=chat")


def test_models_stand_beside_people_and_fallbacks_are_not_theirs(tmp_path):
    mixed = random_efforts(sessions=1, costs=(500,))
    mixed = with_agents(mixed, mixed["participant"] == 1).replace(
        {"agent": {"pattern": "llm:model=a"}}
    )
    failed = mixed.eval("participant == 1 and round == 6")
    mixed = mixed.assign(
        agent=mixed["agent"].mask(failed, "ewa"), fallback_for=np.where(failed, "llm:model=a", "")
    )
    alone = random_efforts(sessions=1, costs=(500,), seed=2)
    table = pd.concat([mixed, alone.assign(session=2, source="agent", agent="llm:model=b")])
    write_report(table, tmp_path)
    found = saved_table(tmp_path, "deciders").query("outcome == 'late_effort'")
    expected = table.query("round > 1").groupby("agent")["action"].mean()
    assert found.set_index("decider")["mean"].to_dict() == pytest.approx(
        {
            "people": expected[""],
            "llm:model=a": expected["llm:model=a"],
            "ewa (fallback)": expected["ewa"],
            "llm:model=b (agents only)": expected["llm:model=b"],
        }
    )
    joint = saved_table(tmp_path, "deciders").query("outcome == 'late_minimum'")
    assert list(joint["decider"]) == ["llm:model=b (agents only)"]


def test_a_pair_in_which_a_model_fell_back_is_not_the_models(tmp_path):
    table = battle_table("ABAB", "AAAA").assign(source="agent", agent="llm:model=a")
    table.loc[0, "agent"] = "ewa"
    write_report(table, tmp_path)
    assert list(saved_table(tmp_path, "pairs")["kind"]) == ["interrupted", "agent-agent"]
