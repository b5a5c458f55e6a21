"""Changes the groups of a study's other apps, so that people play with people.

A person whose group has an absent member takes the place of an absent member of another group.
Otherwise the groups stay as the app made them.
"""

import re
from collections import defaultdict
from functools import cache
from pathlib import Path

from otree.api import BaseGroup, BasePlayer, WaitPage
from otree.channels.utils import group_wait_page_name, sync_group_send
from otree.common import get_models_module
from otree.export import get_fields_for_csv

from coordlab.engine.exchanges import best_exchange
from coordlab.engine.seats import Seat
from coordlab.engine.session import LiveSession
from coordlab.lab.otree_compat.rows import ROLE
from coordlab.lab.storage import defaults
from coordlab.lab.storage.layout import App, Layout

_OTREES_FIELDS = {"id_in_group", "role", "payoff", "id_in_subsession"}
_ROLE_WORDS = re.compile(r"id_in_group|get_player_by_|\brole\b|_ROLE\b|\bROLE_|_role\b")


class Regrouper:
    """Looks after the groups of one app in one session."""

    def __init__(self, live: LiveSession, layout: Layout, part: int, seats: dict[int, int]) -> None:
        """`seats` gives the seat number for each id of oTree's Participant table."""
        self._live, self._layout, self._part, self._numbers = live, layout, part, seats
        self._app = layout.apps[part]
        self._player = get_models_module(self._app.name).Player
        self._asked = {
            name for page in self._app.pages for name in getattr(page, "form_fields", ())
        }
        self._done_for: tuple[frozenset[int], int] | None = None

    @staticmethod
    def is_needed(app: App) -> bool:
        """Under `group_by_arrival_time`, oTree itself makes groups of those who are there."""
        by_arrival = any(page.group_by_arrival_time for page in app.wait_pages)
        return not app.is_game and not by_arrival and _meeting_page(app) is not None

    def update(self) -> bool:
        """Regroup if anybody's absence has changed. Return whether a group was changed."""
        live = self._live
        absent = frozenset(number for number, seat in live.seats.items() if seat.absent)
        if len(absent) < 2:
            self._done_for = None
            return False
        # Someone who is absent from an earlier game may yet return, so we wait until it is over.
        near = [
            seat
            for seat in live.roster.people
            if seat.expected
            if all(play.done(seat) for play in live.plays_of(seat) if play.part < self._part)
        ]
        if not near:
            return False
        state = absent, self._chances_to_shuffle(max(seat.position.index for seat in near))
        if state == self._done_for:
            return False
        self._done_for, changed = state, False
        for round_number in range(1, self._app.rounds + 1):
            if all(
                self._has_met(seat, round_number) for seat in live.roster.people if seat.expected
            ):
                continue
            while pair := best_exchange(
                self._open_groups(round_number), self._is_absent, self._cost
            ):
                changed = True
                self._exchange(*pair)
        return changed

    def _chances_to_shuffle(self, index: int) -> int:
        """Count the wait pages for all groups before this page. An app may regroup on those."""
        pages, first = self._app.pages, self._layout.first_index[self._part]
        passed = range(min(index - first, len(pages) * self._app.rounds))
        return sum(getattr(pages[n % len(pages)], "wait_for_all_groups", False) for n in passed)

    def _open_groups(self, round_number: int) -> list[list[BasePlayer]]:
        """Return the groups that have both people and absent members, and have not yet met."""
        groups = defaultdict[int, list[BasePlayer]](list)
        model = self._player
        players = model.objects_filter(
            model.participant_id.in_(self._numbers), round_number=round_number
        )
        for player in players.order_by(model.group_id, model.id_in_group):
            groups[player.group_id].append(player)
        return [
            members
            for members in groups.values()
            if len(set(map(self._is_absent, members))) == 2
            if not any(self._has_met(self._seat(player), round_number) for player in members)
        ]

    def _has_met(self, seat: Seat, round_number: int) -> bool:
        """Whether this member's answers in the round may already have reached the others."""
        meeting = _meeting_page(self._app)
        assert meeting is not None
        may_leave_it = not seat.absent and issubclass(self._app.pages[meeting], WaitPage)
        has_defaults = defaults.round_name(self._app.name, round_number) in seat.defaulted
        first_too_late = self._first_page(round_number) + meeting + may_leave_it
        return has_defaults or seat.position.index >= first_too_late

    def _cost(self, person: BasePlayer, absent: BasePlayer) -> int | None:
        """Someone who has begun the app may know their role and values, and so must keep them."""
        changes_role = self._changes_role(person, absent)
        changes_values = self._differ(person, absent) or self._differ(person.group, absent.group)
        if self._have_begun(person, absent) and (
            changes_role or changes_values or self._would_mix_up_answers(person, absent)
        ):
            return None
        return 4 * changes_role + 2 * changes_values + (person.id_in_group != absent.id_in_group)

    def _changes_role(self, person: BasePlayer, absent: BasePlayer) -> bool:
        return person.id_in_group != absent.id_in_group and _has_roles(self._app.name)

    def _differ(self, own: BasePlayer | BaseGroup, other: BasePlayer | BaseGroup) -> bool:
        """Whether the app has set the other row up differently, as with a treatment."""
        return any(
            value is not None and value != own.field_maybe_none(name)
            for name, value in _values(other).items()
            if name not in self._asked
        )

    def _would_mix_up_answers(self, person: BasePlayer, absent: BasePlayer) -> bool:
        """An answer that a form wrote in the Group row cannot move with whoever gave it."""
        return any(
            self._seat(player).position.index > self._first_page(player.round_number)
            and any(_values(player.group).get(name) is not None for name in self._asked)
            for player in (person, absent)
        )

    def _exchange(self, person: BasePlayer, absent: BasePlayer) -> None:
        seat, first, last = self._seat(person), person.round_number, self._app.rounds
        have_begun, old_group = self._have_begun(person, absent), person.group_id
        if have_begun and first > 1:
            for player in (*person.group.get_players(), *absent.group.get_players()):
                self._seat(player).regrouped = True
        names = ["group", "group_id", "id_in_group", ROLE]
        # What `creating_session` wrote in a Player row, such as a buyer's value, suits the place.
        names += [] if have_begun else _values(person)
        pairs = list(zip(person.in_rounds(first, last), absent.in_rounds(first, last), strict=True))
        # A new role holds to the end of the app, and so do new partners if the old ones did.
        if not self._changes_role(person, absent):
            pairs = [pair for pair in pairs if _members(*pair) == _members(person, absent)]
        for pair in pairs:
            held = [{name: player.field_maybe_none(name) for name in names} for player in pair]
            for player, values in zip(pair, reversed(held), strict=True):
                for name, value in values.items():
                    setattr(player, name, value)
        # An open wait page listens for news of the old group. This makes it load again.
        channel = group_wait_page_name(person.session_id, seat.position.index, old_group)
        sync_group_send(group=channel, data={"status": "ready"})

    def _have_begun(self, *players: BasePlayer) -> bool:
        return any(self._seat(player).position.index >= self._first_page(1) for player in players)

    def _first_page(self, round_number: int) -> int:
        return self._layout.first_index[self._part] + (round_number - 1) * len(self._app.pages)

    def _seat(self, player: BasePlayer) -> Seat:
        return self._live.seats[self._numbers[player.participant_id]]

    def _is_absent(self, player: BasePlayer) -> bool:
        return self._seat(player).absent


def _meeting_page(app: App) -> int | None:
    """Return the place in the page sequence at which a group's members first affect each other."""
    for_all = [n for n, page in enumerate(app.pages) if getattr(page, "wait_for_all_groups", False)]
    in_groups = [
        n
        for n, page in enumerate(app.pages)
        if n not in for_all and (page in app.wait_pages or page.live_method)
    ]
    return min(in_groups, default=max(for_all, default=None))


@cache
def _has_roles(app: str) -> bool:
    """Whether the app's code or templates ever ask for a member's place in the group."""
    folder = Path(get_models_module(app).__file__).parent
    files = [path for path in folder.rglob("*") if path.suffix in (".py", ".html", ".js")]
    sources = (path.read_text("utf-8", "replace") for path in files if path.name != "tests.py")
    return any(map(_ROLE_WORDS.search, sources))


def _members(*players: BasePlayer) -> list[set[int]]:
    return [{member.participant_id for member in player.group.get_players()} for player in players]


def _values(row: BasePlayer | BaseGroup) -> dict[str, object]:
    """Return the fields that the app itself has defined."""
    names = [name for name in get_fields_for_csv(type(row)) if name not in _OTREES_FIELDS]
    return {name: row.field_maybe_none(name) for name in names}
