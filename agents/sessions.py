"""Many sessions of one design at once, with each built-in learner compiled.

Moves lie in flat arrays, in the order of the decisions table: by run, block, round, group and seat.
Places count through a round's groups and their seats from 0, and so do participants.
"""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from agents.compiler import as_record, compiled, mind_at, minds_side_by_side
from agents.custom import Custom
from agents.fingerprints import fingerprint
from agents.games import INTENT, LEADER, MINIMUM, Game, as_basic, is_basic, lowest_of, placed
from agents.kernels import Floats, Ints, Mind, Record, kernel
from agents.learner import Learner, Steps
from agents.protocol import protocol
from agents.randomness import Stream, new_stream
from agents.rounds import deliver, feedback_size, give_feedback, pay, score_beliefs, speaks

# A round's stages. Step number STAGES * r + s is stage s of the block's round r, from 0.
PREPARE, SPEAK, CHOOSE, LEARN = range(STAGES := 4)


class Moves(NamedTuple):
    """By row. Messages and beliefs start as NaN, and are empty if all games are basic."""

    actions: Floats
    messages: Floats
    beliefs: Floats


class SeatedBlock(NamedTuple):
    """One block of every run."""

    game: Game
    first_rows: Ints  # [run]
    lengths: Ints  # [run]: the rounds played
    seating: Ints  # [run, draw, place]: the participant there; one draw, or one for each round
    costs: Floats  # [run, group]
    # [row]: true in a group that does not play that round. It is empty if all groups play.
    unplayed: NDArray[np.bool_] = np.zeros(0, bool)


class Sessions(NamedTuple):
    largest_game: Game  # learners get enough memory for this one
    keys: NDArray[np.uint64]  # [run, participant]: each one's source of randomness
    blocks: list[SeatedBlock]
    moves: Moves


class Takeover(NamedTuple):
    """Learners that follow every seat's history, and move for those who have left."""

    learners: Sequence[Learner]  # one for each participant
    stays: Ints  # [run, participant]: for how many rounds of the session


class SettledColumns(NamedTuple):
    """Columns of the decisions table. Those from `cost` on may be empty, and are then left out."""

    block: NDArray[np.int32]
    round: NDArray[np.int32]
    group: NDArray[np.int32]
    seat: NDArray[np.int32]
    participant: NDArray[np.int32]
    payoff: Floats
    cost: Floats
    minimum: Floats | Ints
    statistic: Floats | Ints
    belief_payoff: Floats


def play(
    sessions: Sessions,
    learners: Sequence[Learner | None],
    inner_state: bool = False,
    takeover: Takeover | None = None,
) -> dict[str, Floats]:
    """Let each participant's learner answer in every round.

    A participant whose learner is None plays what `sessions.moves` already holds. On request,
    returns the state behind each choice, by row.
    """
    _check_shapes(sessions)
    teams = _teams(sessions, learners, np.zeros(sessions.keys.shape, np.int64))
    traced = [team for team in teams if inner_state and team.learner.inner_state]
    for team in traced:
        team.keep_trace()
    if takeover:  # last, so that its answers replace those of the seats' own learners
        teams += _teams(sessions, takeover.learners, takeover.stays)
    for block in sessions.blocks:
        end = STAGES * int(block.lengths.max())
        # Each team must wait for the other teams' messages and choices. A single team need not.
        stages = (CHOOSE, LEARN) if block.game.messages in (INTENT, LEADER) else (LEARN,)
        waits = [step for step in range(end) if step % STAGES in stages] if len(teams) > 1 else []
        for first_step, end_step in pairwise([0, *waits, end]):
            for team in teams:
                team.advance(block, first_step, end_step)
    states: dict[str, Floats] = {}
    for team in traced:
        for name in team.learner.inner_state:
            states[name] = np.fmax(states.get(name, np.nan), team.traced(name))
    return states


def settle(sessions: Sessions, columns: SettledColumns) -> None:
    """Fill `columns` from the moves made."""
    _check_shapes(sessions)
    for block in sessions.blocks:
        arguments = block, sessions.moves, columns
        compiled(_settle, *arguments)(*arguments)


def payoffs(sessions: Sessions) -> Floats:
    """What each row earns."""
    rows = len(sessions.moves.actions)
    places = np.empty((5, rows), np.int32)
    columns = SettledColumns._make([*places, np.empty(rows), *np.empty((4, 0))])
    settle(sessions, columns)
    return columns.payoff


