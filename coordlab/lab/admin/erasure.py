"""Erases one person's ID and free text, at their request. Their choices and their pay stay."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from otree.database import db
from otree.models import Participant, Session
from otree.models_concrete import ChatMessage, ParticipantVarsFromREST

from coordlab.engine.roster import Caller, Roster, label_hash, same_label
from coordlab.engine.seats import Seat
from coordlab.lab.admin import text_fields
from coordlab.lab.admin.redaction import Redactor
from coordlab.lab.otree_compat.rows import stored_vars
from coordlab.lab.storage import formats
from coordlab.lab.storage.session_rows import complete_sessions
from coordlab.lab.storage.state import lab
from coordlab.lab.storage.stored import Stored
from coordlab.texts.survey import Question

# A Prolific ID or an e-mail address is the same person in every session.
_PERSONAL = re.compile(r"[0-9a-f]{24}|\S+@\S+\.\S+", re.IGNORECASE)
# A shorter label, such as "A" or "12", could equal an app's own data by chance. Its copies are
# erased only from the person's own fields whose names say that they hold an ID.
_SHORTEST_DISTINCT_ID = 3
_ID_NAME = re.compile(r"label|desk|prolific|(^|_)p?id($|_)", re.IGNORECASE)
# A label that is an ordinary word or number, such as "green", is not sought inside other texts.
_ORDINARY = re.compile(r".{0,4}|[^\W\d_]{5,8}|\d{5,6}")
_SHORTEST_DISTINCT_TEXT = 20  # another person may well have typed the same shorter answer


@dataclass(frozen=True)
class Visit:
    """The person's presence in one session."""

    session: Session
    participants: list[Participant]
    callers: list[Caller]  # their entries on the list of those who have no seat


