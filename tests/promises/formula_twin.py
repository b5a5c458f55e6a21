"""Plays a formula game again, with other hidden draws and answers.

Every second person gives other answers wherever the rest cannot tell, and always in the last round.
In half of the twins, a draw that some seat may not see at once comes out otherwise too. The game's
own `Rules` then say up to which page each person's two sessions must be the same.
"""

import math
import re

from tests.promises import twin
from tests.promises.people import possible_answers
from tests.promises.record import RENAMED


def twin_design(design):
    changed = twin.twin_design(design)
    hidden = [draw.name for draw in design["rules"].draws if draw.shown != "before" or draw.to]
    return with_other_draws(changed, hidden[-1]) if hidden and design["seed"] % 2 else changed


def with_other_draws(value, name):
    """A draw's numbers follow from its name. So this renames it, and keeps its label."""
    if isinstance(value, dict):
        value = (
            value | {name: value[name] | {"label": name.capitalize()}} if name in value else value
        )
        return {with_other_draws(k, name): with_other_draws(v, name) for k, v in value.items()}
    if isinstance(value, list):
        return [with_other_draws(each, name) for each in value]
    return re.sub(rf"\b{name}\b", name + RENAMED, value) if isinstance(value, str) else value


def other_answers(session):
    """The `reconsider` function for the people of this session's twin."""
    diaries = {diary.number: diary for diary in session.readers}

    def reconsider(person, page, answer):
        if not twin.is_changed(person.number) or person.number not in diaries:
            return answer
        diary = diaries[person.number]
        record, place = session.set_of(diary), diary.terms.place_of(page)
        for row in (row for row in record.own_moves(diary) if row.place == place):
            others = (each for each in possible_answers(page) if each != answer)
            return next((each for each in others if _suits(record, row, page.field, each)), answer)
        return answer

    return reconsider


def _suits(record, row, name, answer):
    """Whether the same seats are asked after this other answer, and the round looks the same."""
    played = record.played(row)
    changed = played.with_answer(name, int(row["seat"]), answer)
    if _questions(changed) != _questions(played):
        return False
    watchers = [
        int(each["seat"]) for each in record.others(row) if not twin.is_changed(each.number)
    ]
    looks_the_same = all(changed.view(seat) == played.view(seat) for seat in watchers)
    return looks_the_same or row.place == twin.last_place(record)


def _questions(played):
    return [played.questions(seat) for seat in played.rules.seats]


def before_any_difference(record, diary):
    """The visits before the first page on which this person may rightly see a difference."""
    twins = {(row.place, row.number): row for row in record.twin.decisions}
    rounds = {
        row.place: (record.played(row), record.twin.played(twins[key]), int(row["seat"]))
        for row in record.decisions
        if row.number == diary.number and (key := (row.place, row.number)) in twins
    }
    differing = [place for place, (a, b, seat) in rounds.items() if a.view(seat) != b.view(seat)]
    until, visits = _same_pace_until(record, twins), []
    for visit in diary.visits:
        page = visit.page
        if page.name in ("Earnings", "Survey") or visit.closed_at >= until:
            break
        if "ound " in page.title and any(map(str.isdigit, page.title)):
            place = diary.terms.place_of(page)
            # Nothing is stored of a round that was lost, so nobody can say what it had to hide.
            if place not in rounds or any(earlier < place for earlier in differing):
                break
            if _may_differ(page, *rounds[place]):
                break
        visits.append(visit)
    return visits


def _may_differ(page, first, second, seat):
    if page.field:
        return first.view(seat, page.field) != second.view(seat, page.field)
    if page.name == "Outcome":
        return first.view(seat) != second.view(seat)
    return first.shown_while_waiting(seat) != second.shown_while_waiting(seat)


def _same_pace_until(record, twins):
    """Once other seats are asked, in any group, people wait for other lengths of time."""
    places = [
        row.place
        for row in record.decisions
        if not (other := twins.get((row.place, row.number)))
        or _questions(record.played(row)) != _questions(record.twin.played(other))
    ]
    # In a round that was lost, nothing shows whether the same seats were asked.
    places += [
        row.place
        for row in record.absences
        if any(stage.when for stage in record.settings_of(row)["rules"].stages)
    ]
    return min((record.began(place) for place in places), default=math.inf)
