"""Takes seats that have no browser through other apps, so that nobody waits for them without end.

Such a seat stays where it is until a person waits for nobody else. It then skips the apps that
have no wait page, and its pages in the others time out, as under oTree's "advance slowest".
"""

import logging
from typing import Any

from otree import settings
from otree.api import Page, WaitPage
from otree.database import db
from otree.models import Participant

from coordlab.engine.positions import Activity, Phase
from coordlab.engine.seats import Seat
from coordlab.lab.otree_compat.reach import Original, replace, require, wrap
from coordlab.lab.storage import defaults
from coordlab.lab.storage.state import lab
from coordlab.lab.storage.stored import Stored
from coordlab.lab.web import navigation

logger = logging.getLogger("coordlab")


def install() -> None:
    replace(settings, "PARTICIPANT_FIELDS", [*settings.PARTICIPANT_FIELDS, defaults.FIELD])
    require(WaitPage, "_group_or_subsession", "_is_displayed")
    require(Participant, "_get_page_instance", "_submit_current_page", "_get_current_player")
    wrap(WaitPage, "_get_participants_for_this_waitpage", _those_who_play)


def release_waiters(stored: Stored) -> None:
    """Do what can be done for each person who is held up on a page of the study's own."""
    for seat in stored.live.roster.people:
        if seat.bot or seat.left or not seat.present(lab.clock()):
            continue
        if seat.activity is Activity.OTHER_WAIT and not _released(stored, seat):
            return
        if seat.position.phase is Phase.OUTSIDE and _page_class(stored, seat).live_method:
            _watch_live_page(stored, seat)


def _page_class(stored: Stored, seat: Seat) -> Any:
    if seat.activity is not Activity.OTHER_PAGE or not seat.position.index:
        return WaitPage
    pages, first = stored.layout.apps[seat.position.part].pages, stored.layout.first_index
    return pages[(seat.position.index - first[seat.position.part]) % len(pages)]


def _released(stored: Stored, seat: Seat) -> bool:
    """False if the app failed on an absent seat's defaults. The person then skips the rest."""
    try:
        _release(stored, stored.participant(seat), seat.heard_at)
        lab.store.save(stored)
        db.commit()
    except Exception:
        name = stored.layout.apps[seat.position.part].name
        logger.exception("%s failed with a seat absent. P%d skips the rest.", name, seat.number)
        db.rollback()
        lab.store.forget(stored.code)
        stored = lab.store.opened(stored.code)
        _skip_app(stored, stored.participant(seat))
        return False
    return True


def _release(stored: Stored, waiter: Participant, heard_at: float) -> None:
    page, index = waiter._get_page_instance(), waiter._index_in_pages
    members = list(page._get_participants_for_this_waitpage(page._group_or_subsession))
    missing = [member for member in members if member._index_in_pages < index]
    for seat in map(stored.seat_of, missing):
        seat.awaited_at = max(seat.awaited_at, heard_at)
    if not all(stored.seat_of(member).absent for member in missing):
        return
    if page.group_by_arrival_time:
        if lab.clock() > stored.seat_of(waiter).due and not waiter._gbat_grouped:
            _skip_app(stored, waiter)
        return
    for member in missing:
        _walk(stored, member, index, heard_at)
    if all(member._index_in_pages >= index for member in missing):
        page.get()


def _walk(stored: Stored, absent: Participant, target: int, heard_at: float) -> None:
    absent.initialize(None)
    seat = stored.seat_of(absent)
    seat.worked = True
    while (index := absent._index_in_pages) < target:
        app = stored.layout.apps[stored.layout.position(index).part]
        page = absent._get_page_instance()
        if app.is_game or not app.wait_pages or getattr(page, "group_by_arrival_time", False):
            _skip_app(stored, absent)
        elif isinstance(page, WaitPage):
            _release(stored, absent, heard_at)
        elif page._is_displayed():
            if round := mark_defaults(stored, absent):
                seat.defaulted = tuple(dict.fromkeys((*seat.defaulted, round)))
            absent._submit_current_page()
        else:
            page._increment_index_in_pages()
        if absent._index_in_pages == index:
            return


def mark_defaults(stored: Stored, participant: Participant) -> str:
    """Record that the computer is about to answer the participant's page for them.

    Returns the name of the round, or "" if the page asks for nothing.
    """
    page = participant._get_page_instance()
    if not isinstance(page, Page) or not (page.has_form() or page.live_method):
        return ""
    if hasattr(page, "_phase") or not page._is_displayed():
        return ""
    round = defaults.round_name(page.player.get_folder_name(), page.round_number)
    defaults.mark(participant, round)
    # In an app without a wait page or a live page, one player's answers do not reach the others.
    app = stored.layout.apps[stored.layout.position(participant._index_in_pages).part]
    interacts = not app.is_game and (app.wait_pages or any(each.live_method for each in app.pages))
    for other in page.player.get_others_in_group() if interacts else ():
        seat = stored.seat_of(other.participant)
        seat.met_defaults = True
        seat.met_defaults_in = tuple(dict.fromkeys((*seat.met_defaults_in, round)))
    return round


def _skip_app(stored: Stored, participant: Participant) -> None:
    part = stored.layout.position(participant._index_in_pages).part
    participant.is_on_wait_page = False
    navigation.go_to(stored, participant, stored.layout.first_index[part + 1])
    navigation.go_on(stored, participant)


def _watch_live_page(stored: Stored, seat: Seat) -> None:
    """A live page may wait for a partner's message. With a partner absent, it gets a countdown."""
    participant = stored.participant(seat)
    players = participant._get_current_player().get_others_in_group()
    others = [stored.seat_of(player.participant) for player in players]
    for other in others:
        if not other.present(lab.clock()):
            other.awaited_at = max(other.awaited_at, seat.heard_at)
    if any(other.absent for other in others):
        seat.awaited_at = seat.heard_at
        if seat.away:
            stored.live.visit(seat)
            if participant._get_page_instance().has_form():
                mark_defaults(stored, participant)
            participant._submit_current_page()


def _those_who_play(original: Original, page: Any, group_or_subsession: Any) -> Any:
    """A wait page that a study adds to a game does not wait for seats in which an agent moves."""
    members = original(page, group_or_subsession)
    stored = lab.store.find(page.participant._session_code)
    play = stored and stored.live.play_at(stored.layout.position(page._index_in_pages).part)
    if not stored or not play:
        return members
    return [
        member
        for member in members
        if member is page.participant or play.group_waits_for(stored.seat_of(member))
    ]
