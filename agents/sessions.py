"""Many sessions of one design at once: the loop in which learners play, compiled or not.

All rounds lie in one table, at [column, row]. Its rows are those of the decisions table: by run,
block, round, group and seat. Participants count from 0.
"""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from agents.engines import compiled, is_worth_compiling
from agents.fingerprints import fingerprint, supplied_by
from agents.games import (
    BEFORE_THE_ROUND,
    Game,
    Sizes,
    asking,
    new_space,
    options_at,
    placed,
    seated,
)
from agents.kernels import Floats, Ints, Mind, Record, kernel, mind_at, unsigned
from agents.learner import Learner, Steps
from agents.minds import laid_out
from agents.protocol import protocol
from agents.referee import ASKED, FAILED, asks, make_draws, settle
from agents.rounds import raise_failure
from agents.stages import ACTIONS

_NO_FAILURE = -1
_BEGIN, _ANSWER, _LEARN = range(3)
_PLAIN_SECONDS_FOR_A_NUMBER = 15e-6  # roughly, to work out one payoff or draw without the compiler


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


class Sessions(NamedTuple):
    sizes: Sizes
    keys: NDArray[np.uint64]  # [run, participant]: each one's source of randomness
    draw_keys: NDArray[np.uint64]  # [run]
    blocks: list[SeatedBlock]
    table: Floats  # it starts as NaN; each block has its own meaning for the columns after `payoff`
    rows_in_all: int = 0  # of the job that these runs belong to, if that is known


class Takeover(NamedTuple):
    """Learners that follow every seat's history, and move for those who have left."""

    learners: Sequence[Learner]  # one for each participant
    stays: Ints  # [run, participant]: for how many rounds of the session


def play(
    sessions: Sessions,
    learners: Sequence[Learner | None],
    inner_state: bool = False,
    takeover: Takeover | None = None,
) -> dict[str, Floats]:
    """Make the draws, let each participant's learner answer, and work out the payoffs.

    A participant whose learner is None gives the answers that the table already holds. On request,
    returns the state behind each action, by row.
    """
    _check_shapes(sessions)
    teams = _teams(sessions, learners, np.zeros(sessions.keys.shape, np.int64))
    traced = [team for team in teams if inner_state and team.learner.inner_state]
    for team in traced:
        team.keep_trace()
    if takeover:  # last, so that its answers replace those of the seats' own learners
        teams += _teams(sessions, takeover.learners, takeover.stays)
    for block in sessions.blocks:
        if block.game.structure.draws:
            _draw(sessions, block)
    for position, block in _in_order(sessions.blocks):
        for team in teams:
            team.enter(block, position, settles=team is teams[0])
        # A round has a turn for each step, and a last one in which it is settled and learnt from.
        turns = (block.game.structure.end + 1) * int(block.lengths.max())
        # Each team must wait for the other teams' answers. A single team need not.
        for first, end in pairwise(range(turns + 1) if len(teams) > 1 else (0, turns)):
            for team in teams:
                team.advance(first, end)
    states: dict[str, Floats] = {}
    for team in traced:
        for name in team.learner.inner_state:
            states[name] = np.fmax(states.get(name, np.nan), team.traced(name))
    return states


def fingerprint_of(learners: Sequence[Learner], games: Sequence[Game]) -> str:
    """A fingerprint of the code by which these built-in learners play these games."""
    built_in = (learner for learner in dict.fromkeys(learners) if learner.is_compiled)
    rules = [supplied_by(kind) for kind in dict.fromkeys(type(game.payoffs) for game in games)]
    return fingerprint([_loop(learner.steps(), True) for learner in built_in], _all_draws, rules)


def _in_order(blocks: Sequence[SeatedBlock]) -> list[tuple[int, SeatedBlock]]:
    """Each block, at each position at which some group plays it."""
    passes = [
        (position, block)
        for block in blocks
        for position in range(block.positions.min(), block.positions.max() + 1)
    ]
    return sorted(passes, key=lambda each: each[0])


