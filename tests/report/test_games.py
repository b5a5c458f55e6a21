"""Every family of game, against recounts of the decisions table."""

import re

import pandas as pd
import pytest

from agents import forms
from coordlab import Design, simulate, write_report
from coordlab.games import KINDS, register
from tests.report.pages import text_of

pytestmark = pytest.mark.usefixtures("without_warnings", "undrawn")

PENNIES = {"payoffs": [[1, 0], [0, 1]], "payoffs_2": [[0, 1], [1, 0]]}
MERGING = [{"rounds": 3, "paid": False}, {"group_size": 6, "regroup": False}]


def test_a_matrix_games_shares_efficiency_and_equilibria(tmp_path):
    table = simulate("stag_hunt", "random", runs=2, seed=1, actions=["Stag", "Hare"])
    write_report(table, tmp_path)
    assert "2 pure equilibria, (Stag, Stag) and (Hare, Hare)." in text_of(tmp_path)
    stag = table.eval("action == 1").groupby(table["round"]).mean()
    actions = pd.read_csv(tmp_path / "actions_by_round.csv").query("action == 1")
    assert list(actions["share"]) == pytest.approx(list(stag))
    missed = (
        (table.groupby(["round", "session", "group"])["action"].sum() == 3).groupby("round").mean()
    )
    outcomes = pd.read_csv(tmp_path / "outcomes_by_round.csv").query("action_1 != action_2")
    assert list(outcomes["share"]) == pytest.approx(list(missed))
    efficiency = (table.groupby("round")["payoff"].mean() - 17.5) / (45 - 17.5)
    found = pd.read_csv(tmp_path / "efficiency_by_round.csv")["efficiency"]
    assert list(found) == pytest.approx(list(efficiency))


def test_an_asymmetric_matrix_keeps_the_seats_apart(tmp_path):
    table = simulate("stag_hunt", "random", seed=1, **PENNIES)
    write_report(table, tmp_path)
    assert "the game has no pure equilibrium." in text_of(tmp_path)
    second = table.query("seat == 2")
    found = pd.read_csv(tmp_path / "actions_by_round.csv").query("seat == 2 and action == 2")
    assert list(found["share"]) == pytest.approx(list(second.groupby("round")["action"].mean() - 1))


@pytest.mark.parametrize(
    ("preset", "changes", "name"),
    [
        ("stag_hunt", {"rounds": 2}, "stag_hunt"),
        ("chicken", {"payoffs": [[2, 0], [0, 1]]}, "matrix"),
        ("van_huyck", {"benefit": 0.5}, "min_effort"),
        ("volunteer", {"highest": 5}, "maximum_effort"),
    ],
)
def test_a_game_bears_a_presets_name_only_if_it_pays_alike(preset, changes, name, tmp_path):
    write_report(simulate(preset, "random", seed=1, **changes), tmp_path)
    assert set(pd.read_csv(tmp_path / "treatments.csv")["treatment"]) == {name}


def test_the_median_is_an_outcome(tmp_path):
    table = simulate("median_effort", "random", runs=2, seed=1)
    write_report(table, tmp_path)
    medians = table.query("round > 5").groupby(["session", "round"])["action"].median()
    means = pd.read_csv(tmp_path / "treatments.csv").set_index("outcome")["mean"]
    assert means["late_statistic"] == pytest.approx(medians.mean())
    assert "0.05 × (own effort − median)²" in text_of(tmp_path)


def test_a_kind_from_outside_the_package(tmp_path, monkeypatch):
    class Dilemma(Design):
        game: str = "prisoners_dilemma"
        temptation: float = 5.0

        def lower(self):
            return forms.matrix([[3, 0], [self.temptation, 1]])

    monkeypatch.setitem(KINDS, "prisoners_dilemma", Dilemma)
    write_report(simulate(register(Dilemma)(), "random", runs=2, seed=1), tmp_path)
    assert "Prisoners dilemma: results" in text_of(tmp_path)
    assert "one pure equilibrium, (B, B)." in text_of(tmp_path)


@pytest.mark.parametrize(
    ("preset", "settings"),
    [
        ("van_huyck", {"continuation": 0.7, "blocks": 2}),
        ("van_huyck", {"participants": 12, "group_size": 3, "blocks": MERGING}),
        ("volunteer", {"participants": 24, "matching_group": 12, "messages": "leader"}),
        ("battle_of_sexes", {"continuation": 0.8, "rounds": 3, "beliefs": True}),
        ("battle_of_sexes", {"blocks": [{"rounds": 4}, {"rounds": 20, "high": 3}]}),
        ("chicken", {"rounds": 1, "feedback": "none"}),
    ],
)
def test_people_and_agents_in_any_design(preset, settings, tmp_path):
    table = simulate(preset, "random", runs=3, seed=1, **settings).astype({"source": str})
    table.loc[table.eval("participant > 1 and session < 3"), "source"] = "human"
    write_report(table, tmp_path)
    assert {"people", "random"} <= set(pd.read_csv(tmp_path / "deciders.csv")["decider"])
    assert not re.search(r"\b(nan|inf|None)\b", text_of(tmp_path))


def test_late_rounds_under_random_stopping_are_the_last_that_were_played(tmp_path):
    table = simulate("van_huyck", "random", runs=12, seed=1, rounds=1, continuation=0.9)
    write_report(table, tmp_path)
    late = table[table["round"] > table.groupby("session")["round"].transform("max") - 5]
    expected = late.groupby("session")["action"].mean().mean()
    means = pd.read_csv(tmp_path / "treatments.csv").set_index("outcome")["mean"]
    assert means["late_effort"] == pytest.approx(expected)
    assert "Late effort (the last 5 rounds)" in text_of(tmp_path)
