"""Fictitious play (Brown 1951), as in Myung and Romero 2010, appendix A.1."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from agents.cells import (
    action_in,
    any_action,
    cell_count,
)
from agents.games import Game, Sizes, role
from agents.kernels import Floats, Record, kernel, record
from agents.learner import OneStageLearner, Steps, parameter, switch
from agents.payoffs import (
    has_kinks,
    is_linear,
    seats_differ,
    tie_margin,
    varies,
    would_earn,
)
from agents.randomness import Stream, integer


class FictitiousMind(NamedTuple):
    state: Record
    seen: Floats  # [round]: the situation in each round so far
    seen_as: NDArray[np.int16]  # [round]: the role that this seat had
    candidates: Floats  # the actions that can be a best response
    totals: Floats  # what each candidate would have earned over the rounds in the present role
    swayed: Floats  # working space: the totals with the messages added


@dataclass(frozen=True, kw_only=True)
class Fictitious(OneStageLearner):
    """Opens at random, then plays a best response to all the rounds that it has seen."""

    name = "fictitious"
    random_ties: bool = switch(True, "Draw among tied best responses; if false, take the lowest")
    recall: float = parameter(
        1.0, 0, 1, "Weight of a round against the next; 0 replies to the last alone"
    )

    def blank_mind(self, sizes: Sizes) -> FictitiousMind:
        candidates = sizes.cells + (sizes.rounds + 1 if sizes.continuous else 0)
        state = record(rounds=int, candidates=int, cost=float, seat=int)
        seen, seen_as = np.zeros((sizes.rounds, sizes.situation)), np.zeros(sizes.rounds, np.int16)
        return FictitiousMind(state, seen, seen_as, *np.zeros((3, candidates)))

    def steps(self) -> Steps:
        return Steps(choose, learn, begin, adapt=list_candidates, reply=reply, expect=expect)


@kernel
def begin(learner: Fictitious, game: Game, mind: FictitiousMind, stream: Stream) -> None:
    mind.state.rounds = 0
    list_candidates(learner, game, mind, stream)


@kernel
def list_candidates(learner: Fictitious, game: Game, mind: FictitiousMind, stream: Stream) -> None:
    """If payoffs are linear, a continuous best response lies at an end or at an action seen."""
    mind.state.candidates, mind.state.cost, mind.state.seat = 0, game.cost, game.seat
    if game.options.levels or not is_linear(game):
        for cell in range(cell_count(game)):
            add_candidate(learner, game, mind, action_in(game, cell))
    else:
        add_candidate(learner, game, mind, game.options.lowest)
        add_candidate(learner, game, mind, game.options.highest)
    for past in range(mind.state.rounds):
        consider(learner, game, mind, mind.seen[past, 0])


@kernel
def total_payoff(learner: Fictitious, game: Game, mind: FictitiousMind, action: float) -> float:
    total = 0.0
    for past in range(mind.state.rounds):
        if mind.seen_as[past] == role(game):
            total = learner.recall * total + would_earn(game, action, mind.seen[past])
    return total


@kernel
def add_candidate(learner: Fictitious, game: Game, mind: FictitiousMind, action: float) -> None:
    count = mind.state.candidates
    mind.candidates[count], mind.totals[count] = action, total_payoff(learner, game, mind, action)
    mind.state.candidates = count + 1


@kernel
def consider(learner: Fictitious, game: Game, mind: FictitiousMind, action: float) -> None:
    """Add another's continuous effort to the candidates: expected payoff has a kink there."""
    if game.options.levels or not has_kinks(game) or math.isnan(action):
        return
    known = False
    for index in range(mind.state.candidates):
        known |= mind.candidates[index] == action
    if not known:
        add_candidate(learner, game, mind, action)


@kernel
def follow_payoff_table(
    learner: Fictitious, game: Game, mind: FictitiousMind, stream: Stream, choosing: bool
) -> None:
    """Value the past again if the seat has another cost or role, or the round its own table."""
    new_seat = game.seat != mind.state.seat and (seats_differ(game) or game.terms.roles > 1)
    if new_seat or game.cost != mind.state.cost or (choosing and varies(game)):
        list_candidates(learner, game, mind, stream)


@kernel
def best_response(
    learner: Fictitious, game: Game, mind: FictitiousMind, totals: Floats, stream: Stream
) -> float:
    best = -np.inf
    for index in range(mind.state.candidates):
        best = max(best, totals[index])
    good_enough = best - tie_margin(game) * (mind.state.rounds + 1)
    choice, tied = np.inf, 0
    for index in range(mind.state.candidates):
        if totals[index] >= good_enough:
            tied += 1
            if not learner.random_ties:
                choice = min(choice, mind.candidates[index])
            elif tied == 1 or integer(stream, tied) == 0:
                choice = mind.candidates[index]
    return choice


@kernel
def choose(learner: Fictitious, game: Game, mind: FictitiousMind, stream: Stream) -> float:
    if mind.state.rounds == 0:
        return any_action(game, stream)
    follow_payoff_table(learner, game, mind, stream, True)
    return best_response(learner, game, mind, mind.totals, stream)


@kernel
def reply(
    learner: Fictitious, game: Game, mind: FictitiousMind, stream: Stream, announced: Floats
) -> float:
    """For this choice alone, the messages count as one more round."""
    follow_payoff_table(learner, game, mind, stream, True)
    lasting = mind.state.candidates
    consider(learner, game, mind, announced[0])
    for index in range(mind.state.candidates):
        earned = would_earn(game, mind.candidates[index], announced)
        mind.swayed[index] = mind.totals[index] + earned
    choice = best_response(learner, game, mind, mind.swayed, stream)
    mind.state.candidates = lasting
    return choice


@kernel
def expect(learner: Fictitious, game: Game, mind: FictitiousMind, stream: Stream) -> float:
    """The action seen most often, with ties to the lowest. Of continuous actions, their mean."""
    count, total = 0, 0.0
    for past in range(mind.state.rounds):
        if mind.seen_as[past] == role(game):
            count, total = count + 1, total + mind.seen[past, 0]
    if count == 0:
        return any_action(game, stream)
    belief, most = min(max(total / count, game.options.lowest), game.options.highest), 0
    for level in range(game.options.levels):
        action, times = action_in(game, level), 0
        for past in range(mind.state.rounds):
            times += int(mind.seen_as[past] == role(game) and mind.seen[past, 0] == action)
        if times > most:
            belief, most = action, times
    return belief


@kernel
def learn(
    learner: Fictitious,
    game: Game,
    mind: FictitiousMind,
    stream: Stream,
    own: float,
    situation: Floats,
) -> None:
    follow_payoff_table(learner, game, mind, stream, False)
    # Where only the last round counts, only that is kept.
    now = mind.state.rounds if learner.recall or game.terms.roles > 1 else 0
    for index in range(len(situation)):
        mind.seen[now, index] = situation[index]
    mind.seen_as[now], mind.state.rounds = role(game), now + 1
    for index in range(mind.state.candidates):
        earned = would_earn(game, mind.candidates[index], situation)
        mind.totals[index] = learner.recall * mind.totals[index] + earned
    consider(learner, game, mind, situation[0])
