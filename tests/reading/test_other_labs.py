"""The whole family of games, treatments, and the files that other software writes."""

import io

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings

from coordlab import InputError, read_decisions, simulate
from coordlab.loading.designs import from_signature
from tests.report.tables import plain, random_efforts
from tests.support.generated_designs import designs

TABLE = random_efforts(sessions=1, blocks=1, costs=(500, 500))
MOVES = ["round", "group", "participant", "action", "payoff"]
GAME = {"design": "min_effort", "settings": {"costs": 500}}
NAME = "Ada Lovelace"


def assert_is_the_table(reading):
    assert plain(reading.decisions)[MOVES].values.tolist() == TABLE[MOVES].values.tolist()


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(design=designs())
def test_any_designs_table_reads_back_whole(design, saved):
    table = simulate(design, "random", seed=3, runs=2)
    found = read_decisions(saved(table)).decisions
    pd.testing.assert_frame_equal(plain(found), plain(table), check_dtype=False)


def test_each_treatment_of_any_column_has_its_own_design(saved):
    arms = {"Base": {}, "High Pay": {"benefit": 0.5, "messages": "intent", "group_size": 3}}
    table = pd.concat(
        simulate("van_huyck", "random", seed=1, **{"group_size": 2} | own).assign(
            Arm=name, session=name
        )
        for name, own in arms.items()
    )
    theirs = table[["Arm", "session", *MOVES, "message"]].rename(columns={"participant": "Subject"})
    found = read_decisions(saved(theirs), columns={"treatment": "arm"}).decisions
    assert list(found["treatment"].cat.categories) == list(arms)
    base, high = map(from_signature, found.groupby("treatment")["design"].first())
    assert (base.benefit, base.messages, base.group_size) == (0.2, "none", 2)
    assert (high.benefit, high.messages, high.group_size) == (0.5, "intent", 3)


def test_treatments_that_follow_each_other_are_blocks(saved):
    theirs = TABLE[MOVES].assign(treatment=TABLE["round"].gt(3).map({False: "a", True: "b"}))
    found = read_decisions(saved(theirs.assign(message="Hello")), **GAME).decisions
    assert found.groupby("treatment")[["block", "round"]].max().values.tolist() == [[1, 3], [2, 3]]


def ztree_rows(parts=(1,)):
    """As z-Tree lays them out, with a practice period and a questionnaire's names."""
    rows = []
    for part in parts:
        for period, moves in [(0, TABLE[:8]), *TABLE.groupby("round")]:
            rows += [[part, "globals", "Period", "Choice"], [part, "globals", period, 0, 0, 0]]
            rows.append(
                [
                    part,
                    "subjects",
                    "Period",
                    "Subject",
                    "Group",
                    "Profit",
                    "MyGroup",
                    "Choice",
                    "Time",
                ]
            )
            rows += [
                [part, "subjects", period, move.participant, 1, 0, move.group, move.action, "-"]
                for move in moves.itertuples()
            ]
        rows += [[part, "session", "Subject", "Name"], [part, "session", 1, NAME]]
    return [["260105_0930", *row] for row in rows]


def as_ztree_writes(rows):
    return "".join("\t".join(map(str, row)) + "\t\r\n" for row in rows).encode()


def as_grid(rows):
    return pd.DataFrame([dict(enumerate(row)) for row in rows], dtype=object)


def as_workbook(rows):
    as_grid(rows).to_excel(file := io.BytesIO(), header=False, index=False)
    return file.getvalue()


def as_excel_saves(rows):
    return as_grid(rows).to_csv(sep=";", header=False, index=False).encode()


ZTREE = GAME | {"columns": {"action": "Choice", "group": "MyGroup"}}


@pytest.mark.parametrize("form", [as_ztree_writes, as_workbook, as_excel_saves])
def test_a_ztree_file(form, saved):
    reading = read_decisions(saved(form(ztree_rows())), **ZTREE)
    assert_is_the_table(reading)
    assert NAME not in str(reading) and reading.left_out["rows"].tolist() == [8]


def test_a_ztree_files_treatments_are_listed_and_one_is_picked(saved, refusal):
    file = as_ztree_writes(ztree_rows(parts=(1, 3)))
    listed = "--part: 1 (7 periods, 8 subjects); 3 (7 periods, 8 subjects)"
    assert listed in refusal(file, **ZTREE) and listed in refusal(file, part=2, **ZTREE)
    assert_is_the_table(read_decisions(saved(file), part=3, **ZTREE))
    assert "--column group=mygroup" in refusal(file, part=1, columns={"action": "choice"})


PER_APP = pd.DataFrame(
    {
        "participant.id_in_session": TABLE["participant"],
        "participant.label": NAME,
        "session.code": "k3v9x2ab",
        "session.is_demo": 0,
        "player.id_in_group": TABLE["seat"],
        "player.effort": TABLE["action"],
        "player.payoff": TABLE["payoff"],
        "group.id_in_subsession": TABLE["group"],
        "subsession.round_number": TABLE["round"],
    }
)


def wide(*apps):
    people, fields = PER_APP.columns[:4], PER_APP.columns[4:]
    rounds = [
        own[fields].add_prefix(f"{app}.{number}.").reset_index(drop=True)
        for app in apps
        for number, own in PER_APP.groupby("subsession.round_number")
    ]
    return pd.concat([PER_APP[people][:8], *rounds], axis=1).assign(**{"quiz.1.player.age": 20})


@pytest.mark.parametrize("export", [PER_APP, wide("weak_link")], ids=["per app", "wide"])
def test_another_apps_otree_export_needs_only_its_action(export, saved):
    reading = read_decisions(saved(export), columns={"action": "effort"})
    assert_is_the_table(reading)
    assert "costs=500" in reading.notes[-1] and NAME not in str(reading)


def test_an_app_is_picked_from_a_wide_export(saved):
    path, columns = saved(wide("practice", "real")), {"action": "effort"}
    with pytest.raises(InputError, match=r"apps practice, real\. Pick one with --app"):
        read_decisions(path, columns=columns)
    assert_is_the_table(read_decisions(path, columns=columns, app="real"))


def test_an_app_that_pays_one_round_gets_the_designs_payoffs(saved):
    export = PER_APP.assign(**{"player.payoff": TABLE["payoff"].where(TABLE["round"] == 6, 0)})
    assert_is_the_table(read_decisions(saved(export), columns={"action": "effort"}, **GAME))


@pytest.mark.parametrize("version", [114, 118])
def test_a_stata_file_with_value_labels(version, tmp_path):
    theirs = TABLE[MOVES].astype({"payoff": "float32"}).assign(treatment=2)
    labels = {"treatment": {2: "Cheap talk"}, "action": {1: "lowest", 7: "highest"}}
    theirs.to_stata(tmp_path / "a.dta", write_index=False, version=version, value_labels=labels)
    reading = read_decisions(tmp_path / "a.dta", **GAME)
    assert_is_the_table(reading)
    assert set(reading.decisions["treatment"]) == {"Cheap talk"}
