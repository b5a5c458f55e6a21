"""The apps' three exports. Payments is the only one that holds labels or recruitment IDs."""

import json
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from otree import settings

from coordlab.columns import columns_for
from coordlab.design_files import signature
from coordlab.lab import ledger
from coordlab.lab.internals import store
from coordlab.lab.internals.store import Stored

Rows = Iterator[list[Any]]


def decisions(sessions: list[Stored]) -> Rows:
    """The decisions table, with every settled round."""
    columns = columns_for(sessions[0].play.design.game if sessions else "min_effort")
    yield columns
    for stored in sessions:
        if stored.play.started:
            yield from ([row[column] for column in columns] for row in _decisions(stored))


def _decisions(stored: Stored) -> Iterator[dict[str, Any]]:
    board, design = stored.play.board, stored.play.design
    number_type = float if design.continuous else int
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
            for number in members:
                game, move = board.game(number, period), board.moves[number][period]
                yield shared | {
                    "block": game.block,
                    "round": game.round,
                    "group": group,
                    "seat": game.seat,
                    "participant": number,
                    "action": number_type(move.action),
                    "payoff": move.points,
                    "source": move.source,
                    "agent": move.agent,
                    "cost": game.cost,
                    "minimum": number_type(minimum),
                    "agent_in_group": int(move.agent_in_group),
                }


def payments(sessions: list[Stored]) -> Rows:
    """A row for each person who came or was expected. `coordlab pay` reads it."""
    yield [
        "session", "participant", "id", "attendance", "points",
        "bonus", "fee", "amount", "currency", "demo",
    ]  # fmt: skip
    for stored in sessions:
        labels = stored.labels()
        for number, seat in stored.play.seats.items():
            owed = ledger.account(stored.play, seat)
            if owed.attendance != "agent":
                yield [
                    stored.code, number, labels[number], owed.attendance, owed.points, owed.bonus,
                    owed.fee, owed.amount, settings.REAL_WORLD_CURRENCY_CODE, int(stored.demo),
                ]  # fmt: skip


def survey(sessions: list[Stored]) -> Rows:
    """A row for each person who came: their consent, quiz attempts and survey answers."""
    people = []
    for stored in sessions:
        first = stored.player_fields(1)
        last = stored.player_fields(stored.play.design.periods)
        for number, seat in stored.play.seats.items():
            if seat.came:
                known = [stored.code, number, first[number].consent, first[number].quiz_attempts]
                people.append((known, json.loads(last[number].survey or "{}")))
    questions = list(dict.fromkeys(name for _, answers in people for name in answers))
    yield ["session", "participant", "consent", "quiz_attempts", *questions]
    for known, answers in people:
        yield known + [answers.get(name, "") for name in questions]


def for_otree(export: Callable[[list[Stored]], Rows]) -> Callable[[Iterable[Any]], Rows]:
    """An export as the `custom_export` function that oTree calls with its players."""

    def custom_export(players: Iterable[Any]) -> Rows:
        sessions = dict.fromkeys(player.session for player in players)
        return export([store.read(session) for session in sessions if store.is_ours(session)])

    return custom_export
