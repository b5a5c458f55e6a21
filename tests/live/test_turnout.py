"""Absent people, and what everyone is paid."""

from collections import Counter
from fractions import Fraction

from tests.support.commands import rows, run
from tests.support.person import Person, seated
from tests.support.recount import otree_payments
from tests.support.server import until


def test_seventeen_of_twenty_come(server):
    session = server.create("min_effort", 20, blocks=1, rounds=1)
    people = seated(session.links[:17])
    assert {person.screen.name for person in people} == {"Waiting"}
    for person in people:
        person.open()
    session.command("start")
    assert Person(session.links[17]).screen.name == "NoSeat"
    assert "We are sorry" in Person(session.shared_link).screen.text
    for person in people:
        person.choose(7)

    until(session.finished)
    table = session.export("decisions")
    assert Counter(row["source"] for row in table) == {"human": 17, "agent": 3}
    unpaid = [row["attendance"] for row in session.export("payments") if row["amount"] == "0.00"]
    assert unpaid == ["no-show", "no-show", "late"]


def test_advance_slowest_is_a_takeover_and_every_page_agrees_on_the_pay(server, tmp_path):
    settings = {"blocks": 1, "rounds": 3, "costs": "500", "points_per_unit": 7000}
    session = server.create("min_effort", 4, agent="constant:action=6", agent_seconds=0, **settings)
    ada, bob = seated(f"{link}?participant_label=id{n}" for n, link in enumerate(session.links[:2]))
    session.command("start")
    ada.choose(7)
    assert session.post("/AdvanceSession/{code}", advancemode="all").ok
    assert session.states() == ["deciding", "replaced", "agent", "agent"]
    ada.choose(7)
    assert "An agent chose for you" in bob.open().text
    for person in (ada, bob):
        person.choose(5)

    table = session.export("decisions")
    assert [row["source"] for row in table if row["participant"] == "2"] == [
        "takeover", "takeover", "human",
    ]  # fmt: skip
    assert "id0" not in str(table) + str(session.export("survey"))
    # 2 x (6000 - 3500 + 5950) + (5000 - 2500 + 5950) = 25,350 points, and 8,450.
    owed = ["8.70", "6.30", "0.00", "0.00"]
    assert [p.go_to("Earnings").element("amount") for p in (ada, bob)] == ["$8.70", "$6.30"]
    assert [row["amount"] for row in session.export("payments")] == owed
    by_otree = otree_payments(session)
    assert [by_otree.get(f"id{seat}", 0) for seat in range(4)] == list(map(Fraction, owed))
    assert "$15.00" in session.get("/SessionPayments/{code}")
    assert 'id="owed">$15.00' in session.get("/AdminReport/{code}")

    (tmp_path / "payments.csv").write_text(session.get("/lab/{code}/payments.csv"), "utf-8")
    run(tmp_path, "coordlab", "pay", "payments.csv", "--out", "pay")
    sheet = rows((tmp_path / "pay/cash_sheet.csv").read_text("utf-8"))
    assert [row["amount"] for row in sheet] == owed
    assert (tmp_path / "pay/prolific_bonus.csv").read_text() == "id0,3.70\nid1,1.30\n"


def test_a_prolific_participant_keeps_their_seat_and_leaves_by_the_completion_url(server):
    done = "https://app.prolific.com/submissions/complete?cc=C0DE"
    session = server.create("battle_of_sexes", 4, rounds=1, agent_seats=2, completion_url=done)
    links = [f"{session.shared_link}?PROLIFIC_PID={pid}&STUDY_ID=9" for pid in ("5f1", "6e2")]
    for person in seated(links):
        person.choose(1)
    in_another_browser = Person(links[0])
    assert f'href="{done}"' in in_another_browser.go_to("Earnings").html
    assert [row["id"] for row in session.export("payments")] == ["5f1", "6e2"]


def test_the_experimenter_changes_and_extends_deadlines(server):
    session = server.create("battle_of_sexes_solo", 2)
    person = Person(session.links[0])
    person.go_to("Decision")
    session.command("deadline", 3000)
    session.command("extend", 2000)
    assert '"deadline": 49' in person.open().attribute("data-status")
    assert session.post("/lab/{code}", command="deadline", seconds="-5").status_code == 400
    session.command("deadline", 1)
    assert person.open().status["deadline"] > 4900
    assert person.choose(1).status["deadline"] <= 1


def test_a_session_of_agents_alone_plays_itself(server):
    session = server.create("min_effort", 20, agent_seats=20)
    until(session.finished, 200)
    assert len(session.export("decisions")) == 20 * 75
    assert session.export("payments") == []
