"""Input that was begun on one page does not act on the next, and a chat loses nothing.

The test sets the time of both the browser and the server. So a pause in typing takes no real time,
and a slow machine cannot lengthen it.
"""

import pytest
from playwright.sync_api import expect

from tests.support.browser import LAPTOP, PHONE
from tests.support.person import Person
from tests.support.server import until
from tests.support.stepped_server import SteppedServer


@pytest.fixture(scope="module")
def stepped(tmp_path_factory):
    with SteppedServer(tmp_path_factory.mktemp("stepped")) as server:
        yield server


@pytest.fixture
def desk(stepped, new_tab):
    return lambda *arguments, **settings: Desk(stepped, new_tab, *arguments, **settings)


class Desk:
    """One person in a browser, among agents."""

    def __init__(self, server, new_tab, config, page="Chat", device=LAPTOP, **settings):
        talk = {"messages": "chat", "chat_seconds": 5} if page == "Chat" else {}
        agents = {"agent_seats": 3, "agent_placement": "spread", "agent_seconds": 0}
        self.server = server
        self.session = server.create(config, 4, **talk | agents | settings)
        Person(self.session.links[0]).go_to(page)
        self.tab = new_tab("data:,", device)
        self.tab.clock.install(time=0)
        self.tab.clock.pause_at(3600)
        self.tab.goto(self.session.links[0])
        self.wait(1)

    def wait(self, seconds):
        self.tab.clock.run_for(round(1000 * seconds))

    def type(self, text, gap=0.2, between_words=0.2):
        for character in text:
            self.wait(between_words if character == " " else gap)
            self.tab.keyboard.press("Enter" if character == "\n" else character)

    def let_server_run_until(self, selector):
        until(lambda: self.server.let_pass(1) or self.tab.locator(selector).first.is_visible())

    def end_chat(self):
        self.let_server_run_until("[name=action]")

    def assert_nothing_chosen(self):
        self.wait(1.5)
        assert self.tab.locator(":checked, .sending, .error").count() == 0
        assert self.tab.locator("h1").inner_text().startswith("Round 1 ")
        assert self.own_actions() == []

    def own_actions(self):
        rows = self.session.export("decisions")
        return [row["action"] for row in rows if row["source"] == "human"]

    def assert_chosen(self, action):
        self.let_server_run_until(".result")
        assert self.own_actions() == [action]


@pytest.mark.parametrize(("gap", "between_words"), [(0.1, 0.1), (1.5, 4.5)])
def test_a_sentence_that_outlasts_the_chat_chooses_nothing(desk, gap, between_words):
    at = desk("min_effort")
    at.type("all pick 7,")
    at.end_chat()
    expect(at.tab.locator("#still-typing")).to_be_visible()
    at.type(" not 2\n3 is bad\n", gap, between_words)
    at.assert_nothing_chosen()
    at.wait(1)
    expect(at.tab.locator("#still-typing")).to_be_hidden()
    at.type("6\n")
    at.assert_chosen("6")


@pytest.mark.parametrize(("config", "line"), [("min_effort", "7 or 2"), ("battle_of_sexes", "red")])
def test_a_new_line_after_an_unnoticed_end_of_the_chat_chooses_nothing(desk, config, line):
    at = desk(config)
    at.type("hi\n")
    at.end_chat()
    at.wait(10)
    at.type(line + "\n", gap=0.8)
    at.assert_nothing_chosen()


def test_a_shortcut_works_after_a_chat_and_escape_ends_the_wait(desk):
    at = desk("battle_of_sexes")
    at.type("green o")
    at.end_chat()
    red = at.tab.get_by_role("button", name="Red").get_attribute("value")
    at.tab.keyboard.press("Escape")
    at.type("r")
    at.wait(1.5)
    at.assert_chosen(red)


def test_a_key_that_is_held_past_the_chat_writes_nothing(desk):
    at = desk("min_effort_continuous")
    at.tab.keyboard.down("1")
    at.end_chat()
    for _ in range(3):
        at.wait(6)
        at.tab.keyboard.down("1")
    expect(at.tab.locator("#action")).to_be_focused()
    expect(at.tab.locator("#action")).to_have_value("")


