"""A round's structure: who is asked what in which order, and who sees it when."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from agents.definitions import ACTION, BELIEF, MESSAGE, Actions, Definition, Draw, Feedback, Stage
from agents.kernels import Floats, Ints, record
from agents.stages import (
    ACTIONS,
    ANSWERS,
    BELIEF_PAYOFF,
    FIRST_RESULT,
    KINDS,
    NEVER,
    REFEREE,
    Step,
    columns_of,
    steps_of,
)
from agents.visibility import first_shown

CONTINUOUS_CELLS = 21

# Each `first_` and `end_` pair is a stretch of `Structure.seats`, or of `Structure.cells`.
_STEP = record(
    kind=int, column=int, condition=int, first_asked=int, end_asked=int, first_home=int,
    end_home=int, first_cell=int, end_cell=int, levels=int, evenly=bool, ordered=bool,
    is_followed=bool,
).dtype  # fmt: skip
_PLACE = record(
    role=int, side=int, rank=int, home=int, watched=int, first_link=int, end_link=int
).dtype


class _Arrays(NamedTuple):
    """The part of a structure that kernels read."""

    players: int
    end: int  # the step at which a round is over
    message: int  # the column, or -1
    belief: int  # the same; its payoff is in the next column
    first_draw: int
    end_draw: int
    informs: bool  # whether a seat is shown anything of how a round ended
    most_watched: int  # the most other seats whose actions a seat is shown in the end
    local: bool  # whether a seat's payoff and results depend on its neighbours alone
    step_at: NDArray[np.void]
    # By seat index. Seats on one `side` are interchangeable. A seat's `home` is the step that asks
    # for its action, and `watched` counts the other seats whose actions it is shown in the end.
    place_at: NDArray[np.void]
    # Lists of seat indices, end to end. The first has all seats in order of side, which is `rank`.
    seats: Ints
    cells: Floats  # the answers of each step: all of them, or even steps through their range
    # At [column, viewer, seat index], the first step at which the viewer sees that number.
    shown_at: NDArray[np.int16]


class Structure(_Arrays):
    """Build one with `structure_of`."""

    definition: Definition
    messages: str
    beliefs: bool
    feedback_word: str
    steps: tuple[Step, ...]
    columns: tuple[str, ...]  # a result's name has "=" in front, so that any label will do

    @property
    def feedback(self) -> Feedback:
        return self.definition.feedbacks[self.feedback_word]

    @property
    def draws(self) -> tuple[Draw, ...]:
        return self.definition.draws

    @cached_property
    def stages(self) -> tuple[Stage, ...]:
        """The game's stages in order, with those for messages and beliefs among them."""
        return tuple(dict.fromkeys(step.stage for step in self.steps))

    @cached_property
    def has_one_stage(self) -> bool:
        """Whether the game asks only for actions, and nobody sees another's before choosing."""
        others = ~np.eye(self.players, dtype=bool)
        seen_early = self.shown_at[ACTIONS, 1:] <= self.place_at["home"][:, None]
        only_actions = all(stage.name == ACTION for stage in self.definition.stages)
        return only_actions and not (seen_early & others).any()

    @cached_property
    def prerequisites(self) -> tuple[int, ...]:
        """For each step, how many of the first steps must be complete before it is asked."""
        asked_at, counts = self.shown_at[:, REFEREE], []
        for index, step in enumerate(self.steps):
            count = index
            if step.condition < 0:
                viewers = np.array(step.seats)
                seen = self.shown_at[:, viewers] <= index
                seen[:, np.arange(len(viewers)), viewers - 1] = False
                count = int(asked_at[seen.any(axis=1)].max(initial=0))
            counts.append(count)
        return tuple(accumulate(counts, max))

    def column(self, name: str) -> int:
        return self.columns.index(name if name in self.columns else f"={name}")

    def sees(self, viewer: int, seat: int, name: str, step: int | None = None) -> bool:
        """Whether one seat is shown another's number, at a step or else when the round is over."""
        first_shown = self.shown_at[self.column(name), viewer, seat - 1]
        return bool(first_shown <= (self.end if step is None else step))

    def blank_table(self) -> Floats:
        return np.full((len(self.columns), self.players), np.nan)

    @property
    def _recipe(self) -> tuple[Definition, int, str, str, bool]:
        return self.definition, self.players, self.feedback_word, self.messages, self.beliefs

    @cached_property
    def _hash(self) -> int:
        return hash(self._recipe)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Structure) and self._recipe == other._recipe)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __reduce__(self) -> tuple[object, ...]:
        return structure_of, self._recipe


