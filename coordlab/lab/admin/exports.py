"""A session's exports. Only the payments export holds labels or recruitment IDs."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import UTC, datetime
from functools import cache
from typing import Any

from otree.database import OTreeColumn

from coordlab.engine import ledger
from coordlab.engine.flow import flow as flow_of
from coordlab.engine.play import Play
from coordlab.lab.admin.export_rows import Players
from coordlab.lab.storage.game_rows import GameRows
from coordlab.lab.storage.models import our_base
from coordlab.lab.storage.state import lab
from coordlab.lab.storage.stored import Stored, is_ours
from coordlab.lab.web import earnings
from coordlab.play.columns import AGENT, ESSENTIAL, HUMAN, columns_for
from coordlab.play.moves import ABSENT, LOST, Move
from coordlab.play.schedule import Period
from coordlab.texts.survey import with_answers

Record = dict[str, Any]
# An export gives the rows of one game of one session, by column.
Export = Callable[[Stored, GameRows], Iterator[Record]]


def decisions(stored: Stored, game: GameRows) -> Iterator[Record]:
    """The decisions table, with every round that was played."""
    for play in game.plays:
        yield from _decisions(stored, play)


def _decisions(stored: Stored, play: Play) -> Iterator[Record]:
    board, setup = play.board, play.setup
    columns = columns_for(play.design, live=True)
    shared = {"seed": play.seed, "demo": int(stored.demo), "design": setup.signature}
    shared["words"] = setup.fingerprint_of_words
    if not setup.fingerprint_of_words:  # a session of an earlier release did not keep its words
        columns = [name for name in columns if name != "words"]
    paid = {number: board.pay_draws.paid(number) for number in board.moves}
    for group in board.groups_as_listed():
        period, first = group.period, group.members[0]
        if not ((move := board.move(first, period.index)) and move.played):
            continue
        of_group: Record = shared | _whole_numbers(board.facts(group), period)
        of_group |= {"group": group.number, "cost": group.cost}
        of_group["agent_in_group"] = int(board.agent_in_group(first, period.index))
        for seat, number in enumerate(group.members, 1):
            move = board.moves[number][period.index]
            row = of_group | _place(stored, period, number) | _numbers(move, period)
            row |= {
                "seat": seat,
                "role": period.block.game.for_seat(seat).role,
                "payoff": move.points,
                "belief_payoff": move.belief_points,
                "source": move.source,
                "agent": move.agent,
                "seconds": move.seconds,
                "paid": int(paid[number][period.index]),
                "fallback_for": move.agent_error and play.learner_of(play.seats[number]),
            }
            mixed = {"person_answered": " ".join(move.person_answered)}
            yield {name: row.get(name) for name in columns} | (
                mixed if move.person_answered else {}
            )


def _numbers(move: Move, period: Period) -> Record:
    """The move's draws and answers, by name."""
    return move.draws | _whole_numbers(move.answers, period)


def _whole_numbers(numbers: Mapping[str, float | None], period: Period) -> Record:
    """Where the actions are listed, 3.0 is written as 3."""
    plain = period.block.game.plain
    return {name: None if value is None else plain(value) for name, value in numbers.items()}


def _place(stored: Stored, period: Period, number: int) -> Record:
    where = {"block": period.block.number, "round": period.round, "participant": number}
    if period.block.design.block_order == "random":
        where["position"] = period.position
    return _session(stored, stored.live.seats[number].cohort) | where


def _session(stored: Stored, cohort: int | None) -> Record:
    """`cohort` is None for someone who has not been dealt a treatment."""
    live = stored.live
    treatment = live.cohorts[cohort or 0][0].design.treatment
    if cohort is None and len(live.setups) > 1:
        return {"session": stored.code, "treatment": ""}
    return {"session": stored.code} | ({"treatment": treatment} if treatment else {})


def payments(stored: Stored, game: GameRows) -> Iterator[Record]:
    """A row for each person who came or was expected, for the whole session."""
    accounts, names = earnings.accounts(stored), [app.name for app in stored.layout.apps]
    sources = {part: f"from_{name}" for part, name in enumerate(names)}
    if any(ledger.OTHER in owed.earned for owed in accounts):
        sources[ledger.OTHER] = "from_other"
    if pays_for_waiting := bool(stored.live.design.waiting_pay):
        sources[ledger.WAITING] = "from_waiting"
    for owed in accounts:
        itemised = {name: owed.earned.get(part, ledger.NOTHING) for part, name in sources.items()}
        yield (
            _session(stored, owed.cohort)
            | {
                "participant": owed.seat or "",
                "id": owed.label,
                "attendance": owed.attendance,
                "points": round(sum(owed.points.values(), 0.0), 9),
                "bonus": owed.bonus,
                "fee": owed.fee,
                "amount": owed.amount,
                "currency": stored.currency,
                "demo": int(stored.demo),
                "reward": "" if owed.reward is None else owed.reward,
            }
            | (itemised if len(itemised) > 1 else {})
            | ({"seconds_waited": round(owed.waited)} if pays_for_waiting else {})
        )


