"""The experimenter gets what they asked for, on the create page, by REST and on the Report tab."""

import json
import re
from html import unescape

import pytest

from coordlab.scaffold import write_study
from tests.support.person import Person, seated
from tests.support.plain_study import Database
from tests.support.server import Server

ONLINE = {"completion_url": "https://example.org/done"}
ARMS = """
preset = "stag_hunt"
participants = 2
matching_group = 2
rounds = 2
[treatments.quiet]
[treatments.talk]
messages = "intent"
history = true
participation_fee = 7
"""
SECOND = 'preset = "battle_of_sexes"\nrounds = 1\ncash_unit = 0.1\nparticipation_fee = 5\n'
CONFIGS = """
PAIR = dict(participants=2, rounds=1)
SESSION_CONFIGS += [
    session_config("arms.toml", name="drawn", display_name="Ada's <b> & co"),
    session_config("battle_of_sexes", name="intake", **PAIR,
                   app_sequence=["intake", "battle_of_sexes"]),
    dict(name="only_intake", app_sequence=["intake"], num_demo_participants=2),
    *(session_config("stag_hunt", name=name, **PAIR, cash_unit=1, decision_seconds=30,
                     participation_fee=fee, app_sequence=["matrix", "battle_of_sexes"],
                     designs={"battle_of_sexes": "second.toml"})
      for name, fee in [("two", 5), ("two_fees", 6)]),
]
"""
INTAKE = """
import json
from otree.api import *

class C(BaseConstants):
    NAME_IN_URL, PLAYERS_PER_GROUP, NUM_ROUNDS = "intake", None, 1
    QUESTIONS = ["story", "side", "clicks"]

class Subsession(BaseSubsession):
    pass

class Group(BaseGroup):
    motto = models.StringField(blank=True)

class Player(BasePlayer):
    story = models.StringField()
    side = models.StringField()
    clicks = models.LongStringField()
    shown = models.LongStringField(initial="left then right")
    copy = models.StringField()
    log = models.LongStringField()
    draft = models.LongStringField()
    asked = models.IntegerField(initial=0)

class Line(ExtraModel):
    sender = models.Link(Player)
    text = models.StringField()

class Ask(Page):
    form_model = "player"

    @staticmethod
    def get_form_fields(player):
        player.asked += 1
        return C.QUESTIONS

    @staticmethod
    def before_next_page(player, timeout_happened):
        label = player.copy = player.participant.vars["who"] = player.participant.label
        player.participant.vars["story"] = player.story
        player.log = json.dumps({"who": label, "score": 3})
        player.session.vars.setdefault("came", {})[label] = 1
        Ask.live_method(player, f"I am {player.story}")
        Line.create(sender=player, text=f"Hello from {player.story}")

    @staticmethod
    def live_method(player, data):
        player.draft = data

class Motto(Page):
    form_model, form_fields = "group", ["motto"]

    @staticmethod
    def is_displayed(player):
        return player.id_in_group == 1

page_sequence = [Ask, Motto]
"""
ASK = """{{ block content }}{{ formfield 'story' }}<input type="hidden" name="clicks">
<button name="side" value="go left">Left</button>{{ endblock }}"""


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    study = tmp_path_factory.mktemp("experimenter")
    write_study(study)
    (study / "intake").mkdir()
    files = {"arms.toml": ARMS, "second.toml": SECOND}
    files["intake/Motto.html"] = "{{ block content }}{{ formfields }}{{ endblock }}"
    for name, text in (files | {"intake/__init__.py": INTAKE, "intake/Ask.html": ASK}).items():
        (study / name).write_text(text)
    with (study / "settings.py").open("a") as settings:
        settings.write(CONFIGS)
    with Server(study) as running:
        yield running


@pytest.fixture
def admin_tab(lab, new_tab):
    return new_tab(re.search(r"http\S+/enter\S+", lab.log)[0].replace("localhost", "127.0.0.1"))


def treatment_of(session):
    return unescape(re.search(r'id="treatment">([^<]+)', session.get("/lab/{code}"))[1])


def labelled(session, label):
    return f"{session.shared_link}?participant_label={label}"


def labels(session):
    return [row["id"] for row in session.export("payments")]


def fill_in(session, label, story):
    person = Person(labelled(session, label))
    person.go_to("Ask")
    after = person.client.post(
        person.screen.url, {"story": story, "side": "go left", "clicks": "[1, 2]"}
    )
    if "/Motto/" in after.url:
        person.client.post(after.url, {"motto": f"Team {story}"})
    return person


def everything_stored(lab):
    database = Database(lab.folder)
    tables = database.sql("select name from sqlite_master where type = 'table'")
    return repr([database.sql(f"select * from {name}") for (name,) in tables])