def _check_shapes(sessions: Sessions) -> None:
    """Compiled code checks no index, so arrays that do not fit would corrupt memory."""
    (runs, places), (columns, rows) = sessions.keys.shape, sessions.table.shape
    for block in sessions.blocks:
        game, longest = block.game, block.lengths.max()
        by_group = block.costs, block.positions, block.earlier_rounds
        if (
            block.seating.shape != (runs, longest if game.rematched else 1, places)
            or any(each.shape != (runs, places / game.players) for each in by_group)
            or (block.first_rows + block.lengths * places).max() > rows
            or longest > sessions.sizes.rounds
            or len(block.unplayed) not in (0, rows)
            or len(game.structure.columns) > columns
        ):
            raise ValueError(f"The arrays of block {game.block} do not fit its game.")


def _with_own_space(block: SeatedBlock) -> SeatedBlock:
    return block._replace(game=block.game._replace(space=new_space(block.game.structure)))


def _explain(block: SeatedBlock, table: Floats, row: int) -> None:
    """Raise the error of the group whose round starts at `row`, unless nothing failed."""
    if row != _NO_FAILURE:
        run = int(np.searchsorted(block.first_rows, row, "right")) - 1
        round = int(row - block.first_rows[run]) // block.seating.shape[2] + 1
        raise_failure(block.game._replace(round=round), table[:, row : row + block.game.players])


def _draw(sessions: Sessions, block: SeatedBlock) -> None:
    arguments = _with_own_space(block), sessions.table, sessions.draw_keys
    for_a_row = len(block.game.structure.draws) * _PLAIN_SECONDS_FOR_A_NUMBER
    rows = int(block.lengths.sum()) * block.seating.shape[2]
    work = _all_draws, type(block.game.payoffs)
    if is_worth_compiling(work, rows * for_a_row, sessions.rows_in_all * for_a_row):
        failed = compiled(_all_draws, *arguments)(*arguments)
    else:
        failed = np.errstate(all="ignore")(_all_draws)(*arguments)
    _explain(block, sessions.table, failed)


def _all_draws(block: SeatedBlock, table: Floats, keys: NDArray[np.uint64]) -> int:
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
    return _NO_FAILURE


class _Members(NamedTuple):
    size: int
    slots: Ints  # [participant]: the index of their mind in a run; -1 if not in this team
    keys: NDArray[np.uint64]
    answers_from: Ints  # [run, participant]: the session's first round, from 0, that it plays
    trace: np.ndarray  # [row]: the state behind each action; empty unless it is kept
    traced: NDArray[np.bool_]


class _Pass(NamedTuple):
    """A team's way through the groups that play a block at one position."""

    position: int
    is_last: bool  # whether no block follows, so that its last round need not be learnt from
    settles: bool  # whether this team works out the payoffs, for all teams


class _Team:
    """The participants who share a learner, in every run."""

    def __init__(
        self, learner: Learner, sessions: Sessions, members: list[bool], answers_from: Ints
    ) -> None:
        self.learner, self._sessions = learner, sessions
        games = [block.game for block in sessions.blocks]
        talk = any(game.structure.message >= 0 or game.beliefs for game in games)
        self._loop = _loop(learner.steps(), talk)
        self._compiled = learner.is_compiled and self._is_worth_compiling(
            games, sum(members) / len(members)
        )
        self._code: dict[tuple[type, int], Callable[..., int]] = {}
        seats = len(sessions.keys) * sum(members)
        self._own = laid_out(learner, sessions.sizes, seats, self._compiled)
        state = learner.blank_mind(sessions.sizes).state.dtype if learner.is_compiled else float
        self._members = _Members(
            size=sum(members),
            slots=np.where(members, np.cumsum(members) - 1, -1),
            keys=sessions.keys,
            answers_from=np.array(answers_from, np.int64, order="C"),
            trace=np.zeros(0, state),
            traced=np.zeros(0, bool),
        )

    def _is_worth_compiling(self, games: Sequence[Game], share: float) -> bool:
        sessions, rules = self._sessions, frozenset(type(game.payoffs) for game in games)
        seconds = share * self.learner.plain_microseconds * 1e-6 * (1 + sessions.sizes.reach / 20)
        rows = sessions.table.shape[1]
        return is_worth_compiling(
            (self._loop, rules), rows * seconds, sessions.rows_in_all * seconds
        )

    def enter(self, block: SeatedBlock, position: int, settles: bool) -> None:
        # A researcher's class may keep a record of its own, so it learns from every round.
        is_last = position == len(self._sessions.blocks) and self.learner.is_compiled
        self._block = _with_own_space(block)
        self._arguments = (
            *self._own,
            self._members,
            self._block,
            self._sessions.table,
            _Pass(position, is_last, settles),
        )
        if self._compiled:
            # Looking the code up takes longer than a short block, and only this varies its types.
            rules = type(block.game.payoffs), len(block.game.parameters)
            if rules not in self._code:
                what = f"the learner {self.learner.name} for this game"
                self._code[rules] = compiled(self._loop, *self._arguments, 0, 0, what=what)
            self._run = self._code[rules]
        else:  # random numbers wrap around, and formulas may give NaN
            self._run = np.errstate(all="ignore")(self._loop)

    def advance(self, first_turn: int, end_turn: int) -> None:
        failed = self._run(*self._arguments, first_turn, end_turn)
        _explain(self._block, self._sessions.table, failed)

    def keep_trace(self) -> None:
        rows, kind = self._sessions.table.shape[1], self._members.trace.dtype
        self._members = self._members._replace(
            trace=np.zeros(rows, kind), traced=np.zeros(rows, bool)
        )

    def traced(self, name: str) -> Floats:
        """One field of the state behind each action; NaN in the rows of other teams."""
        return np.where(self._members.traced, self._members.trace[name], np.nan)


