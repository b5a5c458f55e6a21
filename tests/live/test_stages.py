"""A game of several stages on a real server, played with plain form posts."""

import json

from tests.support.person import seated
from tests.support.server import Server, until

# The payoff has no value if the offer is 6.25 and the action 0. No trial at loading meets that.
DESIGN = """
game = "formula"
participants = 2
rounds = 3
seats = ["Boss", "Clerk"]
roles = "fixed"
actions = [0, 1]
payoff = "luck + 1 / (abs(offer - 6.25) + sum(Clerk)) + sum(group.tip)"
wording = "own"
agent = "constant:action=1"
agent_seconds = 0
draws.luck = {value = "uniform(700000, 800000)", shown = "never", decimals = 0}
feedback = "none"
stages = [
    {name = "offer", who = "Boss", lowest = 0, highest = 97, continuous = true},
    {name = "action", who = "Clerk"},
    {name = "tip", who = "Boss", actions = [1, 2]},
]
"""


def test_stages_survive_a_kill_a_takeover_and_a_formula_that_fails(own_study):
    (own_study / "office.toml").write_text(DESIGN)
    (own_study / "wording/own").mkdir()
    (own_study / "wording/own/instructions.md").write_text("The boss makes an offer.")
    with Server(own_study) as server:
        session = server.create("office", 2)
        people = seated(session.links)
        boss, clerk = sorted(people, key=lambda person: person.reload().name != "Stage")
        asking = boss.screen.url
        assert 'role="alert"' in boss.submit(offer=98).html and boss.screen.url == asking
        assert boss.submit(offer="12,5").name == "Waiting"
        assert 'id="too-late"' not in boss.submit(asking, offer="12,5").html
        server.restart()
        shown = [clerk.go_to("Decision")]
        assert "12.5" in clerk.screen.text
        shown += [clerk.submit(action=1), boss.go_to("Stage"), boss.submit(tip=2)]

        boss.go_to("Stage"), boss.submit(offer=6.25), clerk.choose(0)
        boss.go_to("Stage"), boss.submit(tip=1)
        assert session.states() == ["paused"] * 2 and boss.screen.status["waiting"] == "fault"
        assert "offer = 6.25" in session.get("/lab/{code}")
        session.command("skip", points="4")
        assert "could not work out" in boss.go_to("RoundsLost").text

        boss.go_to("Stage"), boss.submit(offer=20), clerk.choose(0)
        session.command("end-group", seat=people.index(boss) + 1)
        until(session.finished)
        rows, lost = session.export("decisions"), session.export("absences")
        own_export = session.get("/ExportWide?session_code={code}")
    names = "round", "role", "offer", "action", "tip", "source", "person_answered"
    assert [[row[name] for name in names] for row in rows] == [
        ["1", "Boss", "12.5", "", "2", "human", ""],
        ["1", "Clerk", "", "1", "", "human", ""],
        ["3", "Boss", "20", "", "1", "takeover", "offer"],
        ["3", "Clerk", "", "0", "", "human", ""],
    ]
    assert {(row["reason"], float(row["points"])) for row in lost} == {("skipped", 4)}
    assert {row["offer"] for row in lost} == {"6.25", ""}
    luck = float(rows[0]["luck"])
    assert float(rows[0]["payoff"]) == round(luck + 1 / 7.25 + 2, 9)
    assert json.dumps({"luck": luck}).replace('"', '""') in own_export
    assert not any(f"{luck:.0f}" in page.html.replace(",", "") for page in shown)
