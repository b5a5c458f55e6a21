"""Moves absent seats through a study's other apps, so that nobody waits for them without end.

An absent seat stays where it is until a participant is waiting for absent seats only. It then skips
the apps that have no wait page. In the others its pages time out, as under "Advance slowest".
"""

import logging
from collections.abc import Iterable

from otree.api import BaseGroup, BaseSubsession, Page, WaitPage
from otree.database import db
from otree.models import Participant

from coordlab.engine.positions import Activity, Phase
from coordlab.engine.seats import Seat
from coordlab.lab.otree_compat.pages import awaited_by, index_of, is_displayed, skip
from coordlab.lab.otree_compat.participants import (
    current_page,
    current_player,
    has_group_by_arrival,
    page_index,
    session_code,
    submit_as_timeout,
)
from coordlab.lab.otree_compat.patching import Original, wrap
from coordlab.lab.otree_compat.table import Patch
from coordlab.lab.storage import defaults
from coordlab.lab.storage.state import lab
from coordlab.lab.storage.stored import Stored
from coordlab.lab.web import navigation

logger = logging.getLogger("coordlab")


def install() -> None:
    wrap(Patch.WAIT_PAGE_MEMBERS, _those_who_play)


def release_waiters(stored: Stored) -> None:
    """Help on each person who waits for absent seats on a wait page or live page of the study."""
    for seat in stored.live.roster.people:
        if seat.bot or seat.left or not seat.present(lab.clock()):
            continue
        if seat.activity is Activity.OTHER_WAIT and not _released(stored, seat):
            return
        if seat.position.phase is Phase.OUTSIDE and _is_on_live_page(stored, seat):
            _watch_live_page(stored, seat)


def _is_on_live_page(stored: Stored, seat: Seat) -> bool:
    if seat.activity is not Activity.OTHER_PAGE or not seat.position.index:
        return False
    pages, first = stored.layout.apps[seat.position.part].pages, stored.layout.first_index
    return bool(pages[(seat.position.index - first[seat.position.part]) % len(pages)].live_method)


def _released(stored: Stored, seat: Seat) -> bool:
    """Return False if the app fails on default answers. The person then skips the rest of it."""
    try:
        _release(stored, stored.participant(seat), seat.heard_at)
        lab.store.save(stored)
        db.commit()
    except Exception:
        name = stored.layout.apps[seat.position.part].name
        logger.exception(
            "%s failed with a seat absent. P%d skips the rest of it.", name, seat.number
        )
        db.rollback()
        lab.store.forget(stored.code)
        stored = lab.store.opened(stored.code)
        _skip_app(stored, stored.participant(seat))
        return False
    return True


def _release(stored: Stored, waiter: Participant, heard_at: float) -> None:
    """Bring the absent members to this wait page, unless a person is still to come."""
    page, index = current_page(waiter), page_index(waiter)
    members = awaited_by(page)
    missing = [member for member in members if page_index(member) < index]
    for seat in map(stored.seat_of, missing):
        seat.awaited_at = max(seat.awaited_at, heard_at)
    if not all(stored.seat_of(member).absent for member in missing):
        return
    if page.group_by_arrival_time:
        if lab.clock() > stored.seat_of(waiter).due and not has_group_by_arrival(waiter):
            _skip_app(stored, waiter)
        return
    for member in missing:
        _walk(stored, member, index, heard_at)
    if all(page_index(member) >= index for member in missing):
        page.get()


def _walk(stored: Stored, absent: Participant, target: int, heard_at: float) -> None:
    """Move an absent seat on until it reaches the page with the index `target`, or has to wait."""
    absent.initialize(None)
    seat = stored.seat_of(absent)
    seat.worked = True
    while (index := page_index(absent)) < target:
        app = stored.layout.apps[stored.layout.position(index).part]
        page = current_page(absent)
        if app.is_game or not app.wait_pages or getattr(page, "group_by_arrival_time", False):
            _skip_app(stored, absent)
        elif isinstance(page, WaitPage):
            _release(stored, absent, heard_at)
        elif is_displayed(page):
            if round := mark_defaults(stored, absent):
                seat.defaulted = tuple(dict.fromkeys((*seat.defaulted, round)))
            submit_as_timeout(absent)
        else:
            skip(page)
        if page_index(absent) == index:
            return


def mark_defaults(stored: Stored, participant: Participant) -> str:
    """Record that the computer is about to answer the participant's page for them.

    Returns the name of the round, or "" if the page asks for nothing.
    """
    page = current_page(participant)
    if not isinstance(page, Page) or not (page.has_form() or page.live_method):
        return ""
    if hasattr(page, "_phase") or not is_displayed(page):
        return ""
    round = defaults.round_name(page.player.get_folder_name(), page.round_number)
    defaults.mark(participant, round)
    # In an app without a wait page or a live page, one player's answers do not reach the others.
    app = stored.layout.apps[stored.layout.position(page_index(participant)).part]
    interacts = not app.is_game and (app.wait_pages or any(each.live_method for each in app.pages))
    for other in page.player.get_others_in_group() if interacts else ():
        seat = stored.seat_of(other.participant)
        seat.met_defaults = True
        seat.met_defaults_in = tuple(dict.fromkeys((*seat.met_defaults_in, round)))
    return round


def _skip_app(stored: Stored, participant: Participant) -> None:
    part = stored.layout.position(page_index(participant)).part
    participant.is_on_wait_page = False
    navigation.go_to(stored, participant, stored.layout.first_index[part + 1])
    navigation.go_on(stored, participant)


def _watch_live_page(stored: Stored, seat: Seat) -> None:
    """A live page may wait for a partner's message, so it gets a countdown if one is absent."""
    participant = stored.participant(seat)
    players = current_player(participant).get_others_in_group()
    others = [stored.seat_of(player.participant) for player in players]
    for other in others:
        if not other.present(lab.clock()):
            other.awaited_at = max(other.awaited_at, seat.heard_at)
    if any(other.absent for other in others):
        seat.awaited_at = seat.heard_at
        if seat.away:
            stored.live.visit(seat)
            if current_page(participant).has_form():
                mark_defaults(stored, participant)
            submit_as_timeout(participant)


def _those_who_play(
    original: Original, page: WaitPage, group_or_subsession: BaseGroup | BaseSubsession
) -> Iterable[Participant]:
    """A wait page that a study adds to a game waits only for the people of one's own cohort."""
    members = original(page, group_or_subsession)
    stored = lab.store.find(session_code(page.participant))
    if not stored:
        return members
    live, own = stored.live, stored.seat_of(page.participant)
    if not (play := live.play_at(own, stored.layout.position(index_of(page)).part)):
        return members
    return [
        member
        for member in members
        if (seat := stored.seat_of(member)).cohort == own.cohort
        if seat is own or play.group_waits_for(seat)
    ]
