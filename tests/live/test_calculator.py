"""A game of formulas in a real browser."""

from playwright.sync_api import expect

from tests.support.browser import PHONE
from tests.support.person import Person
from tests.support.server import Server

DESIGN = """
game = "formula"
participants = 3
group_size = 3
rounds = 1
network = "ring"
lowest = 0
highest = 5
step = 0.05
payoff = "secret_rate * min(neighbours) - own ** 2"
parameters.secret_rate = 7
"""


def test_the_calculator_works_by_keyboard_and_makes_no_choice(own_study, new_tab):
    (own_study / "fine.toml").write_text(DESIGN)
    with Server(own_study) as server:
        session = server.create("fine", 3, agent_seats=2, agent="constant:action=2")
        person = Person(session.links[0])
        assert "secret_rate" not in person.go_to("Decision").html
        tab = new_tab(session.links[0], PHONE)
        tab.wait_for_function("!document.getElementById('shield')")
        assert tab.evaluate("document.documentElement.scrollWidth") <= PHONE["viewport"]["width"]
        expect(tab.get_by_role("img", name="neighbours")).to_be_visible()

        tab.locator(".calculator").get_by_label("Your choice").focus()
        tab.keyboard.type("1,5")
        tab.keyboard.press("Tab")
        tab.keyboard.type("6")
        expect(tab.locator(".calculator [aria-invalid]")).to_have_value("6")
        for key in ("Backspace", "2", "Enter"):
            tab.keyboard.press(key)
        expect(tab.locator(".calculator output")).to_have_text("Your points would be 11.75.")
        expect(tab.locator(".error")).to_have_count(0)

        tab.fill("#action", "0.35")
        tab.keyboard.press("Enter")
        expect(tab.locator(".main td")).to_have_text("13.8775")
        tab.close()