@lru_cache(maxsize=64)
def structure_of(
    definition: Definition, players: int, feedback: str, messages: str, beliefs: bool
) -> Structure:
    steps = tuple(steps_of(definition, players, messages, beliefs))
    names = {step.stage.name for step in steps}
    columns = columns_of(definition)
    columns += (MESSAGE,) if MESSAGE in names else ()
    columns += (BELIEF, BELIEF_PAYOFF) if beliefs else ()
    shown = definition.feedbacks[feedback]
    shown_at = first_shown(definition, shown, steps, columns, players)
    place_at = _places(definition, steps, shown_at)
    step_at, seats, cells = _lists(definition, steps, columns, place_at)
    step_at["is_followed"] = list(_followed(steps, columns, shown_at))
    first_draw = FIRST_RESULT + len(definition.results)
    structure = Structure(
        players=players,
        end=len(steps),
        message=columns.index(MESSAGE) if MESSAGE in columns else -1,
        belief=columns.index(BELIEF) if beliefs else -1,
        first_draw=first_draw,
        end_draw=first_draw + len(definition.draws),
        informs=shown.points,
        most_watched=int(place_at["watched"].max()),
        local=definition.payoffs.is_local,
        step_at=step_at,
        place_at=place_at,
        seats=seats,
        cells=cells,
        shown_at=shown_at,
    )
    structure.definition, structure.steps, structure.columns = definition, steps, columns
    structure.feedback_word, structure.messages, structure.beliefs = feedback, messages, beliefs
    return structure


def _followed(
    steps: Sequence[Step], columns: Sequence[str], shown_at: NDArray[np.int16]
) -> Iterator[bool]:
    """For each step, whether a later answer may depend on it."""
    last_condition = max((n for n, step in enumerate(steps) if step.condition >= 0), default=-1)
    last_asked = np.full(shown_at.shape[2], -1)
    for index, step in enumerate(steps):
        last_asked[np.array(step.seats) - 1] = index
    for index, step in enumerate(steps):
        first_seen = shown_at[
            columns.index(step.stage.name), REFEREE + 1 :, np.array(step.seats) - 1
        ]
        yield index < last_condition or bool((first_seen <= last_asked).any())


def _places(
    definition: Definition, steps: Sequence[Step], shown_at: NDArray[np.int16]
) -> NDArray[np.void]:
    players = shown_at.shape[2]
    places, roles = np.zeros(players, _PLACE), list(dict.fromkeys(definition.seats))
    places["role"] = [roles.index(role) for role in definition.seats] or 0
    homes = np.full(players, next(n for n, step in enumerate(steps) if step.stage.name == ACTION))
    # A seat that is never asked for an action takes the answers of the last question that it gets.
    for wanted in ({stage.name for stage in definition.stages}, {ACTION}):
        for index, step in enumerate(steps):
            if step.stage.name in wanted:
                homes[np.array(step.seats) - 1] = index
    places["home"] = homes
    seen = shown_at[ACTIONS, 1:] < NEVER
    places["watched"] = seen.sum(axis=1) - seen.diagonal()
    degrees = list(map(len, definition.neighbours)) or [0] * players
    own_steps = {stage.name for stage in definition.stages}
    asked = [set(step.seats) for step in steps if step.stage.name in own_steps]
    sides: dict[object, int] = {}
    for index in range(players):
        questions = tuple(n for n, seats in enumerate(asked) if index + 1 in seats)
        likeness = index if definition.payoffs.seats_differ else (degrees[index], questions)
        places["side"][index] = sides.setdefault((places["role"][index], likeness), len(sides))
    places["rank"] = np.argsort(np.argsort(places["side"], kind="stable"))
    return places


def _lists(
    definition: Definition, steps: Sequence[Step], columns: Sequence[str], places: NDArray[np.void]
) -> tuple[NDArray[np.void], Ints, Floats]:
    """The steps as records, and the lists of seats and cells into which they and `places` point."""
    seats: list[int] = np.argsort(places["rank"]).tolist()
    cells: list[float] = []
    stretches: dict[Actions, tuple[int, int]] = {}

    def added(pool: list, items: Sequence[float]) -> tuple[int, int]:
        pool.extend(items)
        return len(pool) - len(items), len(pool)

    for place, neighbours in zip(places, definition.neighbours, strict=False):
        place.first_link, place.end_link = added(seats, [seat - 1 for seat in neighbours])
    records = np.zeros(len(steps), _STEP)
    for index, (step, entry) in enumerate(zip(steps, records, strict=True)):
        actions, name = step.stage.actions, step.stage.name
        entry.kind, entry.column = KINDS.get(name, ANSWERS), columns.index(name)
        entry.condition, entry.ordered = step.condition, actions.ordered
        entry.first_asked, entry.end_asked = added(seats, [seat - 1 for seat in step.seats])
        at_home = np.flatnonzero(places["home"] == index).tolist()
        entry.first_home, entry.end_home = added(seats, at_home)
        if actions not in stretches:
            stretches[actions] = added(cells, actions.values or _grid(actions))
        entry.first_cell, entry.end_cell = stretches[actions]
        gaps = np.diff(actions.values)
        entry.levels, entry.evenly = len(actions.values), np.allclose(gaps, gaps[:1], 1e-9, 0)
    return records, np.array(seats, np.int64), np.array(cells, float)


def _grid(actions: Actions) -> list[float]:
    width = (actions.highest - actions.lowest) / (CONTINUOUS_CELLS - 1)
    inner = (actions.lowest + cell * width for cell in range(CONTINUOUS_CELLS - 1))
    return [*inner, actions.highest]
