"""A seat and a fee belong to a person who acted."""

import re
from html import unescape
from urllib.parse import urljoin

import requests

from tests.support.person import Person, seated
from tests.support.server import until

DONE = "https://app.prolific.com/submissions/complete?cc=C0DE"


def listed(session):
    return [
        (r["participant"], r["id"], r["attendance"], r["amount"])
        for r in session.export("payments")
    ]


def with_id(session, pid):
    return f"{session.shared_link}?PROLIFIC_PID={pid}&STUDY_ID=9"


def at_desk(server, label):
    return f"{server.url}/room/lab?welcome_page_ok=1&participant_label={label}"


def test_a_preview_of_any_link_changes_nothing(server):
    session = server.create("battle_of_sexes", 2)
    for link in (session.shared_link, with_id(session, "p1"), *session.links) * 2:
        assert requests.get(link).ok and requests.head(link).ok
    assert session.states() == ["unclaimed"] * 2
    assert {row["amount"] for row in session.export("payments")} == {"0.00"}
    assert seated([session.shared_link] * 2)[1].screen.name == "Decision"


def test_consenting_twice_takes_one_seat(server):
    session = server.create("battle_of_sexes", 2)
    person = Person(session.shared_link)
    for _ in range(2):
        assert person.submit(session.shared_link, consent="yes").name == "Instructions"
    assert session.states() == ["reading", "unclaimed"]


def test_replacements_get_the_seats_of_those_who_decline_or_stop(server):
    session = server.create("battle_of_sexes", 2, completion_url=DONE)
    refusal = Person(with_id(session, "a-declines")).submit(consent="no")
    assert "return the study" in refusal.text and "C0DE" not in refusal.html
    Person(with_id(session, "a-looks"))
    stopper = Person(with_id(session, "a-stops"))
    old_page = stopper.go_to("Quiz").url
    stopper.submit(quiz_1="77")
    assert "C0DE" in stopper.stop().html

    assert (
        seated(with_id(session, pid) for pid in ("a-new", "a-newer"))[1].screen.name == "Decision"
    )
    assert stopper.submit(old_page).name == "NoSeat"
    assert "C0DE" in stopper.open().html
    assert "already started" in Person(with_id(session, "a-late")).screen.text
    assert listed(session) == [
        ("1", "a-newer", "in progress", "5.00"),
        ("2", "a-new", "in progress", "5.00"),
        ("", "a-declines", "declined", "0.00"),
        ("", "a-stops", "withdrew", "5.00"),
        ("", "a-late", "late", "0.00"),
    ]
    assert [row["quiz_attempts"] for row in session.export("survey")] == ["3", "3"]


def test_a_closed_tab_gives_its_seat_to_a_newcomer(server, new_tab):
    session = server.create("battle_of_sexes_solo", 2)
    tab = new_tab(with_id(session, "b-leaves"))
    tab.click('[value="yes"]')
    until(lambda: session.states()[0] == "reading")
    newcomer = Person(with_id(session, "b-comes"))
    assert "no free seat" in newcomer.screen.text
    assert listed(session)[1] == ("", "b-comes", "turned away", "0.00")
    tab.wait_for_timeout(1000)
    tab.close()
    until(lambda: newcomer.open().name == "Consent")
    newcomer.submit(consent="yes")
    assert [row[1:3] for row in listed(session)] == [
        ("b-comes", "in progress"),
        ("b-leaves", "left"),
    ]


def test_declining_pays_the_fee_in_a_lab_and_follows_declined_url_online(server):
    session = server.create("battle_of_sexes", 2)
    person = Person(session.shared_link + "?participant_label=desk1")
    assert "$5.00" in person.submit(consent="no").text
    assert listed(session)[-1] == ("", "desk1", "declined", "5.00")
    person.submit(consent="yes")
    assert [row[3] for row in listed(session)] == ["5.00", "0.00"]

    session = server.create("battle_of_sexes", 2, completion_url=DONE, declined_url=DONE + "NO")
    assert f'href="{DONE}NO"' in Person(with_id(session, "c")).submit(consent="no").html


