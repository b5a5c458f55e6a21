"""oTree's own admin pages, where coordlab changes them."""

from html import escape
from urllib.parse import quote

from tests.support.person import Person

MARKUP = "<b>bold</b>"


def test_the_payments_page_shows_a_label_as_text(server):
    session = server.create("battle_of_sexes_solo", 2)
    Person(f"{session.links[0]}?participant_label={quote(MARKUP)}").go_to("Instructions")
    assert escape(MARKUP) in session.get("/SessionPayments/{code}")


def test_the_list_of_sessions_shows_a_label_as_text(server):
    session = server.create("battle_of_sexes_solo", 2)
    server.rest("sessions", session_config_name="min_effort", num_participants=4, label=MARKUP)
    assert escape(MARKUP) in session.get("/sessions")


def test_the_create_page_says_how_many_seats_a_config_has(server):
    page = server.admin().get(f"{server.url}/create_session").text
    assert "Count the agents' seats too. This config is made for 20." in page
    assert "multiple of 1" not in page
