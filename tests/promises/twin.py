"""Plays a session again, with changes that some of its people must not be able to notice.

Every second person makes other guesses, and other choices wherever the feedback hides them. In the
last round they make other choices in any case. The second treatment has other settings, whether
it is played or not. For formula games, see `formula_twin.py`.
"""

import copy
from itertools import takewhile

from tests.promises.arithmetic import ranked
from tests.promises.designs import ARMS, deals_arms
from tests.promises.people import possible_answers


def twin_design(design):
    twin = copy.deepcopy(design)
    if deals_arms(twin):  # these changes leave the pace of its people as it was
        twin["treatments"][ARMS[1]] |= {"cash_unit": 0.37, "history": not design["history"]}
    elif "treatments" in twin:
        twin["treatments"][ARMS[1]] = {"points_per_unit": 8642, "decision_seconds": 9753}
    return twin


def is_changed(number):
    return number % 2 == 0


def last_place(record):
    return max((row.place for row in record.decisions), default=None)


def other_answers(session):
    """The `reconsider` function for the people of this session's twin."""
    diaries = {diary.number: diary for diary in session.readers}

    def reconsider(person, page, answer):
        if not is_changed(person.number) or page.field == "message" or person.number not in diaries:
            return answer
        record = session.set_of(diaries[person.number])
        place = diaries[person.number].terms.place_of(page)
        others = [each for each in possible_answers(page) if each != answer]
        row = next((r for r in record.own_moves(diaries[person.number]) if r.place == place), None)
        feedback = record.settings_of(row)["feedback"] if row else "all"
        if page.field == "belief" or feedback == "none" or place == last_place(record):
            return others[0]
        if feedback == "all":
            return answer
        actions = [answer, *(other.action for other in record.others(row))]
        shown = ranked(page.payoff_tables[0].rank, actions)[0]
        return next((each for each in others if (each - shown) * (answer - shown) > 0), answer)

    return reconsider


def before_any_difference(record, diary):
    """The visits before the last round's result. That and all later pages may rightly differ."""

    def is_earlier(visit):
        page = visit.page
        if page.name == "Outcome":
            return diary.terms.place_of(page) != last_place(record)
        return page.name != "Earnings"

    return list(takewhile(is_earlier, diary.visits))
