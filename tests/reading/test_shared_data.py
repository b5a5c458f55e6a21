"""Other labs' data as they are shared: with bots, words, missing columns, labels and totals."""

import re

import pandas as pd
import pytest

from coordlab import InputError, load_design, read_decisions
from coordlab.cli import main
from tests.report.tables import plain, random_efforts

ACTIONS = [1, 2, 2, 2, 1, 1, 2, 1]
PAYOFFS = [0, 35, 40, 40, 45, 45, 35, 0]
EXPORT = pd.DataFrame(
    {
        "participant.id_in_session": [1, 2, 3, 4] * 2,
        "participant.code": ["a1", "b2", "c3", "d4"] * 2,
        "participant._is_bot": 0,
        "player.id_in_group": [1, 2] * 4,
        "player.payoff": PAYOFFS,
        "player.choice": ACTIONS,
        "group.id_in_subsession": [1, 1, 2, 2] * 2,
        "subsession.round_number": [1] * 4 + [2] * 4,
        "session.code": "k3v9x2ab",
        "session.is_demo": 0,
    }
)
BOTS = EXPORT.assign(**{"participant._is_bot": 1, "session.code": "b0t5b0t5"})
HUNT = {"design": "stag_hunt", "columns": {"action": "choice"}}
LABELLED = HUNT | {"settings": {"actions": ["Stag", "Hare"]}}


def coded(stag, hare):
    return EXPORT.assign(**{"player.choice": [stag if n == 1 else hare for n in ACTIONS]})


def assert_is_the_hunt(reading):
    found = reading.decisions[["action", "payoff", "source"]].to_dict("list")
    assert found == {"action": ACTIONS, "payoff": PAYOFFS, "source": ["human"] * 8}


def test_a_session_of_bots_is_left_out(saved):
    reading = read_decisions(saved(pd.concat([BOTS, EXPORT])), **HUNT)
    assert_is_the_hunt(reading)
    assert reading.left_out[["session", "rows"]].to_numpy().tolist() == [["b0t5b0t5", 8]]
    assert "is: stag_hunt" in reading.notes[0] and len(reading.notes) == 1


@pytest.mark.parametrize("bots", [[1, 1, 1, 1], [False, True, False, False]])
def test_bots_alone_or_beside_people_are_agents(bots, saved):
    table = EXPORT.assign(**{"participant._is_bot": bots * 2})
    found = read_decisions(saved(table), **HUNT).decisions
    assert list(found["source"] == "agent") == list(found["agent"] == "otree_bot") == bots * 2


@pytest.mark.parametrize(
    ("stag", "hare", "options"),
    [
        ("Stag", "Hare", LABELLED),
        ("STAG ", "hare", LABELLED),
        ("A", "B", HUNT),
        ("All", "None", HUNT | {"settings": {"actions": ["All", "None"]}}),
        (10, 0, HUNT | {"settings": {"actions": ["10", "0"]}}),
        ("Stag", "Hare", HUNT | {"recode": {"stag": 1, "hare": 2}}),
        (1, 0, HUNT | {"recode": {1: 1, 0: 2}}),
        (1.0, 0.0, HUNT | {"recode": {0: 2}}),
        (2, 1, HUNT | {"recode": {1: 2, 2: 1}}),
        (True, False, HUNT | {"recode": {1: 1, 0: 2}}),
        ("WAHR", "FALSCH", HUNT | {"recode": {"True": 1, "False": 2}}),
        (1, 0, LABELLED | {"recode": {True: "Stag", False: "Hare"}}),
        ("Stag", "Hare", {"columns": HUNT["columns"], "recode": {"Stag": 1, "Hare": 2}}),
    ],
)
def test_actions_in_any_coding(stag, hare, options, saved):
    assert_is_the_hunt(read_decisions(saved(coded(stag, hare)), **options))


