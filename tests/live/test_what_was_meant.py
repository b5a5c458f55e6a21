"""What is recorded is what the person meant: typing, tapping and waiting as people do."""

import time

import pytest
from playwright.sync_api import expect

from tests.support.browser import PHONE
from tests.support.person import Person, seated
from tests.support.server import until

NARROW = PHONE | {"viewport": {"width": 320, "height": 568}, "locale": "fr-FR"}


def solo(server, new_tab, config, page="Decision", device=NARROW, **settings):
    session = server.create(config, 4, agent_seats=3, agent_placement="spread", **settings)
    Person(session.links[0]).go_to(page)
    tab = new_tab(session.links[0], device)
    settled(tab)
    return session, tab


def settled(tab):
    tab.wait_for_function("!document.getElementById('shield')")


def own_actions(session):
    return [row["action"] for row in session.export("decisions") if row["source"] == "human"]


def middle(locator):
    locator.scroll_into_view_if_needed()
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def swipe(tab, start, across, down):
    touch = tab.context.new_cdp_session(tab)
    for step in range(11):
        point = {"x": start[0] + across * step / 10, "y": start[1] + down * step / 10}
        kind = "touchMove" if step else "touchStart"
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


@pytest.mark.parametrize("locale", ["en-US", "de-DE"])
def test_a_comma_is_a_decimal_mark_and_refusals_are_the_studys(server, new_tab, locale):
    session, tab = solo(server, new_tab, "min_effort_continuous", "Quiz", {"locale": locale})
    tab.locator("#quiz_1").press_sequentially("-0,125")
    tab.locator("#quiz_2").press_sequentially("0,25")
    tab.get_by_role("button", name="Check").click()
    tab.locator("#action").press_sequentially("7,5")
    tab.get_by_role("button", name="Confirm").click()
    expect(tab.locator(".error")).to_have_text("Please choose a number from 0 to 1.")
    expect(tab.locator("#action")).to_have_value("7,5")
    tab.locator("#action").clear()
    tab.locator("#action").press_sequentially("0,1")
    expect(tab.locator(".preview").last).to_have_text("0.05")
    tab.get_by_role("button", name="Confirm").click()
    assert until(lambda: own_actions(session)) == ["0.1"]


def test_the_second_tap_or_key_of_a_double_one_does_nothing(server, new_tab):
    session, tab = solo(server, new_tab, "battle_of_sexes")
    for round, gap in enumerate((0.15, 0.45, 0.7), 1):
        for name, next_heading in (
            ("Red", f"Result of round {round} "),
            ("Next", f"Round {round + 1} "),
        ):
            settled(tab)
            point, began = middle(tab.get_by_role("button", name=name)), time.monotonic()
            tab.touchscreen.tap(*point)
            time.sleep(gap)
            covered = tab.evaluate("!!document.querySelector('#shield, .sending')")
            assert covered or time.monotonic() - began > 0.85
            if time.monotonic() - began < 0.75:
                tab.touchscreen.tap(*point)
            expect(tab.locator("h1")).to_contain_text(next_heading)
    settled(tab)
    tab.keyboard.press("r")
    expect(tab.locator("h1")).to_contain_text("Result of round 4 ")
    settled(tab)
    tab.keyboard.down("Enter")
    expect(tab.locator("h1")).to_contain_text("Round 5 ")
    tab.get_by_role("button", name="Red").focus()
    tab.keyboard.down("Enter")  # held down, so it repeats
    tab.wait_for_timeout(500)
    assert len(own_actions(session)) == 4


def test_a_swipe_over_the_slider_scrolls_and_a_tap_or_drag_sets_it(server, new_tab):
    _, tab = solo(server, new_tab, "min_effort_continuous")
    line, box = tab.locator("[type=range]"), tab.locator("#action")
    tab.touchscreen.tap(*middle(line))
    expect(box).to_have_value("0.5")
    box.fill("0.25")
    x, y = middle(line)
    swipe(tab, (x + 70, y), 4, -120)
    tab.wait_for_timeout(500)
    assert (box.input_value(), line.input_value()) == ("0.25", "0.25")
    swipe(tab, middle(line), 150, 5)
    expect(box).to_have_value("1")
    line.press("ArrowLeft")
    expect(box).to_have_value("0.99")


