"""Treatments, talk, beliefs, payment rules and people alone, on a real server."""

import re
from collections import Counter
from urllib.parse import urljoin

import pandas as pd
import pytest
from playwright.sync_api import expect

from coordlab.scaffold import write_study
from tests.support.browser import LAPTOP, PHONE
from tests.support.commands import run
from tests.support.person import Person, seated
from tests.support.server import Server, until

ARMS = """
preset = "min_effort"
participants = 4
rounds = 1
benefit = 60
costs = [50]
constant = 300
points_per_unit = 500
agent = "constant:action=5"

[treatments.baseline]
blocks = [{paid = false}, {}, {regroup = false}]

[treatments.bonus]
blocks = [{paid = false}, {}, {regroup = false, benefit = 100}]

[treatments.talk]
blocks = [{paid = false}, {}, {regroup = false, messages = "intent"}]
"""
OWN_GAME = """
from agents.forms import matrix
from coordlab.design import Design, setting
from coordlab.games import register


@register
class Pennies(Design):
    game: str = "pennies"
    stake: float = setting(3.0, "What a match wins")

    def lower(self):
        return matrix([[self.stake, 0], [0, self.stake]], [[0, self.stake], [self.stake, 0]])
"""


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    study = tmp_path_factory.mktemp("next_paper")
    write_study(study)
    for name in ("arms", "arms_too"):
        (study / f"{name}.toml").write_text(ARMS)
    (study / "games").mkdir()
    (study / "games/pennies.py").write_text(OWN_GAME)
    (study / "coins.toml").write_text('game = "pennies"\nstake = 7\nrounds = 2\n')
    with Server(study) as running:
        yield running


def chat(person, text, number=1):
    url = urljoin(person.screen.url, person.screen.attribute("data-url"))
    return person.client.post(url, {"text": text, "number": number}).json()


def test_treatments_take_turns_and_every_export_names_them(lab, new_tab):
    sessions = [lab.create("arms_too", 4, agent_seats=3) for _ in range(6)]
    named = [re.search(r'id="treatment">(\w+)', s.get("/lab/{code}"))[1] for s in sessions]
    assert Counter(named[:3]) == Counter(named[3:]) == Counter(["baseline", "bonus", "talk"])
    Person(sessions[0].links[0]).go_to("Earnings")
    for export in ("decisions", "payments", "survey"):
        assert {row["treatment"] for row in sessions[0].export(export)} == {named[0]}
    assert named[0] in sessions[0].get("/lab/{code}/handout")
    assert "baseline" in lab.request_session("arms_too", 4, treatment="basline").text

    tab = new_tab(re.search(r"http\S+/enter\S+", lab.log)[0])
    tab.goto(urljoin(tab.url, "/create_session"))
    tab.select_option("#session_config", "arms_too")
    tab.fill("#num_participants", "4")
    tab.click("#edit-config-arms_too a")
    tab.select_option('[name="arms_too.treatment"]', "bonus")
    tab.click("#btn-create-session")
    tab.wait_for_url("**/SessionStartLinks/*")
    assert 'id="treatment">bonus' in lab.session(tab.url.split("/")[-1]).get("/lab/{code}")


@pytest.mark.parametrize(
    ("arm", "device", "amount"),
    # Own 6 against 5: 300 - 300 + 300 = 300 a round, and 500 with the bonus. Practice pays nothing.
    [("baseline", LAPTOP, "$6.20"), ("bonus", PHONE, "$6.60"), ("talk", PHONE, "$6.20")],
)
def test_a_browser_plays_each_arm_and_never_sees_its_name(lab, new_tab, arm, device, amount):
    session = lab.create("arms", 4, agent_seats=3, treatment=arm)
    Person(session.links[0]).go_to("Decision")
    tab, seen = new_tab(session.links[0], device), []
    while "Earnings" not in tab.url:
        seen.append(tab.url.split("/")[-2])
        assert arm not in tab.inner_text("body").lower().split() or arm == "talk"
        if seen[-1] in ("Decision", "Message"):
            tab.get_by_label("6", exact=True).check()
        # A page that refreshes itself in place also counts as a navigation.
        with tab.expect_navigation(url=lambda url, left=tab.url: url != left):
            tab.locator(".otree-btn-next").click()
    assert (seen.count("NewRules"), seen.count("Message")) == (2, arm == "talk")
    expect(tab.locator("#amount")).to_have_text(amount)
    own = [row for row in session.export("decisions") if row["source"] == "human"]
    assert [row["paid"] for row in own] == ["0", "1", "1"]
    assert all(0 <= float(row["seconds"]) < 60 for row in own)


def test_four_people_chat_in_browsers_and_it_stays_text(lab, new_tab):
    session = lab.create("min_effort", 4, blocks=1, rounds=1, messages="chat", chat_seconds=600)
    seated(session.links)
    tabs = [new_tab(link, PHONE if n % 2 else LAPTOP) for n, link in enumerate(session.links)]
    lines = ["<img src=x onerror=alert(1)>", "=1+1", "7 für alle 👍", "ok"]
    for tab, line in zip(tabs, lines, strict=True):
        tab.get_by_label("Your message").fill(line)
        tab.get_by_role("button", name="Send").click()
        expect(tab.get_by_label("Your message")).to_have_value("")
    tabs[0].reload()
    for tab in tabs:
        expect(tab.locator(".chat bdi")).to_have_text(lines)
    exported = session.export("chat")
    assert [row["text"] for row in exported] == [lines[0], "'=1+1", *lines[2:]]
    assert sorted(row["label"] for row in exported) == list("ABCD")


