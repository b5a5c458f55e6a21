"""Reports and sweeps of games by formula, against plain recounts of the decisions table."""

import numpy as np
import pandas as pd
import pytest

from coordlab import simulate, sweep, write_report
from tests.report.pages import text_of

pytestmark = pytest.mark.usefixtures("undrawn", "without_warnings")

FIRM = {
    "seats": ["Manager", "Worker", "Worker"],
    "participants": 6,
    "rounds": 4,
    "actions": [0, 1, 2],
    "parameters": {"wage": 1},
    "payoff": {"Manager": "(price - bonus) * min(Worker)", "Worker": "wage + bonus * min(Worker)"},
    "draws": {
        "price": {"value": "pick(3, 6)", "to": "Manager"},
        "mood": {"value": "uniform(0, 100)", "each": "seat", "to": "Worker"},
        "secret": {"value": "pick(1, 2)", "shown": "after"},
    },
    "stages": [
        {"name": "bonus", "who": "Manager", "actions": [1, 2]},
        {"name": "action", "who": "Worker"},
    ],
}
GROUP_ROUND = ["session", "block", "round", "group"]


def reported(folder, table):
    write_report(table, folder)
    return lambda name: pd.read_csv(folder / f"{name}.csv")


def test_stages_payoffs_and_choices_against_what_was_shown(tmp_path):
    treatments = {"low": {}, "high": {"parameters": {"wage": 5}}}
    table = simulate("formula", "random", runs=4, seed=1, treatments=treatments, **FIRM)
    saved, high = reported(tmp_path, table), table[table["treatment"] == "high"]
    groups = high.groupby(GROUP_ROUND)

    means = saved("treatments").query("treatment == 'high'").set_index("outcome")["mean"]
    assert means.index[0] == "action"
    by_role = high.groupby("role")["payoff"].mean()
    assert means[["action", "bonus", "payoff_manager", "payoff_worker"]].tolist() == pytest.approx(
        [high["action"].mean(), high["bonus"].mean(), by_role["Manager"], by_role["Worker"]]
    )
    # The group earns 2 x wage + (price + bonus) x minimum, and at best the last two are 2.
    efficiency = (groups["payoff"].sum() - 10) / (2 * (groups["price"].first() + 2))
    assert means["efficiency"] == pytest.approx(efficiency.mean())
    roles = saved("payoffs_by_role").query("treatment == 'high'").set_index("role")["mean"]
    assert roles.to_dict() == pytest.approx({"all": high["payoff"].mean(), **by_role})

    rounds = saved("stages_by_round").query("treatment == 'high' and stage == 'action'")
    workers = high.assign(bonus=groups["bonus"].transform("first")).query("role == 'Worker'")
    shares = (workers["action"] == 2).groupby(workers["round"]).mean()
    assert rounds.query("answer == 2")["value"].tolist() == pytest.approx(shares.tolist())
    assert set(rounds["n"]) == {8}

    shown = saved("choices_by_shown").query("treatment == 'high' and answer.isna()")
    pairs = set(zip(shown["stage"], shown["shown"], strict=True))
    assert pairs == {("bonus", "price"), ("action", "mood"), ("action", "bonus")}
    for name, levels in {"bonus": workers["bonus"], "mood": workers["mood"] // 10 * 10}.items():
        ours = shown[shown["shown"] == name].set_index("from")["value"].to_dict()
        assert ours == pytest.approx(workers["action"].groupby(levels).mean().to_dict())
    wages = saved("choices_by_parameter").query("stage == 'action' and answer.isna()")
    assert wages["from"].tolist() == [1, 5]
    assert {"price", "mood", "bonus"} <= set(saved("codebook")["column"])


def test_a_star_has_a_centre_whose_neighbours_moves_are_shown(tmp_path):
    star = {"network": "star", "participants": 4, "group_size": 4, "rounds": 6}
    game = {"actions": ["A", "B"], "payoff": "sum(x == own for x in neighbours)"}
    table = simulate("formula", "random", runs=2, seed=1, feedback="neighbours", **star, **game)
    saved = reported(tmp_path, table)
    assert saved("treatments")["outcome"][0] == "share_1"
    chose_a = (table["action"] == 1).to_numpy(bool).reshape(2, 6, 4)
    shown = saved("choices_by_shown").query("role == '1 neighbour' and answer == 'A'")
    after = [chose_a[:, 1:, 1:][chose_a[:, :-1, 0] == centre].mean() for centre in (True, False)]
    assert shown.set_index("label")["value"][["A", "B"]].tolist() == pytest.approx(after)


def test_a_rectangular_matrix_keeps_its_seats_apart(tmp_path):
    game = {"payoffs": [[2, 0, 0], [0, 0, 1]], "payoffs_2": [[1, 0], [0, -1], [0, 2]]}
    labels = {"actions": ["Up", "Down"], "actions_2": ["Left", "Middle", "Right"]}
    table = simulate("matrix", "random", seed=1, rounds=10, **game, **labels)
    means = reported(tmp_path, table)("treatments").set_index("outcome")["mean"]
    first, second = (table.query("seat == @seat")["action"] for seat in (1, 2))
    expected = [(first == 1).mean(), (second == 3).mean()]
    assert means[["share_1", "share_3_seat_2"]].tolist() == pytest.approx(expected)
    assert "2 pure equilibria, (Up, Left) and (Down, Right)." in text_of(tmp_path)


def test_a_random_order_separates_a_setting_from_experience(tmp_path):
    blocks = [{"parameters": {"prize": 1}}, {"parameters": {"prize": 2}}]
    game = {"lowest": 0, "highest": 20, "payoff": "prize * own", "parameters": {"prize": 1}}
    table = simulate(
        "formula", "random", runs=9, seed=1, rounds=2, blocks=blocks, block_order="random", **game
    )
    table["action"] = 3 * table["block"].astype(int) + 7 * table["position"].astype(int)
    saved = reported(tmp_path, table)
    effect = saved("setting_effects").set_index("outcome").loc["action"]
    assert (effect["first"], effect["second"]) == ("parameters.prize=1", "parameters.prize=2")
    assert effect["difference"] == pytest.approx(3)
    by_position = saved("block_positions").query("outcome == 'action'")
    assert by_position["mean"].tolist() == [10, 17, 13, 20]
    assert "of the session" not in text_of(tmp_path)
    assert not (tmp_path / "block_changes.csv").exists()


def test_a_change_of_wording_is_listed_and_splits_no_treatment(tmp_path):
    tables = [simulate("stag_hunt", "random", seed=1, rounds=1, wording=w) for w in ("", "firm")]
    table = pd.concat(
        each.assign(session=session, words=words, treatment="base")
        for each, session, words in zip(tables, ("one", "two"), ("w01", "w02"), strict=True)
    )
    assert set(reported(tmp_path, table)("treatments")["treatment"]) == {"base"}
    assert "w01 in session one; w02 in session two" in text_of(tmp_path)


def test_a_sweep_gives_the_reports_measures_for_each_parameter():
    options = {"vary": {"parameters.wage": [1, 5]}, "runs": 2, "seed": 1, **FIRM}
    cells = sweep("formula", "random", window=2, **options).set_index("parameters.wage")
    table = sweep("formula", "random", per="decision", **options)
    high = table[table["parameters.wage"] == 5]
    late = high.query("round > 2 and role == 'Worker'")
    assert cells.loc[
        5, ["mean_bonus", "late_action", "late_payoff_worker"]
    ].tolist() == pytest.approx(
        [high["bonus"].mean(), late["action"].mean(), late["payoff"].mean()]
    )
    assert np.diff(cells["mean_payoff_worker"]) == pytest.approx(4)
