"""The games among ordinary oTree apps, and with a study's own fields and pages."""

import re
import shutil
from pathlib import Path
from urllib.parse import urljoin

import pandas as pd
import pytest
import requests

from coordlab.scaffold import write_study
from tests.support.commands import rows, run
from tests.support.person import Person, seated
from tests.support.server import REST_KEY, Server, until

CONFIGS = """
PAIR = dict(participants=2, rounds=2, points_per_unit=10)
SESSION_CONFIGS += [
    session_config("battle_of_sexes", name="bots_in_browsers", use_browser_bots=True, **PAIR,
                   app_sequence=["risk", "battle_of_sexes", "pot"]),
    session_config("battle_of_sexes", name="around", stake_pays=1, **PAIR,
                   app_sequence=["risk", "battle_of_sexes", "closing"]),
    session_config("battle_of_sexes", name="pot_first", **PAIR,
                   app_sequence=["pot", "battle_of_sexes"]),
    session_config("battle_of_sexes", name="pot_last", fragile=False, **PAIR,
                   app_sequence=["battle_of_sexes", "risk", "pot"]),
    session_config("battle_of_sexes", name="trust", **PAIR,
                   app_sequence=["battle_of_sexes", "trust"]),
    session_config("battle_of_sexes", name="desks", **PAIR,
                   app_sequence=["desks", "battle_of_sexes"]),
    session_config("battle_of_sexes", name="talk", **PAIR,
                   app_sequence=["battle_of_sexes", "talk"]),
    session_config("min_effort", name="all", participants=4, blocks=1, rounds=2,
                   app_sequence=["risk", "pot", "min_effort", "talk", "battle_of_sexes", "closing"],
                   designs={"battle_of_sexes": "short.toml"}),
    session_config("min_effort", name="arms_first", participants=4, blocks=1, rounds=1,
                   treatments={"low": {}, "high": {"benefit": 2000}},
                   app_sequence=["min_effort", "battle_of_sexes"],
                   designs={"battle_of_sexes": "short.toml"}),
    session_config("min_effort", name="online", participants=8, blocks=1, rounds=1, group_size=2,
                   start="when_full", assign="matching_group", agent_seconds=0,
                   treatments={"low": {}, "high": {"benefit": 2000}},
                   app_sequence=["risk", "min_effort", "battle_of_sexes", "closing"],
                   designs={"battle_of_sexes": "short.toml"}),
    dict(name="plain", app_sequence=["battle_of_sexes"], num_demo_participants=2, rounds=1, mine=3),
    dict(name="alone", app_sequence=["risk"], num_demo_participants=1),
]
ROOMS += [
    dict(name="listed", display_name="Listed", participant_label_file="labels.txt"),
    dict(name="secure", display_name="Secure", participant_label_file="labels.txt",
         use_secure_urls=True),
]
"""
OWN_PAGES = """
class Guess(Page):
    template_name = "risk/Form.html"
    form_model, form_fields = "player", ["guess"]


def guess_max(player):
    return 3 + player.round_number


class Together(WaitPage):
    pass


class Tip(Page):
    template_name = "risk/Form.html"

    @staticmethod
    def is_displayed(player):
        return seat_view(player).is_last_round

    @staticmethod
    def before_next_page(player, timeout_happened):
        player.participant.payoff += 2


page_sequence.insert(page_sequence.index(Decision), Guess)
page_sequence.insert(page_sequence.index(Decision), Together)
page_sequence[-1] = Tip
"""
FORMS = {"Stake": {"stake": 2}, "Give": {"gift": 2}, "Guess": {"guess": 4}, "Send": {"sent": 2}}
# This seed draws the person for the role that earns 2 points when both choose 2.
AGAINST_AGENT = {"agent_seats": 1, "agent": "constant:action=2", "seed": 1}
QUICK = {"decision_seconds": 2, "reading_seconds": 4, "lobby_seconds": 2}


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def add_apps(study, settings=""):
    shutil.copytree(Path(__file__).with_name("other_apps"), study, dirs_exist_ok=True)
    (study / "short.toml").write_text('preset = "battle_of_sexes"\nrounds = 1\n')
    with (study / "settings.py").open("a") as file:
        file.write(CONFIGS + settings)


