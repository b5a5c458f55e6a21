"""One game's Subsession, Group and Player rows.

They are written in bulk because oTree's own regrouping commits once for each group, and loading a
model costs more than a move.
"""

from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from typing import Any

from otree.common import get_models_module
from otree.database import db
from otree.models_concrete import ChatMessage
from sqlalchemy import bindparam
from sqlalchemy.orm.util import identity_key

from coordlab.engine.play import Play
from coordlab.engine.seats import Seat
from coordlab.engine.session import LiveSession
from coordlab.engine.setups import Setup
from coordlab.lab.otree_compat.rows import transaction
from coordlab.lab.storage import move_fields, wording_rows
from coordlab.lab.storage.agent_rows import AgentRows
from coordlab.play.chat import Line
from coordlab.play.schedule import Period
from coordlab.play.seating import Group

Row = dict[str, Any]

_NO_GROUP = 0  # the number of the oTree group that holds those who sit a round out
_COMPILED: dict[Any, Any] = {}  # compiling an update takes longer than running it


class GameRows:
    def __init__(
        self, live: LiveSession, index: int, app_name: str, session_id: int, numbers: dict[int, int]
    ) -> None:
        """`index` counts the session's games. `numbers` are the seats', by participant's row."""
        self._live, self._index, self.app = live, index, get_models_module(app_name)
        self._session_id, self._numbers = session_id, numbers
        self.setups = [games[index] for games in live.setups]  # by arm
        self.part = self.setups[0].part
        self.agents = AgentRows(session_id, self.part)
        for setup in self.setups:
            words = wording_rows.read(session_id, setup.arm, self.part)
            setup.app, (setup.wording, setup.fingerprint_of_words) = app_name, words
        self._channels = f"coordlab-{session_id}-{self.part}-"  # then the period and the group
        self._is_dealt = live.design.is_dealt

    @property
    def plays(self) -> list[Play]:
        """Those of the cohorts that have started, in the order of their groups' numbers."""
        plays = (own[self._index] for _, own in sorted(self._live.cohorts.items()))
        return [play for play in plays if play.started]

    def play_of(self, seat: Seat) -> Play:
        return self._live.plays_of(seat)[self._index]

    @property
    def length(self) -> int:
        """The most oTree rounds that a cohort can use."""
        if not self._is_dealt:
            return self._live.cohorts[0][self._index].length
        return max(setup.design.most_periods for setup in self.setups)

    def create(self) -> None:
        self.write_schedule()
        if self._is_dealt:  # those who have yet to start must not count as members of group 1
            groups = db.query(self.app.Group).filter_by(session_id=self._session_id)
            groups.update({"id_in_subsession": _NO_GROUP}, synchronize_session=False)

    def write_schedule(self) -> None:
        """A round's Subsession has what is the same for everybody. A Group has the rest."""
        shared = _common([_treatment(setup) for setup in self.setups])
        shared["seed"] = str(self.setups[0].design.seed)
        keys = self._subsession_ids[: self.length]
        rows = dict.fromkeys(keys, shared)
        for key, *places in () if self._is_dealt else zip(keys, *self._schedules(), strict=True):
            rows[key] = shared | _common(places)
        _update(self.app.Subsession, rows)

    def _schedules(self) -> Iterator[list[Row]]:
        """Each person's block, round and whether it is paid, by period."""
        play = self._live.cohorts[0][self._index]
        if not play.started or not play.board.moves:
            yield [_place(period, period.paid) for period in play.schedule.periods]
            return
        people = [number for number in play.board.moves if play.seats[number].came]
        for number in play.board.moves:
            periods, paid = play.board.periods_of(number), play.board.pay_draws.paid(number)
            if number in people or not people or play.design.shuffles_blocks:
                yield list(map(_place, periods, paid))

    def read_moves(self) -> None:
        if not (plays := self.plays):
            return
        names = move_fields.names(self.app.Player)
        for _, participant, _, *values in self._players(*names):
            if (row := dict(zip(names, values, strict=True)))["source"]:
                seat = self._live.seats[self._numbers[participant]]
                self.play_of(seat).board.moves[seat.number].append(move_fields.read(row))
        if any("chat" in b.stages for setup in self.setups for b in setup.design.each_block):
            self._read_lines()
        self.agents.read(plays)

    def fields(self, round_number: int) -> dict[int, Any]:
        """Every column of one round's Player rows, by seat's number."""
        player = self.app.Player
        rows = db.query(*player.__table__.columns).filter(
            player.participant_id.in_(self._numbers), player.round_number == round_number
        )
        return {self._numbers[row.participant_id]: row for row in rows}

    def save(self, play: Play) -> None:
        if play.board.unsaved_groups:
            self._write_groups(play)
        if play.unsaved:
            self._write_moves(play)
        self._write_lines(play)
        self.agents.save(play)

    def _read_lines(self) -> None:
        rows = db.query(ChatMessage).filter(ChatMessage.participant_id.in_(self._numbers))
        rows = rows.filter(ChatMessage.channel.startswith(self._channels))
        for row in rows.order_by(ChatMessage.id):
            period, group = map(int, row.channel.removeprefix(self._channels).split("-"))
            line = Line(self._numbers[row.participant_id], row.nickname, row.body, row.timestamp)
            board = self.play_of(self._live.seats[line.participant]).board
            board.chats.setdefault((period, group), []).append(line)

    def _write_lines(self, play: Play) -> None:
        lines = play.board.unsaved_lines
        for period, group, line in lines:
            ChatMessage.objects_create(
                channel=f"{self._channels}{period}-{group}",
                participant_id=next(k for k, n in self._numbers.items() if n == line.participant),
                nickname=line.label,
                body=line.text,
                timestamp=line.time,
            )
        lines.clear()

    def _players(self, *names: str) -> Any:
        player = self.app.Player
        columns = [getattr(player, name) for name in names]
        rows = db.query(player.id, player.participant_id, player.round_number, *columns)
        rows = rows.filter(player.participant_id.in_(self._numbers))
        rows = rows.filter(player.round_number <= self.length)
        return rows.order_by(player.round_number)

    @cached_property
    def _player_ids(self) -> dict[tuple[int, int], int]:
        """By seat's number and period."""
        return {(self._numbers[who], round - 1): key for key, who, round in self._players()}

    @cached_property
    def _subsession_ids(self) -> list[int]:
        model = self.app.Subsession
        rows = db.query(model.id).filter_by(session_id=self._session_id)
        return [key for (key,) in rows.order_by(model.round_number)]

    def _group_ids(self, periods: set[int]) -> dict[tuple[int, int], int]:
        group = self.app.Group
        rows = db.query(group.round_number, group.id_in_subsession, group.id)
        rows = rows.filter(group.session_id == self._session_id)
        rows = rows.filter(group.round_number.in_([period + 1 for period in periods]))
        return {(round_number - 1, number): key for round_number, number, key in rows}

    def _write_groups(self, play: Play) -> None:
        """oTree made one group for each round. Add those that are drawn, and seat everyone."""
        board, members = play.board, dict[tuple[int, int], list[int]]()
        spares = [number for number in play.seats if number not in board.moves]
        for period, groups, left_out in board.unsaved_groups:
            members |= {group.key: list(group.members) for group in groups}
            if left_out or spares:
                members.setdefault((period, _NO_GROUP), list(spares)).extend(left_out)
        board.unsaved_groups.clear()
        periods = {period for period, _ in members}
        new = [
            {
                "session_id": self._session_id,
                "subsession_id": self._subsession_ids[period],
                "round_number": period + 1,
                "id_in_subsession": number,
            }
            for period, number in sorted(members.keys() - self._group_ids(periods).keys())
        ]
        if new:
            transaction().execute(self.app.Group.__table__.insert(), new)
        group_ids = self._group_ids(periods)
        places = {
            self._player_ids[number, key[0]]: {"group_id": group_ids[key], "id_in_group": seat}
            for key, numbers in members.items()
            for seat, number in enumerate(numbers, 1)
        }
        _update(self.app.Player, places)

    def _write_moves(self, play: Play) -> None:
        board, moves, outcomes = play.board, {}, {}
        for number, period in play.unsaved:
            move, group = board.moves[number][period], board.group(number, period)
            with_agent = move.played and board.agent_in_group(number, period)
            row = move_fields.written(move, self.app.Player)
            moves[self._player_ids[number, period]] = row | {"agent_in_group": with_agent}
            if group and move.played and group.key not in outcomes:
                known = self._facts(play, group)
                columns = known.keys() & self.app.Group.__table__.columns.keys()
                outcomes[group.key] = {name: known[name] for name in columns}
        _update(self.app.Player, moves)
        if outcomes:
            groups = self._group_ids({period for period, _ in outcomes})
            _update(self.app.Group, {groups[key]: row for key, row in outcomes.items()})
        play.unsaved.clear()

    def _facts(self, play: Play, group: Group) -> Row:
        facts: Row = play.board.facts(group)
        if self._is_dealt:
            facts |= _treatment(play.setup)
        if play.design.shuffles_blocks or self._is_dealt:
            facts |= {
                "block": group.period.block.number,
                "position": group.period.position if play.design.shuffles_blocks else None,
                "round_in_block": group.period.round,
                "number_in_block": group.number,
            }
        return facts


def _treatment(setup: Setup) -> Row:
    return {"design": setup.signature, "treatment": setup.design.treatment or None}


def _place(period: Period, paid: bool) -> Row:
    return {"block": period.block.number, "round_in_block": period.round, "paid": paid}


def _common(rows: Sequence[Row]) -> Row:
    """The values that all the rows share, and None for the others."""
    first = rows[0]
    return {
        key: first[key] if all(row[key] == first[key] for row in rows) else None for key in first
    }


def _update(model: Any, rows: dict[int, dict[str, Any]]) -> None:
    """A row that the request has loaded reads these fields again when they are used."""
    if not rows:
        return
    connection = (
        transaction().connection().execution_options(compiled_cache=_COMPILED, in_batches=True)
    )
    connection.execute(_by_id(model), [values | {"row": key} for key, values in rows.items()])
    for key, values in rows.items():
        if loaded := transaction().identity_map.get(identity_key(model, key)):
            transaction().expire(loaded, [*values, *(["group"] if "group_id" in values else [])])


@cache
def _by_id(model: Any) -> Any:
    return model.__table__.update().where(model.id == bindparam("row"))