def fingerprint_of(learners: Sequence[Learner]) -> str:
    """A fingerprint of the code by which these built-in learners play and are paid."""
    built_in = (learner for learner in dict.fromkeys(learners) if learner.is_compiled)
    return fingerprint([_rounds(learner.steps(), False) for learner in built_in], _settle)


def _check_shapes(sessions: Sessions) -> None:
    """Compiled code checks no index, so arrays that do not fit would corrupt memory."""
    (runs, places), rows = sessions.keys.shape, len(sessions.moves.actions)
    for game, first_rows, lengths, seating, costs, unplayed in sessions.blocks:
        longest = lengths.max()
        if (
            seating.shape != (runs, longest if game.rematched else 1, places)
            or costs.shape != (runs, places / game.players)
            or (first_rows + lengths * places).max() > rows
            or longest > sessions.largest_game.rounds
            or len(unplayed) not in (0, rows)
            or not (is_basic(game) or len(sessions.moves.messages) == rows)
        ):
            raise ValueError(f"The arrays of block {game.block} do not fit its game.")


def _settle(block: SeatedBlock, moves: Moves, columns: SettledColumns) -> None:
    game = block.game
    for run in range(len(block.lengths)):
        _label_rows(block, run, columns)
        first = block.first_rows[run]
        for round in range(block.lengths[run]):
            for group in range(block.costs.shape[1]):
                here = placed(game, block.costs[run, group], 1, game.block, round + 1)
                rows = slice(first, first + game.players)
                actions = moves.actions[rows]
                statistic = pay(here, actions, columns.payoff[rows])
                minimum = statistic if game.statistic == MINIMUM else lowest_of(actions)
                for seat in range(game.players if len(columns.cost) else 0):
                    row = np.uint64(first + seat)  # an unsigned index is faster
                    columns.cost[row], columns.minimum[row] = here.cost, minimum
                    if len(columns.statistic):
                        columns.statistic[row] = statistic
                if game.beliefs and len(columns.belief_payoff):
                    score_beliefs(here, actions, moves.beliefs[rows], columns.belief_payoff[rows])
                first += game.players


@kernel
def _label_rows(block: SeatedBlock, run: int, columns: SettledColumns) -> None:
    """Identify each row. Writing a few columns at a time is much faster than all at once."""
    game, first, places = block.game, block.first_rows[run], block.seating.shape[2]
    for round in range(block.lengths[run]):
        seating = block.seating[run, round if game.rematched else 0]
        for place in range(places):
            row = np.uint64(first + round * places + place)
            columns.block[row], columns.round[row] = game.block, round + 1
            columns.participant[row] = seating[place] + 1
    for place in range(places):
        group, seat = divmod(place, game.players)
        for round in range(block.lengths[run]):
            row = np.uint64(first + round * places + place)
            columns.group[row], columns.seat[row] = group + 1, seat + 1


class _Space(NamedTuple):
    stream: Stream
    others: Floats  # one seat's feedback
    inbox: Floats  # and the messages that it hears


class _Members(NamedTuple):
    size: int
    slots: Ints  # [participant]: the index of their mind in a run; -1 if not in this team
    keys: NDArray[np.uint64]
    answers_from: Ints  # [run, participant]: the block's first round, from 0, that it plays
    trace: np.ndarray  # [row]: the state behind each choice; empty unless it is kept
    traced: NDArray[np.bool_]


