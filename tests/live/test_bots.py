"""`otree test`: learners through the real pages."""

import random
import re
import shutil
import sqlite3
import tomllib
from pathlib import Path

import pandas as pd
import psycopg2
from hypothesis import given, settings

import coordlab
from coordlab.inputs.spelling import inline_toml
from coordlab.loading.designs import stored
from tests.support import design_text, formula_games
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
# Sessions of several cohorts. In the first, one seat is in none.
DEALT = [
    """preset = "min_effort"
    participants = 8
    blocks = 1
    rounds = 1
    continuation = 0.5
    start = "when_full"
    assign = "matching_group"
    agent = "ewa; fictitious"
    treatments = {pairs = {group_size = 2}, threes = {group_size = 3, messages = "intent"}}""",
    """preset = "stag_hunt"
    participants = 12
    agent_seats = 6
    matching_group = 4
    rounds = 2
    pay = "random_round"
    assign = "matching_group"
    agent = "ewa"
    bot = "ewa"
    treatments = {fixed = {matching = "block"}, strangers = {matching = "round"}}""",
]
FORMULA_SEEDS = range(2)
EXAMPLES = Path(__file__).parents[2] / "examples"
# In the other examples, the later rounds of a long block repeat the rules of its first two.
PLAYED_IN_FULL = {"battle_random_stopping", "growing_groups", "perfect_strangers"}
# Examples with settings that put their stages or their groups to a harder test.
CROSSED = {
    "rectangular_matrix": "messages = 'intent'\nbeliefs = true\n",
    "manager": "messages = 'intent'\nbeliefs = true\n",
    "outside_option": "messages = 'chat'\n",
}


def assert_bots_play_as_simulated(study, designs):
    """`designs` has each design file's text, and the learner that the simulator is told to seat."""
    (study / "my_design.toml").unlink()
    for app in (study / name / "__init__.py" for name in ("formula", "matrix", "min_effort")):
        # Half of the time would otherwise go on rounds that are not used.
        app.write_text(app.read_text("utf-8").replace("lab.MAX_ROUNDS", "15"), "utf-8")
    for seed, (text, _) in enumerate(designs):
        (study / f"design_{seed}.toml").write_text(f"seed = {seed}\n{text}", "utf-8")
    with (study / "settings.py").open("a") as file:
        file.write("SESSION_CONFIGS = with_design_files([])")
    run(study, "otree", "test", "--export", "out")
    exported = pd.concat(map(pd.read_csv, (study / "out").glob("*_custom.csv")))
    assert exported["seconds"].isna().all()
    for seed, (text, learner) in enumerate(designs):
        played = exported[exported["seed"] == seed].dropna(axis=1, how="all")
        has_one_arm = "treatment" in played and played["treatment"].nunique() == 1
        arm = {"treatment": played["treatment"].iloc[0]} if has_one_arm else {}
        simulated = coordlab.simulate(study / f"design_{seed}.toml", learner, workers=1, **arm)
        simulated = simulated.drop(columns="session").dropna(axis=1, how="all")
        assert set(played) - {"session", "words"} == set(simulated), text
        assert played[list(simulated)].fillna(-1).values.tolist() == (
            simulated.astype(object).fillna(-1).values.tolist()
        ), text


def as_toml(values):
    return "".join(f"{key} = {inline_toml(value)}\n" for key, value in values.items())


def test_bots_and_the_simulator_make_the_same_decisions(own_study):
    chosen = [
        ("".join(f"{k} = {v!r}\n" for k, v in ({"preset": preset} | changes).items()), learner)
        for preset, (learner, changes) in SMALL.items()
    ]
    chosen += [(text, None) for text in DEALT]

    @settings(max_examples=3)
    @given(designs())
    def generate(design):
        values = stored(design) | {"format": None, "seed": None, "agent": "ewa"}
        chosen.append((as_toml({k: v for k, v in values.items() if v or v == 0}), None))

    generate()
    formula_games.write_wording(own_study)
    for seed in FORMULA_SEEDS:
        design = formula_games.draw_study(random.Random(seed))
        chosen.append((design_text.as_toml(design | {"wording": formula_games.OWN_WORDING}), None))
    assert_bots_play_as_simulated(own_study, chosen)


def test_bots_play_each_example(own_study):
    """Bots go through the pages in two seats, or in a whole group with roles, beside agents."""
    shutil.copytree(EXAMPLES / "wording", own_study / "wording", dirs_exist_ok=True)
    chosen = []
    for path in sorted(EXAMPLES.glob("*.toml")):
        design, text = coordlab.load_design(path), path.read_text("utf-8")
        if path.stem not in PLAYED_IN_FULL:
            text = re.sub(r"\brounds = \d+", "rounds = 2", text)
        usual = {"rounds": 2, "agent": "humanlike"}
        bots = design.rules.players if design.rules.role else 2
        usual["agent_seats"] = design.arm().participants - bots
        added = {key: value for key, value in usual.items() if key not in tomllib.loads(text)}
        chosen.append((CROSSED.get(path.stem, "") + as_toml(added) + text, None))
    assert_bots_play_as_simulated(own_study, chosen)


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
