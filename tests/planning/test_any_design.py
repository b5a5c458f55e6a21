"""Plans of games by formula. Their pilots are too small to be compiled."""

import html
import math

import pandas as pd
import pytest

from agents import engines
from coordlab import load_design
from coordlab.cli import main
from coordlab.loading.learners import resolve_learner
from coordlab.planning import planner, request
from coordlab.planning.attendance import Attendance
from coordlab.planning.comparison import comparison_for
from coordlab.planning.outcomes import Outcome
from coordlab.planning.pilot import Pilot
from coordlab.planning.wording import Wording

OFFER = """
game = "formula"
participants = 2
rounds = 2
seats = ["Manager", "Worker"]
actions = [1, 3]
parameters = {wage = 10}
payoff.Manager = "40 - bonus"
payoff.Worker = "wage + bonus * own"
points_per_unit = 2
participation_fee = 5

[[stages]]
name = "bonus"
who = "Manager"
actions = [1, 3]

[[stages]]
name = "action"
who = "Worker"
"""


@pytest.fixture(autouse=True)
def small(monkeypatch):
    monkeypatch.setattr(planner, "STUDIES", 60)
    monkeypatch.setattr(engines, "PLAIN_SECONDS", math.inf)


@pytest.fixture
def design(tmp_path):
    (tmp_path / "offer.toml").write_text(OFFER)
    return tmp_path / "offer.toml"


def test_each_roles_pay_is_as_worked_by_hand(design):
    result = planner.plan(design, "constant:action=3", outcome="payoff_worker", runs=30)
    # Two rounds of 37 or 19 points, at 2 points for a unit, and the fee.
    assert dict(result.budget[["payment to", "expected"]].to_numpy()) == {
        "one person who finishes": 33,
        "one session": 66,
        "the study": 660,
        "one person who finishes as Manager": 42,
        "one person who finishes as Worker": 24,
    }
    assert result.expected["mean"].tolist() == [19]
    said = Wording(result, "").for_terminal()
    assert "as Manager earns 42.00" in said


def test_the_default_agent_sizes_no_study_that_is_unlike_its_own(design, tmp_path, capsys):
    options = ["--versus", "parameters.wage=30", "--outcome", "payoff", "--runs", "30"]
    main(["plan", str(design), "--out", str(tmp_path / "pilot"), *options])
    page, plan = (
        html.unescape((tmp_path / "pilot" / name).read_text("utf-8"))
        for name in ("report.html", "preregistration.html")
    )
    for text in (capsys.readouterr().out, page, plan):
        assert "is unlike the studies that" in text and "parameters.wage=30" in text
    assert "wage + bonus * own" in plan and "The parameter wage is 30." in plan
    (forecast,) = pd.read_csv(tmp_path / "pilot/forecast.csv").itertuples()
    assert forecast.agents == pytest.approx(10, abs=1) and math.isnan(forecast.planned_for)


def test_an_outcome_without_limits_has_no_least_difference_in_too_small_a_study():
    design = load_design(
        "formula", participants=2, group_size=2, rounds=1, actions=[1, 2], payoff="own * luck",
        draws={"luck": {"value": "normal(0, 1)"}},
    )  # fmt: skip
    result = planner.plan(design, ["random"] * 2, outcome="payoff", effect=1, runs=30)
    least = result.detectable.set_index("sessions")["difference"]
    assert math.isnan(least[4]) and 1 < least[20] < 4


def test_a_game_that_is_slow_to_play_gets_a_smaller_pilot():
    def runs(**settings):
        design = load_design(
            "formula", participants=12, group_size=6, payoff="2 * min(group) - own", lowest=1,
            **settings,
        )  # fmt: skip
        outcome, learner = Outcome.named(None, None, None, [design]), resolve_learner("", design)
        pilot = Pilot(comparison_for(design), outcome, learner, Attendance(), seed=1, runs=0)
        return request.usual_runs(pilot)

    in_turn = [{"name": "action", "in_turn": True}]
    assert runs(highest=2) > runs(highest=100) > runs(highest=100, stages=in_turn) >= 30
