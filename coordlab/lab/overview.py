"""What the experimenter's page shows of a session."""

from collections import Counter
from html import escape
from typing import Any

from coordlab.lab import ledger
from coordlab.lab.play import Play
from coordlab.lab.seats import Seat

_WIDTH, _HEIGHT, _MARGIN = 200, 56, 4


def overview(play: Play, labels: dict[int, str]) -> dict[str, Any]:
    """Variables for `lab/overview.html`."""
    now, seats = play.clock(), list[dict[str, Any]]()
    for number, seat in play.seats.items():
        deadline = play.deadline(seat)
        seats.append(
            {
                "number": number,
                "label": escape(labels[number]),
                "state": _state(play, seat),
                "connection": ("yes" if seat.present(now) else "no") * seat.came,
                "round": min(play.board.period(number) + 1, play.design.periods)
                if play.started
                else "",
                "time_left": "" if deadline is None else _minutes(deadline - now),
                "account": ledger.account(play, seat),
            }
        )
    lobby_deadline = play.lobby_deadline()
    moves = [move for moves in play.board.moves.values() for move in moves] if play.started else []
    errors = Counter(move.agent_error for move in moves if move.agent_error)
    return {
        "stage": "Finished" if play.finished else "Playing" if play.started else "Not started",
        "started": play.started,
        "starts_in": "" if lobby_deadline is None else _minutes(lobby_deadline - now),
        "present": sum(seat.present(now) for seat in play.seats.values()),
        "counts": list(Counter(row["state"] for row in seats).items()),
        "owed": sum(row["account"].amount for row in seats),
        "decision_seconds": play.design.decision_seconds,
        "seats": seats,
        "blocks": _blocks(play) if play.started else [],
        "errors": [(escape(error), count) for error, count in errors.most_common(5)],
    }


def _state(play: Play, seat: Seat) -> str:
    if seat.agent:
        return "late" if seat.turned_away else "agent"
    if not seat.came:
        return "unclaimed"
    if seat.declined:
        return "declined"
    if seat.away:
        return "replaced"
    if not seat.ready:
        return "reading" if seat.consented else "at consent"
    if not play.started:
        return "in the lobby" if seat.present(play.clock()) else "left the lobby"
    if play.done(seat):
        return "finished"
    return "deciding" if play.to_move(seat) else "waiting"


def _minutes(seconds: float) -> str:
    return "{}:{:02}".format(*divmod(max(0, round(seconds)), 60))


def _blocks(play: Play) -> list[dict[str, Any]]:
    """Each group's progress in the blocks that have begun, the latest first."""
    design, board, blocks = play.design, play.board, []
    reached = max(board.period(number) for number in play.seats)
    for block in range(min(reached // design.rounds + 1, design.blocks)):
        periods = range(block * design.rounds, (block + 1) * design.rounds)
        groups = [_group(play, group, periods) for group in range(design.groups)]
        blocks.append({"number": block + 1, "groups": groups})
    return blocks[::-1]


def _group(play: Play, group: int, periods: range) -> dict[str, Any]:
    board, game, members = play.board, play.design.rules, play.board.groups(periods[0])[group]
    lines: list[list[str]] = [[] for _ in range(game.players + 1)]
    for round, period in enumerate(periods):
        first = board.groups(period)[group][0]
        if board.period(first) > period:
            actions = board.actions(first, period)
            x = _MARGIN + (_WIDTH - 2 * _MARGIN) * round / max(1, game.rounds - 1)
            for line, action in zip(lines, [*actions, min(actions)], strict=True):
                height = (game.highest - action) / (game.highest - game.lowest)
                line.append(f"{x:.0f},{_MARGIN + (_HEIGHT - 2 * _MARGIN) * height:.0f}")
    effort = play.design.game == "min_effort"
    return {
        "number": group + 1,
        "members": "" if game.rematched else ", ".join(map(str, members)),
        "cost": f"{board.game(members[0], periods[0]).cost:g}" if effort else "",
        "progress": f"{len(lines[0])} of {game.rounds}",
        "lines": [" ".join(line) for line in lines[:-1]],
        "minimum": " ".join(lines[-1]) if effort else "",
    }
