"""Files of games by formula: our own tables, and other laboratories' with a stated design."""

import json

import numpy as np
import pandas as pd
import pytest

from coordlab import InputError, load_design, read_decisions, simulate

FIRM = {
    "seats": ["Manager", "Worker", "Worker"],
    "participants": 3,
    "rounds": 2,
    "actions": {"Shirk": 0, "Work": 10},
    "payoff": {"Manager": "(size - bonus) * min(Worker)", "Worker": "bonus * min(Worker) - own"},
    "stages": [
        {"name": "bonus", "who": "Manager", "actions": [1, 2]},
        {"name": "action", "who": "Worker"},
    ],
}
ACTIONS, BONUSES = [np.nan, 10, 10, np.nan, 0, 10], [2, np.nan, np.nan, 1, np.nan, np.nan]
PAYOFFS = [10, 10, 10, 0, 0, -10]
THEIRS = pd.DataFrame(
    {
        "period": [1, 1, 1, 2, 2, 2],
        "group": 1,
        "subject": [7, 8, 9] * 2,
        "action": ACTIONS,
        "bonus": BONUSES,
        "payoff": PAYOFFS,
    }
)
STATES = {
    "lowest": 1,
    "highest": 3,
    "payoff": "100 / 3 * own * (other == run)",
    "draws": {"run": {"value": "pick(1, 2, 3)"}, "Hint": {"value": "run", "each": "seat"}},
}
PAIR = pd.DataFrame(
    {
        "round": [1, 1, 2, 2],
        "group": 1,
        "participant": [1, 2] * 2,
        "action": [1, 2, 3, 3],
        "run": [2, 2, 3, 3],
    }
)


def read(saved, table, settings, **options):
    return read_decisions(saved(table), load_design("formula", **settings), **options)


@pytest.mark.parametrize(
    ("table", "columns"),
    [
        (THEIRS, {}),
        (THEIRS.drop(columns="payoff"), {}),
        (THEIRS.assign(payoff=[np.nan, 10, 10, np.nan, 0, -10]), {}),
        (THEIRS.rename(columns={"bonus": "Rate"}), {"bonus": "rate"}),
        (THEIRS.assign(bonus=[2, 2, 2, 1, 1, 1]), {}),
        (THEIRS.fillna(0), {}),
        (THEIRS.assign(action=["", "work", "WORK", "", "Shirk", "Work"]), {}),
        (
            THEIRS.assign(subject=[9, 1, 2] * 2, kind=["manager", "worker", "worker"] * 2),
            {"role": "kind"},
        ),
    ],
    ids=["plain", "no payoffs", "some payoffs", "renamed", "copies", "zeros", "labels", "roles"],
)
def test_stages_are_read_as_other_software_writes_them(saved, table, columns):
    found = read(saved, table, FIRM, columns=columns).decisions
    assert found["role"].tolist() == FIRM["seats"] * 2
    expected = np.transpose([ACTIONS, BONUSES, PAYOFFS])
    np.testing.assert_array_equal(found[["action", "bonus", "payoff"]].astype(float), expected)


def test_a_round_that_lacks_an_answer_is_left_out(saved):
    reading = read(saved, THEIRS.assign(bonus=[2, *[np.nan] * 5]), FIRM)
    assert reading.decisions["round"].tolist() == [1, 1, 1]
    assert reading.left_out["rows"].tolist() == [3]


def test_a_recoded_number_leaves_other_stages_alone(saved):
    table = THEIRS.assign(action=[np.nan, 2, 2, np.nan, 1, 2])
    found = read(saved, table, FIRM, recode={1: "Shirk", 2: "Work"}).decisions
    assert found["bonus"].dropna().tolist() == [2, 1]
    assert found["action"].dropna().tolist() == [10, 10, 0, 10]


