"""Choices against what the seat had been shown: a draw, an earlier answer or its neighbours."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from agents.definitions import ACTION
from agents.games import Game
from agents.kernels import Floats
from coordlab.analysis.rounds import Rounds
from coordlab.analysis.seats import Question, Seats, questions, title_of

# For each seat that is shown something, the seats whose answers it sees.
Sources = dict[int, Seats]


class Cue(NamedTuple):
    """Something that seats knew when they answered a question."""

    name: str
    title: str
    values: Callable[[Rounds], Floats]  # by row; NaN where the seat was not shown it
    labels: dict[float, str] = {}


def cues(game: Game, question: Question) -> Iterator[Cue]:
    structure = game.structure
    asked_at = {
        seat: number
        for number, step in enumerate(structure.steps)
        for seat in set(step.seats).intersection(question.seats)
        if step.stage.name == question.name
    }
    for draw in structure.draws:
        seats = [
            seat for seat, step in asked_at.items() if structure.sees(seat, seat, draw.name, step)
        ]
        if seats:
            yield Cue(draw.name, title_of(draw.name), partial(_own, tuple(seats), draw.name))
    for earlier in questions(game, by_role=False):
        if sources := _seen(game, earlier, asked_at):
            whose = "Others' " if sources.keys() & set(earlier.seats) else ""
            whose = "Earlier " if earlier.name == question.name else whose
            yield _of_answers(earlier, sources, earlier.name, whose, last_round=False)
    if question.name == ACTION and not game.rematched:
        sources = {
            seat: seen
            for seat, neighbours in enumerate(structure.definition.neighbours, 1)
            if seat in asked_at
            if (seen := tuple(each for each in neighbours if structure.sees(seat, each, ACTION)))
        }
        if sources:
            yield _of_answers(question, sources, "neighbours", "Neighbours' last ", last_round=True)


def _seen(game: Game, earlier: Question, asked_at: dict[int, int]) -> Sources:
    """The other seats whose answers to `earlier` each seat has seen when it is asked."""
    seats = np.array(earlier.seats)
    shown_at = game.structure.shown_at[game.structure.column(earlier.name)]
    seen = {
        viewer: tuple(seats[(shown_at[viewer, seats - 1] <= step) & (seats != viewer)].tolist())
        for viewer, step in asked_at.items()
    }
    return {viewer: others for viewer, others in seen.items() if others}


def _of_answers(
    question: Question, sources: Sources, name: str, whose: str, last_round: bool
) -> Cue:
    """One seat's answer, or the mean of several. Unordered answers have no mean, but a share."""
    title = whose + question.name if whose else question.title
    several = max(map(len, sources.values()), default=0) > 1
    first = question.actions.values[0] if several and not question.mean_says_most else None
    values = partial(_mean_seen, question.name, sources, first, last_round)
    if not several:
        return Cue(name, title, values, question.labels if question.actions.labels else {})
    summary = "mean" if first is None else f"share of {question.labels[first]}"
    return Cue(name, f"{title} ({summary})", values)


def _own(seats: Seats, name: str, rounds: Rounds) -> Floats:
    return rounds.of_seats(seats, name)


def _mean_seen(
    name: str, sources: Sources, share_of: float | None, last_round: bool, rounds: Rounds
) -> Floats:
    """By row: the mean of the answers that the seat saw, or their share at one value."""
    answers = rounds.column(name)
    if share_of is not None:
        answers = np.where(np.isnan(answers), np.nan, answers == share_of)
    # Another laboratory's groups may be smaller than the design's, so missing seats stay NaN.
    entry, seat = np.arange(len(rounds)).repeat(rounds.sizes), rounds.column("seat").astype(int)
    grid = np.full((max(seat.max(), rounds.game.players) + 1, len(rounds)), np.nan)
    seen = grid.copy()
    grid[seat, entry] = answers
    if last_round:
        grid = np.where(rounds.previous >= 0, grid[:, rounds.previous], np.nan)
    for viewer, seats in sources.items():
        shown = grid[list(seats)]
        count = (~np.isnan(shown)).sum(axis=0)
        seen[viewer] = np.nansum(shown, axis=0) / np.where(count, count, np.nan)
    return seen[seat, entry]
