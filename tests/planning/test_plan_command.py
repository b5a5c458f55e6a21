import math
import re

import pandas as pd
import pytest
from scipy import stats

from coordlab import load_design
from coordlab.cli import main
from coordlab.fitting.trust import AgentsError
from coordlab.loading.designs import PRESETS
from coordlab.planning import planner
from coordlab.planning.wording import Wording

PLAN = "preregistration.html"


@pytest.fixture(autouse=True)
def few_studies(monkeypatch):
    monkeypatch.setattr(planner, "STUDIES", 60)


def run(*arguments):
    try:
        main(["plan", *map(str, arguments)])
    except SystemExit as stop:
        return stop.code
    return 0


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_has_a_plan_by_default(preset, tmp_path, capsys):
    # One learner, since each further one would be compiled for each kind of game.
    assert not run(
        preset, "--out", tmp_path, "--runs", 30, "--agent", "random", "--agent", "random"
    )
    power, single = pd.read_csv(tmp_path / "power.csv"), preset != "min_effort"
    assert list(power) == ["sessions", "power"] and power.empty == single
    assert power["sessions"].is_monotonic_increasing
    assert power["power"].between(0, 1).all()
    for name, middle in {"expected": "mean", "budget": "expected"}.items():
        table = pd.read_csv(tmp_path / f"{name}.csv")
        assert table[middle].between(table["low"], table["high"]).all()
    least = pd.read_csv(tmp_path / ("precision.csv" if single else "detectable.csv")).dropna()
    least = least.iloc[:, 1]
    assert least.iloc[0] > least.iloc[-1] > 0

    page, said = (tmp_path / "report.html").read_text("utf-8"), capsys.readouterr().out
    assert re.findall('src="([^,]*),', page) == ["data:image/png;base64"] * 2
    for text in (page, said):
        assert ("This design has one treatment" in text) == single


