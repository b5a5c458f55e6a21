"""The loops that take many runs through their rounds. They run compiled or as plain Python."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from agents.games import (
    BEFORE_THE_ROUND,
    Game,
    asking,
    options_at,
    placed,
    seated,
)
from agents.kernels import Floats, Ints, Mind, Record, kernel, mind_at, unsigned
from agents.learner import Steps
from agents.protocol import protocol
from agents.referee import ASKED, FAILED, asks, make_draws, settle
from agents.stages import ACTIONS

NO_FAILURE = -1
_BEGIN, _ANSWER, _LEARN = range(3)


class SeatedBlock(NamedTuple):
    """One block of every run."""

    game: Game
    first_rows: Ints  # [run]
    lengths: Ints  # [run]: the rounds played
    seating: Ints  # [run, draw, place]: the participant there; one draw, or one for each round
    costs: Floats  # [run, group]
    matching_groups: Ints  # [group]: counted from 1
    positions: Ints  # [run, group]: when the group plays this block, counted from 1
    earlier_rounds: Ints  # [run, group]: how many its members have played by then
    # [row]: true in a group that does not play that round. It is empty if all groups play.
    unplayed: NDArray[np.bool_] = np.zeros(0, bool)


def all_draws(block: SeatedBlock, table: Floats, keys: NDArray[np.uint64]) -> int:
    game, players = block.game, block.game.structure.players
    for run in range(len(block.lengths)):
        first = block.first_rows[run]
        for round in range(block.lengths[run]):
            seating = block.seating[run, round if game.terms.rematched else 0]
            for group in range(block.costs.shape[1]):
                here, members = (
                    placed(game, table, first, 0.0, round + 1),
                    seating[group * players :],
                )
                if not make_draws(
                    here, keys[run], block.matching_groups[group], group + 1, members
                ):
                    return first
                first += players
    return NO_FAILURE


class Members(NamedTuple):
    size: int
    slots: Ints  # [participant]: the index of their mind in a run; -1 if not in this team
    keys: NDArray[np.uint64]
    answers_from: Ints  # [run, participant]: the session's first round, from 0, that it plays
    trace: np.ndarray  # [row]: the state behind each action; empty unless it is kept
    traced: NDArray[np.bool_]


class Pass(NamedTuple):
    """A team's way through the groups that play a block at one position."""

    position: int
    is_last: bool  # whether no block follows, so that its last round need not be learnt from
    settles: bool  # whether this team works out the payoffs, for all teams


@cache
def loop_for(steps: Steps, talk: bool) -> Callable[..., int]:
    """A team's loop. It returns the first row of a round that failed, if any."""
    start_block, answer, _, learn = protocol(steps, talk)

    @kernel
    def visit(
        learner: Record, minds: Mind, members: Members, block: SeatedBlock, table: Floats,
        way: Pass, run: int, round: int, doing: int, question: int,
    ) -> int:  # fmt: skip
        """Have each group's seats answer a step, or let those at home there begin or learn."""
        structure = block.game.structure
        entry, players = structure.step_at[unsigned(question)], structure.players
        step = (
            question if doing == _ANSWER else structure.end if doing == _LEARN else BEFORE_THE_ROUND
        )
        game = asking(block.game, step, options_at(structure, question))
        first_seat, end_seat = entry.first_home, entry.end_home
        if doing == _ANSWER:
            first_seat, end_seat = entry.first_asked, entry.end_asked
        seating = block.seating[run, round if game.terms.rematched else 0]
        for group in range(block.costs.shape[1]):
            first = block.first_rows[run] + round * len(seating) + group * players
            if not _plays(block, way, run, group, first if doing != _BEGIN else -1):
                continue
            theirs = placed(game, table, first, block.costs[run, unsigned(group)], round + 1)
            for listed in range(first_seat, end_seat):
                index = structure.seats[unsigned(listed)]
                who = unsigned(seating[unsigned(group * players + index)])
                if members.slots[who] < 0:
                    continue
                mind = mind_at(minds, unsigned(run * members.size + members.slots[who]))
                own, key = seated(theirs, index + 1, index + 1), members.keys[run, who]
                if doing == _BEGIN:
                    start_block(learner, own, mind, key, way.position == 1)
                elif doing == _LEARN:
                    learn(learner, own, mind, key)
                else:
                    verdict, row = asks(own), unsigned(first + index)
                    if verdict == FAILED:
                        return first
                    if verdict == ASKED:
                        given = answer(learner, own, mind, key)
                        period = block.earlier_rounds[run, unsigned(group)] + round
                        if period >= members.answers_from[run, who]:
                            table[unsigned(entry.column), row] = given
                        if len(members.trace) and entry.column == ACTIONS:
                            members.trace[row], members.traced[row] = mind.state, True
        return NO_FAILURE

    @kernel
    def settle_groups(block: SeatedBlock, table: Floats, way: Pass, run: int, round: int) -> int:
        first = block.first_rows[run] + round * block.seating.shape[2]
        for group in range(block.costs.shape[1]):
            if _plays(block, way, run, group, first):
                cost = block.costs[run, unsigned(group)]
                if not settle(placed(block.game, table, first, cost, round + 1), talk):
                    return first
            first += block.game.structure.players
        return NO_FAILURE

    def advance(
        learner: Record, minds: Mind, members: Members, block: SeatedBlock, table: Floats,
        way: Pass, first_turn: int, end_turn: int,
    ) -> int:  # fmt: skip
        end = block.game.structure.end
        for run in range(len(block.lengths)):
            last_turn = (end + 1) * block.lengths[run] - 1
            round, step = divmod(first_turn, end + 1)
            for question in range(end if first_turn == 0 else 0):
                visit(learner, minds, members, block, table, way, run, 0, _BEGIN, question)
            for turn in range(first_turn, min(end_turn, last_turn + 1)):
                failed = NO_FAILURE
                if step < end:
                    failed = visit(
                        learner, minds, members, block, table, way, run, round, _ANSWER, step
                    )
                elif way.settles:
                    failed = settle_groups(block, table, way, run, round)
                if failed != NO_FAILURE:
                    return failed
                if step < end:
                    step += 1
                    continue
                for question in range(0 if way.is_last and turn == last_turn else end):
                    visit(learner, minds, members, block, table, way, run, round, _LEARN, question)
                round, step = round + 1, 0
        return NO_FAILURE

    return advance


@kernel
def _plays(block: SeatedBlock, way: Pass, run: int, group: int, row: int) -> bool:
    """Whether a group plays the block at this position, and the round at `row` if not -1."""
    sits_out = row >= 0 and len(block.unplayed) > 0 and block.unplayed[unsigned(row)]
    return block.positions[run, unsigned(group)] == way.position and not sits_out