def test_a_chat_has_limits_stays_in_its_group_and_survives_a_kill(own_study):
    with Server(own_study) as server:
        session = server.create("battle_of_sexes", 4, rounds=1, messages="chat", chat_seconds=600)
        people = seated(session.links)
        ada = people[0]
        for person in people:
            person.open()
        ada.go_to("Chat")
        assert "at most 300" in chat(ada, "x" * 301)["refusal"]
        for _ in range(2):
            assert chat(ada, "aloha")["html"].count("aloha") == 1
        refusals = [chat(ada, f"line {number}", number)["refusal"] for number in range(2, 30)]
        assert any("too quickly" in refusal for refusal in refusals)
        assert ada.submit().name == "Chat"
        server.restart()
        assert sum("aloha" in person.open().text for person in people) == 2
        session.command("end")
        assert "is over" in chat(ada, "late", 99)["refusal"]


def test_a_guess_and_the_drawn_round_show_only_at_the_end(lab):
    def play(others):
        settings = {"beliefs": True, "belief_prize": 5000, "pay": "random_round", "seed": 3}
        agents = {"agent_seats": 3, "agent": f"constant:action={others}"}
        session = lab.create("min_effort", 4, blocks=1, rounds=3, costs="500", **settings, **agents)
        person, outcomes = Person(session.links[0]), []
        for _ in range(3):
            person.go_to("Belief")
            person.submit(belief=6)
            outcomes.append(person.choose(2).text)
        return session, person.go_to("Earnings"), outcomes

    (session, right, shown), (_, wrong, shown_if_wrong) = play(6), play(5)
    assert shown == shown_if_wrong and "drawn" not in " ".join(shown)
    assert (right.element("points"), wrong.element("points")) == ("11,950", "6,950")
    (paid,) = (r for r in session.export("decisions") if r["paid"] == "1" and not r["agent"])
    assert f"Round {paid['round']} was drawn" in right.text
    assert (paid["payoff"], paid["belief_payoff"]) == ("6950.0", "5000.0")


def test_people_alone_never_read_of_agents_and_the_data_say_what_happened(lab):
    settings = {"absent": "wait", "lost_round_points": 10, "rounds": 3}
    session = lab.create("battle_of_sexes", 4, **settings)
    people, read = [Person(link) for link in session.links[:3]], []
    for person in people:
        person.client.hooks["response"].append(lambda answer, **_: read.append(answer.text))
        person.open()
        person.go_to("Waiting")
    session.command("start")
    spare, ada, bob = sorted(people, key=lambda person: person.open().name != "Earnings")
    assert spare.screen.element("amount") == "$5.00"
    for person in (ada, bob, ada):
        person.choose(2)
    assert "holding up group 1" in session.states()
    session.command("end-group", seat=people.index(ada) + 1)
    assert "Someone is absent" in ada.go_to("RoundsLost").text
    for person in (ada, bob):
        person.go_to("Earnings")
    assert not re.search(r"\bagent", " ".join(read), re.IGNORECASE)
    assert [row["source"] for row in session.export("decisions")] == ["human"] * 2
    lost = Counter((row["reason"], row["points"]) for row in session.export("absences"))
    assert lost == {("lost", "10.0"): 2, ("absent", "0.0"): 2}
    points = {row["attendance"]: 0 for row in session.export("payments")}
    assert points.keys() == {"spare", "partial", "no-show"}
    assert float(session.export("payments")[people.index(ada)]["points"]) in (21, 22)


def test_a_kind_of_game_from_the_studys_own_file_is_played_simulated_and_reported(lab):
    session = lab.create("coins", 2, agent_seats=1, agent="constant:action=1")
    Person(session.links[0]).go_to("Earnings")
    until(session.finished)
    assert sorted(float(row["payoff"]) for row in session.export("decisions")) == [0, 0, 7, 7]

    simulate = "coordlab simulate coins.toml --agent constant:action=1 --runs 2 --out coins.csv"
    run(lab.folder, *simulate.split())
    said = run(lab.folder, "coordlab", "report", "coins.csv", "--out", "coins").stdout
    assert "the game has no pure equilibrium." in said
    means = pd.read_csv(lab.folder / "coins/treatments.csv").set_index("outcome")["mean"]
    assert (means["payoff"], means["share_1"]) == (3.5, 1)


def test_nobody_in_a_chat_has_the_name_of_an_action(lab):
    session = lab.create("stag_hunt", 2, rounds=1, messages="chat", chat_seconds=600)
    for person in seated(session.links):
        person.go_to("Chat")
        chat(person, "A?")
    assert sorted(row["label"] for row in session.export("chat")) == ["C", "D"]
