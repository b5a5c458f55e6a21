"""Reads a command from the Report tab: whom it is for, and what to ask before carrying it out."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

from coordlab.engine import commands
from coordlab.engine.roster import Caller, clean_label
from coordlab.engine.seats import Seat
from coordlab.engine.session import LiveSession
from coordlab.errors import InputError
from coordlab.lab.admin.erasure import Erasure
from coordlab.lab.admin.overview import person_name
from coordlab.lab.storage import other_sessions
from coordlab.lab.storage.stored import Stored


class Order(NamedTuple):
    carry_out: Callable[[], None]
    question: str = ""  # empty if the command needs no confirmation
    names_a_person: bool = False


def read(stored: Stored, form: Mapping[str, str]) -> Order:
    """Nothing is changed here. A seat and a label that name different people are refused."""
    live, seconds = stored.live, form.get("seconds", "")
    number, label = form.get("seat", "").strip(), clean_label(form.get("label", ""))
    match form.get("command"):
        case "start":
            return Order(partial(commands.start, live), _start_question(live))
        case "close":
            question = "Close the door? Nobody else can join. Those who have a seat go on."
            return Order(partial(commands.close_door, live), question)
        case "pause":
            return Order(partial(commands.pause, live))
        case "resume":
            return Order(partial(commands.resume, live))
        case "end":
            return Order(partial(commands.end, live), _end_question(live))
        case "extend":
            return Order(partial(commands.extend, live, seconds))
        case "deadline":
            return Order(partial(commands.set_deadline, live, seconds))
        case "skip":
            return _skip(live, commands.points_for_skipped_round(live, form.get("points", "")))
        case "release":
            return _release(live, _seat(live, number, label))
        case "end-group":
            return _end_group(live, _seat(live, number, label))
        case "no-show":
            return _no_show(live, _seat(live, number, label))
        case "move":  # with a seat's number, the label is the new one
            return _move(live, _seat(live, number, "" if number else label), label)
        case "erase":
            return _erase(stored, _person(live, number, label), label)
        case "admit":
            return _admit(stored, number, label)
    raise InputError("There is no such command.")


def _person(live: LiveSession, number: str, label: str) -> Seat | Caller:
    """Return the one person whom the seat's number, the label, or both together name."""
    seats, callers = live.roster.seats_of(label), live.roster.callers_of(label)
    if number or not label:
        by_number = {str(each): seat for each, seat in live.seats.items()}
        if (seat := by_number.get(number.upper().removeprefix("P"))) is None:
            raise InputError(f"Give a seat's number from 1 to {len(by_number)}, or a label.")
        if label and not any(seat is each for each in seats):
            has = f"has the label {seat.label}" if seat.label else "has no label"
            raise InputError(
                f"Seat {seat.number} {has}, but you also typed {label}. Nothing was done. "
                "Give only the seat or only the label."
            )
        return seat
    if len(seats) > 1:
        numbers = " and ".join(str(seat.number) for seat in seats)
        raise InputError(f"Seats {numbers} have the label {label}. Give the seat's number.")
    if not seats and not callers:
        raise InputError(f"Nobody in this session has the label {label}.")
    return seats[0] if seats else callers[0]


def _seat(live: LiveSession, number: str, label: str) -> Seat:
    if isinstance(person := _person(live, number, label), Caller):
        raise InputError(f"{label} has no seat in this session.")
    return person


def _start_question(live: LiveSession) -> str:
    if live.starts_when_full:
        return "Close the door, and end the wait of everyone in the lobby as if their time were up?"
    if live.roster.closed:
        return "Start the next game now, without waiting for those who are not in its lobby?"
    readers = len(live.roster.at_consent_form(live.clock()))
    who = "1 person is" if readers == 1 else f"{readers} people are"
    warning = f" {who} still at the consent form, and will get no seat." if readers else ""
    return f"Start now? Nobody else can join afterwards.{warning}"


def _end_question(live: LiveSession) -> str:
    pay = "Everyone keeps what they have earned."
    if any(design.pay != "all" for design in live.designs):
        pay = "Those who are still playing are paid for a draw among what has been played."
    return f"End the session for good? No further round is played. {pay}"


def _skip(live: LiveSession, points: float) -> Order:
    groups = commands.paused_groups(live)
    seats = ", ".join(str(seat.number) for _, members in groups for seat in members)
    question = (
        f"Skip the present round for seats {seats}? Each person who is there gets {points:g} "
        "points for it. What they answered is kept in the absences export, whose link appears when "
        "you reload this page."
    )
    return Order(partial(commands.skip_failed_rounds, live, points), question, True)


def _release(live: LiveSession, seat: Seat) -> Order:
    commands.require_person(seat)
    question = (
        f"Release {person_name(seat)}? This person plays no more, and is paid as if they had "
        'pressed "Stop taking part".'
    )
    return Order(partial(commands.release, live, seat), question, True)


def _end_group(live: LiveSession, seat: Seat) -> Order:
    names = " and ".join(map(person_name, commands.holding_up(live, seat)))
    if not names:
        question = f"Draw the next groups for {person_name(seat)} now, without those who are away?"
    elif live.play_for(seat).agents_stand_in:
        question = f"Stop waiting for {names}? An agent chooses for them until they return."
    else:
        question = f"Stop waiting for {names}? Their group's rounds end until the next draw."
    return Order(partial(commands.end_group, live, seat), question, True)


def _no_show(live: LiveSession, seat: Seat) -> Order:
    effect = "Nobody can take the seat, and nobody waits for it."
    if seat.came:
        effect = "This person has agreed to take part. They will lose the seat and get no fee."
    question = f"Mark {person_name(seat)} as a no-show? {effect}"
    return Order(partial(commands.no_show, live, seat), question, True)


def _move(live: LiveSession, seat: Seat, typed: str) -> Order:
    label = commands.label_for_move(live, seat, typed)
    how = f"The next computer that opens the link with the label {label} gets the seat."
    if not label:
        how = "The seat gets a new link, which you can copy from the table."
    question = f"Move {person_name(seat)}? Their present page stops working. {how}"
    return Order(partial(commands.move, live, seat, typed), question, True)


def _erase(stored: Stored, person: Seat | Caller, label: str) -> Order:
    if isinstance(person, Seat) and not person.label:
        commands.require_person(person)
    erasure = Erasure(stored, person, label)
    erased, kept = erasure.fields()
    name = person_name(person) if isinstance(person, Seat) else f"{label}, who has no seat"
    lines = [f"Erase the ID and the free text of {name}? This cannot be undone, so pay them first."]
    if codes := [visit.session.code for visit in erasure.elsewhere]:
        lines.append(f"They are also erased from these sessions: {', '.join(codes)}.")
    if erased:
        lines.append(f"These fields are emptied: {', '.join(erased)}.")
    if kept:
        lines.append(f"These fields stay, as they hold no typed answer: {', '.join(kept)}.")
    return Order(erasure.carry_out, "\n\n".join(lines), True)


def _admit(stored: Stored, number: str, label: str) -> Order:
    if number or not label:
        raise InputError("To admit someone, give their ID as the label, and leave Seat empty.")
    question = (
        f"Admit {label}, who joined another session? This works only if they never played there. "
        "They get the fee once. Ask them to reload their page afterwards."
    )
    return Order(partial(other_sessions.admit, stored, label), question, True)
