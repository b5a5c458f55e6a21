"""The sentences that depend on how a session went, read from a real server's pages."""

import re

from tests.support.person import Person, seated
from tests.support.reader import cells, rows

PAIR = {"group_size": 2, "agent_seconds": 0, "seed": 1}
ALONE = PAIR | {"absent": "end_group"}


def test_a_blocks_page_shows_the_table_that_the_group_then_plays(server):
    blocks = "[{}, {regroup = false, beliefs = true}, {}, {}, {}]"
    session = server.create("min_effort", 4, rounds=1, blocks=blocks, costs="50, 990", **PAIR)
    people, said = seated(session.links), set()
    tables = [cells(person.go_to("Decision").html) for person in people]
    for block in range(2, 6):
        for person in people:
            person.choose(3)
        for index, person in enumerate(people):
            page, before = person.go_to("NewRules"), tables[index]
            tables[index] = cells(person.go_to("Decision").html)
            assert cells(page.html) == tables[index]
            if block > 3:
                assert ("is a different one" in page.text) == (before != tables[index])
                said.add("is a different one" in page.text)
    assert said == {True, False}


def test_earnings_list_guesses_with_the_truth_and_lost_rounds_without_practice(server):
    blocks = "[{rounds = 2, paid = false}, {rounds = 3, beliefs = true}]"
    settings = ALONE | {"blocks": blocks, "costs": "500", "belief_prize": 70}
    session = server.create("min_effort", 2, **settings)
    stayer, leaver = seated(session.links)
    for _ in range(3):
        stayer.choose(2)
        leaver.choose(5)
    leaver.stop()
    lost = stayer.go_to("RoundsLost")
    assert rows(lost.html, "history")[1:] == [["2", "2†", "6,450"], ["2", "3†", "6,450"]]
    earnings = stayer.go_to("Earnings")
    assert rows(earnings.html, "history")[3:] == [
        ["2", "1", "6,950", "7", "5", "0", "Yes"],
        ["2", "2†", "6,450", "–", "–", "–", "Yes"],
        ["2", "3†", "6,450", "–", "–", "–", "Yes"],
    ]
    assert earnings.element("points") == "19,850" and "given points for: 2." in earnings.text


def test_a_leaver_sees_only_their_own_rounds_and_their_own_draw(server):
    settings = PAIR | {"rounds": 2, "blocks": 2, "continuation": 0.8, "pay": "random_block"}
    session = server.create("battle_of_sexes", 2, agent_seats=1, **settings)
    (person,) = seated(session.links[:1])
    person.choose(1)
    warning = person.client.get(re.search(r".*/p/\w+", person.screen.url)[0] + "/stop").text
    assert "One block is then drawn for you alone" in warning
    person.stop()
    session.command("end")
    earnings = person.reload()
    assert len(rows(earnings.html, "history")) == 2 and "your group: 1 of 1." in earnings.text
    assert earnings.element("amount") == "$" + session.export("payments")[0]["amount"]


def test_a_leaver_is_told_while_their_last_round_may_still_pay(server):
    stayer, leaver = seated(server.create("battle_of_sexes", 2, **PAIR).links)
    leaver.choose(1)
    assert "may still change" in leaver.stop().text
    stayer.choose(1)
    assert "may still change" not in leaver.reload().text
    assert leaver.screen.element("points") in ("1", "2")


def test_a_finisher_who_stops_on_the_survey_is_complete(server):
    session = server.create("battle_of_sexes", 2, agent_seats=1, rounds=1)
    person = Person(session.links[0])
    person.go_to("Survey")
    assert "You have stopped" not in person.stop().text
    assert session.export("payments")[0]["attendance"] == "complete"


def test_fixed_roles_keep_their_favourite_colour(server):
    session = server.create("battle_of_sexes", 6, roles="fixed", blocks=4, rounds=1, **PAIR)
    people, tables = seated(session.links), []
    for _ in range(4):
        tables.append([cells(person.go_to("Decision").html) for person in people])
        for person in people:
            person.choose(1)
    assert tables == tables[:1] * 4


def test_each_person_is_told_their_role_in_an_asymmetric_matrix(server):
    settings = {"payoffs_2": "[[1, 2], [3, 4]]", "matching_group": "", "seed": 1}
    people = seated(server.create("stag_hunt", 2, **settings).links)
    pages = [person.go_to("Decision") for person in people]
    told = {re.search(r"You have role (\d)", page.text)[1]: cells(page.html) for page in pages}
    assert (told["1"]["A", "A"], told["2"]["A", "A"]) == ([45, 1], [1, 45])


def test_people_are_told_when_too_few_came_for_a_matching_group(server):
    session = server.create("stag_hunt", 8, absent="end_group", lobby_seconds=1)
    person = Person(session.links[0])
    assert "Only whole sets of 8 participants start" in person.go_to("Instructions").text
    assert "Too few people were ready" in person.go_to("Earnings").text


def test_someone_whose_partner_stops_is_not_told_that_they_were_late(server):
    stayer, leaver = seated(server.create("min_effort", 2, **ALONE).links)
    stayer.go_to("Decision")
    leaver.stop()
    page = stayer.submit(action=3)
    assert page.name == "RoundsLost" and "came too late" not in page.text


def test_an_end_during_practice_names_no_draw(server):
    settings = {"blocks": "[{paid = false}, {}]", "pay": "random_round", "agent_seats": 1}
    session = server.create("battle_of_sexes", 2, **settings)
    person = Person(session.links[0])
    person.choose(1)
    session.command("end")
    earnings = person.go_to("Earnings").text
    assert "only practice rounds" in earnings and "was drawn" not in earnings


def test_a_leaver_is_not_told_of_agents_while_their_group_plays_on(server):
    session = server.create("battle_of_sexes", 2, **PAIR)
    stayer, leaver = seated(session.links)
    stayer.choose(1)
    leaver.choose(1)
    assert "an agent was among" not in leaver.stop().text
    session.command("end")
    assert "an agent was among the others in your group: 0 of 1" in leaver.reload().text
