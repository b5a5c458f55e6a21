"""A running server, whose study is edited after a session was created."""

import io
import re
import shutil
from zipfile import ZipFile

from tests.support.person import Person
from tests.support.server import Server

DESIGN = """
preset = "stag_hunt"
participants = 2
matching_group = 2
agent_seats = 1
agent = "random"
agent_seconds = 0
rounds = 1
payoffs_2 = [[9, 0], [7, 7]]
wording = "farm"
"""
FILES = {
    "wording/farm/instructions.md": "Sow early. ![Field](field.png)\n\nYou are farmer {{ role }}.",
    "wording/farm/field.png": "wheat",
    "wording/farm/texts.toml": '[roles]\n1 = "North"\n2 = "South"\n[words]\nround = "season"',
    "wording/farm/quiz.toml": '[when]\ntext = "When?"\nchoices = ["Early", "Late"]\n'
    'answer = "Early"\n[own]\ntext = "As {{ role }}?"\nanswer = "rounds + 1"',
    "wording/farm/consent.html": "Agree to farm.",
    "wording/farm/debriefing.html": "It was about farms.",
    "wording/farm/survey.toml": '[crop]\ntext = "Best crop?"\nchoices = ["Rye", "Oats"]',
    "_templates/lab/conversion.html": "Paid in grain.",
    "_locale/en/LC_MESSAGES/messages.po": 'msgid "Welcome"\nmsgstr "Good morning"\n',
}
WHEAT = "data:image/png;base64,d2hlYXQ="


def test_a_session_keeps_its_words_through_edits_and_a_restart(own_study):
    (own_study / "farm.toml").write_text(DESIGN)
    for name, text in FILES.items():
        (own_study / name).parent.mkdir(parents=True, exist_ok=True)
        (own_study / name).write_text(text)
    with Server(own_study) as server:
        session = server.create("farm", 2)
        (own_study / "wording/farm/instructions.md").write_text("Sow {{ lately }}.")
        refused = server.request_session("farm", 2)
        assert "wording/farm/instructions.md, line 1" in refused.text and not refused.ok
        (own_study / "wording/farm/instructions.md").write_text("Sow late.")
        assert "Sow late." in server.create("farm", 2).get("/lab/{code}/handout")
        for folder in ("wording/farm", "_templates/lab", "_locale/en"):
            shutil.rmtree(own_study / folder)
        server.restart()
        session = server.session(session.code)

        person = Person(session.links[0])
        assert "Good morning" in person.screen.text and "Agree to farm." in person.screen.text
        rules = person.submit(consent="yes")
        assert "Sow early." in rules.text and "Paid in grain." in rules.text and WHEAT in rules.html
        assert "You are farmer" not in rules.text
        assert person.submit().name == person.submit(quiz_1="Late").name == "Quiz"
        person.submit(quiz_1="Early")
        person.go_to("NewRules")
        role = re.search(r"You are farmer (North|South)\.", person.screen.text)[1]
        assert "The answer is 2." in person.submit(quiz_1="1").text
        decision = person.submit(quiz_1="2")
        assert "Season 1" in decision.text and role in decision.text
        person.go_to("Survey")
        assert "It was about farms." in person.submit(survey_crop="Rye").text

        assert session.export("survey")[0]["crop"] == "Rye"
        rows = session.export("decisions")
        assert [row["seat"] for row in rows if row["source"] == "human"] == [
            {"North": "1", "South": "2"}[role]
        ]
        assert all(re.fullmatch("w[0-9a-f]{8}", row["words"]) for row in rows)
        handout = session.get("/lab/{code}/handout")
        assert all(text in handout for text in (WHEAT, "farmer North", "farmer South", "Best crop"))
        download = session.admin.get(f"{server.url}/lab/{session.code}/wording.zip")
        with ZipFile(io.BytesIO(download.content)) as archive:
            assert {name: archive.read(name).decode() for name in FILES} == FILES
            assert "Sow early." in archive.read("printed instructions.html").decode()