def test_a_composition_that_outlasts_the_chat_writes_nothing(desk):
    at = desk("min_effort_continuous")
    method = at.tab.context.new_cdp_session(at.tab)
    method.send("Input.imeSetComposition", {"text": "0", "selectionStart": 1, "selectionEnd": 1})
    at.end_chat()
    at.wait(2)
    method.send("Input.insertText", {"text": "0.2"})
    at.type("\n")
    expect(at.tab.locator("#action")).to_have_value("")
    at.assert_nothing_chosen()
    at.wait(1)
    at.type("0.7\n")
    at.assert_chosen("0.7")


def test_taps_meant_for_a_phones_keyboard_choose_nothing(desk):
    at = desk("battle_of_sexes", device=PHONE)
    at.tab.get_by_label("Your message").tap()
    at.tab.keyboard.insert_text("let us")
    at.end_chat()
    red = at.tab.get_by_role("button", name="Red")
    box, action = red.bounding_box(), red.get_attribute("value")
    for _ in range(4):
        at.wait(1.2)
        at.tab.touchscreen.tap(box["x"] + 20, box["y"] + 20)
    at.assert_nothing_chosen()
    at.wait(1)
    red.tap()
    at.assert_chosen(action)


def test_a_touch_that_began_in_the_chat_presses_nothing_when_it_ends(desk):
    at = desk("battle_of_sexes")
    at.tab.mouse.move(5, 5)
    at.tab.mouse.down()
    at.end_chat()
    at.wait(3)
    # A browser sends a finger's click to whatever is under it when it lifts.
    at.tab.get_by_role("button", name="Red").dispatch_event("click", {"detail": 1})
    at.tab.mouse.up()
    at.assert_nothing_chosen()


def test_the_enter_of_a_late_choice_does_not_pass_the_next_page(desk):
    at = desk("min_effort", "Decision", absent="agent", rounds=1, blocks=1)
    at.type("5")
    other_tab = Person(at.session.links[0])
    other_tab.choose(4)
    at.let_server_run_until(".result")
    at.type("\n", gap=3)
    at.wait(1)
    assert at.tab.locator(".result").is_visible() and at.tab.locator(".sending").count() == 0
    at.type("\n")
    expect(at.tab.locator("h1")).to_have_text("A few questions")


def test_the_rest_of_a_word_does_not_answer_the_page_after_its_shortcut(desk):
    at = desk("battle_of_sexes", "Message", messages="intent")
    at.type("g")
    at.end_chat()
    at.type("reen\n", gap=0.6)
    at.assert_nothing_chosen()


def test_a_chat_keeps_a_long_line_and_a_draft_and_stops_during_a_pause(desk):
    at = desk("min_effort", chat_seconds=600)
    box, long_line = at.tab.get_by_label("Your message"), "word " * 61
    at.tab.keyboard.insert_text(long_line)
    expect(at.tab.locator("output")).to_have_text("305 / 300")
    at.type("\n")
    expect(at.tab.locator(".hint")).to_contain_text("at most 300")
    at.tab.reload()
    expect(box).to_have_value(long_line)

    line = "\U0001fae9 می\u200cخواهم"
    box.fill(line)
    at.session.command("pause")
    at.let_server_run_until("#paused")
    expect(at.tab.get_by_role("button", name="Send")).to_be_disabled()
    at.type("\n")
    expect(at.tab.locator(".hint")).to_contain_text("paused")
    assert at.session.export("chat") == []
    at.session.command("resume")
    at.let_server_run_until("#chat button:enabled")
    at.type("\n")
    expect(at.tab.locator(".chat bdi")).to_have_text([line])
    assert [row["text"] for row in at.session.export("chat")] == [line]
    at.tab.reload()
    expect(box).to_have_value("")


def test_a_new_line_does_not_scroll_a_reader_away(desk):
    at = desk("min_effort", chat_seconds=600, device=PHONE)
    log, other_tab = at.tab.locator(".chat"), Person(at.session.links[0])

    def add_line(number):
        url = at.server.url + other_tab.screen.attribute("data-url")
        other_tab.client.post(url, {"text": "word " * 50, "number": number})
        at.let_server_run_until(f".chat li:nth-child({number})")

    for number in (1, 2, 3):
        add_line(number)
    assert log.evaluate("log => log.scrollTop + log.clientHeight >= log.scrollHeight - 1")
    log.evaluate("log => (log.scrollTop = 20)")
    add_line(4)
    assert log.evaluate("log => log.scrollTop") == 20