def test_the_create_page_shows_the_arm_and_uses_what_is_typed(lab, admin_tab):
    tab = admin_tab
    tab.goto(f"{lab.url}/create_session")
    tab.select_option("#session_config", label="Ada's <b> & co")
    tab.click("#edit-config-drawn a")
    messages, history = (tab.locator(f'[name="drawn.{key}"]') for key in ("messages", "history"))

    def refusal(participants):
        tab.fill("#num_participants", participants)
        tab.click("#btn-create-session")
        return tab.locator("#create-session-error:visible").inner_text()

    assert refusal("0").startswith("Give a valid number of participants")
    assert messages.input_value() == "" and "100 rounds" not in tab.inner_text("#config-drawn")
    messages.fill("leader")
    assert "Choose the treatment too" in refusal("2")
    messages.fill("")
    tab.select_option('[name="drawn.treatment"]', "talk")
    assert (messages.input_value(), history.is_checked()) == ("intent", True)
    messages.fill("none")
    history.uncheck()
    assert tab.inner_text("#config-drawn").count("will be named as changed") == 2
    tab.click("#btn-create-session")
    tab.wait_for_url("**/SessionStartLinks/*")
    assert tab.inner_text("h2").startswith("Ada's <b> & co")
    session = lab.session(tab.url.split("/")[-1])
    assert treatment_of(session) == "talk (changed: history=false messages=none)"
    assert "The fee is $7.00" in session.get("/lab/{code}")


def test_a_value_given_by_rest_is_used_and_the_exports_name_the_change(lab):
    session = lab.create("arms", 2, treatment="talk", messages="none", agent_seats=1)
    Person(session.links[0]).go_to("Earnings")
    assert "messages=" not in session.export("decisions")[0]["design"]
    for export in ("decisions", "payments", "survey"):
        names = {row["treatment"] for row in session.export(export)}
        assert names == {"talk (changed: messages=none)"}
    config = lab.rest(f"get_session/{session.code}").json()["config"]
    assert (config["treatment"], config["history"]) == ("talk", True)
    assert config["treatment_changes"] == "messages=none"
    same = lab.create("arms", 2, treatment="talk", messages="intent", decision_seconds=9)
    assert treatment_of(same) == "talk"
    assert lab.request_session("arms", 2, messages="none").status_code == 400


def test_a_second_games_own_setting_is_used_or_refused(lab):
    second = lab.create("two", 2).get("/lab/{code}").split('data-design="battle_of_sexes"')[1]
    assert "a multiple of $0.10" in second and "30 s for each decision" in second
    assert "only one participation_fee" in lab.request_session("two_fees", 2).text
    assert lab.request_session("two_fees", 2, participation_fee=8).ok
    assert lab.request_session("two", 2, **{"battle_of_sexes.rounds": 3}).status_code == 400


def test_sessions_that_nobody_opened_do_not_count_as_run(lab):
    Person(lab.create("drawn", 2, treatment="quiet").links[0]).go_to("Instructions")
    assert {treatment_of(lab.create("drawn", 2)) for _ in range(3)} == {"talk"}


@pytest.mark.parametrize("command", ["erase", "release", "no-show", "end-group", "admit", "move"])
def test_a_seat_and_another_persons_label_are_refused(lab, command):
    session = lab.create("battle_of_sexes", 4)
    seated(labelled(session, desk) for desk in ("desk1", "desk2"))
    before = session.states(), labels(session)
    answer = session.post("/lab/{code}", command=command, seat="2", label="desk1")
    assert answer.status_code == 400 and (session.states(), labels(session)) == before


def test_each_dialog_names_its_person_and_no_seat_lingers(lab, admin_tab):
    session, tab, asked = lab.create("battle_of_sexes", 4), admin_tab, []
    seated(labelled(session, desk) for desk in ("desk1", "desk2"))
    tab.on("dialog", lambda dialog: (asked.append(dialog.message), dialog.accept()))
    tab.goto(f"{lab.url}/AdminReport/{session.code}")
    tab.click("#one-person summary")
    for field, text, command in [("seat", "2", "release"), ("label", "DESK1", "erase")]:
        tab.fill(f"[name={field}]", text)
        tab.click(f"[value={command}]")
        tab.wait_for_function(f"document.querySelector('[name={field}]').value === ''")
    assert "seat 2 (desk2)" in asked[0] and "seat 1 (desk1)" in asked[1]
    assert set(labels(session)) == {"", "desk2"}

    session.post("/SessionEditProperties/{code}", participation_fee="8")
    tab.wait_for_selector("ul[data-design] >> text=The fee is $8.00")
    tab.goto(f"{lab.url}/SessionPayments/{session.code}")
    tab.goto(f"{lab.url}/logout")
    tab.go_back()
    assert "desk2" not in tab.content()


