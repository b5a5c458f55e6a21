"""What creating a session, and each page, accept and refuse."""

import pytest
import requests

from coordlab.loading.designs import PRESETS, load_design
from tests.support.person import Person, seated


@pytest.mark.parametrize(
    ("config", "seats", "settings", "message"),
    [
        ("min_effort", 18, {}, "participants = 16 or 20"),
        ("battle_of_sexes", 3, {}, "participants = 2 or 4"),
        ("min_effort", 20, {"rounds": -1}, "Try rounds = 15"),
        ("min_effort", 20, {"rounds": 21}, "blocks = 5 and rounds = 20"),
        ("min_effort", 20, {"agent": "patern"}, "pattern"),
        ("min_effort", 20, {"agent": "hmm_em_max"}, "hmm_em_max"),
        ("min_effort", 20, {"group_sise": 5}, "group_size"),
        ("min_effort", 10**6, {}, "participants"),
    ],
)
def test_an_impossible_design_leaves_no_session_behind(server, config, seats, settings, message):
    def sessions():
        return server.admin().get(f"{server.url}/sessions").text.count("SessionStartLinks")

    before, refused = sessions(), server.request_session(config, seats, **settings)
    assert refused.status_code == 400 and message in refused.text
    assert sessions() == before


def test_instructions_and_tables_follow_the_design(server):
    changes = {"group_size": 3, "blocks": 2, "rounds": 50, "costs": "123", "feedback": "all"}
    person = Person(server.create("min_effort", 6, agent_seats=5, **changes).links[0])
    instructions = person.go_to("Instructions").text
    for fact in ("group of 3", "100 rounds, in 2 blocks of 50", "other members' numbers and"):
        assert fact in instructions
    assert f"{1000 * 2 - 123 * 5 + 5950:,}" in person.go_to("Decision").text


@pytest.mark.parametrize("preset", PRESETS)
def test_a_person_can_play_every_preset(server, preset):
    seats = load_design(preset).participants
    session = server.create(preset, seats, agent_seats=seats - 1, blocks=1, rounds=2)
    assert "2 of 2" in Person(session.links[0]).go_to("Earnings").text
    assert [row["attendance"] for row in session.export("payments")] == ["complete"]


def test_the_quiz_must_be_passed_and_its_attempts_are_recorded(server):
    session = server.create("min_effort_solo", 4)
    person = Person(session.links[0])
    person.go_to("Quiz")
    assert person.submit(quiz_1="11", quiz_2="nan").name == "Quiz"
    assert person.submit(timeout_happened="True").name == "Quiz"
    assert person.submit(quiz_1="11", quiz_2="19").name == "Decision"
    assert session.export("survey")[0]["quiz_attempts"] == "3"


def test_only_a_legal_effort_is_taken_and_only_once(server):
    session = server.create("min_effort_solo", 4)
    person = Person(session.links[0])
    decision = person.go_to("Decision")
    for effort in ("0", "8", "2.5", "", "nan", "inf", "seven", "1e400"):
        assert "whole number from 1 to 7" in person.submit(action=effort).text
    assert person.submit(action=3).name == "Outcome"
    assert person.submit(decision.url, action=5).name == "Outcome"
    person.submit()
    assert person.submit(decision.url, action=5).round == 2
    own = [row["action"] for row in session.export("decisions") if row["source"] == "human"]
    assert own == ["3"]


def test_a_page_cannot_be_skipped_by_its_address(server):
    person = Person(server.create("min_effort_solo", 4).links[0])
    ahead = person.link.replace("InitializeParticipant", "p") + "/numbers/Decision/4"
    assert person.submit(ahead, action=7).name == "Consent"
    person.go_to("Instructions")
    assert person.submit(ahead, action=7).name == "Instructions"


def test_pages_hold_nothing_of_the_others_but_the_minimum(server):
    """Two sessions that differ only in what the feedback hides show the same pages."""

    def pages(others):
        session = server.create("min_effort", 4, seed=123456789)
        people = seated(session.links)
        people[0].choose(4)
        for person, effort in zip(people[1:], others, strict=True):
            person.choose(effort)
        shown = [people[0].go_to("Outcome"), people[0].go_to("Decision")]
        assert all("123456789" not in page.html and "ebug" not in page.html for page in shown)
        code = session.links[0].split("/")[-1]
        told = {"step", "away", "deadline", "paused", "waiting", "ready"}
        assert all(set(page.status) == told for page in shown)
        return [
            [line for line in page.html.replace(code, "").splitlines() if "data-status" not in line]
            for page in shown
        ]

    assert pages([2, 2, 2]) == pages([7, 2, 5])


def test_colours_are_counterbalanced_over_pairs(server):
    people = seated(server.create("battle_of_sexes", 8).links)
    red_actions = [person.go_to("Decision").actions()[0] for person in people]
    assert sorted(red_actions) == ["1"] * 4 + ["2"] * 4


def test_a_huge_form_is_refused(server):
    url = Person(server.create("min_effort_solo", 4).links[0]).screen.url
    assert requests.post(url, {"consent": "x" * 1_100_000}).status_code == 413