def test_one_label_is_one_person_however_it_is_typed(server):
    session = server.create("min_effort", 4, completion_url=DONE)
    queries = ["participant_label=d1", "participant_label=D1", "participant_label=+d1%20"]
    for query in [*queries, "participant_label=&PROLIFIC_PID=d1", "prolific_pid=D1"]:
        assert Person(f"{session.shared_link}?{query}").go_to("Instructions")
    assert [row[1] for row in listed(session)] == ["d1", "", "", ""]


def test_an_id_plays_once_and_a_desk_plays_again(server):
    for settings, second_time in (({"completion_url": DONE}, "NoSeat"), ({}, "Consent")):
        first, second = (server.create("battle_of_sexes", 2, **settings) for _ in range(2))
        Person(with_id(first, "e-once")).submit(consent="yes")
        again = Person(with_id(second, "E-ONCE"))
        assert again.screen.name == second_time
        again.submit(consent="yes")
        assert (("", "E-ONCE", "repeat", "0.00") in listed(second)) == bool(settings)


def test_a_desk_opens_in_its_own_browser_until_it_is_moved(server):
    session = server.create("battle_of_sexes", 2, room="lab", rounds=1)
    ada, bob = seated(at_desk(server, label) for label in ("desk1", "desk2"))
    assert "in use on another computer" in Person(at_desk(server, "desk2"), ada.client).screen.text

    old_page = bob.go_to("Decision").url
    session.command("move", seat=2, label="desk9")
    assert bob.submit(old_page, action=1).name == "NoSeat"
    bob = Person(at_desk(server, "DESK9"))
    for person in (ada, bob):
        person.choose(2)
    ada.go_to("Earnings")
    assert bob.go_to("Survey") and "Rounds over, 1 yet" in session.get("/lab/{code}")
    assert [person.open().name for person in (ada, bob)] == ["Earnings", "Survey"]


def test_after_end_a_desk_gets_its_last_pages_and_the_next_cohort_waits(server):
    session = server.create("battle_of_sexes", 2, room="lab")
    ada, bob = seated(at_desk(server, label) for label in ("desk1", "desk2"))
    for person in (ada, bob):
        person.choose(2)
    session.command("end")
    assert ada.go_to("Survey") and ada.open().name == "Survey"
    for label in ("desk1", "desk3", ""):
        assert "Waiting for your session" in Person(at_desk(server, label)).screen.text

    session.command("move", seat=2, label="desk7")
    bob = Person(at_desk(server, "desk7"))
    amounts = [person.go_to("Earnings").element("amount") for person in (ada, bob)]
    for person, amount in zip((ada, bob), amounts, strict=True):
        waiting = person.open()
        assert "Waiting for your session" in waiting.text and amount not in waiting.text
        again = unescape(re.search(r'id="last-earnings".*href="([^"]+)', waiting.html)[1])
        assert Person(urljoin(waiting.url, again), person.client).screen.element("amount") == amount
        assert "Waiting for your session" in Person(urljoin(waiting.url, again)).screen.text

    server.create("battle_of_sexes", 2, room="lab")
    assert ada.open().name == "Consent"


def test_a_link_without_an_id_asks_until_it_has_one(server):
    session, pid = server.create("battle_of_sexes", 2, completion_url=DONE), "5f" * 12
    person = Person(with_id(session, "{{%PROLIFIC_PID%}}"))
    for typed in ("", "  ", "-", "{{%PROLIFIC_PID%}}"):
        assert 'id="id-missing"' in person.submit(consent="yes", id=typed).html
    assert session.states() == ["unclaimed"] * 2
    assert person.submit(consent="yes", id=f"{pid}@email.prolific.com").name == "Instructions"
    assert Person(with_id(session, f"{pid}.")).screen.name == person.open().name == "Instructions"
    assert [row[1] for row in listed(session)] == [pid, ""]


