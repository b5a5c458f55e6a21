"""Fictitious play (Brown 1951), as in Myung and Romero 2010, appendix A.1."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from agents.chance import Stream, integer
from agents.games import MIN_EFFORT, Game, lowest_of, payoff, tie_margin
from agents.kernels import Floats, Record, kernel, record
from agents.learner import Learner, Steps, switch
from agents.scripted import any_action


class Mind(NamedTuple):
    state: Record
    seen: Floats  # the lowest other action in each round so far
    candidates: Floats  # the actions that can be a best response
    totals: Floats  # what each candidate would have earned over those rounds


@dataclass(frozen=True, kw_only=True)
class Fictitious(Learner):
    """Opens at random, then plays a best response to all the rounds that it has seen."""

    name = "fictitious"
    random_ties: bool = switch(True, "Draw among tied best responses; if false, take the lowest")

    def blank_mind(self, game: Game) -> Mind:
        room = game.levels or game.rounds + 2
        state = record(candidates=int, cost=float, seat=int)
        return Mind(state, np.zeros(game.rounds), np.zeros(room), np.zeros(room))

    def steps(self) -> Steps:
        return Steps(choose, learn, begin)


@kernel
def begin(learner: Fictitious, game: Game, mind: Mind, stream: Stream) -> None:
    mind.state.candidates, mind.state.cost, mind.state.seat = 0, game.cost, game.seat
    if game.levels:
        for level in range(game.levels):
            add_candidate(game, mind, game.lowest + level, 0)
    else:
        add_candidate(game, mind, game.lowest, 0)
        add_candidate(game, mind, game.highest, 0)


@kernel
def total_payoff(game: Game, mind: Mind, action: float, rounds: int) -> float:
    total = 0.0
    for past in range(rounds):
        total += payoff(game, game.seat, action, mind.seen[past])
    return total


@kernel
def add_candidate(game: Game, mind: Mind, action: float, rounds: int) -> None:
    count = mind.state.candidates
    mind.candidates[count], mind.totals[count] = action, total_payoff(game, mind, action, rounds)
    mind.state.candidates = count + 1


@kernel
def follow_payoff_table(game: Game, mind: Mind) -> None:
    """Value the past afresh when rematching has brought another cost or seat."""
    new_seat = game.kind != MIN_EFFORT and game.seat != mind.state.seat
    if new_seat or game.cost != mind.state.cost:
        mind.state.cost, mind.state.seat = game.cost, game.seat
        for index in range(mind.state.candidates):
            mind.totals[index] = total_payoff(game, mind, mind.candidates[index], game.round - 1)


@kernel
def choose(learner: Fictitious, game: Game, mind: Mind, stream: Stream) -> float:
    if game.round == 1:
        return any_action(game, stream)
    follow_payoff_table(game, mind)
    best = -np.inf
    for index in range(mind.state.candidates):
        best = max(best, mind.totals[index])
    good_enough = best - tie_margin(game) * game.round
    choice, tied = np.inf, 0
    for index in range(mind.state.candidates):
        if mind.totals[index] >= good_enough:
            tied += 1
            if not learner.random_ties:
                choice = min(choice, mind.candidates[index])
            elif tied == 1 or integer(stream, tied) == 0:
                choice = mind.candidates[index]
    return choice


@kernel
def learn(
    learner: Fictitious, game: Game, mind: Mind, stream: Stream, own: float, others: Floats
) -> None:
    follow_payoff_table(game, mind)
    other = lowest_of(others)
    mind.seen[game.round - 1] = other
    known = False
    for index in range(mind.state.candidates):
        mind.totals[index] += payoff(game, game.seat, mind.candidates[index], other)
        known |= mind.candidates[index] == other
    # Expected payoff bends only at efforts that were played, and nowhere in the other game.
    if game.kind == MIN_EFFORT and not known:
        add_candidate(game, mind, other, game.round)
