"""Many sessions of one game at once, with each built-in learner compiled."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from agents.chance import BEGIN, CHOOSE, LEARN, TRAITS, Stream, new_stream, open_stream
from agents.compiler import as_record, compiled, mind_at, minds_side_by_side
from agents.custom import Custom
from agents.fingerprints import fingerprint
from agents.games import MIN_EFFORT, Game, feedback_size, give_feedback, lowest_of, payoff, placed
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


class Outcomes(NamedTuple):
    """What follows from the actions, each as [run, period, place]."""

    participant: NDArray[np.int32]  # from 1
    payoff: Floats
    cost: Floats  # minimum effort only
    minimum: Floats  # likewise


def play(
    game: Game,
    sessions: Sessions,
    learners: Sequence[Learner | None],
    inner_state: bool = False,
) -> dict[str, Floats]:
    """Let each participant's learner choose in every period.

    A participant whose learner is None plays what `sessions.actions` already holds. On request,
    returns the state behind each choice, as arrays of [run, period, place].
    """
    runs, periods, _ = sessions.actions.shape
    teams = [
        Team(learner, game, runs, np.array([other == learner for other in learners]))
        for learner in dict.fromkeys(learners)
        if learner is not None
    ]
    traced = [team for team in teams if inner_state and team.learner.inner_state]
    for team in traced:
        team.keep_trace(sessions.actions.shape)
    # Teams wait for each other's choices before they learn. A lone one plays straight through.
    waits = list(range(1, 2 * periods, 2)) if len(teams) > 1 else []
    # Only a researcher's class can make anything of the last round.
    end = 2 * periods - (not any(isinstance(team.learner, Custom) for team in teams))
    for first_step, end_step in pairwise([0, *waits, end]):
        for team in teams:
            team.advance(sessions, first_step, end_step)
    states: dict[str, Floats] = {}
    for team in traced:
        for name in team.learner.inner_state:
            states[name] = np.fmax(states.get(name, np.nan), team.traced(name))
    return states


def settle(game: Game, sessions: Sessions, outcomes: Outcomes) -> None:
    """Fill `outcomes` from the actions played."""
    _check_shapes(game, sessions)
    compiled(_settle, game, sessions, outcomes)(game, sessions, outcomes)


def payoffs(game: Game, sessions: Sessions) -> Floats:
    """What each place earns in each period."""
    shape = sessions.actions.shape
    outcomes = Outcomes(np.empty(shape, np.int32), *(np.empty(shape) for _ in range(3)))
    settle(game, sessions, outcomes)
    return outcomes.payoff


def fingerprint_of(learners: Sequence[Learner]) -> str:
    """Changes with the code by which built-in learners play and are paid."""
    built_in = (learner for learner in dict.fromkeys(learners) if not isinstance(learner, Custom))
    return fingerprint([_rounds(learner.steps()) for learner in built_in], _settle)


def _check_shapes(game: Game, sessions: Sessions) -> None:
    """Compiled code checks no index, so arrays that do not fit would corrupt memory."""
    runs, blocks, groups = sessions.costs.shape
    periods, places = blocks * game.rounds, groups * game.players
    seating = runs, periods if game.rematched else blocks, places
    moves = runs, periods, places
    shapes = [array.shape for array in sessions]
    if shapes != [(runs, places), seating, (runs, blocks, groups), moves, moves]:
        raise ValueError(f"Sessions with the shapes {shapes} do not fit {game}.")


def _settle(game: Game, sessions: Sessions, outcomes: Outcomes) -> None:
    runs, blocks, groups = sessions.costs.shape
    for run in range(runs):
        for block in range(blocks):
            for period in range(block * game.rounds, (block + 1) * game.rounds):
                seating = sessions.seating[run, period if game.rematched else block]
                actions, earned = sessions.actions[run, period], outcomes.payoff[run, period]
                for place in range(len(actions)):
                    outcomes.participant[run, period, place] = seating[place] + 1
                for group in range(groups):
                    first, end = group * game.players, (group + 1) * game.players
                    if game.kind != MIN_EFFORT:
                        earned[first] = payoff(game, 1, actions[first], actions[first + 1])
                        earned[first + 1] = payoff(game, 2, actions[first + 1], actions[first])
                        continue
                    here = placed(game, sessions.costs[run, block, group], 1, 1, 1)
                    lowest = lowest_of(actions[first:end])
                    for place in range(first, end):
                        earned[place] = payoff(here, 1, actions[place], lowest)
                        outcomes.cost[run, period, place] = here.cost
                        outcomes.minimum[run, period, place] = lowest


class Team:
    """The participants who share a learner, in every run."""

    def __init__(self, learner: Learner, game: Game, runs: int, members: NDArray[np.bool_]):
        self.learner, self._game = learner, game
        seats = runs * int(members.sum())
        parameters: Any
        if isinstance(learner, Custom):
            parameters, minds = learner, ([learner.blank_mind(game) for _ in range(seats)],)
            self._trace: Any = np.zeros((0, 0, 0))
        else:
            parameters = as_record(learner)
            minds = minds_side_by_side(learner.blank_mind(game), seats)
            self._trace = np.zeros((0, 0, 0), minds.state.dtype)
        self._present = np.zeros((0, 0, 0), bool)
        slots = np.where(members, np.cumsum(members) - 1, -1)
        self._own = parameters, game, minds, slots, new_stream(), np.empty(feedback_size(game))
        self._sessions: Sessions | None = None

    def advance(self, sessions: Sessions, first_step: int, end_step: int) -> None:
        """Take some steps: number 2p chooses in period p, and the next one learns from it."""
        arguments = *self._own, sessions, self._trace, self._present, first_step, end_step
        if isinstance(self.learner, Custom):
            with np.errstate(over="ignore"):
                _rounds(self.learner.steps())(*arguments)
            return
        if sessions is not self._sessions:
            _check_shapes(self._game, sessions)
            self._sessions, self._run = (
                sessions,
                compiled(_rounds(self.learner.steps()), *arguments),
            )
        self._run(*arguments)

    def keep_trace(self, shape: tuple[int, ...]) -> None:
        self._trace, self._present = np.zeros(shape, self._trace.dtype), np.zeros(shape, bool)

    def traced(self, name: str) -> Floats:
        """One field of the state behind each choice; NaN in the places of other teams."""
        return np.where(self._present, self._trace[name], np.nan)


@cache
def _rounds(steps: Steps) -> Callable[..., None]:
    """The loop behind `Team.advance`, for one learner's kernels."""
    choose, learn, begin, draw_traits = steps

    def advance(
        learner: Any, game: Game, minds: Any, slots: Ints, stream: Stream, others: Floats,
        sessions: Sessions, trace: Any, present: NDArray[np.bool_], first_step: int, end_step: int,
    ) -> None:  # fmt: skip
        runs, groups = len(sessions.actions), sessions.costs.shape[2]
        members = len(minds[0]) // runs
        blocks_done, rounds_done = divmod(first_step >> 1, game.rounds)
        for run in range(runs):
            block, round = blocks_done + 1, rounds_done + 1
            for step in range(first_step, end_step):
                period, learning = step >> 1, step & 1
                seating = sessions.seating[run, period if game.rematched else block - 1]
                for group in range(groups):
                    first = group * game.players
                    cost = sessions.costs[run, block - 1, group]
                    moves = sessions.actions[run, period, first : first + game.players]
                    for seat in range(game.players):
                        who = seating[first + seat]
                        if slots[who] < 0:
                            continue
                        mind = mind_at(minds, run * members + slots[who])
                        here = placed(game, cost, seat + 1, block, round)
                        key = sessions.keys[run, who]
                        if learning:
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
                        place = run, period, first + seat
                        sessions.choices[place] = choose(learner, here, mind, stream)
                        if len(trace):
                            trace[place], present[place] = mind.state, True
                if learning:
                    block, round = (block + 1, 1) if round == game.rounds else (block, round + 1)

    return advance
