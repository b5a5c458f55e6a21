"""The contract that every learner keeps, built in or a researcher's own."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from agents import Agent, Game, Learner, LearnerError
from agents.games import feedback, placed
from agents.kernels import Floats
from coordlab.design import Design
from coordlab.design_files import PRESETS, load_design, signature
from coordlab.errors import InputError
from coordlab.learners import LearnerSpec, resolve_learner
from coordlab.simulation import simulate

_SEED, _RUN = 1, 2


class ContractError(AssertionError):
    """A learner broke the contract. The message names the design, the rule and a likely cure."""


class _Turn(NamedTuple):
    game: Game
    own: float
    others: Floats


def check_learner(agent: LearnerSpec, *designs: str | Path | Design) -> list[str]:
    """Raise `ContractError` unless a learner keeps the contract, and return the designs checked.

    It must make legal moves, the same moves from the same seed, the same moves when it sees nothing
    but its own feedback, and the same move after a replay. Without `designs`, it is checked on
    every preset for which it can be created.
    """
    checked, refusals = [], []
    for design in map(load_design, designs or PRESETS):
        try:
            learner = resolve_learner(agent, design)
        except InputError as refusal:
            refusals.append(f"In {signature(design)}, {str(refusal).removeprefix('agent: ')}")
            continue
        for line_up, participant in (([learner], design.participants), ([learner, "random"], 1)):
            for breach in _breaches(load_design(design, blocks=2), line_up, participant):
                raise ContractError(f"In {signature(design)}, {breach}")
        checked.append(signature(design))
    if refusals and (designs or not checked):
        raise ContractError(refusals[0])
    return checked


def _breaches(design: Design, line_up: list, participant: int) -> Iterator[str]:
    """Each rule takes those before it for granted, so only the first breach means anything."""
    learner = line_up[0]
    try:
        first, second = (simulate(design, line_up, runs=_RUN, seed=_SEED) for _ in range(2))
        if illegal := [move for move in first["action"].unique() if not design.rules.allows(move)]:
            yield f"{learner.label} chose {illegal[0]}, which is not a move of this game."
        if not first.equals(second):
            yield (
                f"{learner.label} made other moves from the same seed. Take all chance from rng, "
                "and keep all memory on self, not in the class or the module."
            )
        turns = _turns(design, first[first["session"] == _RUN], participant)
        yield from _when_alone(learner, participant, turns)
        yield from _after_a_replay(learner, participant, turns)
    except (InputError, LearnerError) as failure:
        yield str(failure).removeprefix("agent: ")


def _turns(design: Design, decisions: pd.DataFrame, participant: int) -> list[_Turn]:
    """What one participant saw and did."""
    groups = decisions["action"].to_numpy(float).reshape(-1, design.group_size)
    rows = decisions.reset_index(drop=True).query(f"participant == {participant}")
    turns = []
    for index, row in zip(rows.index, rows.to_dict("records"), strict=True):
        game = placed(design.rules, row.get("cost", 0.0), row["seat"], row["block"], row["round"])
        others = feedback(game, groups[index // design.group_size].tolist())
        turns.append(_Turn(game, row["action"], others))
    return turns


def _when_alone(learner: Learner, participant: int, turns: list[_Turn]) -> Iterator[str]:
    """Plays the seat as a live session does: uncompiled, and here with no other seat in being."""
    agent = Agent(learner, _SEED, participant, _RUN)
    for turn in turns:
        if (move := agent.choose(turn.game)) != turn.own:
            yield (
                f"{_mismatch(learner, turn, move)} given only its own feedback. It must learn "
                "nothing from other seats: keep all memory on self, not in the class or the module."
            )
        agent.learn(*turn)


def _after_a_replay(learner: Learner, participant: int, turns: list[_Turn]) -> Iterator[str]:
    for now in sorted({1, len(turns) // 2, len(turns) - 1}):
        agent = Agent(learner, _SEED, participant, _RUN)
        for turn in turns[:now]:
            agent.learn(*turn)
        if (move := agent.choose(turns[now].game)) != turns[now].own:
            yield (
                f"{_mismatch(learner, turns[now], move)} after a replay of its history, as in a "
                "takeover or a restart. Its move must follow from that history and its seed alone."
            )


def _mismatch(learner: Learner, turn: _Turn, move: float) -> str:
    when = f"round {turn.game.round} of block {turn.game.block}"
    return f"{learner.label} chose {turn.own} in {when}, but {move:.17g}"