def add_own_pages(study):
    app = study / "min_effort/__init__.py"
    edit(app, "import BaseConstants,", "import Page, WaitPage, BaseConstants,")
    edit(app, "    action = ", "    guess = models.IntegerField()\n    action = ")
    edit(app, "\nvars_for_admin_report", f"{OWN_PAGES}\nvars_for_admin_report")


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    study = tmp_path_factory.mktemp("mixed")
    write_study(study)
    add_apps(study)
    add_own_pages(study)
    with Server(study) as running:
        yield running


def play(people, end="Earnings"):
    """Everyone does the usual, in turn, until all are on one page."""

    def step(person):
        screen = person.screen
        if screen.name in ("Waiting", "Share", "Everyone", "Together", "Meet"):
            person.open()
        elif screen.name != end:
            person.submit(**FORMS.get(screen.name) or screen.usual_form())
        return person.screen.name == end

    until(lambda: all([step(person) for person in people]))  # noqa: C419  (each takes a step)
    return people


def wide_export(session):
    url = f"{session.server.url}/api/export_wide?session_code={session.code}"
    return rows(requests.get(url, headers={"otree-rest-key": REST_KEY}).text)


def app_export(session, app):
    url = f"{session.server.url}/api/export_app?app={app}&session_code={session.code}"
    return rows(requests.get(url, headers={"otree-rest-key": REST_KEY}).text)


def groups_in(session, app):
    """For each round, its groups as lists of seats, in the order of their places in the group."""
    table = pd.DataFrame(app_export(session, app)).sort_values("player.id_in_group")
    seats = table["participant.id_in_session"].astype(int)
    groups = seats.groupby([table["subsession.round_number"], table["group.id_in_subsession"]])
    return [sorted(round) for _, round in groups.agg(list).groupby(level=0)]


