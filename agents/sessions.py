"""Many sessions of one design at once: which learners play them, and in which order.

All rounds lie in one table, at [column, row]. Its rows are those of the decisions table: by run,
block, round, group and seat. Participants count from 0.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from agents.engines import compiled, is_worth_compiling, unless_too_slow_to_compile
from agents.fingerprints import fingerprint, supplied_by
from agents.games import (
    Game,
    Sizes,
    new_space,
)
from agents.kernels import Floats, Ints
from agents.learner import Learner
from agents.loop import NO_FAILURE, Members, Pass, SeatedBlock, all_draws, loop_for
from agents.minds import laid_out
from agents.rounds import raise_failure

_PLAIN_SECONDS_FOR_A_NUMBER = 15e-6  # roughly, to work out one payoff or draw without the compiler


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
    return fingerprint([loop_for(learner.steps(), True) for learner in built_in], all_draws, rules)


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
    if row != NO_FAILURE:
        run = int(np.searchsorted(block.first_rows, row, "right")) - 1
        round = int(row - block.first_rows[run]) // block.seating.shape[2] + 1
        raise_failure(block.game._replace(round=round), table[:, row : row + block.game.players])


def _draw(sessions: Sessions, block: SeatedBlock) -> None:
    arguments = _with_own_space(block), sessions.table, sessions.draw_keys
    for_a_row = len(block.game.structure.draws) * _PLAIN_SECONDS_FOR_A_NUMBER
    rows = int(block.lengths.sum()) * block.seating.shape[2]
    work = all_draws, type(block.game.payoffs)
    if is_worth_compiling(work, rows * for_a_row, sessions.rows_in_all * for_a_row):
        failed = compiled(all_draws, *arguments)(*arguments)
    else:
        failed = np.errstate(all="ignore")(all_draws)(*arguments)
    _explain(block, sessions.table, failed)


class _Team:
    """The participants who share a learner, in every run."""

    def __init__(
        self, learner: Learner, sessions: Sessions, members: list[bool], answers_from: Ints
    ) -> None:
        self.learner, self._sessions = learner, sessions
        games = [block.game for block in sessions.blocks]
        talk = any(game.structure.message >= 0 or game.beliefs for game in games)
        self._loop = loop_for(learner.steps(), talk)
        state = learner.blank_mind(sessions.sizes).state.dtype if learner.is_compiled else float
        self._members = Members(
            size=sum(members),
            slots=np.where(members, np.cumsum(members) - 1, -1),
            keys=sessions.keys,
            answers_from=np.array(answers_from, np.int64, order="C"),
            trace=np.zeros(0, state),
            traced=np.zeros(0, bool),
        )
        self._code = self._machine_code(games) if learner.is_compiled else {}
        seats = len(sessions.keys) * sum(members)
        self._own = laid_out(learner, sessions.sizes, seats, compiled=bool(self._code))

    def _machine_code(self, games: Sequence[Game]) -> dict[object, Callable[..., int]]:
        """The loop for each kind of game among the blocks. It is empty if the job is too small."""
        sessions, learner = self._sessions, self.learner
        seconds = learner.microseconds(sessions.sizes) * 1e-6 * (1 + sessions.sizes.reach / 20)
        seconds *= self._members.size / len(self._members.slots)
        work = self._loop, frozenset(map(_kind, games))
        now, in_all = sessions.table.shape[1] * seconds, sessions.rows_in_all * seconds
        if not is_worth_compiling(work, now, in_all):
            return {}
        own, code = laid_out(learner, sessions.sizes, 1, compiled=True), {}
        what = f"the learner {learner.name} for this game"
        with unless_too_slow_to_compile(work):
            for kind, block in {_kind(each.game): each for each in sessions.blocks}.items():
                examples = self._members, block, sessions.table, Pass(1, False, False), 0, 0
                code[kind] = compiled(self._loop, *own, *examples, what=what)
            return code
        return {}

    def enter(self, block: SeatedBlock, position: int, settles: bool) -> None:
        # A researcher's class may keep a record of its own, so it learns from every round.
        is_last = position == len(self._sessions.blocks) and self.learner.is_compiled
        self._block = _with_own_space(block)
        way = Pass(position, is_last, settles)
        self._arguments = *self._own, self._members, self._block, self._sessions.table, way
        # In plain Python, random numbers wrap around, and formulas may give NaN.
        self._run = self._code.get(_kind(block.game)) or np.errstate(all="ignore")(self._loop)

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


def _kind(game: Game) -> object:
    """Games of one kind have the same types, and so share their compiled code."""
    return type(game.payoffs), len(game.parameters)


def _teams(
    sessions: Sessions, learners: Sequence[Learner | None], answers_from: Ints
) -> list[_Team]:
    return [
        _Team(learner, sessions, [other == learner for other in learners], answers_from)
        for learner in dict.fromkeys(learners)
        if learner is not None
    ]
