"""A session's exports. Payments is the only one that holds labels or recruitment IDs."""

import json
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from otree.database import OTreeColumn

from coordlab.columns import columns_for
from coordlab.design_files import signature
from coordlab.lab import ledger
from coordlab.lab.internals import earnings
from coordlab.lab.internals.export_rows import Players
from coordlab.lab.internals.game_rows import GameRows
from coordlab.lab.internals.state import lab
from coordlab.lab.internals.stored import Stored, is_ours
from coordlab.lab.models import LabPlayer
from coordlab.lab.survey import with_answers

Record = dict[str, Any]
# An export gives the rows of one game of one session, by column.
Export = Callable[[Stored, GameRows], Iterator[Record]]


def decisions(stored: Stored, game: GameRows) -> Iterator[Record]:
    """The decisions table, with every settled round."""
    if not game.play.started:
        return
    board, design = game.play.board, game.play.design
    number_type = float if design.continuous else int
    columns = columns_for(design.game)
    shared = {
        "session": stored.code,
        "seed": design.seed,
        "demo": int(stored.demo),
        "design": signature(design),
    }
    for period in range(design.periods):
        for group, members in enumerate(board.groups(period), 1):
            if board.period(members[0]) <= period:
                continue
            minimum = min(board.actions(members[0], period))
            agent_in_group = board.agent_in_group(members[0], period)
            for number in members:
                rules, move = board.game(number, period), board.moves[number][period]
                row = shared | {
                    "block": rules.block,
                    "round": rules.round,
                    "group": group,
                    "seat": rules.seat,
                    "participant": number,
                    "action": number_type(move.action),
                    "payoff": move.points,
                    "source": move.source,
                    "agent": move.agent,
                    "cost": rules.cost,
                    "minimum": number_type(minimum),
                    "agent_in_group": int(agent_in_group),
                }
                yield {column: row[column] for column in columns}


def payments(stored: Stored, game: GameRows) -> Iterator[Record]:
    """A row for each person who came or was expected, for the whole session."""
    accounts, names = earnings.accounts(stored), [app.name for app in stored.layout.apps]
    sources = {part: f"from_{name}" for part, name in enumerate(names)}
    if any(ledger.OTHER in owed.earned for owed in accounts):
        sources[ledger.OTHER] = "from_other"
    for owed in accounts:
        itemised = {name: owed.earned.get(part, ledger.NOTHING) for part, name in sources.items()}
        yield {
            "session": stored.code,
            "participant": owed.seat or "",
            "id": owed.label,
            "attendance": owed.attendance,
            "points": round(sum(owed.points.values(), 0.0), 9),
            "bonus": owed.bonus,
            "fee": owed.fee,
            "amount": owed.amount,
            "currency": stored.currency,
            "demo": int(stored.demo),
            "reward": owed.reward,
        } | (itemised if len(itemised) > 1 else {})


def survey(stored: Stored, game: GameRows) -> Iterator[Record]:
    """A row for each person with a seat: their consent, quiz attempts and survey answers."""
    consent, first = stored.games[0].fields(1), game.fields(1)
    last = stored.games[-1].fields(stored.games[-1].play.design.periods)
    for seat in stored.live.roster.people:
        number = seat.number
        row = {
            "session": stored.code,
            "participant": number,
            "consent": consent[number].consent,
            "quiz_attempts": first[number].quiz_attempts,
        }
        yield with_answers(row, json.loads(last[number].survey or "{}"))


def fields(stored: Stored, game: GameRows) -> Iterator[Record]:
    """The Player fields that the app has beyond its move, for each round in which any is set."""
    names = [
        column.name
        for column in game.app.Player.__table__.columns
        if isinstance(column, OTreeColumn)
        if column.name != "action" and not hasattr(LabPlayer, column.name)
    ]
    for period in range(game.play.design.periods if names else 0):
        block, round = divmod(period, game.play.design.rounds)
        for number, player in sorted(game.fields(period + 1).items()):
            values = {name: getattr(player, name) for name in names}
            if stored.live.seats[number].came and any(v is not None for v in values.values()):
                place = {"block": block + 1, "round": round + 1, "participant": number}
                yield {"session": stored.code} | place | values


EXPORTS: dict[str, Export] = {
    "decisions": decisions,
    "payments": payments,
    "survey": survey,
    "fields": fields,
}
_FIRST_COLUMNS: dict[Export, list[str]] = {
    decisions: ["session", "block", "round", "group", "seat", "participant", "action", "payoff"],
    payments: ["session", "participant", "id", "attendance", "points", "bonus", "fee", "amount"],
    survey: ["session", "participant", "consent", "quiz_attempts"],
    fields: ["session", "block", "round", "participant"],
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
