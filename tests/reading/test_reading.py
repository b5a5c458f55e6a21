"""What is refused, what is set aside, and what is worked out from a table with no design."""

import pandas as pd
import pytest

from coordlab import InputError, analysis, load_design, read_decisions, simulate
from coordlab.loading.designs import PRESETS, from_signature
from tests.report.tables import battle_table, mixed, plain, random_efforts

TABLE = mixed(random_efforts())
BARE = TABLE.drop(columns="design")
either_table = pytest.mark.parametrize("table", [TABLE, BARE], ids=["with design", "without"])


def changed(table, **cells):
    """Changes row 12 of the file."""
    table = table.astype(object)
    for column, value in cells.items():
        table.loc[10, column] = value
    return table


def left_out(reading):
    rows = reading.left_out.query("rows > 0")
    return rows["rows"].groupby(rows["reason"].str.extract(r"(\w+)")[0]).sum().to_dict()


@either_table
@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ({"action": 9}, "action 9 is impossible"),
        ({"action": 2.5}, "action 2.5 is impossible"),
        ({"action": "high"}, "action is 'high', where a number should be"),
        ({"action": ""}, "action is blank"),
        ({"payoff": 1}, "payoff 1 contradicts the design"),
        ({"payoff": ""}, "payoff is blank"),
        ({"minimum": 7}, "minimum is 7, but the lowest action"),
        ({"cost": 900}, "cost 900 is not that of the rest"),
        ({"round": 99}, "round 99 is impossible"),
        ({"round": 0}, "round is 0"),
        ({"seat": 9}, "seat 9 is impossible"),
        ({"seat": 2}, "duplicate move. Row 11"),
        ({"participant": 2}, "duplicate move. Row 11"),
        ({"participant": "#REF!"}, "participant holds a spreadsheet's error"),
        ({"source": "robot"}, "source is 'robot'"),
        ({"session": "n/a"}, "session is blank"),
    ],
    ids=str,
)
def test_a_bad_cell_is_named_with_its_file_and_row(table, cells, cause, refusal):
    assert f"file1.csv, row 12: {cause}" in refusal(changed(table, **cells))


def test_rows_count_titles_and_empty_lines_as_a_spreadsheet_does(refusal):
    lines = changed(TABLE, action=9).to_csv(index=False).splitlines()
    assert "row 15:" in refusal("\n".join(["Pilot", "", *lines[:5], "", *lines[5:]]).encode())


@either_table
@pytest.mark.parametrize("column", ["session", "round", "action", "payoff", "source", "cost"])
def test_a_missing_column_is_named(table, column, refusal):
    message = refusal(table.drop(columns=column))
    assert "file1.csv, row 1:" in message
    assert f"no column {column}" in message or f"need a {column} column" in message


def test_a_wrong_payoff_in_the_battle(refusal):
    table = changed(battle_table("ABABAB", "AAxxAA").drop(columns="design"), payoff=2)
    assert "row 12: payoff 2 contradicts" in refusal(table)


@either_table
def test_demo_unplayed_and_incomplete_rows_are_set_aside(table, saved):
    table = table.assign(demo=table["session"] == 2).astype(object)
    unplayed = table.eval("block == 2 and round == 6")
    table.loc[unplayed, ["action", "payoff", "minimum", "source"]] = ""
    reading = read_decisions(saved(table.drop(index=0)))
    assert left_out(reading) == {"Demo": 96, "Unplayed": 8, "Incomplete": 3}
    assert reading.files[["rows", "used"]].to_numpy().tolist() == [[191, 84]]


def test_a_round_that_was_chosen_but_not_settled_is_set_aside(saved):
    table = TABLE.astype(object)
    table.loc[188:, ["payoff", "minimum"]] = ""
    assert left_out(read_decisions(saved(table))) == {"Unplayed": 4}


def test_only_demo_sessions(refusal):
    assert "Every row was left out. Demo session" in refusal(TABLE.assign(demo=1))


@either_table
def test_a_file_given_twice_counts_once(table, saved):
    path, earlier = saved(table), saved(table[:96])
    reading = read_decisions([earlier, path, path])
    assert len(reading.decisions) == len(table)
    assert left_out(reading) == {"Repeated": 96 + len(table)}


def test_a_copy_whose_seed_a_spreadsheet_shortened_counts_once(saved):
    table = TABLE[:96].assign(session="k3v9x2ab", seed=202612311030)
    reading = read_decisions([saved(table), saved(table.assign(seed="2.02612E+11"))])
    assert left_out(reading) == {"Repeated": 96}