@pytest.mark.parametrize(
    ("stag", "hare", "options", "cause"),
    [
        ("Stag", "Hare", {}, '--recode "Hare=NUMBER" --recode "Stag=NUMBER"'),
        (1, 0, {}, "action 0 is impossible.*--recode"),
        (0, 1, {"recode": {0: 1}}, "would merge two values"),
        (1, 0, {"recode": {0: "Hare"}}, "neither a number nor a label"),
        (1, 0, {"recode": {"1": 1, "true": 2}}, "Give each value of the file once"),
        (2, 1, {"settings": {"actions": ["2", "1"]}}, "may be the label"),
    ],
)
def test_a_coding_that_is_in_doubt_is_refused(stag, hare, options, cause, refusal):
    assert re.search(cause, refusal(coded(stag, hare), **HUNT | options))


def test_labels_are_those_of_each_treatment(saved):
    arms = {"one": {"actions": ["Red", "Blue"]}, "two": {"actions": ["Blue", "Red"]}}
    tables = [
        coded(*own["actions"]).assign(**{"session.config.treatment": name, "session.code": name})
        for name, own in arms.items()
    ]
    design = load_design("stag_hunt", treatments=arms)
    found = read_decisions(saved(pd.concat(tables)), design, HUNT["columns"]).decisions
    assert list(found["action"]) == ACTIONS * 2


def test_labels_are_those_of_each_block(saved):
    blocks = [{"actions": ["Red", "Blue"]}, {"actions": ["Blue", "Red"]}]
    tables = [coded(*own["actions"]).assign(block=n) for n, own in enumerate(blocks, 1)]
    design = load_design("stag_hunt", blocks=blocks, rounds=2)
    found = read_decisions(saved(pd.concat(tables)), design, HUNT["columns"]).decisions
    assert list(found["action"]) == ACTIONS * 2


def test_recoding_another_labs_file_leaves_our_own_alone(saved):
    ours = random_efforts(sessions=1)
    options = HUNT | {"recode": {0: 1, 1: 2}}
    found = read_decisions([saved(ours), saved(coded(0, 1))], **options).decisions
    assert list(found["action"]) == [*ours["action"], *ACTIONS]


def test_the_commands_take_recode(saved, tmp_path, capsys):
    options = "--design stag_hunt --column action=choice --recode 1=1 --recode 0=2 --agent random"
    main(["fit", str(saved(coded(1, 0))), "--out", str(tmp_path / "fit"), *options.split()])
    assert "is: stag_hunt" in capsys.readouterr().out


@pytest.mark.parametrize(
    "column",
    [
        "session.is_demo", "session.code", "participant._is_bot", "participant.id_in_session",
        "player.id_in_group", "player.payoff",
    ],
)  # fmt: skip
def test_an_export_without_a_column_that_is_not_needed(column, saved):
    assert_is_the_hunt(read_decisions(saved(EXPORT.drop(columns=column)), **HUNT))


def test_an_export_with_columns_that_were_renamed_by_hand(saved):
    ours = {"player.choice": "action", "group.id_in_subsession": "group", "session.code": "session"}
    found = read_decisions(saved(EXPORT.rename(columns=ours)), "stag_hunt")
    assert_is_the_hunt(found)
    assert set(found.decisions["session"]) == {"k3v9x2ab"}


def test_the_advice_is_about_the_column_that_is_missing(refusal):
    message = refusal(EXPORT.drop(columns="group.id_in_subsession"), **HUNT)
    assert "--column group=NAME" in message and "--column action" not in message
    mistyped = refusal(EXPORT, columns={"action": "choise"})
    assert "Check the name after --column action=" in mistyped


