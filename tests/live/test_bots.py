"""`otree test`: learners through the real pages."""

import re
import sqlite3
from pathlib import Path

import pandas as pd
import psycopg2
import pytest
from hypothesis import given, settings

import coordlab
from coordlab.inputs.spelling import inline_toml
from coordlab.loading.designs import stored
from tests.support.commands import run
from tests.support.generated_designs import designs
from tests.support.person import Person
from tests.support.server import Server

ALONE = {"absent": "end_group", "matching_group": 4, "participants": 8}
MERGING = "[{rounds = 1, paid = false}, {regroup = false, group_size = 4, benefit = 2000}]"
# The learner that plays, unasked where there is no `agent`, and the settings.
SMALL = {
    "min_effort": ("pattern", {"participants": 8, "blocks": 2, "rounds": 3}),
    "battle_of_sexes": ("hmm_em_max", {"participants": 4, "rounds": 9}),
    "goeree_holt": (
        None,
        {
            "participants": 4,
            "rounds": 3,
            "messages": "intent",
            "beliefs": "true",
            "agent": "evolutionary",
        },
    ),
    "min_effort_continuous": (None, {"rounds": 1, "agent": "constant:action=0.00001"}),
    "battle_of_sexes_continuous": (None, {"rounds": 4, "messages": "chat", "agent": "fictitious"}),
    "van_huyck": (
        None,
        {"participants": 8, "group_size": 2, "rounds": 2, "blocks": MERGING, "agent": "ewa"},
    ),
    "volunteer": (
        None,
        {"participants": 6, "rounds": 2, "lowest": -3, "highest": -1, "messages": "intent"}
        | {"beliefs": "true", "agent": "random"},
    ),
    "stag_hunt": (
        None,
        ALONE | {"rounds": 3, "messages": "leader", "pay": "random_round", "agent": "ewa"},
    ),
    "median_effort": (
        "fictitious",  # the bot beside the agents' seats, where `simulate` would seat humanlike
        {
            "group_size": 5,
            "rounds": 2,
            "continuation": 0.6,
            "agent_seats": 4,
            "beliefs": "true",
            "agent": "fictitious",
        },
    ),
}
EXAMPLES = sorted((Path(__file__).parents[2] / "examples").glob("*.toml"))
# In the other examples, the later rounds of a long block repeat the rules of its first four.
PLAYED_IN_FULL = {"battle_random_stopping", "growing_groups", "perfect_strangers"}


def assert_bots_play_as_simulated(study, design, learner):
    run(study, "otree", "test", design.stem, "--export", "out")
    (export,) = (study / "out").glob("*_custom.csv")
    assert_played_as_simulated(pd.read_csv(export), design, learner)


def assert_played_as_simulated(played, design, learner):
    first = played.iloc[0]
    arm = {"treatment": first["treatment"]} if "treatment" in played else {}
    simulated = coordlab.simulate(design, learner, seed=int(first["seed"]), workers=1, **arm)
    assert played.pop("seconds").isna().all() and list(played) == list(simulated)
    assert played.drop(columns="session").fillna(-1).values.tolist() == (
        simulated.drop(columns="session").astype(object).fillna(-1).values.tolist()
    )


@pytest.mark.parametrize("preset", SMALL)
def test_bots_and_the_simulator_make_the_same_decisions(own_study, preset):
    learner, changes = SMALL[preset]
    lines = {"preset": preset, "seed": 11} | changes
    design = own_study / "small.toml"
    design.write_text("".join(f"{key} = {value!r}\n" for key, value in lines.items()))
    assert_bots_play_as_simulated(own_study, design, learner)


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_bots_play_each_example(own_study, example):
    design, text = own_study / example.name, example.read_text()
    if example.stem not in PLAYED_IN_FULL:
        text = re.sub(r"\brounds = \d\d+", "rounds = 4", text)
    design.write_text("seed = 2\nagent = 'ewa'\n" + text)
    assert_bots_play_as_simulated(own_study, design, None)


def test_bots_play_generated_designs(own_study):
    files = []

    @settings(max_examples=6)
    @given(designs())
    def save(design):
        values = stored(design) | {"format": None, "seed": len(files), "agent": "ewa"}
        lines = [f"{k} = {inline_toml(v)}\n" for k, v in values.items() if v or v == 0]
        files.append(own_study / f"generated_{len(files)}.toml")
        files[-1].write_text("".join(lines), "utf-8")

    save()
    with (own_study / "settings.py").open("a") as file:
        file.write("SESSION_CONFIGS = with_design_files([])")
    run(own_study, "otree", "test", "--export", "out")
    played = pd.concat(map(pd.read_csv, (own_study / "out").glob("*_custom.csv")))
    for seed, design in enumerate(files):
        rows = played[played["seed"] == seed]
        columns = list(coordlab.simulate(design))
        assert_played_as_simulated(rows[[*columns, "seconds"]], design, None)


def test_bots_neither_touch_nor_export_real_data(own_study):
    with Server(own_study) as server:
        real = server.create("battle_of_sexes_solo", 2)
        Person(real.links[0] + "?participant_label=real-person").choose(1)
    before = list(sqlite3.connect(own_study / "db.sqlite3").iterdump())

    run(own_study, "otree", "test", "battle_of_sexes", 2, "--export", "out")
    assert list(sqlite3.connect(own_study / "db.sqlite3").iterdump()) == before
    assert len(pd.read_csv(own_study / "out/battle_of_sexes_custom.csv")) == 60
    exported = "".join(path.read_text() for path in (own_study / "out").iterdir())
    assert real.code not in exported and "real-person" not in exported


def test_bots_leave_a_real_postgres_alone(own_study, new_postgres_database):
    url = new_postgres_database()
    run(own_study, "otree", "test", "min_effort_solo", DATABASE_URL=url)
    with psycopg2.connect(url) as connection, connection.cursor() as cursor:
        cursor.execute("SELECT count(*) FROM pg_tables WHERE schemaname = 'public'")
        assert cursor.fetchone() == (0,)


def test_an_impossible_seat_count_is_one_plain_message(study):
    refused = run(study, "otree", "test", "min_effort", 18, status=1)
    assert "participants = 16 or 20" in refused.stderr and "Traceback" not in refused.stderr
