"""The contract that every learner keeps, built in or a researcher's own."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from agents import Agent, Learner, LearnerError, Turn
from agents.rounds import feedback, heard, speaks
from coordlab.design import Design
from coordlab.errors import InputError
from coordlab.loading.designs import PRESETS, load_design, short_name
from coordlab.loading.learners import LearnerSpec, new_agent, resolve_learner
from coordlab.play.schedule import Schedule
from coordlab.simulation import simulate

_SEED, _RUN = 1, 2


class ContractError(AssertionError):
    """A learner broke the contract. The message names the design, the rule and a likely cure."""


class _Round(NamedTuple):
    turn: Turn
    answers: dict[str, float]  # by column: the action, and any message and belief


def check_learner(agent: LearnerSpec, *designs: str | Path | Design) -> list[str]:
    """Raise `ContractError` unless a learner keeps the contract, and return the designs checked.

    It must make legal moves, the same moves from the same seed, the same moves when it sees nothing
    but its own feedback, and the same move after a replay. Without `designs`, it is checked on
    every preset for which it can be created.
    """
    checked, refusals = [], []
    for design in (arm for each in designs or PRESETS for arm in load_design(each).arms.values()):
        name = design.treatment or short_name(design)
        try:
            learner = resolve_learner(agent, design)
        except InputError as refusal:
            refusals.append(f"In {name}, {str(refusal).removeprefix('agent: ')}")
            continue
        design = design.with_changes({"agent_seats": 0})  # so that the learner gets every seat
        if isinstance(design.blocks, int) and not design.continuation:
            design = load_design(design, blocks=2)
        for others, participant in (([], design.participants), (["random"], 1)):
            for breach in _breaches(design, learner, others, participant):
                raise ContractError(f"In {name}, {breach}")
        checked.append(name)
    if refusals and (designs or not checked):
        raise ContractError(refusals[0])
    return checked


def _breaches(
    design: Design, learner: Learner, others: list[str], participant: int
) -> Iterator[str]:
    """Only the first breach is meaningful, since each check assumes the earlier ones passed."""
    line_up: list[LearnerSpec] = [learner, *others]
    try:
        # In one process, where memory that seats or runs share is sure to show.
        first, second = (
            simulate(design, line_up, runs=_RUN, seed=_SEED, workers=1) for _ in range(2)
        )
        if not first.equals(second):
            yield (
                f"{learner.label} made other moves from the same seed. Take all randomness from "
                "rng, and keep all memory on self, not in the class or the module."
            )
        rounds = _rounds(design, first[first["session"] == _RUN], participant)
        for turn, answers in rounds:
            if illegal := [move for move in answers.values() if not turn.game.allows(move)]:
                yield f"{learner.label} chose {illegal[0]}, which is not a move of this game."
        yield from _when_alone(design, learner, participant, rounds)
        yield from _after_a_replay(design, learner, participant, rounds)
    except (InputError, LearnerError) as failure:
        yield str(failure).removeprefix("agent: ")


def _rounds(design: Design, decisions: pd.DataFrame, participant: int) -> list[_Round]:
    """What one participant saw and did, in the groups that a live session would draw."""
    schedule = Schedule(design, _SEED, _RUN)
    seating, rounds = schedule.seating(), []
    rows = decisions.set_index(["block", "round", "participant"]).to_dict("index")
    for period in schedule.periods:
        (group,) = (group for group in seating.groups(period.index) if participant in group.members)
        game = group.game(participant)
        members = [rows[game.block, game.round, member] for member in group.members]
        others = feedback(game, [row["action"] for row in members])
        messages = heard(game, [row.get("message", math.nan) for row in members])
        asked = {"message": speaks(game), "belief": game.beliefs, "action": True}
        answers = {name: members[game.seat - 1][name] for name in asked if asked[name]}
        rounds.append(_Round(Turn(game, answers["action"], others, messages), answers))
    return rounds


def _when_alone(
    design: Design, learner: Learner, participant: int, rounds: list[_Round]
) -> Iterator[str]:
    """Plays the seat as a live session does: uncompiled, and with no other agent in memory."""
    agent = new_agent(learner, design, _SEED, participant, _RUN)
    for round in rounds:
        for mismatch in _mismatches(agent, round):
            yield (
                f"{mismatch} given only its own feedback. It must learn nothing from other seats: "
                "keep all memory on self, not in the class or the module."
            )
        agent.learn(*round.turn)


def _after_a_replay(
    design: Design, learner: Learner, participant: int, rounds: list[_Round]
) -> Iterator[str]:
    for now in sorted({min(1, len(rounds) - 1), len(rounds) // 2, len(rounds) - 1}):
        agent = new_agent(learner, design, _SEED, participant, _RUN)
        agent.replay(round.turn for round in rounds[:now])
        for mismatch in _mismatches(agent, rounds[now]):
            yield (
                f"{mismatch} after a replay of its history, as in a takeover or a restart. "
                "Its move must follow from that history and its seed alone."
            )


def _mismatches(agent: Agent, round: _Round) -> Iterator[str]:
    game, messages = round.turn.game, round.turn.heard
    ask = {
        "message": lambda: agent.message(game),
        "belief": lambda: agent.belief(game, messages),
        "action": lambda: agent.choose(game, messages),
    }
    for name, simulated in round.answers.items():
        if (answer := ask[name]()) != simulated:
            when = f"round {game.round} of block {game.block}"
            yield f"{agent.learner.label} gave the {name} {simulated} in {when}, but {answer:.17g}"
