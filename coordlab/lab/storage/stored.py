"""Reads a `LiveSession` from oTree's tables, and writes its changes back.

Moves go into the games' Player rows, and everything else into `session.vars`. They are written in
the transaction of the request that caused them, which oTree commits before it answers.
"""

import math
import time
from collections.abc import Callable, Collection
from decimal import Decimal
from typing import Any

from otree import settings
from otree.common import random_chars_8
from otree.currency import Currency
from otree.database import db
from otree.models import Participant, Session

from coordlab.engine import attendance, ledger
from coordlab.engine.seats import Seat, snapshot
from coordlab.engine.session import Games, LiveSession
from coordlab.errors import InputError
from coordlab.lab.otree_compat.participants import (
    PAGE_INDEX,
    return_to_start,
    set_last_page_index,
    set_page_index,
)
from coordlab.lab.otree_compat.rows import stored_vars
from coordlab.lab.storage import formats, lookups
from coordlab.lab.storage.game_rows import GameRows
from coordlab.lab.storage.layout import Layout
from coordlab.lab.storage.regrouping import Regrouper
from coordlab.loading.changes import revised
from coordlab.texts.wording import Wording


def is_ours(session: Session) -> bool:
    return formats.KEY in stored_vars(session)


def payoff_unit(session: Session) -> float:
    """Return the money that one unit of oTree's `payoff` stands for."""
    return session.config["real_world_currency_per_point"] if settings.USE_POINTS else 1.0


