"""One game's Subsession, Group and Player rows.

They are written in bulk because oTree's own regrouping commits once for each group, and loading a
model costs more than a move.
"""

from typing import Any

from otree.common import get_models_module
from otree.database import db
from sqlalchemy import bindparam

from coordlab.design_files import signature
from coordlab.lab.board import Move
from coordlab.lab.play import Play

_MOVE_FIELDS = ("action", "source", "agent", "agent_error", "points")


class GameRows:
    def __init__(self, play: Play, app_name: str, session_id: int, numbers: dict[int, int]):
        """`numbers` are the seats' numbers, by the participant's row."""
        self.play, self.app = play, get_models_module(app_name)
        self._session_id, self._numbers = session_id, numbers
        self._player_ids: dict[tuple[int, int], int] = {}  # by seat's number and period

    def write_design(self) -> None:
        design, subsessions = self.play.design, self._subsession_ids()
        shared = {"design": signature(design), "seed": str(design.seed)}
        rounds = [divmod(period, design.rounds) for period in range(design.periods)]
        self._update(
            self.app.Subsession,
            {
                subsessions[period]: shared | {"block": block + 1, "round_in_block": round + 1}
                for period, (block, round) in enumerate(rounds)
            },
        )

    def read_moves(self) -> None:
        if not self.play.started:
            return
        for key, participant, round_number, *values in self._players(*_MOVE_FIELDS):
            number, move = self._numbers[participant], Move(*values)
            self._player_ids[number, round_number - 1] = key
            if move.source:
                self.play.board.moves[number].append(move)

    def fields(self, round_number: int) -> dict[int, Any]:
        """Every column of one round's Player rows, by seat's number."""
        player = self.app.Player
        rows = db.query(*player.__table__.columns).filter(
            player.participant_id.in_(self._numbers), player.round_number == round_number
        )
        return {self._numbers[row.participant_id]: row for row in rows}

    def save(self) -> None:
        if self.play.started and not self._player_ids:
            self._write_groups()
        if self.play.unsaved:
            self._write_moves()

    def _players(self, *fields: str) -> Any:
        player = self.app.Player
        columns = [getattr(player, name) for name in fields]
        rows = db.query(player.id, player.participant_id, player.round_number, *columns)
        rows = rows.filter(player.participant_id.in_(self._numbers))
        rows = rows.filter(player.round_number <= self.play.design.periods)
        return rows.order_by(player.round_number)

    def _subsession_ids(self) -> list[int]:
        model = self.app.Subsession
        rows = db.query(model.id).filter_by(session_id=self._session_id)
        return [key for (key,) in rows.order_by(model.round_number)]

    def _group_ids(self, *periods: int) -> dict[tuple[int, int], int]:
        group = self.app.Group
        rows = db.query(group.round_number, group.id_in_subsession, group.id)
        rows = rows.filter(group.session_id == self._session_id)
        rows = rows.filter(group.round_number.in_([period + 1 for period in periods]))
        return {(round_number - 1, number): key for round_number, number, key in rows}

    def _write_groups(self) -> None:
        """oTree made one group for each round. Add the rest, and seat everyone."""
        board, design, subsessions = self.play.board, self.play.design, self._subsession_ids()
        further = [
            {
                "session_id": self._session_id,
                "subsession_id": subsessions[period],
                "round_number": period + 1,
                "id_in_subsession": group,
            }
            for period in range(design.periods)
            for group in range(2, design.groups + 1)
        ]
        if further:
            db._db.execute(self.app.Group.__table__.insert(), further)
        groups, places = self._group_ids(*range(design.periods)), {}
        for key, participant, round_number in self._players():
            number, period = self._numbers[participant], round_number - 1
            self._player_ids[number, period] = key
            group, seat = board.place(number, period)
            places[key] = {"group_id": groups[period, group], "id_in_group": seat}
        self._update(self.app.Player, places)

    def _write_moves(self) -> None:
        board, moves, outcomes = self.play.board, {}, {}
        for number, period in self.play.unsaved:
            move = board.moves[number][period]
            settled = move.points is not None
            moves[self._player_ids[number, period]] = {
                **{name: getattr(move, name) for name in _MOVE_FIELDS},
                "agent_in_group": settled and board.agent_in_group(number, period),
            }
            if settled and self.play.design.game == "min_effort":
                outcomes[period, board.place(number, period)[0]] = {
                    "cost": board.game(number, period).cost,
                    "minimum": min(board.actions(number, period)),
                }
        self._update(self.app.Player, moves)
        if outcomes:
            groups = self._group_ids(*{period for period, _ in outcomes})
            self._update(self.app.Group, {groups[key]: row for key, row in outcomes.items()})
        self.play.unsaved.clear()

    @staticmethod
    def _update(model: Any, rows: dict[int, dict[str, Any]]) -> None:
        """A row that the request has loaded is written first, and then read again when used."""
        db._db.flush()
        statement = model.__table__.update().where(model.id == bindparam("row"))
        db._db.execute(statement, [values | {"row": key} for key, values in rows.items()])
        for loaded in list(db._db.identity_map.values()):
            if type(loaded) is model:
                db._db.expire(loaded)
