"""Two tables of our own: the calls to language models, and the state of researchers' classes."""

import json
import pickle
from collections.abc import Iterator
from dataclasses import asdict, fields
from typing import Any

from otree.database import AnyModel
from sqlalchemy import Column, Float, ForeignKey, Integer, LargeBinary, Table, Text, func, select
from sqlalchemy.engine import ResultProxy
from sqlalchemy.sql import Delete, Select, Update

from coordlab.engine.play import Play
from coordlab.lab.otree_compat.rows import transaction
from coordlab.policies.model_calls import ModelCall
from coordlab.texts.prompts import quoted


def _table(name: str, *columns: Column) -> Table:
    session = ForeignKey("otree_session.id", ondelete="CASCADE")
    shared = Column("id", Integer, primary_key=True), Column("session_id", session, index=True)
    return Table(name, AnyModel.metadata, *shared, Column("part", Integer), *columns)


_SQL_TYPES: dict[object, type] = {str: Text, float: Float, float | None: Float}
_CALL_FIELDS = [field for field in fields(ModelCall) if field.name not in ("session", "seed")]
_CALLS = _table(
    "coordlab_model_call", *(Column(f.name, _SQL_TYPES.get(f.type, Integer)) for f in _CALL_FIELDS)
)
_MEMORIES = _table(
    "coordlab_class_memory",
    Column("participant", Integer),
    Column("agent", Text),
    Column("memory", LargeBinary),
    Column("format", Integer),
)
# A memory holds pickled classes of ours. One in another format is not loaded, and its agent then
# learns again from the rounds that its seat has seen. Raise this when those classes change.
_MEMORY_FORMAT = 2
_CALLS_AT_A_TIME = 200


class AgentRows:
    """Those of one game. `plays` are the cohorts that have started it."""

    def __init__(self, session_id: int, part: int) -> None:
        self._ours = {"session_id": session_id, "part": part}

    def read(self, plays: list[Play]) -> None:
        by_seat = {number: play.stand_ins for play in plays for number in play.seats}
        columns = [_CALLS.c.participant, _CALLS.c.question, _CALLS.c.answer]
        answered = select(columns).where(_CALLS.c.answer != "")
        for number, question, answer in self._run(answered, _CALLS).fetchall():
            by_seat[number].calls.answers[question] = answer
        usable = select([_MEMORIES]).where(_MEMORIES.c.format == _MEMORY_FORMAT)
        for row in self._run(usable, _MEMORIES).fetchall():
            by_seat[row.participant].memories[row.participant, row.agent] = pickle.loads(row.memory)

    def save(self, play: Play) -> None:
        """Items are taken out one by one, because other threads may be adding more."""
        calls, memories = play.stand_ins.calls.unsaved, play.stand_ins.unsaved_memories
        while calls:
            call = asdict(calls.popleft())
            transaction().execute(
                _CALLS.insert(), {f.name: call[f.name] for f in _CALL_FIELDS} | self._ours
            )
        while memories:
            (number, agent), memory = memories.popitem()
            old = (_MEMORIES.c.participant == number) & (_MEMORIES.c.agent == agent)
            self._run(_MEMORIES.delete().where(old), _MEMORIES)
            row = {"participant": number, "agent": agent, "memory": pickle.dumps(memory)}
            transaction().execute(_MEMORIES.insert(), row | {"format": _MEMORY_FORMAT} | self._ours)

    def calls(self) -> Iterator[dict[str, Any]]:
        last = 0
        while True:
            later = select([_CALLS]).where(_CALLS.c.id > last).order_by(_CALLS.c.id)
            rows = self._run(later.limit(_CALLS_AT_A_TIME), _CALLS).fetchall()
            if not rows:
                return
            yield from ({f.name: row[f.name] for f in _CALL_FIELDS} for row in rows)
            last = rows[-1].id

    def erase(self, texts: set[str]) -> None:
        """Take a person's lines of chat out of the prompts that quoted them."""
        for text in texts - {""}:
            # A prompt is stored as JSON, so the quoted line is escaped once more.
            line, blank = (json.dumps(quoted(t), ensure_ascii=False)[1:-1] for t in (text, ""))
            erased = func.replace(_CALLS.c.prompt, line, blank)
            self._run(_CALLS.update().values(prompt=erased), _CALLS)

    def _run(self, statement: Select | Update | Delete, table: Table) -> ResultProxy:
        for name, value in self._ours.items():
            statement = statement.where(table.c[name] == value)
        return transaction().execute(statement)
