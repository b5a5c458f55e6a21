"""The design's [analysis] table, from the preregistration to the report."""

import html
import re
from datetime import date

import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats

from coordlab import InputError, load_design, read_decisions, simulate, write_report
from coordlab.cli import main
from coordlab.lab.configs import session_config
from coordlab.loading.designs import signature
from coordlab.planning import planner
from coordlab.planning.outcomes import Outcome
from coordlab.planning.preregistration import from_design
from tests.report.pages import text_of
from tests.report.tables import random_efforts

pytestmark = pytest.mark.usefixtures("undrawn", "without_warnings")

GAME = """
game = "formula"
participants = 6
group_size = 3
rounds = 6
actions = {Out = 0, Enter = 1}
payoff = "1 + 2 * own * (capacity - sum(group))"
parameters = {capacity = 2}

[treatments.narrow]
[treatments.wide]
parameters.capacity = 3
"""
PLAN = """
[analysis]
outcomes = ["entry", "payoff"]
window = 4
covariates = ["gender", "age"]
hypotheses = "Entry rises with <capacity>."

[analysis.measures]
entry = "mean(group)"
full = "sum(group) == capacity"
"""


@pytest.fixture
def design(tmp_path):
    (path := tmp_path / "study.toml").write_text(GAME + PLAN)
    return path


@pytest.fixture
def moves(design):
    arms = enumerate(load_design(design).arms.values())
    tables = [(n, simulate(arm, "random", runs=2, seed=n)) for n, arm in arms]
    return pd.concat(own.assign(session=own["session"] + 2 * n) for n, own in tables)


@pytest.fixture
def survey(moves):
    people = moves[["session", "participant"]].drop_duplicates(ignore_index=True)
    gender = ["woman", "man", "Woman", "", "man"] * 5
    return people.assign(gender=gender[:24], age=people.index % 7 + 20, remark="I am AB123")


def reported(folder, files, design, **options):
    summary = write_report(read_decisions(files, design), folder, **options).summary
    return " ".join(summary), pd.read_csv(folder / "treatments.csv").set_index(
        ["outcome", "treatment"]
    )


def test_the_report_runs_the_plan(design, moves, survey, saved, tmp_path):
    out = tmp_path / "out"
    said, means = reported(out, [saved(survey), saved(moves)], design)
    late = moves[moves["round"] > 2]
    assert list(means.index.unique("outcome")[:2]) == ["entry", "payoff"]
    for outcome, column in {"entry": "action", "payoff": "payoff"}.items():
        expected = late.groupby("treatment")[column].mean()
        assert means["mean"][outcome].tolist() == pytest.approx(expected.tolist())
    assert said.startswith("In rounds 3–6, entry") and "Departure" not in said
    assert "The primary outcome is entry (rounds 3–6)." in said
    assert "Entry rises with <capacity>." in text_of(out)
    table, others = ((out / f"{name}.tex").read_text() for name in ("treatments", "exploratory"))
    assert re.findall(r"^(\w+) \(rounds 3--6\)", table, re.M) == ["Entry", "Payoff"]
    assert "a group that stays together" in table and "rank-sum" in table and "Full (" in others

    known = late.merge(survey[survey["gender"] != ""]).astype({"action": float, "treatment": str})
    known["gender"] = known["gender"].str.lower()
    units = {"groups": known["session"] * 10 + known["group"]}
    theirs = smf.ols("action ~ treatment + gender + age", known)
    theirs = theirs.fit(cov_type="cluster", cov_kwds=units, use_t=True)
    found = pd.read_csv(out / "regressions.csv").set_index(["outcome", "model", "term"])
    name = "treatment[T.wide]"
    expected = [theirs.params[name], theirs.bse[name], theirs.pvalues[name], 8, 76]
    assert found.loc["action", "ols", "wide"].tolist() == pytest.approx(expected)
    assert ("action", "logit", "gender=woman") in found.index
    assert "drop 20 of the 96 rows" in said and "5 people" in said
    balance = pd.read_csv(out / "balance.csv")
    assert list(balance) == ["covariate", "treatment", "people", "mean", "p"]
    assert balance.query("covariate == 'age'")["people"].tolist() == [12, 12]
    assert not any(b"AB123" in file.read_bytes() for file in out.rglob("*.*"))


def test_options_are_departures_and_leave_no_planned_outcome_out(design, moves, saved, tmp_path):
    said, means = reported(
        tmp_path / "out", saved(moves), design, outcome="Full", window=2, block=1
    )
    assert list(means.index.unique("outcome")[:3]) == ["full", "entry", "payoff"]
    departures = re.findall(r"Departure from the analysis plan: the (\w+)", said)
    assert departures == ["primary", "window", "regressions"]
    assert "where the plan has 4 rounds" in (tmp_path / "out/treatments.tex").read_text()


@pytest.mark.parametrize(("outcome", "rounds"), [("late_effort", (4, 5, 6)), ("payoff", (1, 2, 3))])
def test_the_options_of_plan_and_report_mean_the_same(outcome, rounds, tmp_path):
    design = load_design("van_huyck", rounds=6, group_size=3)
    decisions = simulate(design, "random", runs=3, seed=1)
    said = write_report(decisions, tmp_path, outcome=outcome, window=3).summary
    column = decisions["payoff" if outcome == "payoff" else "action"]
    expected = pytest.approx(column[decisions["round"].isin(rounds)].mean())
    assert pd.read_csv(tmp_path / "treatments.csv")["mean"][0] == expected
    planned = Outcome.named(outcome, 3, None, [design]).of_groups(decisions, design)
    assert planned["mean"].mean() == expected and "Departure" not in " ".join(said)