def _teams(
    sessions: Sessions, learners: Sequence[Learner | None], answers_from: Ints
) -> list[_Team]:
    return [
        _Team(learner, sessions, [other == learner for other in learners], answers_from)
        for learner in dict.fromkeys(learners)
        if learner is not None
    ]


@cache
def _loop(steps: Steps, talk: bool) -> Callable[..., int]:
    """The loop behind `_Team.advance`. It returns the first row of a round that failed, if any."""
    start_block, answer, _, learn = protocol(steps, talk)

    @kernel
    def visit(
        learner: Record, minds: Mind, members: _Members, block: SeatedBlock, table: Floats,
        way: _Pass, run: int, round: int, doing: int, question: int,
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
        return _NO_FAILURE

    @kernel
    def settle_groups(block: SeatedBlock, table: Floats, way: _Pass, run: int, round: int) -> int:
        first = block.first_rows[run] + round * block.seating.shape[2]
        for group in range(block.costs.shape[1]):
            if _plays(block, way, run, group, first):
                cost = block.costs[run, unsigned(group)]
                if not settle(placed(block.game, table, first, cost, round + 1), talk):
                    return first
            first += block.game.structure.players
        return _NO_FAILURE

    def advance(
        learner: Record, minds: Mind, members: _Members, block: SeatedBlock, table: Floats,
        way: _Pass, first_turn: int, end_turn: int,
    ) -> int:  # fmt: skip
        end = block.game.structure.end
        for run in range(len(block.lengths)):
            last_turn = (end + 1) * block.lengths[run] - 1
            round, step = divmod(first_turn, end + 1)
            for question in range(end if first_turn == 0 else 0):
                visit(learner, minds, members, block, table, way, run, 0, _BEGIN, question)
            for turn in range(first_turn, min(end_turn, last_turn + 1)):
                failed = _NO_FAILURE
                if step < end:
                    failed = visit(
                        learner, minds, members, block, table, way, run, round, _ANSWER, step
                    )
                elif way.settles:
                    failed = settle_groups(block, table, way, run, round)
                if failed != _NO_FAILURE:
                    return failed
                if step < end:
                    step += 1
                    continue
                for question in range(0 if way.is_last and turn == last_turn else end):
                    visit(learner, minds, members, block, table, way, run, round, _LEARN, question)
                round, step = round + 1, 0
        return _NO_FAILURE

    return advance


@kernel
def _plays(block: SeatedBlock, way: _Pass, run: int, group: int, row: int) -> bool:
    """Whether a group plays the block at this position, and the round at `row` if not -1."""
    sits_out = row >= 0 and len(block.unplayed) > 0 and block.unplayed[unsigned(row)]
    return block.positions[run, unsigned(group)] == way.position and not sits_out
