"""On a real server: groups start as people arrive, and treatments are dealt among them."""

from decimal import Decimal

import pandas as pd

import coordlab
from tests.promises.browser import StatusSocket
from tests.support.person import Person
from tests.support.server import Server, until

DESIGN = """
preset = "min_effort"
participants = 10
blocks = 1
costs = [500]
start = "when_full"
assign = "matching_group"
absent = "end_group"
lobby_seconds = 600
waiting_pay = 0.6
cash_unit = 0.01
completion_url = "https://example.org/done"

[treatments.pairs]
group_size = 2
rounds = 1

[treatments.trios]
group_size = 3
rounds = 2
wording = "firm"
"""


def join(session, name):
    person = Person(f"{session.shared_link}?participant_label={name}")
    person.submit(consent="yes")
    person.instructions = person.screen.text
    person.go_to("Quiz")
    while person.screen.name == "Quiz":
        person.submit(**person.screen.usual_form())
    return person


def play_out(people):
    def all_have_finished():
        for person in people:
            if person.reload().name not in ("Waiting", "Earnings"):
                person.submit(**person.screen.usual_form())
        return all(person.screen.name == "Earnings" for person in people)

    until(all_have_finished)


def test_two_arms_from_arrival_to_payment_through_a_kill(own_study, tmp_path):
    (own_study / "online.toml").write_text(DESIGN)
    (own_study / "wording/firm").mkdir()
    (own_study / "wording/firm/instructions.md").write_text("You work at Acme. {{ payoff_table }}")
    with Server(own_study) as server:
        session = server.create("online", 10)
        first = join(session, "p0")
        size = 3 if "Acme" in first.instructions else 2
        assert first.screen.status["missing"] == size - 1
        assert 590 < first.screen.status["deadline"] <= 600
        people = [first, *(join(session, f"p{n}") for n in range(1, 5))]
        assert [("Acme" in p.instructions) for p in people].count(True) == 3
        assert not any("trios" in p.screen.html or "pairs" in p.screen.html for p in people)
        people[0].choose(3)
        alone = join(session, "alone")

        server.restart()
        play_out(people)
        assert alone.reload().name == "Waiting"
        session.command("start")
        assert "Too few people were ready" in alone.reload().text
        assert alone.screen.attribute('id="finish" href') == "https://example.org/done"
        assert "is over" in Person(f"{session.shared_link}?participant_label=late").screen.text
        assert session.finished() and 'id="flow"' in session.get("/lab/{code}")

        paid = {row["id"]: row for row in session.export("payments")}
        waited = int(paid["alone"]["seconds_waited"])
        assert waited > 0 and Decimal(paid["alone"]["amount"]) == 5 + Decimal(waited) / 100
        assert paid["alone"]["amount"] in alone.screen.element("amount")
        flow = pd.DataFrame(session.export("flow")).set_index("treatment")
        assert flow["finished"].to_dict() == {"pairs": "2", "trios": "3"}
        assert flow["unmatched"].astype(int).sum() == 1

        (tmp_path / "ours.csv").write_text(session.get("/lab/{code}/decisions.csv"), "utf-8")
        (tmp_path / "otrees.csv").write_text(
            session.get("/ExportWide?session_code={code}"), "utf-8"
        )
    ours, otrees = (
        coordlab.read_decisions(tmp_path / f).decisions for f in ("ours.csv", "otrees.csv")
    )
    assert ours["treatment"].value_counts().to_dict() == {"trios": 6, "pairs": 2}
    assert ours["session"].nunique() == 1 and ours["group"].nunique() == 2
    shared = ["treatment", "matching_group", "group", "round", "participant", "action", "payoff"]
    assert ours[shared].values.tolist() == otrees[shared].values.tolist()


def test_an_agent_can_take_the_seat_of_a_leaver_whose_last_page_is_open(server):
    settings = {"start": "when_full", "blocks": 1, "group_size": 2, "agent_seats": 0}
    session = server.create("min_effort", 2, lobby_seconds=2, **settings)
    leaver = Person(f"{session.shared_link}?participant_label=leaver_of_{session.code}")
    leaver.submit(consent="yes")
    page = StatusSocket(server.url + leaver.stop().attribute("data-socket"))
    stayer = Person(session.links[1])
    stayer.go_to("Waiting")
    waiting = StatusSocket(server.url + stayer.screen.attribute("data-socket"))
    # A request would start the group too, so only the open page may ask.
    step = stayer.screen.status["step"]
    until(lambda: any(status["step"] > step for status in waiting.new_statuses()), 20)
    assert stayer.reload().name == "Decision"
    page.close()
    waiting.close()