@pytest.mark.parametrize(
    ("table", "settings", "message"),
    [
        (THEIRS.drop(columns="bonus"), FIRM, "--column bonus=NAME"),
        (THEIRS.replace({"bonus": {1: 3}}), FIRM, "row 5: bonus 3 is impossible"),
        (
            THEIRS.replace({"payoff": {-10: 5}}),
            FIRM,
            "row 7: payoff 5 .* seat 3 -10 where, by seat, action = -, 0, 10; bonus = 1, -, -",
        ),
        (THEIRS.assign(seat=[1, 2, 3] * 2, role="Worker"), FIRM, "seat 1 is Manager"),
        (PAIR.assign(run=[2, 1, 3, 3]), STATES, "row 3: run is 1, and another member"),
        (PAIR.assign(run=[2, 2, None, None]), STATES, "row 4: run is blank"),
        (PAIR.assign(run=4), STATES | {"payoff": "1 / (4 - run)"}, "row 2: .* no payoff"),
        (PAIR.assign(payoff=[33.4, 0, 100, 100]), STATES, "row 2: payoff 33.4 contradicts"),
        (PAIR.assign(payoff=1), STATES | {"payoff": "0.5 + (own == other) / 2"}, "contradicts"),
    ],
)
def test_faults_are_refused_with_their_row(saved, table, settings, message):
    with pytest.raises(InputError, match=message):
        read(saved, table, settings)


def test_draws_are_shared_and_rounded_payoffs_are_checked(saved):
    table = PAIR.assign(run=[2, None, None, 3], payoff=[33.3, 0, 100, 100])
    reading = read(saved, table, STATES)
    assert reading.decisions["run"].tolist() == [2, 2, 3, 3]
    assert reading.decisions["Hint"].isna().all()
    notes = " ".join(reading.notes)
    assert "4 payoffs that were checked" in notes and "no column Hint" in notes


def test_each_session_has_its_own_group_size(saved):
    table = pd.DataFrame({"session": [1, 1, 2, 2, 2], "participant": range(1, 6)})
    table = table.assign(round=1, group=1, action=1)
    found = read(saved, table, {"actions": [0, 1], "payoff": "size + sum(group)"}).decisions
    assert found["payoff"].tolist() == [4, 4, 6, 6, 6]


OWN = {
    "participants": 4,
    "rounds": 3,
    "actions": ["A", "B"],
    "payoff": "round * block * own * Prize if plays else 0",
    "draws": {"Prize": {"value": "uniform(1, 9)", "each": "seat"}},
    "stages": [
        {"name": "enters", "who": 1, "actions": [0, 1]},
        {"name": "action", "when": "enters == 1"},
    ],
    "blocks": 2,
    "block_order": "random",
}


@pytest.fixture(scope="module")
def played():
    return simulate("formula", "random", runs=2, seed=3, **OWN)


def assert_same_moves(found, played):
    names = ["block", "position", "round", "group", "seat", "action", "payoff", "Prize", "enters"]
    assert played["action"].isna().any()
    pd.testing.assert_frame_equal(found[names].astype(float), played[names].astype(float))


def test_our_own_table_is_read_with_no_design_file(saved, played):
    assert_same_moves(
        read_decisions(saved(played.sample(frac=1, random_state=1))).decisions, played
    )


def test_otrees_export_holds_draws_and_answers_as_json(saved, played):
    def as_json(name):
        return played[name].map(lambda value: json.dumps({name: value}), na_action="ignore")

    names = {"session": "session.code", "participant": "participant.id_in_session"}
    names |= {"seat": "player.id_in_group", "payoff": "player.points"}
    names |= {"round": "group.round_in_block", "group": "group.number_in_block"}
    names |= {name: f"group.{name}" for name in ("block", "position")}
    names |= {name: f"player.{name}" for name in ("action", "source", "agent")}
    names |= {name: f"subsession.{name}" for name in ("design", "seed")}
    export = played[list(names)].rename(columns=names)
    export["player.draws"], export["player.answers"] = as_json("Prize"), as_json("enters")
    export[["subsession.round_number", "group.id_in_subsession"]] = 1
    export[["subsession.block", "subsession.round_in_block"]] = ""
    assert_same_moves(read_decisions(saved(export)).decisions, played)
    with pytest.raises(InputError, match=r"row 2: player\.draws has been changed"):
        read_decisions(saved(export.assign(**{"player.draws": "{"})))