def test_a_confirmed_command_is_refused_if_the_seat_has_changed_hands(lab):
    session = lab.create("battle_of_sexes", 2)
    seated([labelled(session, "first")])
    question = session.post("/lab/{code}", command="erase", seat=1, ask="yes").text
    session.command("release", label="first")
    seated([labelled(session, "second")])
    assert not session.post("/lab/{code}", command="erase", seat=1, confirmed=question).ok
    assert "second" in labels(session)


def test_erase_removes_the_id_and_free_text_everywhere_and_nothing_else(lab):
    session, later = (lab.create("intake", 2, **ONLINE) for _ in range(2))
    plain = lab.create("only_intake", 2)
    ada = fill_in(session, "ada-77", "Lovelace")
    fill_in(plain, "ADA-77", "Lovelace")
    fill_in(session, "ada-770", "Babbage")
    assert Person(labelled(later, "ada-77")).screen.name == "NoSeat"
    columns = "story, side, clicks, shown, copy, log, asked"
    key = f"(select id from otree_session where code = '{session.code}')"
    query = f"select {columns} from intake_player where session_id = {key} order by id"
    own, other = Database(lab.folder).sql(query)

    question = session.post("/lab/{code}", command="erase", label="ada-77", ask="yes").text
    assert later.code in question and plain.code in question
    emptied = re.search(r"emptied: (.*)\.", question)[1].replace("intake.", "")
    assert emptied == "copy, draft, motto, story, text"
    session.command("erase", label="ada-77")
    ada.open()
    Person(labelled(later, "ada-77"))

    log = json.dumps({"who": "[erased]", "score": 3})
    kept = (None, "go left", "[1, 2]", "left then right", None, log, own[-1])
    assert Database(lab.folder).sql(query) == [kept, other]
    assert labels(session) == ["", "ada-770"] and set(labels(later)) == {""}
    stored = everything_stored(lab)
    assert not re.search("ada-77(?!0)|Lovelace", stored, re.IGNORECASE)
    assert "Hello from Babbage" in stored
    info = lab.rest(f"get_session/{session.code}", participant_vars=["who"], session_vars=["came"])
    assert info.json()["came"] == {"[erased]": 1, "ada-770": 1}
    assert [person["who"] for person in info.json()["participants"]] == ["", "ada-770"]


def test_erasing_a_desk_leaves_that_desks_other_sessions_alone(lab):
    first, second = (lab.create("intake", 2) for _ in range(2))
    for session in (first, second):
        fill_in(session, "3", "Hopper")
    first.command("erase", label="3")
    assert (labels(first)[0], labels(second)[0]) == ("", "3")
    rows = Database(lab.folder).sql("select story, log from intake_player where log like '%\"3\"%'")
    assert [story for story, _ in rows] == [None, "Hopper"]


def test_people_at_the_consent_form_are_counted(lab):
    session = lab.create("battle_of_sexes", 4)
    for reader in [Person(labelled(session, desk)) for desk in ("desk1", "desk2")]:
        reader.client.post(reader.link, {"consent_form": "open"})
    assert 'id="at-consent-form">2</b> (desk1, desk2)' in session.get("/lab/{code}")
    assert "2 people are at the consent form" in session.post("/lab/{code}", command="start").text


def test_someone_who_never_played_can_be_admitted_to_another_session(lab):
    first, second = (lab.create("battle_of_sexes", 2, **ONLINE) for _ in range(2))
    seated([labelled(first, "unlucky")])
    first.command("release", label="unlucky")
    person = Person(labelled(second, "unlucky"))
    assert 'data-admit="unlucky"' in second.get("/lab/{code}")
    second.command("admit", label="unlucky")
    assert person.open().name == "Consent" and "data-admit" not in second.get("/lab/{code}")
    assert "for coming" not in person.go_to("Instructions").text


def test_the_round_column_shows_the_round_on_the_persons_page(lab):
    session = lab.create("battle_of_sexes", 2, agent_seats=1, rounds=3)
    person = Person(session.links[0])

    def shown():
        return re.search(r'<td class="round">(\d*)', session.get("/lab/{code}"))[1]

    assert person.go_to("Decision").round == 1 and shown() == "1"
    assert person.submit(**person.screen.usual_form()).round == int(shown())
    session.command("end")
    assert shown() == "1"


@pytest.mark.parametrize("page", ["Consent", "Instructions", "Earnings"])
def test_an_open_page_shows_a_changed_fee(lab, new_tab, page):
    session = lab.create("battle_of_sexes", 2, agent_seats=1, rounds=1)
    Person(session.links[0]).go_to(page)
    tab = new_tab(session.links[0])
    assert "$5.00" in tab.inner_text("body")
    session.post("/SessionEditProperties/{code}", participation_fee="8.25")
    tab.wait_for_selector("text=$8.25")