class _Team:
    """The participants who share a learner, in every run."""

    def __init__(
        self, learner: Learner, sessions: Sessions, members: list[bool], answers_from: Ints
    ) -> None:
        self.learner, self._sessions = learner, sessions
        seats = len(sessions.keys) * sum(members)
        self._loop = _rounds(learner.steps(), all(is_basic(each.game) for each in sessions.blocks))
        self._own: tuple[Learner | Record, Mind]
        if isinstance(learner, Custom):
            self._own = (
                learner,
                ([learner.blank_mind(sessions.largest_game) for _ in range(seats)],),
            )
            trace = np.zeros(0)
        else:
            minds = minds_side_by_side(learner.blank_mind(sessions.largest_game), seats)
            self._own, trace = (as_record(learner), minds), np.zeros(0, minds.state.dtype)
        slots = np.where(members, np.cumsum(members) - 1, -1)
        answers_from = np.array(answers_from, np.int64, order="C")
        self._members = _Members(
            sum(members), slots, sessions.keys, answers_from, trace, np.zeros(0, bool)
        )
        self._block: SeatedBlock | None = None

    def advance(self, block: SeatedBlock, first_step: int, end_step: int) -> None:
        if block is not self._block:
            self._enter(block)
        self._run(*self._arguments, first_step, end_step)

    def _enter(self, block: SeatedBlock) -> None:
        if self._block:
            self._members.answers_from[:] -= self._block.lengths[:, None]
        self._block, game, custom = block, block.game, isinstance(self.learner, Custom)
        # Built-in learners skip the session's last step of learning, which can change no move.
        skipped_steps = int(block is self._sessions.blocks[-1] and not custom)
        space = _Space(new_stream(), np.empty(feedback_size(game)), np.empty(game.players))
        self._arguments = (
            *self._own,
            self._members,
            block,
            self._sessions.moves,
            space,
            skipped_steps,
        )
        if custom:  # random numbers are meant to wrap around
            self._run = np.errstate(over="ignore")(self._loop)
        else:
            self._run = compiled(self._loop, *self._arguments, 0, 0)

    def keep_trace(self) -> None:
        rows, kind = len(self._sessions.moves.actions), self._members.trace.dtype
        self._members = self._members._replace(
            trace=np.zeros(rows, kind), traced=np.zeros(rows, bool)
        )

    def traced(self, name: str) -> Floats:
        """One field of the state behind each choice; NaN in the rows of other teams."""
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
def _rounds(steps: Steps, basic: bool) -> Callable[..., None]:
    """The loop behind `_Team.advance`. For basic games, it compiles sooner and runs faster."""
    draw_traits, start_block, speak, hear, guess, choose, learn = protocol(steps, not basic)

    @kernel
    def take_stage(
        stage: int, learner: Record, minds: Mind, members: _Members, block: SeatedBlock,
        moves: Moves, space: _Space, run: int, round: int,
    ) -> None:  # fmt: skip
        game, stream = as_basic(block.game) if basic else block.game, space.stream
        seating = block.seating[run, round if game.rematched else 0]
        first = block.first_rows[run] + round * len(seating)
        for group in range(block.costs.shape[1]):
            rows, cost = slice(first, first + game.players), block.costs[run, group]
            actions, seated = moves.actions[rows], seating[group * game.players :]
            sits_out = stage != PREPARE and len(block.unplayed) > 0 and block.unplayed[first]
            for seat in range(0 if sits_out else game.players):
                who = np.uint64(seated[seat])
                if members.slots[who] < 0:
                    continue
                mind = mind_at(minds, np.uint64(run * members.size + members.slots[who]))
                here = placed(game, cost, seat + 1, game.block, round + 1)
                key, answers = members.keys[run, who], round >= members.answers_from[run, who]
                if stage == PREPARE:
                    if game.block == 1:
                        draw_traits(learner, here, mind, stream, key)
                    start_block(learner, here, mind, stream, key)
                elif stage == SPEAK:
                    if not basic and speaks(here):
                        message = speak(learner, here, mind, stream, key)
                        _put(moves.messages, first + seat, message, answers)
                elif stage == CHOOSE:
                    heard = space.inbox[:0]
                    if not basic:
                        heard = space.inbox[: deliver(here, moves.messages[rows], space.inbox)]
                        hear(learner, here, mind, stream, key, heard)
                        if game.beliefs:
                            belief = guess(learner, here, mind, stream, key, heard)
                            _put(moves.beliefs, first + seat, belief, answers)
                    _put(actions, seat, choose(learner, here, mind, stream, key, heard), answers)
                    if len(members.trace):
                        members.trace[first + seat], members.traced[first + seat] = mind.state, True
                else:
                    give_feedback(here, actions, space.others)
                    learn(learner, here, mind, stream, key, actions[seat], space.others)
            first += game.players

    def advance(
        learner: Record, minds: Mind, members: _Members, block: SeatedBlock, moves: Moves,
        space: _Space, skipped_steps: int, first_step: int, end_step: int,
    ) -> None:  # fmt: skip
        for run in range(len(block.lengths)):
            end = min(end_step, STAGES * block.lengths[run] - skipped_steps)
            if first_step == 0:
                take_stage(PREPARE, learner, minds, members, block, moves, space, run, 0)
            for round in range(first_step // STAGES, (end + STAGES - 1) // STAGES):
                now = STAGES * round
                if not basic and first_step <= now + SPEAK < end:
                    take_stage(SPEAK, learner, minds, members, block, moves, space, run, round)
                if first_step <= now + CHOOSE < end:
                    take_stage(CHOOSE, learner, minds, members, block, moves, space, run, round)
                if first_step <= now + LEARN < end:
                    take_stage(LEARN, learner, minds, members, block, moves, space, run, round)

    return advance


@kernel
def _put(answers: Floats, index: int, answer: float, counts: bool) -> None:
    if counts:
        answers[index] = answer
