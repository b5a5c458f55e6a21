"""A database of release 0.1.0 opens whole, and its sessions end as they would have.

It holds a finished session, one in the lobby, and one of each game in its third round. Those two
have people, one who is back after a takeover, one who is away, a decliner, a latecomer, a no-show
and an agent's seat. `stored` has the release's exports of it, and `played_on` has them after
the moves in `moves.json`.
"""

import json

import requests

from coordlab.loading.designs import from_signature, signature
from tests.support.commands import rows
from tests.support.person import Person
from tests.support.released import frozen_text, restore
from tests.support.server import REST_KEY, Server, Session

APPS = ("min_effort", "battle_of_sexes")
FUNCTIONS = {"decisions": "", "payments": "_payments", "survey": "_survey"}
OURS = {
    f"{app}-{name}.csv.gz": f"export_app_custom?app={app}&function_name=custom_export{ending}"
    for app in APPS
    for name, ending in FUNCTIONS.items()
}
OTREES = {f"{app}.csv.gz": f"export_app?app={app}" for app in APPS} | {
    "all_apps_wide.csv.gz": "export_wide",
    "page_times.csv.gz": "export_page_times",
}
# They count the pages of today's apps.
POSITIONS = {"participant._index_in_pages", "participant._max_page_index"}


def assert_same(exported, released, name):
    assert len(exported) == len(released), name
    for now, then in zip(exported, released, strict=True):
        columns = then.keys() - POSITIONS
        if then.get("design", "").startswith("goeree_holt"):
            columns.remove("agent_in_group")  # the release got it wrong for redrawn groups
        if then.get("design"):  # it now spells out what the release left to a preset
            columns.remove("design")
            old, new = (from_signature(row["design"]) for row in (then, now))
            assert signature(old, session_settings=False) == signature(new, False), name
        assert {key: now[key] for key in columns} == {key: then[key] for key in columns}, name


def assert_exports(server, folder, exports):
    for name, path in exports.items():
        answer = requests.get(f"{server.url}/api/{path}", headers={"otree-rest-key": REST_KEY})
        assert_same(rows(answer.content.decode()), rows(frozen_text(f"{folder}/{name}")), name)


def test_it_gives_the_same_exports_and_plays_on(own_study, database):
    restore(database)
    plans = json.loads(frozen_text("moves.json"))

    with Server(own_study, variables=database.variables) as server:
        assert_exports(server, "stored", OURS | OTREES)
        for app in APPS:
            session = Session(server, plans[app]["code"], [], "")
            for name in FUNCTIONS:
                stored = rows(frozen_text(f"stored/{app}-{name}.csv.gz"))
                own = [row for row in stored if row["session"] == session.code]
                if name == "survey":  # one session's has columns only for the answers it holds
                    own = [{key: row[key] for key in list(row)[:4]} for row in own]
                assert_same(session.export(name), own, name)

        for plan in plans.values():
            people = {
                int(number): Person(f"{server.url}/InitializeParticipant/{code}")
                for number, code in plan["participants"].items()
            }
            for number, action in plan["moves"]:
                people[number].choose(action)
            for person in people.values():
                person.go_to("Survey")
                assert person.submit(survey_game_theory="No").name == "Earnings"
        assert_exports(server, "played_on", OURS)
