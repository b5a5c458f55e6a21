"""What the Report tab shows of a session."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from html import escape
from typing import Any

from coordlab.engine import absence, attendance, commands, ledger
from coordlab.engine.flow import flow
from coordlab.engine.lobby import Lobby
from coordlab.engine.play import Play
from coordlab.engine.positions import Activity, Phase
from coordlab.engine.roster import Caller
from coordlab.engine.seats import Seat
from coordlab.engine.session import LiveSession
from coordlab.loading.learners import seats_a_model
from coordlab.play.columns import HUMAN
from coordlab.play.moves import LOST
from coordlab.play.seating import Group
from coordlab.texts.description import describe
from coordlab.texts.language import Money
from coordlab.texts.outline import blocks_are_marked, shown_round

Variables = dict[str, object]  # for a template

_WIDTH, _HEIGHT, _MARGIN = 200, 56, 4  # of a group's plot


def overview(
    live: LiveSession,
    accounts: list[ledger.Account],
    apps: list[str],
    links: dict[int, str],
    currency: str,
) -> Variables:
    """Return the variables of `lab/overview.html`. `links` are the seats' own start links."""
    now, by_seat = live.clock(), {owed.seat: owed for owed in accounts}
    seats = [
        _seat(live, seat, by_seat.get(number), apps, currency) | {"link": links[number]}
        for number, seat in live.seats.items()
    ]
    seatless = [_seatless(live, caller, currency) for caller in live.roster.seatless]
    people = [seat for seat in live.seats.values() if seat.person]
    readers = live.roster.at_consent_form(now)
    lobby = None if live.starts_when_full else next(iter(live.lobbies()), None)
    is_recruiting = live.starts_when_full and not live.roster.closed
    moves = [m for play in live.plays for seat in play.seats.values() for m in play.moves(seat)]
    errors = Counter(move.agent_error for move in moves if move.agent_error)
    return {
        "stage": _stage(live),
        "can_start": lobby is not None,
        "can_close": is_recruiting,
        "can_end": not live.finished,
        "paused": live.paused,
        "starts_in": _starts_in(live, lobby),
        "present": sum(seat.present(now) for seat in live.seats.values()),
        "door_open": not live.roster.closed,
        "at_consent_form": len(readers),
        "consent_labels": escape(", ".join(sorted(filter(None, (r.label for r in readers))))),
        "online": bool(live.design.completion_url),
        "met_defaults": [line for seat in people for line in _touched_by_defaults(seat)],
        "counts": list(Counter(row["state"] for row in seats).items()),
        "owed": Money(sum(owed.amount for owed in accounts), currency),
        "decision_seconds": _decision_seconds(live),
        "treatment": escape(live.design.treatment) if len(live.setups) == 1 else "",
        "several_arms": len(live.setups) > 1,
        "flow": [_flow_row(row) for row in flow(live)] if live.design.is_dealt else [],
        "seats": seats,
        "seatless": seatless,
        "games": [_game(live, setup.part, apps[setup.part], currency) for setup in live.setups[0]],
        "failures": [
            {
                "group": play.round_of(seats[0]).group.number,
                "seats": ", ".join(f"P{mate.number}" for mate in play.group_mates(seats[0])),
                "message": escape(play.failure(seats[0])),
            }
            for play, seats in commands.paused_groups(live)
        ],
        "errors": [(escape(error), count) for error, count in errors.most_common(5)],
    }


def _starts_in(live: LiveSession, lobby: Lobby | None) -> str:
    return _minutes(lobby.seconds_left()) if lobby and lobby.waiting and not live.paused else ""


def _decision_seconds(live: LiveSession) -> str:
    firsts = (games[0].design for games in live.setups)
    seconds = {design.decision_seconds for design in firsts if design.absent != "wait"}
    return " or ".join(map(str, sorted(seconds)))


def _flow_row(row: dict[str, Any]) -> Variables:
    waits = {key: _minutes(row[key] or 0) for key in ("mean_wait", "longest_wait")}
    return row | waits | {"treatment": escape(row["treatment"])}


def person_name(seat: Seat) -> str:
    """Name a seat for the experimenter, as in "seat 5 (desk5)"."""
    return f"seat {seat.number}" + (f" ({seat.label})" if seat.label else "")