def test_back_and_reload_give_the_current_page_and_count_no_attempt(server, new_tab):
    session = server.create("min_effort", 4)
    Person(session.links[0]).go_to("Quiz")
    tab = new_tab(session.links[0])
    tab.fill("#quiz_1", "1")
    tab.get_by_role("button", name="Check").click()
    expect(tab.locator(".error")).to_be_visible()
    tab.reload()
    tab.fill("#quiz_1", "11")
    tab.fill("#quiz_2", "19")
    tab.get_by_role("button", name="Check").click()
    expect(tab.locator("#ready-count")).to_have_text("1")
    tab.go_back()
    tab.wait_for_url("**/Lobby/*")
    expect(tab.locator("#ready-count")).to_have_text("1")
    assert session.export("survey")[0]["quiz_attempts"] == "2"


@pytest.mark.parametrize("trouble", ["network", "500", "lost answer"])
def test_a_choice_is_kept_and_sent_again(server, chromium, trouble):
    session = server.create("battle_of_sexes_solo", 2)
    Person(session.links[0]).go_to("Decision")
    with chromium.new_context() as browser:
        tab = browser.new_page()
        tab.goto(session.links[0])
        fail = {
            "network": lambda route: route.abort(),
            "500": lambda route: route.fulfill(status=500, body="Server error"),
            "lost answer": lambda route: route.fetch() and route.abort(),
        }
        tab.route("**/Decision/*", fail[trouble])
        green = tab.get_by_role("button", name="Green")
        action = green.get_attribute("value")
        green.click()
        expect(tab.locator("#unsent")).to_be_visible()
        tab.unroute_all(behavior="wait")
        expect(tab.locator("h1")).to_contain_text("Result of round 1 ")
        assert own_actions(session) == [action] and "too late" not in tab.content()


def test_a_stale_tab_follows_and_one_in_the_background_calls(server, new_tab):
    session = server.create("battle_of_sexes", 2)
    ada, bob = seated(session.links)
    old_page = ada.go_to("Decision").url
    tab = new_tab(session.links[0])
    tab.evaluate("Object.defineProperty(document, 'hidden', {value: true})")
    ada.choose(1)
    expect(tab.locator("#waiting")).to_be_visible()
    assert "too late" in ada.submit(old_page, action=2).text
    assert tab.title() == "Study"
    bob.choose(1)
    expect(tab).to_have_title("● Your turn")


def test_a_surveys_choice_can_be_cleared(server, new_tab):
    session, tab = solo(server, new_tab, "battle_of_sexes", "Survey", rounds=1)
    tab.get_by_label("Under 25").tap()
    tab.get_by_label("Yes").tap()
    tab.get_by_role("button", name="Clear my answer").first.tap()
    tab.get_by_role("button", name="Next").tap()
    tab.wait_for_selector("#amount")
    assert [session.export("survey")[0][name] for name in ("age", "game_theory")] == ["", "Yes"]


@pytest.mark.parametrize("config", ["min_effort", "goeree_holt", "battle_of_sexes_continuous"])
def test_tables_fit_the_narrowest_phone(server, new_tab, config):
    _, tab = solo(server, new_tab, config)
    if config != "min_effort":
        tab.fill("#action", "157.3" if config == "goeree_holt" else "0.37")
    overflowing = """[...document.querySelectorAll('html, .scroll, td, th')]
        .filter(box => box.scrollWidth > box.clientWidth + 1).map(box => box.outerHTML)"""
    assert tab.evaluate(overflowing) == []


def test_a_result_of_many_digits_fits_the_narrowest_phone(server, new_tab):
    prizes = {"high": 1234.57, "low": 1234.56, "miss": -1234.56}
    _, tab = solo(server, new_tab, "battle_of_sexes", "Outcome", **prizes)
    assert tab.evaluate("document.documentElement.scrollWidth") == 320