def test_the_papers_design_is_sized_for_what_its_people_did(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(planner, "STUDIES", 400)
    (tmp_path / "settings.py").write_text("REAL_WORLD_CURRENCY_CODE = 'EUR'\n")
    monkeypatch.chdir(tmp_path)
    assert not run("min_effort", "--out", "pilot", "--runs", 1500)
    forecast, *_ = pd.read_csv("pilot/forecast.csv").itertuples()
    assert (forecast.basis, forecast.planned_for) == ("people", pytest.approx(4.5 - 4.8485))
    assert forecast.low < forecast.agents < forecast.high
    # No other learner may make the study look easy.
    scenarios = pd.read_csv("pilot/scenarios.csv")
    assert (scenarios["learner"].nunique(), scenarios["attendance"].nunique()) == (3, 2)
    assert (scenarios["sessions_needed"].fillna(999) >= 50).all()
    said = capsys.readouterr().out
    assert said.index("least true difference") < said.index(" EUR") < said.index("Among the agents")
    assert "Do not register" not in (tmp_path / "pilot/preregistration.html").read_text("utf-8")


@pytest.mark.parametrize("error", [0.1, 5, math.nan])
def test_sessions_are_named_only_if_the_agents_range_leaves_out_zero(error, monkeypatch):
    monkeypatch.setattr(planner, "agents_error", lambda *_: AgentsError(error, "", []))
    result = planner.plan("min_effort", ["ewa"] * 2, versus={"costs": 990, "rounds": 6}, runs=30)
    (forecast,), said = result.forecasts, Wording(result, "").for_terminal()
    named = error == 0.1
    assert ("power needs" in said, result.needed != [None], not result.example) == (named,) * 3
    if named:
        assert forecast.low < forecast.agents < forecast.planned_for == forecast.high < 0


def test_avoyan_and_ramoss_treatments_get_their_peoples_difference_and_spread():
    design = load_design("van_huyck", group_size=6, participants=24, costs=0.04, constant=0.18)
    result = planner.plan(design, ["random"] * 2, versus={"messages": "intent"}, runs=300)
    assert result.forecasts[0].planned_for == pytest.approx(5.6625 - 4.65)
    assert result.expected["sd"].tolist() == pytest.approx([1.12, 1.38], abs=0.06)
    # A t test would need 26 groups of each, and a session has four.
    assert result.needed[0] in (12, 14, 16, 18)


def test_three_treatments_have_an_analysis_plan(tmp_path):
    design = tmp_path / "study.toml"
    design.write_text(
        'preset = "van_huyck"\nparticipants = 8\ngroup_size = 4\n[treatments.baseline]\n'
        '[treatments.bonus]\nbenefit = 0.3\n[treatments."talk <b>"]\nmessages = "intent"\n'
    )
    options = [design, "--out", tmp_path, "--runs", 100, "--agent", "random", "--agent", "random"]
    assert not run(*options)
    assert "sample size is only an example" in (tmp_path / PLAN).read_text("utf-8")
    assert not run(*options, "--effect", 1.5)
    page = (tmp_path / PLAN).read_text("utf-8")
    assert re.findall("<h2[^>]*>(.*?)<", page) == [
        "1. Data collection", "2. Hypothesis", "3. Dependent variable", "4. Conditions",
        "5. Analyses", "6. Outliers and exclusions", "7. Sample size", "8. Other",
    ]  # fmt: skip
    assert "rank-sum" in page and "talk &lt;b&gt;" in page and "example" not in page
    forecast = pd.read_csv(tmp_path / "forecast.csv")
    assert forecast["second"].tolist() == ["bonus", "talk <b>"]
    # Holm's first step asks for a p of 1/60, which takes five units against five.
    assert forecast["sessions_needed"].tolist() == [9, 9]


def test_groups_that_do_not_vary_give_no_least_difference_and_no_size():
    result = planner.plan(
        "min_effort", ["constant:action=3"] * 2, costs="50,990", window=3, effect=1, runs=30
    )
    assert result.detectable["difference"].isna().all()
    assert result.scenarios[["sessions_needed", "power", "detectable"]].isna().all(axis=None)
    assert "cannot recommend a number" in Wording(result, "").for_terminal()


def test_a_design_file_gives_the_budget_worked_by_hand(tmp_path):
    design = tmp_path / "study.toml"
    design.write_text(
        'preset = "min_effort"\nparticipants = 8\nblocks = 1\ncosts = [100, 600]\n'
        "points_per_unit = 10000\nparticipation_fee = 7.5\ncash_unit = 0.5\n"
    )
    options = [*["--agent", "constant:action=3"] * 2, "--sessions", 4, "--runs", 30]
    assert not run(design, "--out", tmp_path, *options)
    # 15 rounds of 8,650 or 7,150 points earn 12.975 or 10.725, paid as 13 or 11 with the fee.
    rows = pd.read_csv(tmp_path / "budget.csv").iloc[:, 1:].to_numpy().tolist()
    assert rows == [[19.5, 18.5, 20.5], [156] * 3, [624] * 3]


def test_the_costs_outcome_and_window_choose_what_is_compared():
    result = planner.plan(
        "min_effort", ["constant:action=3"] * 2, costs="950,990", outcome="Payoff", window=4,
        runs=30,
    )  # fmt: skip
    assert result.forecasts[0].agents == pytest.approx(-40 * 3)
    assert result.expected["mean"].tolist() == pytest.approx([8800, 7450, 6250, 6100, 5980])
    assert "not by the calibrated" in Wording(result, "").for_terminal()


def test_the_size_asked_for_is_in_the_table_of_power():
    result = planner.plan("min_effort", ["random"] * 2, sessions=11, runs=120)
    assert 11 in result.power["sessions"].tolist()


def test_losses_cost_power_and_save_money():
    result = planner.plan(
        "min_effort",
        ["random"] * 2,
        effect=0.5,
        window=4,
        no_shows=0.6,
        dropouts=0.5,
        sessions=3,
        runs=90,
    )
    with_losses, *_, without = result.scenarios.to_dict("records")
    assert with_losses["power"] < without["power"] - 0.2
    assert with_losses["budget"] < 0.45 * without["budget"]


def test_people_who_each_face_an_agent_are_planned_for():
    design = load_design("battle_of_sexes", agent_seats=1, agent="alternate")
    result = planner.plan(
        design, ["alternate"] * 2, outcome="alternation", versus={"agent": "constant:action=1"},
        runs=30,
    )  # fmt: skip
    assert result.expected["mean"].tolist() == [1, 0]


def test_a_check_whose_groups_hardly_vary_does_not_make_the_study_look_easy():
    result = planner.plan(
        "min_effort", ["random", "constant:action=3"], window=3, effect=0.2, runs=300
    )
    main, check, _ = result.scenarios["detectable"]
    assert check == pytest.approx(main, rel=0.25)


def test_one_treatment_is_described_and_no_other_is_made_up(tmp_path, capsys):
    agents = ["--agent", "random"] * 2
    assert not run("van_huyck", "--out", tmp_path, "--runs", 400, "--sessions", 9, *agents)
    tables = {path.stem: pd.read_csv(path) for path in tmp_path.glob("*.csv")}
    assert [len(tables[name]) for name in ("expected", "forecast", "detectable")] == [1, 0, 0]
    # A session is one group, whose outcome is the mean of 5 rounds of draws with variance 4.
    sd = 2 / math.sqrt(5 * load_design("van_huyck").group_size)
    margin = tables["precision"].set_index("sessions")["margin"][9]
    assert margin == pytest.approx(stats.t.ppf(0.975, 8) * sd / 3, rel=0.1)
    assert "The budget for 9 sessions is" in capsys.readouterr().out
    assert "We will run 9 sessions, with" in (tmp_path / PLAN).read_text("utf-8")


def test_an_effect_for_one_treatment_is_planned_against_a_copy():
    result = planner.plan("van_huyck", ["random"] * 2, effect=0.5, runs=100)
    assert result.pilot.comparison.copied and result.needed[0] >= 8
    assert "assumes a second" in Wording(result, "").for_terminal()


def test_no_figure_for_a_share_leaves_its_scale(monkeypatch):
    monkeypatch.setattr(planner, "agents_error", lambda *_: AgentsError(1.08, "", []))
    design = load_design("stag_hunt", participants=2, matching_group=2, rounds=1)
    result = planner.plan(design, ["random"] * 2, versus={"rounds": 2}, window=1, runs=200)
    least, (forecast,) = result.detectable["difference"], result.forecasts
    assert least.max() < 1 and least.isna().any()
    assert (forecast.low, forecast.high) == (-1, 1)


def test_a_study_too_small_to_test_is_not_suggested_or_registered(tmp_path, capsys):
    design = tmp_path / "study.toml"
    design.write_text(
        'preset = "van_huyck"\n[treatments.a]\n[treatments.b]\nrounds = 9\n'
        "[treatments.c]\nrounds = 8\n"
    )
    options = [design, "--out", tmp_path, "--runs", 100, *["--agent", "random"] * 2]
    assert not run(*options)
    # Holm's first step needs five units against five, and a session is one unit.
    assert "budget for an example of 15 sessions" in capsys.readouterr().out
    assert not run(*options, "--sessions", 6)
    assert "is too small. It takes at least 15 sessions" in capsys.readouterr().out
    page = (tmp_path / PLAN).read_text("utf-8")
    assert "Do not register" in page and not re.search(r"We will run \d", page)


def test_a_design_written_in_two_ways_forecasts_no_difference():
    treatments = {"counted": {"blocks": 3}, "listed": {"blocks": [{}, {}, {}]}}
    design = load_design("min_effort", costs=500, participants=8, treatments=treatments)
    (forecast,) = planner.plan(design, ["humanlike"] * 2, runs=300).forecasts
    assert abs(forecast.agents) < 1.5 * forecast.margin


def test_a_plan_expects_the_means_that_the_report_finds_in_the_same_moves(tmp_path):
    blocks = [{"rounds": 2}, {"rounds": 2, "regroup": False}]
    design = load_design("van_huyck", participants=8, group_size=2, matching_group=4, blocks=blocks)
    options = {"versus": {"benefit": 0.3}, "no_shows": 0.1, "dropouts": 0.1, "runs": 30}
    outcomes = ["late_effort", "late_minimum"]
    plans = [planner.plan(design, ["random"] * 2, outcome=name, **options) for name in outcomes]
    pilot, export = plans[0].pilot, tmp_path / "decisions.csv"
    tables = (
        pilot.play(side, runs).decisions.assign(treatment=name)
        for side, name in enumerate("ab")
        for runs in pilot.batches(side)
    )
    pd.concat(tables).to_csv(export, index=False)
    main(["report", str(export), "--out", str(tmp_path / "results")])
    reported = pd.read_csv(tmp_path / "results" / "treatments.csv").set_index("outcome")
    for name, plan in zip(outcomes, plans, strict=True):
        assert plan.expected["mean"].tolist() == pytest.approx(list(reported["mean"][name]), 1e-5)
        units = [count / (plan.sessions / 2) * 30 for count in plan.observations.values()]
        assert units == pytest.approx(list(reported["units"][name]))


def test_a_session_that_the_report_would_set_apart_gives_no_outcome():
    # With 80% no-shows, four or more of eight people come to 5.6% of sessions.
    design = load_design("van_huyck", participants=8, group_size=4)
    result = planner.plan(design, ["random"] * 2, no_shows=0.8, sessions=10, runs=400)
    assert result.observations["this design"] / 10 == pytest.approx(0.07, abs=0.02)


def test_a_plan_names_what_the_agents_cannot_respond_to():
    versus = {"messages": "chat", "points_per_unit": 5}
    design = load_design("van_huyck", agent="ewa")
    said = Wording(planner.plan(design, ["random"] * 2, versus=versus, runs=30), "").for_terminal()
    assert "no effect of chat" in said and "differ in points_per_unit" in said
    assert "ewa, does not play the people" in said


def test_a_seed_fixes_the_plan():
    first, again, other = (
        planner.plan("min_effort", ["random"] * 2, runs=30, seed=seed).scenarios
        for seed in (1, 1, 2)
    )
    assert first.equals(again)
    assert not first.equals(other)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("absent.toml", "absent.toml"),
        ("min_effort --outcome payof", "Did you mean payoff"),
        ("min_effort --window 16", "1 to 15"),
        ("min_effort --outcome agreement --window 3", "Leave out the window"),
        ("min_effort --costs 950,991", "two of the design's costs"),
        ("min_effort --costs 950,950", "two of the design's costs"),
        ("min_effort --costs 50,500 --versus rounds=5", "not both"),
        ("battle_of_sexes --costs 1,2", "no two costs"),
        ("battle_of_sexes --versus high=3 --sessions 5", "even"),
        ("stag_hunt --versus rounds=20 --effect 10", "between -1 and 1"),
        ("min_effort --versus seed=2", "not a treatment"),
        ("min_effort --no-shows 10", "write 0.1"),
        ("min_effort --dropouts nan", "dropouts"),
        ("min_effort --effect inf", "effect"),
        ("min_effort --runs 5", "too few"),
        ("min_effort --runs 1000000", "the limit"),
        ("min_effort --agent hmm_em_max", "cannot play"),
        ("min_effort --set agent=llm:model=x", "too many for a language model"),
        ("min_effort --set agent_seats=20", "no people"),
        ("goeree_holt --outcome convergence --runs 30", "fixed groups"),
        (
            "battle_of_sexes --set matching=round --set participants=4 --outcome fairness "
            "--agent random --runs 30",
            "fixed groups",
        ),
    ],
)
def test_bad_input_is_named_and_writes_nothing(tmp_path, capsys, arguments, cause):
    assert run(*arguments.split(), "--out", tmp_path) == 2
    assert cause in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
