import re

import pandas as pd
import pytest

from coordlab import load_design
from coordlab.cli import main
from coordlab.design_files import PRESETS
from coordlab.planning import planner


@pytest.fixture(autouse=True)
def few_studies(monkeypatch):
    monkeypatch.setattr(planner, "_STUDIES", 60)


def run(*arguments):
    try:
        main(["plan", *map(str, arguments)])
    except SystemExit as stop:
        return stop.code
    return 0


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_has_a_plan_by_default(preset, tmp_path, capsys):
    assert not run(preset, "--out", tmp_path, "--runs", 30)
    power = pd.read_csv(tmp_path / "power.csv")
    assert list(power) == ["sessions", "power"]
    assert power["sessions"].is_monotonic_increasing
    assert power["power"].between(0, 1).all()
    for name, middle in {"expected": "mean", "budget": "expected"}.items():
        table = pd.read_csv(tmp_path / f"{name}.csv")
        assert table[middle].between(table["low"], table["high"]).all()
    scenarios = pd.read_csv(tmp_path / "scenarios.csv")
    assert (scenarios["learner"].nunique(), scenarios["attendance"].nunique()) == (3, 2)

    page, said = (tmp_path / "report.html").read_text("utf-8"), capsys.readouterr().out
    assert re.findall('src="([^,]*),', page) == ["data:image/png;base64"] * 2
    calibrated = preset in ("min_effort", "battle_of_sexes", "van_huyck")
    for text in (page, said):
        assert ("This design lies outside" in text) != calibrated
        assert ("This design has one treatment" in text) == (preset != "min_effort")


def test_a_design_file_gives_the_budget_worked_by_hand(tmp_path):
    design = tmp_path / "study.toml"
    design.write_text(
        'preset = "min_effort"\nparticipants = 8\nblocks = 1\ncosts = [100, 600]\n'
        "points_per_unit = 10000\nparticipation_fee = 7.5\ncash_unit = 0.5\n"
    )
    options = ["--agent", "constant:action=3", "--sessions", 4, "--runs", 30]
    assert not run(design, "--out", tmp_path, *options)
    # 15 rounds of 8,650 or 7,150 points earn 12.975 or 10.725, paid as 13 or 11 with the fee.
    rows = pd.read_csv(tmp_path / "budget.csv").iloc[:, 1:].to_numpy().tolist()
    assert rows == [[19.5, 18.5, 20.5], [156] * 3, [624] * 3]


def test_the_costs_outcome_and_window_choose_what_is_compared():
    result = planner.plan(
        "min_effort", ["constant:action=3"] * 2, costs="950,990", outcome="Payoff", window=4,
        runs=30,
    )  # fmt: skip
    assert result.difference.estimate == pytest.approx(-40 * 3)
    assert result.expected["mean"].tolist() == [8800, 7450, 6250, 6100, 5980]
    assert "not by the calibrated" in result.warnings[0]


def test_the_size_asked_for_is_in_the_table_of_power():
    result = planner.plan("min_effort", ["random"] * 2, sessions=11, runs=120)
    assert 11 in result.power["sessions"].tolist()


def test_losses_cost_power_and_save_money():
    result = planner.plan(
        "min_effort", ["random"] * 2, effect=0.5, no_shows=0.6, dropouts=0.5, sessions=3, runs=90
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
        ("battle_of_sexes --sessions 5", "even"),
        ("min_effort --versus seed=2", "no treatment"),
        ("min_effort --no-shows 10", "write 0.1"),
        ("min_effort --dropouts nan", "dropouts"),
        ("min_effort --effect inf", "effect"),
        ("min_effort --runs 5", "too few"),
        ("min_effort --runs 1000000", "the limit"),
        ("min_effort --agent hmm_em_max", "cannot play"),
        ("min_effort --set agent_seats=20", "no people"),
        ("goeree_holt --outcome convergence --runs 30", "fixed groups"),
        ("battle_of_sexes --set matching=round --outcome fairness --runs 30", "fixed groups"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(tmp_path, capsys, arguments, cause):
    assert run(*arguments.split(), "--out", tmp_path) == 2
    assert cause in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