class Stored:
    def __init__(self, session: Session, clock: Callable[[], float]) -> None:
        """Read a session. Nothing is written until `save`."""
        self.code, self.id, self.demo = session.code, session.id, session.is_demo
        self.layout = Layout(session.config["app_sequence"])
        self._saved = stored_vars(session)[formats.KEY]
        self.currency: str = self._saved["currency"]
        self.payoff_unit: float = self._saved["payoff_unit"]
        self.live = LiveSession.restore(self._saved, clock)
        self.live.roster.labels_travel |= self.demo
        self.used_at = clock()
        self.participant_ids: dict[int, int] = {}  # by seat's number
        self.numbers: dict[str, int] = {}  # by participant's code
        self._read_participants()
        by_id = {key: number for number, key in self.participant_ids.items()}
        self.games = [
            GameRows(self.live, index, self.layout.apps[setup.part].name, self.id, by_id)
            for index, setup in enumerate(self.live.setups[0])
        ]
        for game in self.games:
            game.read_moves()
        self._regroupers = [
            Regrouper(self.live, self.layout, part, by_id)
            for part, app in enumerate(self.layout.apps)
            if Regrouper.is_needed(app)
        ]
        self._was_over = self.live.over
        # How much of the games' money has been added to `participant.payoff`, by seat's number.
        self.credited = {number: self._credit(seat) for number, seat in self.live.seats.items()}
        self._written: dict[int, tuple[object, ...]] = {}  # each seat's last saved snapshot
        self.follow_config(session)

    @classmethod
    def create(cls, session: Session, arms: list[Games], clock: Callable[[], float]) -> "Stored":
        apps = session.config["app_sequence"]
        session.vars[formats.KEY] = LiveSession.new(arms, len(apps), clock).stored() | {
            "format": formats.FORMAT,
            "currency": settings.REAL_WORLD_CURRENCY_CODE,
            "payoff_unit": payoff_unit(session),
            "outline": Layout(apps).outline,
            "running": False,
        }
        stored = cls(session, clock)
        for game in stored.games:
            game.create()
        return stored

    @property
    def wording(self) -> Wording:
        """The words for people who have no seat, such as those at the consent form."""
        return self.live.setups[0][0].wording

    def wording_of(self, seat: Seat) -> Wording:
        """The words of a person's pages that belong to no game, such as the survey."""
        return self.live.plays_of(seat)[0].wording

    def participant(self, seat: Seat) -> Participant:
        return db.query(Participant).get(self.participant_ids[seat.number])

    def seat_of(self, participant: Participant) -> Seat:
        return self.live.seats[participant.id_in_session]

    def follow_config(self, session: Session) -> None:
        """oTree's Edit tab can change the fee and the exchange rate at any time."""
        fee = Decimal(session.config["participation_fee"])
        try:
            checked = revised(self.live.design, {"participation_fee": fee})
            self.live.change(participation_fee=checked.participation_fee)
        except InputError:  # release 0.1.0 stored whatever was typed
            self.live.change(participation_fee=ledger.NOTHING)
        self.payoff_unit = payoff_unit(session)

    @property
    def running(self) -> bool:
        return self._saved["running"]

    @property
    def seconds_since_over(self) -> float:
        """The real time since `live.over` became true. Infinite if that was not recorded."""
        return time.time() - self._saved.get("over_at", -math.inf)

    @property
    def has_unsaved_moves(self) -> bool:
        return any(play.unsaved for play in self.live.plays)

    def save(self, by: Seat | None = None) -> bool:
        """Write what has changed, and return whether anything had.

        Give `by` after a step of one seat's own. Unless that step changed the session itself, as
        a start does, the other seats are then not compared with what was last written.
        """
        regrouped = [regrouper.update() for regrouper in self._regroupers]
        live, before = self.live, self._saved
        after = before | live.stored_but_seats() | {"payoff_unit": self.payoff_unit}
        after["running"] = bool(live.running)
        after["outline"] = self.layout.outline
        was_over, self._was_over = self._was_over, live.over
        if self._was_over and not was_over:
            after["over_at"] = time.time()
        changed = self._changed_seats(before, after)
        alone = after == before and not any(regrouped)
        for seat in [by] if by and alone else live.seats.values():
            if (held := snapshot(seat)) != self._written.get(seat.number):
                self._written[seat.number] = held
                after["seats"] = list(after["seats"])
                after["seats"][seat.number - 1] = seat.stored()
                changed.add(seat.number)
        games = {game.part: game for game in self.games}
        unsaved = [play for play in live.plays if play.has_unsaved]
        if after == before and not changed and not unsaved:
            return any(regrouped)
        if after["outline"] != before["outline"]:
            self._renumber_pages()
        for play in unsaved:
            games[play.part].save(play)
        for game, was, now in zip(
            self.games, before["cohorts"][0], after["cohorts"][0], strict=True
        ):
            if any(now[key] != was[key] for key in ("own_pay_draws", "line_up")):
                game.write_schedule()
        self._write_participants(changed)
        if after != before:
            db.query(Session).get(self.id).vars[formats.KEY] = self._saved = after
        return True

    def _read_participants(self) -> None:
        rows = db.query(
            Participant.id,
            Participant.id_in_session,
            Participant.code,
            Participant.label,
            PAGE_INDEX,
        )
        renumber = self._saved["outline"] != self.layout.outline
        for key, number, code, label, index in rows.filter_by(session_id=self.id):
            self.participant_ids[number], self.numbers[code] = key, number
            seat = self.live.seats[number]
            seat.label = label or ""
            index = self.layout.renumbered(index, self._saved["outline"]) if renumber else index
            self.live.turn_page(seat, self.layout.position(index))

    def _renumber_pages(self) -> None:
        """Store each seat's new page number, after pages were added to the study or removed."""
        for seat in self.live.seats.values():
            participant = self.participant(seat)
            set_page_index(participant, seat.position.index)
            set_last_page_index(participant, self.layout.last_index)

    def _changed_seats(self, before: dict[str, Any], after: dict[str, Any]) -> set[int]:
        live = self.live
        ends = [[play["ended"] for play in values["cohorts"][0]] for values in (before, after)]
        if after["payoff_unit"] != before["payoff_unit"] or ends[0] != ends[1]:
            return set(live.seats)
        changed = {number for play in live.plays for number, _ in play.unsaved}
        return changed | live.roster.rekeyed | live.roster.vacated

    def _write_participants(self, numbers: Collection[int]) -> None:
        roster, keys = self.live.roster, [self.participant_ids[number] for number in numbers]
        for participant in lookups.by_ids(Participant, keys):
            seat, number = self.seat_of(participant), participant.id_in_session
            if number in roster.vacated:
                self._wipe(participant)
            if number in roster.vacated | roster.rekeyed:
                del self.numbers[participant.code]
                participant.code = random_chars_8()
                self.numbers[participant.code] = number
            # Only the change is added, so that money from other apps and pages is kept.
            credit = self._credit(seat)
            if credit != self.credited[number]:
                participant.payoff += credit - self.credited[number]
            # oTree's Monitor tab lists only those whose status is blank.
            participant.status = ledger.attendance_of(self.live, seat).replace(
                attendance.IN_PROGRESS, ""
            )
            participant.label = seat.label or None
            if seat.came and self.live.design.assign == "matching_group":
                self._name_treatment(participant, seat)
            self.credited[number] = credit
        roster.vacated.clear()
        roster.rekeyed.clear()

    def _name_treatment(self, participant: Participant, seat: Seat) -> None:
        """For a study's other apps, since `session.config` cannot name each person's."""
        treatment = self.live.plays_of(seat)[0].design.treatment
        if stored_vars(participant).get("treatment") != treatment:
            participant.vars["treatment"] = treatment

    def _credit(self, seat: Seat) -> Decimal:
        bonus = ledger.own_bonus(self.live, seat)
        return Decimal(Currency(bonus / Decimal(str(self.payoff_unit)) if self.payoff_unit else 0))

    def _wipe(self, participant: Participant) -> None:
        """Delete what the seat's last holder left, so that a newcomer starts on the first page."""
        return_to_start(participant)
        participant.mturk_worker_id = participant.mturk_assignment_id = None
        for game in self.games:
            first = game.app.Player.objects_get(participant=participant, round_number=1)
            first.consent = first.quiz_attempts = None
