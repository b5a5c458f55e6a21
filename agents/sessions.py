"""Many sessions of one game at once, with each built-in learner compiled."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from agents.chance import BEGIN, CHOOSE, LEARN, TRAITS, new_stream, open_stream
from agents.compiler import as_record, compile_cached, mind_at, minds_side_by_side
from agents.custom import Custom
from agents.games import Game, feedback_size, give_feedback, lowest_of, payoff, placed
from agents.kernels import Floats, Ints
from agents.learner import Learner, Steps


class Sessions(NamedTuple):
    """Who sits where, and what they do.

    Periods count through all blocks from 0. Places count through a period's groups and their
    seats from 0, and so do participants.
    """

    keys: NDArray[np.uint64]  # [run, participant]: each one's source of chance
    seating: Ints  # [run, matching, place]: the participant there; one matching a block or a round
    costs: Floats  # [run, block, group]
    actions: Floats  # [run, period, place]: what is played, and so what seats learn from
    choices: Floats  # where learners write: `actions` itself, or a second array to replay a record


def play(
    game: Game,
    sessions: Sessions,
    learners: Sequence[Learner | None],
    inner_state: bool = False,
) -> dict[str, Floats]:
    """Let each participant's learner choose in every period.

    A participant whose learner is None plays what `sessions.actions` already holds. On request,
    returns the state behind each choice, as arrays of [run, period, participant].
    """
    runs, periods, places = sessions.actions.shape
    teams = [
        Team(learner, game, runs, np.array([other == learner for other in learners]))
        for learner in dict.fromkeys(learners)
        if learner is not None
    ]
    if len(teams) == 1 and not inner_state:
        teams[0].advance(sessions, 0, 2 * periods)
        return {}
    names = [name for team in teams for name in team.learner.inner_state if inner_state]
    states = {name: np.full((runs, periods, places), np.nan) for name in names}
    for step in range(2 * periods):
        for team in teams:
            team.advance(sessions, step, step + 1)
            for name in team.learner.inner_state if inner_state and step % 2 == 0 else ():
                states[name][:, step // 2, team.members] = team.minds.state[name].reshape(runs, -1)
    return states


def payoffs(game: Game, sessions: Sessions) -> Floats:
    """What each place earns in each period."""
    earned = np.empty_like(sessions.actions)
    compile_cached(_pay_all, "pay")(game, sessions.costs, sessions.actions, earned)
    return earned


def _pay_all(game: Game, costs: Floats, actions: Floats, earned: Floats) -> None:
    runs, periods, places = actions.shape
    for run in range(runs):
        for period in range(periods):
            block = period // game.rounds
            for group in range(places // game.players):
                here = placed(game, costs[run, block, group], 1, 1, 1)
                first = group * game.players
                moves = actions[run, period, first : first + game.players]
                lowest = lowest_of(moves)
                for seat in range(game.players):
                    other = moves[1 - seat] if game.players == 2 else lowest
                    earned[run, period, first + seat] = payoff(here, seat + 1, moves[seat], other)


class Team:
    """The participants who share a learner, in every run."""

    def __init__(self, learner: Learner, game: Game, runs: int, members: NDArray[np.bool_]):
        self.learner, self.game, self.members = learner, game, members
        self.slots = np.where(members, np.cumsum(members) - 1, -1)
        seats = runs * int(members.sum())
        self.minds: Any
        if isinstance(learner, Custom):
            self.parameters: Any = learner
            self.minds = ([learner.blank_mind(game) for _ in range(seats)],)
            self.run = _rounds(learner.steps())
        else:
            self.parameters = as_record(learner)
            self.minds = minds_side_by_side(learner.blank_mind(game), seats)
            self.run = compile_cached(_rounds(learner.steps()), learner.name)

    def advance(self, sessions: Sessions, first_step: int, end_step: int) -> None:
        others = np.empty(feedback_size(self.game))
        with np.errstate(over="ignore"):
            self.run(
                self.parameters, self.game, self.minds, self.slots, sessions,
                new_stream(), others, first_step, end_step,
            )  # fmt: skip


def _rounds(steps: Steps) -> Callable[..., None]:
    """The loop that takes one team through some steps: even ones choose, odd ones learn."""
    choose, learn, begin, draw_traits = steps

    def advance(
        learner: Any, game: Game, minds: Any, slots: Ints, sessions: Sessions,
        stream: NDArray[np.uint64], others: Floats, first_step: int, end_step: int,
    ) -> None:  # fmt: skip
        runs, _, places = sessions.actions.shape
        members = len(minds[0]) // runs
        for run in range(runs):
            for step in range(first_step, end_step):
                period = step // 2
                block, round = period // game.rounds + 1, period % game.rounds + 1
                seating = sessions.seating[run, period if game.rematched else block - 1]
                for group in range(places // game.players):
                    first = group * game.players
                    cost = sessions.costs[run, block - 1, group]
                    moves = sessions.actions[run, period, first : first + game.players]
                    for seat in range(game.players):
                        who = seating[first + seat]
                        if slots[who] < 0:
                            continue
                        mind = mind_at(minds, run * members + slots[who])
                        here, key = (
                            placed(game, cost, seat + 1, block, round),
                            sessions.keys[run, who],
                        )
                        if step % 2:
                            give_feedback(here, moves, others)
                            open_stream(stream, key, block, round, LEARN)
                            learn(learner, here, mind, stream, moves[seat], others)
                            continue
                        if period == 0:
                            open_stream(stream, key, block, round, TRAITS)
                            draw_traits(learner, here, mind, stream)
                        if round == 1:
                            open_stream(stream, key, block, round, BEGIN)
                            begin(learner, here, mind, stream)
                        open_stream(stream, key, block, round, CHOOSE)
                        choice = choose(learner, here, mind, stream)
                        sessions.choices[run, period, first + seat] = choice

    return advance
