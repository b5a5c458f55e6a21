"""A checked formula: a tree of terms, in which every name has been looked up."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass, fields
from functools import cached_property

from agents.definitions import ACTION


@dataclass(frozen=True, eq=False)
class Term:
    """An operation on other terms, or one of these:

    `number` and `parameter`, with a `value` that is the number or the name; `own`, `plays`, `seat`,
    `round`, `block` and `size`; and `member`, which is the x in `for x in SET`.
    """

    operation: str
    arguments: tuple[Term, ...] = ()
    value: float | str = 0.0
    text: str = ""  # as it was written

    @cached_property
    def _digest(self) -> bytes:
        """Terms that mean the same have one digest. A walk through shared parts would be slow."""
        meaning = {each.name: getattr(self, each.name) for each in fields(self)}
        meaning |= {"text": "", "arguments": [each._digest for each in self.arguments]}
        return hashlib.sha256(repr(meaning).encode()).digest()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Term) and self._digest == other._digest

    def __hash__(self) -> int:
        return hash(self._digest)

    @cached_property
    def parts(self) -> tuple[Term, ...]:
        """All its terms, each once, with every term after those that it uses."""
        return (*dict.fromkeys(part for each in self.arguments for part in each.parts), self)

    @cached_property
    def varies_by_member(self) -> bool:
        """Whether it holds the x of a `for` that lies outside it."""
        inside = () if self.operation == "aggregate" else self.arguments
        return self.operation == "member" or any(each.varies_by_member for each in inside)

    def uses(self, *operations: str) -> bool:
        return any(part.operation in operations for part in self.parts)


@dataclass(frozen=True, eq=False)
class Scalar(Term):
    """A draw, or one seat's answer to a stage other than `action`. Its `value` is the name."""

    seat: int | None = None  # None for the seat's own


@dataclass(frozen=True, eq=False)
class Aggregate(Term):
    """A function of a set. Its one argument is what is taken of each member."""

    function: str = ""
    set: str = ""  # one of `SETS`, or a role
    column: str = ACTION

    @property
    def body(self) -> Term:
        return self.arguments[0]

    @property
    def is_figure(self) -> bool:
        """Whether a few numbers stand for the others in it, whatever one's own action is."""
        return not self.body.uses("own", "plays", "round", "scalar", "aggregate")


MEMBER = Term("member")


@dataclass(frozen=True)
class Formula:
    key: str
    text: str
    root: Term

    @property
    def aggregates(self) -> list[Aggregate]:
        return [part for part in self.root.parts if isinstance(part, Aggregate)]

    @property
    def scalars(self) -> list[Scalar]:
        return [part for part in self.root.parts if isinstance(part, Scalar)]