def test_a_matching_group_goes_through_all_apps_by_itself_while_the_door_is_open(mixed):
    session = mixed.create("online", 8)
    for _ in range(2):
        play([Person(session.shared_link) for _ in range(2)])
    assert session.states().count("unclaimed") == 4
    for app in ("min_effort", "battle_of_sexes"):
        moves = rows(session.get(f"/lab/{{code}}/decisions.csv?app={app}"))
        groups = {
            (row["group"], row["treatment"], (int(row["participant"]) + 1) // 2) for row in moves
        }
        assert len(moves) == 4 and len(groups) == 2
        assert {treatment for _, treatment, _ in groups} == {"low", "high"}
    assert [row["attendance"] for row in session.export("payments")[:4]] == ["complete"] * 4
    assert wide_export(session)[0]["session.config.benefit"] == ""


def test_consent_comes_first_and_itemised_earnings_last(mixed):
    session = mixed.create("around", 2, **AGAINST_AGENT)
    person = Person(session.links[0])
    assert [person.screen.name, person.submit(consent="yes").name] == ["Consent", "Stake"]
    play([person], "Decision")
    for _ in range(2):
        person.choose(2)
    play([person], "Thanks")
    assert person.screen.element("so-far") == "$10.40"
    shown = person.submit().text
    for item in (
        "Part 1 $4.00",
        "Part 2: 4 points $0.40",
        "Other earnings $1.00",
        "payment $10.40",
    ):
        assert item in shown
    (owed,) = session.export("payments")
    itemised = [owed[f"from_{name}"] for name in ("risk", "battle_of_sexes", "closing", "other")]
    assert (itemised, owed["amount"]) == (["4.00", "0.40", "0.00", "1.00"], "10.40")
    assert 'id="total">$10.40' in session.get("/SessionPayments/{code}")
    assert 'id="owed">$10.40' in session.get("/lab/{code}")
    exported = wide_export(session)
    assert [float(row["participant.payoff"]) for row in exported] == [5.4, 0]
    assert [row["risk.1.player.stake"] for row in exported] == ["2", ""]


def test_a_further_game_without_treatments_bears_the_first_ones(mixed):
    session = mixed.create("arms_first", 4, treatment="high")
    play(seated(session.links))
    table = app_export(session, "battle_of_sexes")
    assert {row["subsession.treatment"] for row in table if row["player.source"]} == {"high"}


def test_plain_configs_work_with_or_without_a_game(mixed):
    assert play([Person(link) for link in mixed.create("plain", 2).links])
    created = mixed.request_session("alone", 1).json()
    person = Person(created["session_wide_url"])
    assert person.submit(stake=1).name == "Stake" and 'id="seat"' not in person.screen.html
    assert "player.defaults_entered" not in app_export(mixed.session(created["code"]), "risk")[0]


@pytest.mark.parametrize("config", ["pot_first", "pot_last"])
def test_nobody_waits_for_a_no_show_and_the_empty_seat_earns_nothing(mixed, config):
    session = mixed.create(config, 4, lobby_seconds=2, agent_seconds=0)
    people = play([Person(link) for link in session.links[:3]])
    assert ["member of your group was absent" in p.screen.text for p in people] == [
        False,
        False,
        True,
    ]
    assert [row["from_pot"] for row in session.export("payments")] == [
        "24.00",
        "24.00",
        "20.00",
        "0.00",
    ]
    named = re.findall(r"<li>The person in (.*?)</li>", session.get("/lab/{code}"))
    assert named == ["seat 3 was in a group with such a seat in pot, rounds 1, 2."]
    empty = wide_export(session)[3]
    assert empty["participant.defaults_entered"] == "pot.1 pot.2"
    assert float(empty["participant.payoff"]) == 0
    marks = [
        (row["player.defaults_entered"], row["group.defaults_entered"])
        for row in app_export(session, "pot")
    ]
    assert marks == [("0", "0"), ("0", "0"), ("0", "1"), ("1", "1")] * 2


@pytest.mark.parametrize("config", ["pot_first", "pot_last"])
def test_the_partners_of_no_shows_play_with_each_other(mixed, config):
    session = mixed.create(config, 6, rounds=1, lobby_seconds=1, agent_seconds=0)
    people = [Person(session.links[n]) for n in (0, 2, 4, 5)]
    for person in people:
        person.submit(consent="yes")
    play(people)
    assert [row["from_pot"] for row in session.export("payments")] == [
        "24.00", "0.00", "24.00", "0.00", "24.00", "24.00",
    ]  # fmt: skip
    assert all([5, 6] in groups for groups in groups_in(session, "pot"))
    assert not any("was absent" in person.screen.text for person in people)


def test_a_new_role_holds_for_the_whole_app_and_comes_with_its_values(mixed):
    session = mixed.create("trust", 6, rounds=1, agent_seconds=0)
    people = seated(session.links[n] for n in (0, 2, 4, 5))
    session.command("start")
    play(people)
    came = {1, 3, 5, 6}
    rounds = groups_in(session, "trust")
    assert all(len(came & set(group)) in (0, 2) for groups in rounds for group in groups)
    assert len({frozenset(group[0] for group in groups) for groups in rounds}) == 1
    assert all(5 in [group[0] for group in groups] for groups in rounds)
    paid = [row["from_trust"] for row in session.export("payments") if row["fee"] != "0.00"]
    assert sorted(paid) == ["18.00", "18.00", "6.00", "6.00"]


def test_the_partners_of_leavers_go_on_together(mixed, new_tab):
    session = mixed.create("pot_first", 4, rounds=1, agent_seconds=0, lobby_seconds=1)
    ada, bob, cem, dan = play([Person(link) for link in session.links], "Shares")
    play([ada, bob, cem, dan], "Give")
    for person in (ada, cem):
        assert person.submit(gift=2).name == "Share"
    tabs = [new_tab(person.link) for person in (ada, cem)]
    session.command("pause")  # so that both have left before anyone answers for them
    for person in (bob, dan):
        person.stop()
    session.command("resume")
    for tab in tabs:
        tab.wait_for_url("**/Shares/*")
    assert [row["from_pot"] for row in session.export("payments")] == ["24.00", "12.00"] * 2
    assert groups_in(session, "pot")[0] == [[1, 2], [3, 4]]
    assert all("members of your group were changed" in p.screen.text for p in play([ada, cem]))


def test_labels_that_an_app_sets_work_as_in_plain_otree(mixed):
    session = mixed.create("desks", 4, room="lab")
    at_desk = f"{mixed.url}/room/lab?welcome_page_ok=1&participant_label="
    people = [Person(at_desk + desk) for desk in ("a", "C")]
    for person in people:
        person.submit(consent="yes")
    session.command("release", seat=2)
    assert people[1].submit(at_desk + "C", consent="yes").name == "Student"
    people[0].submit(student="s-123")
    assert people[0].open().name == "Instructions"
    session.command("start")
    owed = [(row["id"], row["fee"]) for row in session.export("payments")]
    assert owed == [("D", "0.00"), ("C", "5.00"), ("B", "0.00"), ("s-123", "5.00")]
    assert [row["participant.label"] for row in wide_export(session)] == ["D", "C", "B", "s-123"]


def test_a_rooms_label_file_is_checked_in_any_letter_case(mixed, new_tab):
    for room, label in (("listed", "Desk3"), ("listed", "Desk1."), ("secure", "Desk1&hash=x")):
        link = f"{mixed.url}/room/{room}?welcome_page_ok=1&participant_label={label}"
        assert Person(link).screen.attribute("data-notice") == "unknown label"
    tab = new_tab(f"{mixed.url}/room/listed?participant_label=desk2")
    tab.click("button")
    tab.get_by_text("Waiting for your session").wait_for()
    session = mixed.create("plain", 2, room="listed")
    tab.click('[value="yes"]')
    until(lambda: session.export("payments")[0]["id"] == "Desk2")


@pytest.mark.parametrize("stops", [True, False])
def test_nobody_waits_for_a_leaver_who_keeps_what_they_earned(mixed, stops):
    session = mixed.create("pot_first", 2, **QUICK)
    ada, bob = play([Person(link) for link in session.links], "Shares")
    if stops:
        assert bob.stop().element("amount") == "$17.00"
    play([ada])
    assert [row["from_pot"] for row in session.export("payments")] == ["22.00", "12.00"]
    assert [row["participant.defaults_entered"] for row in wide_export(session)] == ["", "pot.2"]
    assert bob.open().element("amount") == "$17.00"


def test_an_app_that_fails_on_an_absent_seats_defaults_is_skipped(mixed):
    session = mixed.create("pot_last", 2, fragile=True, lobby_seconds=1, agent_seconds=0)
    assert play([Person(session.links[0])])
    assert "pot failed with a seat absent" in mixed.log


def test_someone_left_over_on_arrival_goes_on(mixed):
    assert play([Person(mixed.create("talk", 2, **QUICK).links[0])])


def test_what_cannot_work_is_refused_with_the_reason(mixed):
    for config, seats, settings, reason in (
        ("pot_first", 2, {"agent_seats": 1}, "pot is played in groups"),
        ("all", 3, {"group_size": 3}, "participants = 2 or 4"),
        ("plain", 2, {"runds": 3}, "Did you mean rounds?"),
    ):
        refused = mixed.request_session(config, seats, **settings)
        assert refused.status_code == 400 and reason in refused.text


def test_what_a_games_page_would_ignore_is_refused(own_study):
    settling = "\n\n    def after_all_players_arrive(group):\n        pass\n\n\nclass Outcome"
    edit(own_study / "min_effort/__init__.py", "\n\n\nclass Outcome", settling)
    edit(
        own_study / "matrix/__init__.py",
        "    form_model",
        "    timeout_seconds = 9\n    form_model",
    )
    edit(own_study / "battle_of_sexes/__init__.py", "GROUP = None", "GROUP = 2")
    found = run(own_study, "coordlab", "check", status=2).stdout
    assert "min_effort: ResultsWaitPage does not take after_all_players_arrive" in found
    assert "matrix: Decision does not take timeout_seconds. Set decision_seconds" in found
    assert "battle_of_sexes: leave PLAYERS_PER_GROUP at None" in found


def test_a_page_of_ones_own_has_its_own_time_and_its_answers_and_money_stay(mixed):
    settings = {"group_size": 2, "blocks": 1, "rounds": 2, "costs": "0", "points_per_unit": 1e5}
    session = mixed.create("min_effort", 2, decision_seconds=3, **settings)
    ada, bob = seated(session.links)
    play([ada], "Together")
    ticks = iter(range(100))
    until(lambda: ada.open() and next(ticks) > 40)
    assert bob.open().name == "Guess" and bob.screen.status["deadline"] > 1000
    play([ada, bob])
    assert {row["source"] for row in session.export("decisions")} == {"human"}
    assert [row["guess"] for row in session.export("fields")] == ["4"] * 4
    assert [row["amount"] for row in session.export("payments")] == ["7.30"] * 2


def test_a_function_sets_the_range_of_ones_own_field_anew_each_round(mixed):
    (ada,) = play([Person(mixed.create("min_effort_solo", 4).links[0])], "Guess")
    assert ada.submit(guess=5).name == "Guess"
    play([ada], "Outcome")
    play([ada], "Guess")
    assert ada.submit(guess=5).name != "Guess"


def test_a_rounds_page_comes_in_place_of_a_redirect_and_a_page_of_ones_own_does_not(mixed):
    (ada,) = play([Person(mixed.create("min_effort_solo", 4).links[0])], "Decision")
    asking = {"headers": {"x-next-page": "1"}, "allow_redirects": False, "timeout": 60}
    outcome = requests.post(ada.screen.url, {"action": 3}, **asking)
    assert outcome.status_code == 200 and "Result of round 1 of" in outcome.text
    address = urljoin(outcome.url, outcome.headers["content-location"])
    assert address == ada.open().url and outcome.headers["cache-control"] == "no-store"
    assert "/Tip/" in requests.post(address, **asking).headers["location"]


def test_a_wait_page_of_ones_own_does_not_wait_for_agents(mixed):
    assert play([Person(mixed.create("min_effort_solo", 4, blocks=1, rounds=2).links[0])])


def test_browsers_play_other_apps_and_both_games(mixed, new_tab):
    session = mixed.create("talk", 2, rounds=1)
    people = play([Person(link) for link in session.links], "Survey")
    tabs = [new_tab(person.link) for person in people]
    for tab in tabs:
        tab.click("button.otree-btn-next")
    for tab in tabs:
        tab.wait_for_selector("#speak")
        tab.get_by_text("Stop taking part").wait_for()
    for tab in tabs:
        tab.click("#speak")
    assert [tab.inner_text("#amount")[0] for tab in tabs] == ["$", "$"]

    (person,) = play([Person(mixed.create("around", 2, agent_seats=1).links[0])], "Thanks")
    tab = new_tab(person.link)
    tab.get_by_role("button", name="Next").click()
    tab.wait_for_selector("#amount")


def test_browser_bots(mixed, new_tab):
    admin = new_tab(re.search(r"http\S+/enter\S+", mixed.log)[0])
    admin.goto(urljoin(admin.url, "/demo/bots_in_browsers"))
    admin.wait_for_url("**/SessionStartLinks/*")
    session = mixed.session(admin.url.split("/")[-1])
    for tab in [new_tab(link) for link in session.links]:
        tab.wait_for_selector("#amount")
    assert len(session.export("decisions")) == 4


def test_bots_play_the_whole_sequence_and_the_report_reads_its_wide_export(own_study):
    add_apps(own_study)
    assert "PROBLEM" not in run(own_study, "coordlab", "check").stdout
    run(own_study, "otree", "test", "all", "--export", "out")
    wide = pd.read_csv(own_study / "out/all_apps_wide.csv")
    assert wide["closing.1.player.remark"].tolist() == ["none"] * 4
    assert len(pd.read_csv(own_study / "out/battle_of_sexes_custom.csv")) == 4
    run(
        own_study,
        "coordlab",
        "report",
        "out/all_apps_wide.csv",
        "--app",
        "min_effort",
        "--out",
        "r",
    )

    with (own_study / "settings.py").open("a") as file:
        file.write('SESSION_CONFIGS[-5]["agent_seats"] = 1\nSESSION_CONFIGS[-2]["sed"] = 1\n')
    found = run(own_study, "coordlab", "check", status=2).stdout
    assert "is played in groups" in found and "Did you mean seed?" in found


def test_bots_that_never_reach_the_game_fail(own_study):
    add_apps(own_study)
    edit(own_study / "risk/tests.py", 'yield Stake, {"stake": 2}', "yield from ()")
    assert "'page': 'Stake'" in run(own_study, "otree", "test", "around", status=1).stderr


def test_points_are_converted_and_a_session_keeps_its_currency(own_study):
    add_apps(own_study, "USE_POINTS = True\n")
    with Server(own_study) as server:
        rate = {"real_world_currency_per_point": 0.025}
        session = server.create("around", 2, **AGAINST_AGENT, **rate)
        (person,) = play([Person(session.links[0])], "Decision")
        for _ in range(2):
            person.choose(2)
        assert play([person])[0].screen.element("amount") == "$5.53"
        assert float(wide_export(session)[0]["participant.payoff"]) == 4 + 16 + 1
        server.kill()
        edit(own_study / "settings.py", '"USD"', '"EUR"')
        server.start()
        assert person.open().element("amount") == "$5.53"
        assert session.export("payments")[0]["currency"] == "USD"