def test_the_planned_test_between_costs_is_run_on_the_planned_window(tmp_path):
    decisions = random_efforts(sessions=2, blocks=3, rounds=6)
    write_report(decisions, tmp_path, window=2)
    late = decisions[decisions["round"] > 4].pivot_table("action", ["session", "block"], "cost")
    (test,) = pd.read_csv(tmp_path / "planned_cost_tests.csv").itertuples()
    assert test.p == pytest.approx(stats.ttest_rel(late[900], late[50]).pvalue)
    by_cost = pd.read_csv(tmp_path / "effort_by_cost.csv")["mean"]
    assert by_cost.tolist() == pytest.approx(late.mean().tolist())


def test_labels_without_an_order_have_shares_and_no_mean(tmp_path):
    game = load_design(
        "formula", participants=4, rounds=3, actions=["Tea", "Ale", "Rum"], payoff="own == other",
        treatments={"short": {}, "long": {"rounds": 4}},
    )  # fmt: skip
    arms = [simulate(arm, "random", seed=1).assign(session=name) for name, arm in game.arms.items()]
    write_report(pd.concat(arms), tmp_path)
    for name in ("treatments", "treatment_tests", "regressions"):
        outcomes = set(pd.read_csv(tmp_path / f"{name}.csv")["outcome"])
        assert "share_3" in outcomes and not outcomes & {"action", "late_action", "first_action"}


def test_plan_sizes_for_the_primary_outcome_and_answers_aspredicted(design, tmp_path, monkeypatch):
    monkeypatch.setattr(planner, "STUDIES", 30)
    options = ["--runs", "30", "--agent", "random", "--agent", "random", "--sessions", "8"]
    main(["plan", str(design), "--out", str(tmp_path / "pilot"), *options])
    assert pd.read_csv(tmp_path / "pilot/expected.csv")["mean"].between(0.4, 0.6).all()
    page = (tmp_path / "pilot/preregistration.html").read_text("utf-8")
    assert re.findall(r"<h2[^>]*>\d\. (\w+)", page) == [
        "Data", "Hypothesis", "Dependent", "Conditions", "Analyses", "Outliers", "Sample", "Other"
    ]  # fmt: skip
    assert "with &lt;capacity&gt;." in page and page.count('class="payoffs"') == 2
    for words in (date.today().isoformat(), "mean(group) (rounds 3–6)", "gender and age"):
        assert words in html.unescape(page)
    assert "Do not register" not in page and "To fill in" in from_design(design).html()


def test_the_plan_reaches_no_session_and_no_export(design, tmp_path):
    (plain := tmp_path / "plain.toml").write_text(GAME)
    assert session_config(design, "study") == session_config(plain, "study")
    assert signature(load_design(design)) == signature(load_design(plain))
    assert load_design(design, rounds=2, treatment="wide").arm().analysis.window == 4


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("outcome = 'action'", "Did you mean outcomes"),
        ("rounds = 5", "write it above the first"),
        ("window = 2.5", "a whole number"),
        ("window = 7", "Try 1 to 6 rounds"),
        ("block = 2", "There is no block 2"),
        ("outcomes = ['payof']", "Did you mean payoff"),
        ("outcomes = ['action', 'Action']", "given twice"),
        ("measures = {payoff = 'own'}", "use another name"),
        ("measures = {mine = 'mean(grop)'}", "Did you mean group"),
        ("measures = {mine = '__import__(\"os\")'}", "no function __import__"),
        ("[treatments.third.analysis]", "cannot be changed here"),
    ],
)
def test_a_faulty_plan_is_refused(lines, cause, design, moves, tmp_path):
    design.write_text(f"{GAME}[analysis]\n{lines}")
    with pytest.raises(InputError, match=cause):
        write_report(moves, tmp_path / "out", design=design)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda t: t.rename(columns={"gender": "gendre"}), "Did you mean gendre"),
        (lambda t: t.assign(session=t["session"] + 10), "none of the people"),
        (lambda t: t.drop(columns="session")[:6], "row 2: this row fits more than one person"),
        (lambda t: pd.concat([t, t[:1].assign(age=50)]), "row 26: an earlier row has another age"),
        (lambda t: t.assign(age=["old", *t["age"][1:]]), "row 2: age is no number"),
        (lambda t: t.assign(gender=[f"word {n}" for n in t.index]), "24 different words"),
    ],
)
def test_a_faulty_survey_is_refused(change, cause, design, moves, survey, saved):
    with pytest.raises(InputError, match=cause):
        read_decisions([saved(moves), saved(change(survey))], design)


def test_another_laboratorys_people_are_found_by_its_own_names(design, moves, survey, saved):
    def theirs(table):
        subject = (100 * table["session"] - table["participant"]).map("S{}".format)
        return table.assign(session=table["session"].map("Day {}".format), participant=subject)

    columns = ["session", "treatment", "round", "group", "participant", "action"]
    apart = read_decisions([saved(theirs(moves)[columns]), saved(theirs(survey)[::-1])], design)
    joined = theirs(moves.merge(survey))[[*columns, "gender", "age"]]
    for reading in (apart, read_decisions(saved(joined), design)):
        table = reading.decisions.merge(reading.people)
        assert (table["age"] * table["action"]).sum() == (joined["age"] * joined["action"]).sum()