def test_an_id_that_lost_its_seat_earns_one_fee(server):
    first, second = (server.create("battle_of_sexes", 2, completion_url=DONE) for _ in range(2))
    person = Person(with_id(first, "g-lost"))
    person.submit(consent="yes")
    first.command("release", seat=1)
    refused = Person(with_id(second, "g-lost")).submit(consent="yes")
    assert refused.attribute("data-notice") == "repeat" and "own-session" not in refused.html
    own_browser = Person(with_id(second, "g-lost"), person.client).screen
    assert first.shared_link.removeprefix(server.url) in own_browser.html
    assert "You still receive $5.00" in person.submit(person.link, consent="no").text
    owed = [row[3] for each in (first, second) for row in listed(each) if row[1] == "g-lost"]
    assert owed == ["5.00", "0.00"]


def test_an_erased_id_stays_erased_when_its_links_are_opened_again(server):
    first, second = (server.create("battle_of_sexes", 2, completion_url=DONE) for _ in range(2))
    Person(with_id(first, "i-erased")).submit(consent="yes")
    first.command("erase", label="i-erased")
    assert Person(with_id(first, "i-erased")).screen.name == "Instructions"
    assert Person(with_id(second, "i-erased")).screen.attribute("data-notice") == "repeat"
    for session in (first, second):
        assert "i-erased" not in session.get("/lab/{code}") + str(listed(session))


def test_an_open_consent_form_is_counted_and_gives_way_when_the_session_ends(server, new_tab):
    session = server.create("battle_of_sexes", 2)
    stays, leaves = (new_tab(session.shared_link) for _ in range(2))

    def counted():
        return re.search(r'id="at-consent-form">(\d+)', session.get("/lab/{code}"))[1]

    assert counted() == "2"
    leaves.goto("about:blank")
    until(lambda: counted() == "1")
    session.command("end")
    stays.get_by_text("this session is over").wait_for()


def test_a_notice_says_why_there_is_no_seat(server):
    session = server.create("battle_of_sexes", 2, completion_url=DONE)
    stopper = Person(with_id(session, "h-stops"))
    stopper.submit(consent="yes")
    stopper.stop()
    session.command("release", seat=1)
    assert "You have stopped taking part" in stopper.open().text
    session.command("no-show", seat=2)
    assert "no free seat for this link" in Person(session.links[1]).screen.text
    session.command("end")
    assert "this session is over" in Person(with_id(session, "h-late")).screen.text


def test_a_mistyped_link_shows_a_plain_page(server):
    session = server.create("battle_of_sexes", 2)
    links = [session.shared_link, session.links[0], f"{server.url}/room/lab"]
    mistyped = [link + end for link in links for end in (".", ")", "%20", "%00", "/x", "&a=1")]
    mistyped += [link[:-1] for link in links] + [link.rpartition("/")[0] for link in links]
    paths = ("Room/lab", "p/nobody", "p/nobody/a/B/1", "OutOfRangeNotification/x", "MTurkStart/x")
    for link in mistyped + [f"{server.url}/{path}" for path in paths]:
        answer = requests.get(link)
        assert (answer.status_code, "This link does not work" in answer.text) == (404, True), link
    assert "<html" not in server.rest("get_session/nothing").text


def test_the_experimenter_releases_marks_and_erases(server):
    session = server.create("min_effort", 4, blocks=1, rounds=1)
    ada, _ = seated(with_id(session, pid) for pid in ("f-ada", "f-bob"))
    session.command("release", seat=2)
    assert session.states() == ["in the lobby", "unclaimed", "unclaimed", "unclaimed"]
    for seat in (2, 3, 4):
        session.command("no-show", seat=seat)
    ada.go_to("Survey")
    ada.submit(survey_age="Under 25", survey_strategy="I am Ada")
    for label in ("F-ada", "f-bob"):
        session.command("erase", label=label)
    assert [(row[1], row[2]) for row in listed(session) if row[3] != "0.00"] == [
        ("", "complete"), ("", "left"),
    ]  # fmt: skip
    answers = session.export("survey")[0]
    assert (answers["age"], answers["strategy"]) == ("Under 25", "")
    everything = session.get("/session_data/{code}") + session.get("/SessionPayments/{code}")
    assert "f-ada" not in everything and "I am Ada" not in everything
    amounts = [float(row[3]) for row in listed(session)]
    assert re.search(r'id="mean">\$([\d.]+)', everything)[1] == f"{sum(amounts) / 2:.2f}"
    assert session.post("/lab/{code}", command="release", seat="9").status_code == 400