class Erasure:
    """Finds all that is stored of a person. Nothing changes until `carry_out` is called."""

    def __init__(self, stored: Stored, person: Seat | Caller, typed_label: str = "") -> None:
        seats = [stored.participant(person)] if isinstance(person, Seat) else []
        self.ids = {label for label in (person.label, typed_label) if label}
        for participant in seats:
            self.ids |= _replaced_labels(participant, person.former_labels)
        roster = stored.live.roster
        callers = [caller for label in self.ids for caller in roster.callers_of(label)]
        callers += [person] if isinstance(person, Caller) else []
        here = Visit(db.query(Session).get(stored.id), seats, callers)
        online = _is_online(stored)
        # A desk's label is another person in each session. A recruitment ID is the same person.
        self._lasting = [label for label in self.ids if online or _PERSONAL.fullmatch(label)]
        self.elsewhere = list(self._other_visits(stored))
        self._visits = [here, *self.elsewhere]

    def fields(self) -> tuple[list[str], list[str]]:
        """Return the names of the apps' text fields that will be erased, and of those that stay."""
        everyone = [participant for visit in self._visits for participant in visit.participants]
        cells = [found for each in everyone for found in text_fields.own_cells(each)]
        erased = {cell.title for cell, typed in cells if typed or self._is_id(cell.name, cell.text)}
        return sorted(erased), sorted({cell.title for cell, _ in cells} - erased)

    def carry_out(self) -> None:
        for visit in self._visits:
            stored, texts = lab.store.find(visit.session.code), set[str]()
            for participant in visit.participants:
                texts |= self._erase_own_rows(participant)
                if stored:
                    _erase_from_games(stored, stored.seat_of(participant))
            self._erase_copies(visit.session, texts)
            if stored:
                for caller in visit.callers:
                    stored.live.roster.erase(caller)
                lab.store.save(stored)
        for waiting in db.query(ParticipantVarsFromREST).all():
            if any(same_label(label, waiting.participant_label or "") for label in self._lasting):
                db.delete(waiting)

    def _other_visits(self, stored: Stored) -> Iterator[Visit]:
        others = complete_sessions().filter(Session.id != stored.id) if self._lasting else ()
        for session in others:
            participants, callers = _labelled(session, self._lasting), list[Caller]()
            if formats.KEY in stored_vars(session) and (
                participants or self._is_on_roster(session)
            ):
                other = lab.store.opened(session.code)
                ids = [i for i in self._lasting if _is_online(other) or _PERSONAL.fullmatch(i)]
                seats = {seat.number: seat for i in ids for seat in other.live.roster.seats_of(i)}
                participants = [other.participant(seat) for seat in seats.values()]
                callers = [caller for i in ids for caller in other.live.roster.callers_of(i)]
            if participants or callers:
                yield Visit(session, participants, callers)

    def _is_on_roster(self, session: Session) -> bool:
        """Look without loading the whole session, which takes long."""
        roster = Roster.restore(stored_vars(session)[formats.KEY], labels_travel=True)
        return any(roster.seats_of(label) or roster.callers_of(label) for label in self._lasting)

    def _erase_own_rows(self, participant: Participant) -> set[str]:
        """Returns the texts that the person had typed."""
        cells = list(text_fields.own_cells(participant))
        texts = {cell.text for cell, typed in cells if typed}
        for cell, typed in cells:
            if typed or self._is_id(cell.name, cell.text):
                cell.write(None)
        for name, value in list(participant.vars.items()):
            is_answer = isinstance(value, str) and value in texts
            if is_answer or self._is_id(str(name), value):
                participant.vars[name] = ""
        ChatMessage.objects_filter(participant_id=participant.id).update({"body": ""})
        participant.mturk_worker_id = participant.mturk_assignment_id = None
        if not lab.store.find(participant.session.code):
            participant.label = None
        return texts

    def _is_id(self, name: str, value: object) -> bool:
        is_copy = any(same_label(label, str(value)) for label in self.ids)
        return is_copy and (len(str(value)) >= _SHORTEST_DISTINCT_ID or bool(_ID_NAME.search(name)))

    def _erase_copies(self, session: Session, texts: set[str]) -> None:
        """Apps copy IDs and answers into other people's rows, into JSON and into `vars`."""
        secrets = [label for label in self.ids if not _ORDINARY.fullmatch(label)]
        secrets += [text for text in texts if len(text) >= _SHORTEST_DISTINCT_TEXT]
        redactor = Redactor(secrets)
        for cell in text_fields.session_cells(session):
            if (cleaned := redactor.text(cell.text)) != cell.text:
                cell.write(cleaned)
        participants = session.get_participants()
        for owner in (session, *participants):
            redactor.clean(owner.vars, but=formats.KEY)
        session.label = session.label and redactor.text(session.label)
        session.comment = session.comment and redactor.text(session.comment)
        ids = [participant.id for participant in participants]
        for message in ChatMessage.objects_filter(ChatMessage.participant_id.in_(ids)):
            message.nickname = redactor.text(message.nickname or "")
            message.body = redactor.text(message.body or "")


def _is_online(stored: Stored) -> bool:
    return bool(stored.live.design.completion_url) and not stored.demo


def _labelled(session: Session, ids: list[str]) -> list[Participant]:
    participants = session.get_participants()
    return [p for p in participants if any(same_label(label, p.label or "") for label in ids)]


def _replaced_labels(participant: Participant, hashes: tuple[str, ...]) -> set[str]:
    """If an app has replaced the link's label, only its hash is known. Look for a copy of it."""
    cells = [cell.text for cell, _ in text_fields.own_cells(participant)] if hashes else []
    values = [value for value in participant.vars.values() if isinstance(value, str)]
    return {text for text in (*cells, *values) if text and label_hash(text) in hashes}


def _erase_from_games(stored: Stored, seat: Seat) -> None:
    stored.live.roster.erase(seat)
    participant_id, survey = stored.participant_ids[seat.number], stored.wording_of(seat).survey
    for game in stored.games:
        if (play := game.play_of(seat)).started:
            game.agents.save(play)
            game.agents.erase(play.board.erase_lines(seat.number))
        model = game.app.Player
        for player in model.objects_filter(model.survey.isnot(None), participant_id=participant_id):
            player.survey = json.dumps(_without_free_text(survey, json.loads(player.survey)))


def _without_free_text(survey: Iterable[Question], answers: dict[str, str]) -> dict[str, str]:
    choices = {asked.name: asked.choices for asked in survey}
    return {name: text if text in choices.get(name, ()) else "" for name, text in answers.items()}