def survey(stored: Stored, game: GameRows) -> Iterator[Record]:
    """A row for each person with a seat: their consent, quiz attempts and survey answers."""
    consent, first = stored.games[0].fields(1), game.fields(1)
    last, in_round = stored.games[-1], cache(stored.games[-1].fields)
    for seat in stored.live.roster.people:
        number = seat.number
        row = _session(stored, seat.cohort) | {
            "participant": number,
            "consent": consent[number].consent,
            "quiz_attempts": first[number].quiz_attempts,
        }
        answers = in_round(last.play_of(seat).length)[number].survey
        yield with_answers(row, json.loads(answers or "{}"))


def flow(stored: Stored, game: GameRows) -> Iterator[Record]:
    """A row for each treatment: how many came, how long they waited, and where they left."""
    return (
        {"session": stored.code} | row | {"demo": int(stored.demo)} for row in flow_of(stored.live)
    )


def fields(stored: Stored, game: GameRows) -> Iterator[Record]:
    """The Player fields that the app has beyond its move, for each round in which any is set."""
    names = [
        column.name
        for column in game.app.Player.__table__.columns
        if isinstance(column, OTreeColumn)
        if column.name != "action" and not hasattr(our_base(game.app.Player), column.name)
    ]
    for index in range(game.length) if names else ():
        for number, player in sorted(game.fields(index + 1).items()):
            seat, values = stored.live.seats[number], {n: getattr(player, n) for n in names}
            periods = game.play_of(seat).periods_of(seat)[index:]
            if seat.came and periods and any(value is not None for value in values.values()):
                yield _place(stored, periods[0], number) | values


def absences(stored: Stored, game: GameRows) -> Iterator[Record]:
    """The rounds that were not played: why, what each paid, and what a failed formula was given."""
    for number, seat in stored.live.seats.items():
        play = game.play_of(seat)
        for period, move in zip(play.periods_of(seat), play.moves(seat), strict=False):
            if move.source in (LOST, ABSENT):
                group = play.board.group(number, period.index)
                skipped = play.board.was_skipped(number, period.index)
                row = _place(stored, period, number) | {
                    "group": group.number if group else "",
                    "reason": "skipped" if skipped else move.source,
                    "points": move.points,
                    "paid": int(play.board.pay_draws.paid(number)[period.index]),
                }
                yield row | {
                    k: v for k, v in _numbers(move, period).items() if skipped and k not in row
                }


def chat(stored: Stored, game: GameRows) -> Iterator[Record]:
    """Every line of the groups' chats, in the order in which they were sent."""
    chats = ((play, chat) for play in game.plays for chat in sorted(play.board.chats.items()))
    for play, ((period, _), lines) in chats:
        for line in lines:
            group = play.board.group(line.participant, period)
            assert group is not None
            yield _place(stored, group.period, line.participant) | {
                "group": group.number,
                "label": line.label,
                "time": datetime.fromtimestamp(line.time, UTC).isoformat(),
                "text": line.text,
                "source": HUMAN if play.seats[line.participant].person else AGENT,
            }


def llm_calls(stored: Stored, game: GameRows) -> Iterator[Record]:
    """Every call to a language model, with its prompt and its reply."""
    for call in game.agents.calls():
        yield _session(stored, stored.live.seats[call["participant"]].cohort) | call


EXPORTS: dict[str, Export] = {
    "decisions": decisions,
    "payments": payments,
    "survey": survey,
    "flow": flow,
    "fields": fields,
    "absences": absences,
    "chat": chat,
    "llm_calls": llm_calls,
}
_FIRST_COLUMNS: dict[Export, list[str]] = {
    decisions: list(ESSENTIAL),
    payments: ["session", "participant", "id", "attendance", "points", "bonus", "fee", "amount"],
    survey: ["session", "participant", "consent", "quiz_attempts"],
    flow: ["session", "treatment", "arrived"],
    fields: ["session", "block", "round", "participant"],
    absences: ["session", "block", "round", "group", "participant", "reason", "points"],
    chat: ["session", "block", "round", "group", "participant", "label", "time", "text"],
    llm_calls: ["session", "participant", "block", "round", "stage"],
}


def table(export: Export, records: Callable[[], Iterable[Record]]) -> Iterator[list[Any]]:
    """A header and rows. Sessions differ in their columns, so `records` is gone through twice."""
    columns = dict.fromkeys(_FIRST_COLUMNS[export])
    for record in records():
        columns |= dict.fromkeys(record)
    yield list(columns)
    for record in records():
        yield [record.get(column, "") for column in columns]


def for_otree(export: Export) -> Callable[[Players], Iterator[list[Any]]]:
    """An export as the `custom_export` function that oTree calls with one app's players."""

    def custom_export(players: Players) -> Iterator[list[Any]]:
        def records() -> Iterator[Record]:
            for session in filter(is_ours, players.sessions):
                stored = Stored(session, lab.clock)
                (game,) = (game for game in stored.games if game.app.Player is players.model)
                yield from export(stored, game)

        return table(export, records)

    return custom_export
