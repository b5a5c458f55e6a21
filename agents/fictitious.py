"""Fictitious play (Brown 1951), as in Myung and Romero 2010, appendix A.1."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from agents.cells import CONTINUOUS_CELLS, action_in, cell_count
from agents.games import BATTLE, ORDER_STATISTIC, Game, decisive, payoff_against, role, tie_margin
from agents.kernels import Floats, Record, kernel, record
from agents.learner import Learner, Steps, switch
from agents.randomness import Stream, integer
from agents.scripted import any_action


class FictitiousMind(NamedTuple):
    state: Record
    seen: Floats  # [round, 2]: the others' decisive actions in each round so far
    seen_as: NDArray[np.int8]  # [round]: the role that this seat had
    candidates: Floats  # the actions that can be a best response
    totals: Floats  # what each candidate would have earned over the rounds in the present role
    swayed: Floats  # working space: the totals with the messages added


@dataclass(frozen=True, kw_only=True)
class Fictitious(Learner):
    """Opens at random, then plays a best response to all the rounds that it has seen."""

    name = "fictitious"
    random_ties: bool = switch(True, "Draw among tied best responses; if false, take the lowest")

    def blank_mind(self, game: Game) -> FictitiousMind:
        candidates = game.levels or CONTINUOUS_CELLS + game.rounds + 1
        state = record(rounds=int, candidates=int, cost=float, seat=int)
        seen, seen_as = np.zeros((game.rounds, 2)), np.zeros(game.rounds, np.int8)
        return FictitiousMind(state, seen, seen_as, *np.zeros((3, candidates)))

    def steps(self) -> Steps:
        return Steps(choose, learn, begin, adapt=list_candidates, reply=reply, expect=expect)


@kernel
def begin(learner: Fictitious, game: Game, mind: FictitiousMind, stream: Stream) -> None:
    mind.state.rounds = 0
    list_candidates(learner, game, mind, stream)


@kernel
def list_candidates(learner: Fictitious, game: Game, mind: FictitiousMind, stream: Stream) -> None:
    """Without a penalty, a continuous best response lies at an end or at an action seen."""
    mind.state.candidates, mind.state.cost, mind.state.seat = 0, game.cost, game.seat
    if game.levels or game.penalty:
        for cell in range(cell_count(game)):
            add_candidate(game, mind, action_in(game, cell))
    else:
        add_candidate(game, mind, game.lowest)
        add_candidate(game, mind, game.highest)
    for past in range(mind.state.rounds):
        consider(game, mind, mind.seen[past, 0])


@kernel
def total_payoff(game: Game, mind: FictitiousMind, action: float) -> float:
    total = 0.0
    for past in range(mind.state.rounds):
        if mind.seen_as[past] == role(game):
            total += payoff_against(game, action, (mind.seen[past, 0], mind.seen[past, 1]))
    return total


@kernel
def add_candidate(game: Game, mind: FictitiousMind, action: float) -> None:
    count = mind.state.candidates
    mind.candidates[count], mind.totals[count] = action, total_payoff(game, mind, action)
    mind.state.candidates = count + 1


@kernel
def consider(game: Game, mind: FictitiousMind, action: float) -> None:
    """Add another's continuous effort to the candidates: expected payoff has a kink there."""
    if game.levels or game.form != ORDER_STATISTIC:
        return
    known = False
    for index in range(mind.state.candidates):
        known |= mind.candidates[index] == action
    if not known:
        add_candidate(game, mind, action)


@kernel
def follow_payoff_table(game: Game, mind: FictitiousMind) -> None:
    """Recompute the totals if rematching has given this seat another cost or role."""
    new_seat = (game.form == BATTLE or game.roles == 2) and game.seat != mind.state.seat
    if new_seat or game.cost != mind.state.cost:
        mind.state.cost, mind.state.seat = game.cost, game.seat
        for index in range(mind.state.candidates):
            mind.totals[index] = total_payoff(game, mind, mind.candidates[index])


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
    follow_payoff_table(game, mind)
    return best_response(learner, game, mind, mind.totals, stream)


@kernel
def reply(
    learner: Fictitious, game: Game, mind: FictitiousMind, stream: Stream, heard: Floats
) -> float:
    """For this choice alone, the messages count as one more round."""
    follow_payoff_table(game, mind)
    named, lasting = decisive(game, heard), mind.state.candidates
    consider(game, mind, named[0])
    for index in range(mind.state.candidates):
        earned = payoff_against(game, mind.candidates[index], named)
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
    belief, most = min(max(total / count, game.lowest), game.highest), 0
    for level in range(game.levels):
        action, times = game.lowest + level, 0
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
    others: Floats,
) -> None:
    follow_payoff_table(game, mind)
    seen, now = decisive(game, others), mind.state.rounds
    mind.seen[now, 0], mind.seen[now, 1], mind.seen_as[now] = seen[0], seen[1], role(game)
    mind.state.rounds = now + 1
    for index in range(mind.state.candidates):
        mind.totals[index] += payoff_against(game, mind.candidates[index], seen)
    consider(game, mind, seen[0])
