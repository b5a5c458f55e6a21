"""Whole games in real browsers."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import PHONE
from tests.support.person import Person
from tests.support.server import until


def press(tab, key):
    # The same key again, so soon, would count as a double press.
    tab.wait_for_function("!document.getElementById('shield')")
    with tab.expect_navigation():
        tab.keyboard.press(key)


def tap(tab, text):
    # Not innerWidth, which on a phone grows with the page.
    assert tab.evaluate("document.documentElement.scrollWidth") <= tab.viewport_size["width"]
    with tab.expect_navigation():
        tab.get_by_role("button", name=text).tap()


def get_ready(tab, *answers):
    """By keyboard alone."""
    for _ in ("consent", "instructions"):
        while tab.evaluate("document.activeElement.tagName") != "BUTTON":
            tab.keyboard.press("Tab")
        press(tab, "Enter")
    for answer in answers:
        tab.keyboard.press("Tab")
        tab.keyboard.type(str(answer))
    press(tab, "Enter")


def heading(tab, text):
    expect(tab.locator("h1")).to_have_text(text)
    tab.wait_for_load_state()


def test_minimum_effort_among_agents_by_keyboard_alone(server, new_tab):
    session = server.create("min_effort_solo", 4, agent="constant:action=5", costs="500", rounds=2)
    tab = new_tab(session.links[0])
    get_ready(tab, 5950, 7950)
    for round in range(1, 5):
        heading(tab, f"Round {round} of 4")
        expect(tab.locator("#timer")).to_be_visible()
        tab.keyboard.press("6")
        press(tab, "Enter")
        expect(tab.locator(".main td")).to_have_text("7,950")
        tab.wait_for_function("document.activeElement.tagName == 'BUTTON'")
        if round == 1:
            tab.go_back()
            heading(tab, "Result of round 1 of 4")
        tab.locator("button").focus()
        press(tab, "Enter")
    while tab.evaluate("document.activeElement.tagName") != "BUTTON":
        tab.keyboard.press("Tab")
    press(tab, "Enter")
    expect(tab.locator("#amount")).to_have_text("$6.30")  # 31,800 points are $1.27


def test_the_papers_battle_against_an_agent_on_a_phone(server, new_tab):
    session = server.create("battle_of_sexes_solo", 2, rounds=4)
    tab = new_tab(session.links[0], PHONE)
    get_ready(tab, 2, 1, 0)
    for round in range(4):
        tap(tab, "Red" if round % 2 else "Green")
        tap(tab, "Next")
    tap(tab, "Next")
    table = session.export("decisions")
    assert {row["agent"] for row in table} == {"", "hmm_em_max"}
    points = sum(float(row["payoff"]) for row in table if row["source"] == "human")
    expect(tab.locator("#amount")).to_have_text(f"${5 + points / 10:.2f}")


def test_two_people_play_each_other_and_one_takes_their_seat_back(server, new_tab):
    session = server.create("battle_of_sexes", 2, rounds=4)
    ada, bob = (new_tab(session.shared_link) for _ in range(2))
    get_ready(ada, 2, 1, 0)
    heading(ada, "You are ready")
    get_ready(bob, 2, 1, 0)
    for tab in (ada, bob):
        heading(tab, "Round 1 of 4")
        press(tab, "r")
    for tab in (ada, bob):
        heading(tab, "Result of round 1 of 4")
    shown = [tab.locator(".main td").all_inner_texts() for tab in (ada, bob)]
    assert sorted(shown) == [["1", "2"], ["2", "1"]]

    for tab in (ada, bob):
        tab.get_by_role("button", name="Next").click()
        heading(tab, "Round 2 of 4")
    press(ada, "g")
    session.post("/AdvanceSession/{code}", advancemode="all")
    heading(ada, "Result of round 2 of 4")
    expect(bob.get_by_role("button", name="Red")).to_be_hidden()
    bob.get_by_role("link", name="Take my seat back").click()
    heading(bob, "Round 3 of 4")


@pytest.mark.parametrize(
    ("config", "answers", "choice", "previews"),
    [
        ("min_effort_continuous", (-0.125, 0.25), "0.6", ["−0.3", "−0.05", "0.2", "0.3", "0.3"]),
        ("battle_of_sexes_continuous", (2.25, 0.25, -0.75), "1", ["−0.75", "0.25"]),
    ],
)
def test_a_slider_starts_nowhere_and_shows_what_a_choice_pays(
    server, new_tab, config, answers, choice, previews
):
    session = server.create(config, 4, agent_seats=3, rounds=1, agent_placement="spread", seed=4)
    tab = new_tab(session.links[0])
    get_ready(tab, *answers)
    expect(tab.locator("#action")).to_have_value("")
    tab.get_by_role("button", name="Confirm").click()
    expect(tab.locator(".error")).to_be_visible()
    tab.locator("[type=range]").click()
    expect(tab.locator("#action")).to_have_value("0.5")
    tab.fill("#action", choice)
    shown = tab.locator(".preview").all_inner_texts()
    assert (shown if len(previews) == 5 else shown[::4]) == previews
    press(tab, "Enter")
    (own,) = (row for row in until(lambda: session.export("decisions")) if row["source"] == "human")
    assert float(own["action"]) == float(choice)


def test_an_experimenter_creates_a_session_and_starts_it(server, new_tab):
    tab = new_tab(re.search(r"http\S+/enter\S+", server.log)[0])
    tab.goto(f"http://localhost:{server.port}/create_session")
    tab.select_option("#session_config", "min_effort")
    expect(tab.locator("#lcm-min_effort")).to_contain_text("made for 20")
    tab.fill("#num_participants", "9")
    tab.click("#btn-create-session")
    expect(tab.locator("#create-session-error")).to_contain_text("participants = 8 or 12")
    assert "Traceback" not in tab.inner_text("body")

    tab.click("#edit-config-min_effort a")
    for key, value in {"group_size": "3", "rounds": "2", "costs": "100, 200"}.items():
        tab.fill(f'[name="min_effort.{key}"]', value)
    tab.click("#btn-create-session")
    tab.wait_for_url("**/SessionStartLinks/*")
    person = new_tab(tab.locator('a[href*="InitializeParticipant"]').first.get_attribute("href"))
    get_ready(person, 11, 19)

    tab.goto(tab.url.replace("SessionStartLinks", "AdminReport"))
    expect(tab.locator("#present")).to_have_text("1")
    tab.once("dialog", lambda dialog: dialog.accept())
    tab.get_by_role("button", name="Start now").click()
    heading(person, "Round 1 of 10")
    expect(tab.locator(".plots").last.locator("figure")).to_have_count(3)
    person.close()
    expect(tab.locator("#present")).to_have_text("0")


def test_otrees_monitor_follows_people(server, new_tab):
    session = server.create("battle_of_sexes_solo", 2)
    person = Person(session.links[0])
    person.go_to("Instructions")
    tab = new_tab(re.search(r"http\S+/enter\S+", server.log)[0])
    tab.goto(f"http://localhost:{server.port}/SessionMonitor/{session.code}")
    expect(tab.get_by_role("cell", name="Instructions")).to_be_visible()
    person.go_to("Quiz")
    expect(tab.get_by_role("cell", name="Quiz")).to_be_visible()


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_firefox_plays_both_games(server, firefox):
    def find(selector):
        script = "return !document.getElementById('shield') && document.querySelector(arguments[0])"
        return until(lambda: firefox.execute_script(script, [selector]))

    for config, quiz, typed in (
        ("min_effort_continuous", "-0,125 0,25", "0,1"),
        ("battle_of_sexes", "2 1 0", ""),
    ):
        session = server.create(config, 4, agent_seats=3, rounds=1)
        firefox.navigate(session.links[0])
        find("[value=yes]").click()
        find("h2 ~ button").click()
        for number, answer in enumerate(quiz.split(), 1):
            find(f"#quiz_{number}").send_keys(answer)
        find(".question ~ button").click()
        if typed:
            find("#action").send_keys(typed)
        button = find("button.red, .slider ~ button")
        meant = button.get_attribute("value") or "0.1"
        button.click()
        find(".result ~ button").click()
        find(".question ~ button").click()
        assert find("#amount").text.startswith("$5.")
        assert [row["action"] for row in session.export("decisions") if not row["agent"]] == [meant]