def _touched_by_defaults(seat: Seat) -> Iterator[str]:
    """Say where an answer that the computer entered in another app may have changed their pay."""
    name = escape(person_name(seat))
    if seat.met_defaults:
        where = f" in {_rounds(seat.met_defaults_in)}" if seat.met_defaults_in else ""
        yield f"The person in {name} was in a group with such a seat{where}."
    if seat.defaulted:
        yield f"The person in {name} was away, and earned nothing in {_rounds(seat.defaulted)}."


def _rounds(names: tuple[str, ...]) -> str:
    """Spell ("pot.1", "pot.2") as "pot, rounds 1, 2"."""
    numbers: dict[str, list[str]] = {}
    for app, _, number in (name.rpartition(".") for name in names):
        numbers.setdefault(app, []).append(number)
    return " and ".join(
        f"{app}, {'round' if len(own) == 1 else 'rounds'} {', '.join(own)}"
        for app, own in numbers.items()
    )


def _seatless(live: LiveSession, caller: Caller, currency: str) -> Variables:
    is_repeat = caller.attendance == attendance.REPEAT and not live.roster.closed
    return {
        "label": escape(caller.label),
        "state": "admitted" if is_repeat and caller.admitted else caller.attendance,
        "can_admit": is_repeat and not caller.admitted and bool(caller.label),
        "owed": Money(ledger.seatless_account(live, caller).amount, currency),
    }


def _stage(live: LiveSession) -> str:
    if live.paused:
        return "Paused"
    if live.finished:
        busy = [s for s in live.roster.people if s.expected and s.activity is not Activity.FINISHED]
        return f"Rounds over, {len(busy)} yet to reach their earnings" if busy else "Finished"
    if live.starts_when_full and not live.roster.closed:
        return "Open to newcomers"
    if not any(play.started for play in live.plays):
        return "Not started"
    here = any(seat.expected and seat.present(live.clock()) for seat in live.roster.people)
    return "Playing" if here else "Waiting for people to return"


def _seat(
    live: LiveSession, seat: Seat, owed: ledger.Account | None, apps: list[str], currency: str
) -> Variables:
    now, play, deadline = live.clock(), live.play_for(seat), live.deadline(seat)
    owed = owed or ledger.Account("")
    return {
        "number": seat.number,
        "label": escape(seat.label),
        "state": _state(live, seat, apps),
        "treatment": escape(play.design.treatment) if seat.came or play.moves(seat) else "",
        "came": seat.came,
        "connection": "yes" if seat.present(now) else "no",
        "round": _round(play, seat),
        "time_left": "" if deadline is None else _minutes(deadline - now),
        "points": sum(owed.points.values()),
        "owed": Money(owed.amount, currency),
    }


def _round(play: Play, seat: Seat) -> str:
    """Return the round that the person's own page shows, numbered as it is for them."""
    if not play.started or seat.number not in play.board.moves:
        return ""
    index = play.period(seat)
    if play.done(seat):
        index -= 1
    if play.group_waits_for(seat) and seat.position.part == play.part:
        index = min(index, seat.position.round_number - 1)  # they may be reading its outcome
    if seat.left:  # the last round that they played, however far an agent has played since
        own = (n for n, move in enumerate(play.moves(seat)) if move.source == HUMAN)
        index = max(own, default=-1)
    if index < 0:
        return ""
    period, design = play.periods_of(seat)[index], play.design
    number = shown_round(design, period.position, period.round)
    if not blocks_are_marked(design):
        return str(number)
    listed = f" (block {period.block.number} of the design)" if period.block.shuffled else ""
    return f"{number} in block {period.position}{listed}"


def _state(live: LiveSession, seat: Seat, apps: list[str]) -> str:
    play, position = live.play_for(seat), seat.position
    if not seat.came:
        is_played = play.agents_stand_in or live.is_agents_seat(seat)
        if live.design.is_dealt and not live.is_agents_seat(seat):
            is_played &= seat.number in play.seats
        return seat.left or ("unclaimed" if not seat.agent else "agent" if is_played else "empty")
    if seat.activity is Activity.FINISHED:
        return seat.left or "finished"
    if seat.away or (play.started and not play.done(seat) and not play.group_waits_for(seat)):
        return "replaced" if play.started and play.agents_stand_in else "out of time"
    if position.phase is Phase.OUTSIDE:
        return f"in {apps[position.part]}"
    if play.done(seat):
        return "in the survey" if position.phase is Phase.SURVEY else "on the last pages"
    if not play.is_ready(seat):
        return "reading"
    if not play.started:
        return "in the lobby" if seat.present(live.clock()) else "left the lobby"
    if not play.group_of(seat) and absence.return_seconds_left(play, seat) is not None:
        return "waiting for someone to return"
    if play.failure(seat):
        return "paused"
    if not play.asked(seat):
        return "chatting" if position.phase is Phase.CHAT else "waiting"
    people = [mate for mate in play.group_mates(seat) if play.group_waits_for(mate)]
    if (
        not play.agents_stand_in
        and not all(map(play.asked, people))
        and (group := play.board.group(seat.number, play.period(seat)))
    ):
        return f"holding up group {group.number}"
    return "deciding"