@pytest.mark.parametrize("dot", ["", "_"])
@pytest.mark.parametrize(
    ("stag", "hare", "options"),
    [
        (2, 1, LABELLED),  # as Stata's encode numbers them
        (1, 0, LABELLED),
        (1, 0, HUNT | {"recode": {"Stag": 1, "Hare": 2}}),
        (1, 0, HUNT | {"recode": {0: 2}}),
        (1, 2, HUNT),
    ],
)
def test_an_export_that_went_through_stata(dot, stag, hare, options, tmp_path):
    table = pd.concat([coded(stag, hare), BOTS]).assign(**{"session.code": [1] * 8 + [2] * 8})
    table.columns = table.columns.str.replace(".", dot)
    labels = {
        f"player{dot}choice": {stag: "Stag", hare: "Hare"},
        f"session{dot}code": {1: "k3v9x2ab", 2: "b0t5b0t5"},
        f"session{dot}is_demo": {0: "No", 1: "Yes"},
    }
    table.to_stata(tmp_path / "a.dta", write_index=False, value_labels=labels)
    reading = read_decisions(tmp_path / "a.dta", **options)
    assert_is_the_hunt(reading)
    assert set(reading.decisions["session"]) == {"k3v9x2ab"}
    assert ("1 is Stag, 2 is Hare" in str(reading.notes)) == (options == HUNT)


def test_our_table_with_every_column_encoded_by_stata(tmp_path):
    table = random_efforts(rounds=12).assign(session=lambda t: "s" + t["session"].astype(str))
    encoded = table.drop(columns="agent").astype(str).astype("category")
    encoded.to_stata(tmp_path / "a.dta", write_index=False, version=118)
    shared = ["session", "block", "round", "participant", "action", "payoff", "source"]
    found = plain(read_decisions(tmp_path / "a.dta").decisions)
    pd.testing.assert_frame_equal(found[shared], table[shared], check_dtype=False)


@pytest.mark.parametrize(
    "row",
    [
        "Total,,,,240,12,,,,", ",,,,240,12,,,,", ",,,,30,1.5,,Mittelwert,,",
        "Total,,0,12,240,12,12,12,,0", "20,SUM,0,12,240,12,12,12,,0", "Checked by Ann,,,,,,,,,",
    ],
)  # fmt: skip
def test_a_total_row_is_passed_over(row, saved):
    reading = read_decisions(saved((EXPORT.to_csv(index=False) + row).encode()), **HUNT)
    assert_is_the_hunt(reading)
    assert reading.left_out["rows"].tolist() == [1]


def test_subtotals_go_and_a_session_called_total_stays(saved):
    table = random_efforts().assign(session=lambda t: t["session"].map({1: "mean", 2: "total"}))
    subtotal = pd.DataFrame({"session": ["mean Total"], "round": [1], "action": [99]})
    joined = pd.concat([table[:96], subtotal, table[96:]])
    assert len(read_decisions(saved(joined)).decisions) == len(table)


def test_a_move_with_no_round_is_not_taken_for_a_total(saved):
    table = EXPORT.astype(object)
    table.loc[7, "subsession.round_number"] = ""
    with pytest.raises(InputError, match="row 9: round is blank"):
        read_decisions(saved(table), **HUNT)


@pytest.mark.parametrize(
    ("lost", "listed"),
    [
        ("session == 2 and block == 1 and round in (2, 4, 5)", "2 (rounds 2, 4-5 of block 1)"),
        ("session == 1 and block == 2 and round == 6", "1 (round 6 of block 2)"),
        ("session == 1 and block == 1", "1 (block 1)"),
        ("session == 2 and block == 2 and round == 3 and group == 1", "2 (round 3 of block 2)"),
    ],
)
def test_missing_rounds_are_listed(lost, listed, saved):
    table = random_efforts()
    gone = table.eval(lost)
    (note,) = read_decisions(saved(table[~gone])).notes
    assert note.endswith(f"rounds are missing in session {listed}.")
    assert not read_decisions([saved(table[~gone]), saved(table)]).notes


def test_another_labs_blocks_may_differ_in_length(saved):
    table = random_efforts().query("block == 2 or round < 4").drop(columns="design")
    assert read_decisions(saved(table), "min_effort").left_out.empty
