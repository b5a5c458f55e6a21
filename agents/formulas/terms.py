"""A checked formula: a tree of terms, in which every name has been looked up."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property

from agents.definitions import ACTION


@dataclass(frozen=True, eq=False)
class Term:
    """An operation on other terms, or one of these:

    `number` and `parameter`, with a `value` that is the number or the name; `own`, `plays`, `seat`,
    `round`, `block` and `size`; `member`, which is the x in `for x in SET`; and `shared`, the
    aggregate with the number `value` among those that are worked out once for a whole group.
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
        return not self.body.uses("own", "plays", "round", "scalar", "aggregate", "shared")

    @property
    def is_shared(self) -> bool:
        """Whether it has the same value for every seat of a group."""
        scalars = (part for part in self.parts if isinstance(part, Scalar))
        sets = {part.set for part in self.parts if isinstance(part, Aggregate)}
        by_seat = self.uses("own", "plays", "seat") or any(each.seat is None for each in scalars)
        return not by_seat and not sets & {"others", "neighbours", "team", "rivals"}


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

    def sharing(self, shared: Sequence[Term]) -> Formula:
        """The same formula, with a `shared` term in place of each of these."""
        new = {term: Term("shared", value=float(number)) for number, term in enumerate(shared)}
        for part in self.root.parts:
            if part not in new:
                new[part] = replace(part, arguments=tuple(new[each] for each in part.arguments))
        return replace(self, root=new[self.root])