def _minutes(seconds: float) -> str:
    return "{}:{:02}".format(*divmod(max(0, round(seconds)), 60))


def _game(live: LiveSession, part: int, app: str, currency: str) -> Variables:
    plays = [play for play in live.plays if play.part == part and play.started]
    setups = [setup for games in live.setups for setup in games if setup.part == part]
    designs = [setup.design for setup in setups]
    moves = (move for play in plays for seat in play.seats.values() for move in play.moves(seat))
    has_chat = any("chat" in block.stages for design in designs for block in design.each_block)
    loses_rounds = any(design.absent != "agent" for design in designs)
    return {
        "app": app,
        "exports": [
            *("decisions", "payments", "survey", "flow", "fields"),
            *(["chat"] if has_chat else []),
            *(["llm_calls"] if any(map(seats_a_model, designs)) else []),
            *(["absences"] if loses_rounds or any(move.source == LOST for move in moves) else []),
        ],
        "treatments": [escape(design.treatment) for design in designs],
        "description": [
            escape(sentence) for setup in setups for sentence in describe(setup.treatment, currency)
        ],
        "has_statistic": "statistic" in designs[0].payoff_keys,
        "blocks": _blocks(plays, len(setups) > 1),
    }


def _blocks(plays: list[Play], names_treatments: bool) -> list[Variables]:
    """Return each group's progress in the blocks that have begun, the highest number first."""
    groups = defaultdict[int, list[Variables]](list)
    matching_groups = [(play, own) for play in plays for own in play.board.matching_groups]
    for play, members in matching_groups:
        board, reached = play.board, max(map(play.board.period, members))
        name = {"treatment": escape(play.design.treatment) if names_treatments else ""}
        for first in board.periods_of(members[0])[: reached + 1]:
            if first.round == 1:
                periods = [p.index for p in board.periods_of(members[0]) if p.block is first.block]
                drawn = board.groups(first.index, members)
                groups[first.block.number] += [_group(play, own, periods) | name for own in drawn]
    return [{"number": number, "groups": groups[number]} for number in sorted(groups, reverse=True)]


def _group(play: Play, group: Group, periods: list[int]) -> Variables:
    """If groups are drawn again in each round, the plot follows whichever has this number."""
    board, game = play.board, group.game(group.members[0])
    unit = "round" if len(periods) == 1 else "rounds"
    lines: list[list[str]] = [[] for _ in range(game.players + 1)]
    # Each line has the scale of its seat's own actions.
    scales, played = [*map(group.game, group.members), game], 0
    for round, period in enumerate(periods):
        same = (g for g in board.groups(period) if g.number_in_period == group.number_in_period)
        now = next(same, None)
        if now and (move := board.move(now.members[0], period)) and move.played:
            actions = [board.moves[member][period].action for member in now.members]
            values, played = [*actions, board.facts(now)["statistic"]], played + 1
            x = _MARGIN + (_WIDTH - 2 * _MARGIN) * round / max(1, len(periods) - 1)
            for line, value, scale in zip(lines, values, scales, strict=True):
                if value is not None:
                    height = (scale.highest - value) / (scale.highest - scale.lowest or 1)
                    line.append(f"{x:.0f},{_MARGIN + (_HEIGHT - 2 * _MARGIN) * height:.0f}")
    return {
        "number": group.number,
        "members": "" if game.rematched else ", ".join(map(str, group.members)),
        "cost": f"{group.cost:g}" if group.cost else "",
        "progress": f"{played} of {len(periods)} {unit}",
        "lines": [" ".join(line) for line in lines[:-1]],
        "statistic": " ".join(lines[-1]),
    }
