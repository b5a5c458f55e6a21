"""The databases of earlier releases open whole, and their sessions end as they would have.

tests/released/README.md says what each database holds.
"""

import io
import json
import re
import shutil

import pandas as pd
import pytest
import requests

import coordlab
from agents.earlier_forms import as_meant_before
from coordlab.loading.designs import from_signature, signature
from tests.support import released
from tests.support.commands import rows, run
from tests.support.person import Person
from tests.support.released import RELEASED, digest, frozen_rows, frozen_text, restore
from tests.support.server import REST_KEY, Server, Session, until

OTREES_EXPORTS = {"all_apps_wide": "export_wide", "page_times": "export_page_times"}
# These count the pages of today's apps.
POSITIONS = {"participant._index_in_pages", "participant._max_page_index"}
SEEDED_SESSIONS = frozen_rows("0.2.0/sessions.csv")


def export(server, name):
    """`name` is an app and one of its exports, as in "matrix-chat", or one of oTree's own."""
    app, _, ours = name.partition("-")
    function = "custom_export" if ours == "decisions" else f"custom_export_{ours}"
    path = f"export_app_custom?app={app}&function_name={function}"
    if not ours:
        path = OTREES_EXPORTS.get(name, f"export_app?app={app}")
    answer = requests.get(f"{server.url}/api/{path}", headers={"otree-rest-key": REST_KEY})
    assert answer.ok, answer.text
    return rows(answer.content.decode())


def game_in(design_column):
    """Later releases write more settings into the column."""
    return signature(from_signature(design_column), session_settings=False)


def assert_same(exported, then_exported, name, apart_from=()):
    """Today's export may have further columns."""
    assert len(exported) == len(then_exported), name
    for now, then in zip(exported, then_exported, strict=True):
        columns = then.keys() - POSITIONS - {"design", *apart_from}
        if then.get("design", "").startswith("goeree_holt"):
            columns.remove("agent_in_group")  # 0.1.0 got it wrong for groups drawn in each round
        if then.get("design"):
            assert game_in(now["design"]) == game_in(then["design"]), name
        if then.get("agent") == "humanlike":  # later moves carry the name of its earlier form
            now = now | {"agent": re.sub("_(effort|battle|general)$", "", now["agent"])}
        assert {key: now[key] for key in columns} == {key: then[key] for key in columns}, name


def people_at(server, codes):
    links = {
        int(seat): f"{server.url}/InitializeParticipant/{code}" for seat, code in codes.items()
    }
    return {seat: Person(link) for seat, link in links.items()}


def test_a_database_of_0_1_0_gives_the_same_exports_and_plays_on(own_study, database):
    def assert_exports(folder):
        for path in (RELEASED / "0.1.0/database" / folder).iterdir():
            name = path.name.removesuffix(".csv.gz")
            assert_same(export(server, name), frozen_rows(f"0.1.0/*/{folder}/{path.name}"), name)

    restore(database, "0.1.0")
    plans = json.loads(frozen_text("0.1.0/database/moves.json"))
    with Server(own_study, variables=database.variables) as server:
        assert_exports("stored")
        for app in ("min_effort", "battle_of_sexes"):
            session = Session(server, plans[app]["code"], [], "")
            for name in ("decisions", "payments", "survey"):
                stored = frozen_rows(f"0.1.0/database/stored/{app}-{name}.csv.gz")
                own = [row for row in stored if row["session"] == session.code]
                if name == "survey":  # a session's own export has only the columns that it fills
                    own = [{key: row[key] for key in list(row)[:4]} for row in own]
                assert_same(session.export(name), own, name)

        for plan in plans.values():
            people = people_at(server, plan["participants"])
            for number, action in plan["moves"]:
                people[number].choose(action)
            for person in people.values():
                person.go_to("Survey")
                assert person.submit(survey_game_theory="No").name == "Earnings"
        assert_exports("played_on")


def test_a_database_of_0_2_0_gives_the_same_exports_and_plays_on(own_study, database):
    released.add_own_field(own_study)
    restore(database, "0.2.0")
    frozen = released.frozen_sessions("postgres" if database.url else "sqlite")
    with Server(own_study, variables=database.variables) as server:
        for name, text in frozen["stored"].items():
            assert_same(export(server, name), rows(text), name)
        for plan in frozen["sessions"].values():
            session = Session(server, plan["code"], [], "")
            assert 'id="owed"' in session.get("/AdminReport/{code}")
            released.play_to_the_end(people_at(server, plan["playing"]))
        # In its later rounds, sitting out goes by turns. 0.2.0 left out the same person each time.
        leaver = Session(server, frozen["sessions"]["leaver"]["code"], [], "")
        for name, text in frozen["played_on"].items():
            now, then = (
                [row for row in table if row["session"] != leaver.code]
                for table in (export(server, name), rows(text))
            )
            assert_same(now, then, name, apart_from=["seconds"])
        for name in ("decisions", "absences"):
            (stored,) = (
                t for key, t in frozen["stored"].items() if name in key and leaver.code in t
            )
            earlier = [row for row in rows(stored) if row["session"] == leaver.code]
            places = {(row["round"], row["participant"]) for row in earlier}
            kept = [r for r in leaver.export(name) if (r["round"], r["participant"]) in places]
            assert {row.pop("words", "") for row in kept} == {""}  # 0.2.0 did not record them
            assert_same(kept, [{key: row[key] for key in kept[0]} for row in earlier], name)
        assert leaver.finished()
        assert "Traceback" not in server.log


@pytest.fixture
def study_with_designs(own_study):
    for design in (RELEASED / "0.2.0/designs").iterdir():
        shutil.copy(design, own_study / f"frozen_{design.name}")
    return own_study


def test_sessions_of_agents_alone_make_the_decisions_of_0_2_0(study_with_designs):
    expected = {row["design"]: row["digest"] for row in SEEDED_SESSIONS if row["players"] != "bots"}
    with Server(study_with_designs) as server:

        def played(name):
            design = coordlab.load_design(study_with_designs / f"frozen_{name}")
            settings = {"agent_seats": design.participants, "seed": 2020}
            settings["agent"] = as_meant_before(design.agent or "humanlike", design.games)
            settings |= {"treatment": "talk"} if design.treatments else {}
            config = f"frozen_{name.removesuffix('.toml')}"
            session = server.create(config, design.participants, **settings)
            until(session.finished)
            decisions = pd.read_csv(io.StringIO(session.get("/lab/{code}/decisions.csv")))
            return digest(decisions.assign(session=1), "0.2.0")

        assert {name: played(name) for name in expected} == expected


def test_sessions_of_bots_beside_agents_make_the_decisions_of_0_2_0(study_with_designs):
    study = study_with_designs
    expected = {row["design"]: row["digest"] for row in SEEDED_SESSIONS if row["players"] == "bots"}
    config = 'session_config("frozen_" + name, seed=2020, agent_seats=3, agent="ewa")'
    with (study / "settings.py").open("a") as settings:
        settings.write(f"SESSION_CONFIGS = [{config} for name in {list(expected)}]\n")
    run(study, "otree", "test", "--export", "out")

    def played(name):
        app = coordlab.load_design(study / f"frozen_{name}").game
        return digest(pd.read_csv(study / f"out/{app}_custom.csv").assign(session=1), "0.2.0")

    assert {name: played(name) for name in expected} == expected