def test_other_sessions_with_the_same_numbers_all_count(saved):
    tables = [TABLE, random_efforts(seed=1), TABLE.assign(seed=8)]
    assert read_decisions(map(saved, tables)).decisions["session"].nunique() == 6


def test_two_copies_of_a_session_that_disagree_are_refused(saved):
    edited = changed(TABLE, source="takeover")
    with pytest.raises(InputError, match=r"file2.csv, row 12: session 1 is also in .*file1.csv"):
        read_decisions([saved(TABLE), saved(edited)])


@pytest.mark.parametrize(
    ("preset", "settings"),
    [
        *((preset, {}) for preset in PRESETS),
        ("min_effort", {"benefit": 1200, "constant": 0, "group_size": 2, "rounds": 4}),
        ("goeree_holt", {"costs": 0.75}),
        ("median_effort", {"benefit": 2, "penalty": 3, "group_size": 5, "rounds": 30}),
        ("van_huyck", {"lowest": 0, "highest": 40, "group_size": 3, "rounds": 99}),
        ("chicken", {"payoffs": [[1, 2], [3, 9]], "payoffs_2": [[0, 5], [3, 1]]}),
        ("battle_of_sexes", {"high": 6, "low": 2, "miss": 1}),
        ("battle_of_sexes_continuous", {"b": 0.25}),
    ],
)
def test_the_design_is_worked_out_from_the_payoffs(preset, settings, saved):
    table = simulate(preset, "random", seed=1, **settings)
    reading = read_decisions(saved(table.drop(columns=["design", "demo", "agent_in_group"])))
    (signature,) = reading.decisions["design"].unique()
    # No table shows what its people were shown.
    played = load_design(preset, **settings)
    found = load_design(from_signature(signature), feedback=played.feedback)
    assert (found.rules.payoffs, found.rules.terms) == (played.rules.payoffs, played.rules.terms)
    assert (found.rules.cost, found.rules.players) == (played.rules.cost, played.rules.players)
    assert found.rules.options[:3] == played.rules.options[:3]
    assert "names no design" in reading.notes[0]


def test_sessions_of_unlike_shape_in_a_table_with_no_design(saved):
    sessions = [
        random_efforts(1, rounds=6),
        random_efforts(1, rounds=9),
        random_efforts(1, size=2),
        battle_table("ABAB"),
    ]
    table = pd.concat(part.assign(session=n) for n, part in enumerate(sessions, 1))
    decisions = read_decisions(saved(table.drop(columns="design"))).decisions
    assert len(decisions) == len(table)
    late = analysis.late_effort(decisions).groupby("session")["n"].first()
    assert late.to_dict() == {1: 20, 2: 20, 3: 10}


THEIRS = pd.DataFrame(
    {
        "Period": TABLE["round"] + 6 * (TABLE["block"] - 1),
        "Part": TABLE["block"],
        "Team": TABLE["group"].map({1: "blue", 2: "red"}),
        "Worker ID": "SECRET" + TABLE["participant"].astype(str),
        "Choice": TABLE["action"],
        "Profit": 0.2 * TABLE["minimum"] - 0.04 * TABLE["action"] + 0.18,
    }
)[:96]
COLUMNS = dict(
    zip(("round", "block", "group", "participant", "action", "payoff"), THEIRS, strict=True)
)


def test_another_labs_table(saved):
    settings = {"benefit": 0.2, "costs": 0.04, "constant": 0.18}
    reading = read_decisions(saved(THEIRS), "van_huyck", COLUMNS, settings)
    shared = ["block", "round", "group", "seat", "participant", "action", "minimum"]
    assert plain(reading.decisions)[shared].equals(TABLE[shared][:96])
    assert set(reading.decisions["source"]) == {"human"}


def test_a_misstated_game_is_answered_with_the_one_that_fits(refusal):
    message = refusal(THEIRS, design="van_huyck", columns=COLUMNS)
    assert "--set benefit=0.2 --set costs=0.04 --set constant=0.18" in message


@pytest.mark.parametrize(
    "content",
    [
        THEIRS,
        THEIRS.to_csv(index=False, header=False).encode(),
        TABLE.assign(participant="SECRET"),
        BARE.assign(participant="SECRET"),
    ],
    ids=["unmapped", "no header", "names for numbers", "one name for all"],
)
def test_no_message_quotes_a_recruitment_id(content, refusal):
    assert "secret" not in refusal(content).lower()
