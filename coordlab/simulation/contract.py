"""The contract that every learner keeps, built in or a researcher's own."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from agents import Agent, Game, Learner, LearnerError
from agents.rounds import Round
from coordlab.design import Design
from coordlab.errors import InputError
from coordlab.loading.designs import PRESETS, load_design, short_name
from coordlab.loading.learners import LearnerSpec, new_agent, resolve_learner
from coordlab.play.schedule import Schedule
from coordlab.play.seating import Seating
from coordlab.simulation import simulate

_SEED, _RUN = 1, 2


class ContractError(AssertionError):
    """A learner broke the contract. The message names the design, the rule and a likely cure."""


class _Round(NamedTuple):
    questions: list[tuple[Game, float]]  # each with the answer that the simulator gave
    result: Game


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
        for game, answer in (question for round in rounds for question in round.questions):
            if not game.allows(answer):
                yield f"{learner.label} chose {answer}, which is not a move of this game."
        yield from _when_alone(design, learner, participant, rounds)
        yield from _after_a_replay(design, learner, participant, rounds)
    except (InputError, LearnerError) as failure:
        yield str(failure).removeprefix("agent: ")


def _rounds(design: Design, decisions: pd.DataFrame, participant: int) -> list[_Round]:
    """What one participant saw and did, in the groups that a live session would draw."""
    schedule = Schedule(design, _SEED, _RUN)
    seating, rounds = Seating(schedule), []
    rows = decisions.set_index(["block", "round", "participant"]).to_dict("index")
    for period in range(len(schedule.periods)):
        (group,) = (group for group in seating.groups(period) if participant in group.members)
        game = group.game(participant)
        round, questions = Round(game), []
        round.make_draws(_SEED, _RUN, group.matching_group, group.number, group.members)
        while not round.complete:
            for seat, member in enumerate(group.members, 1):
                if name := round.asked(seat):
                    answer = rows[game.block, game.round, member][name]
                    if seat == game.seat and (question := round.question(seat)):
                        questions.append((question, answer))
                    if math.isnan(answer):
                        raise LearnerError(f"the simulator asked seat {seat} for no {name}.")
                    round.put(name, seat, answer)
        round.settle()
        rounds.append(_Round(questions, round.seen_by(game.seat)))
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
        agent.learn(round.result)


def _after_a_replay(
    design: Design, learner: Learner, participant: int, rounds: list[_Round]
) -> Iterator[str]:
    for now in sorted({min(1, len(rounds) - 1), len(rounds) // 2, len(rounds) - 1}):
        agent = new_agent(learner, design, _SEED, participant, _RUN)
        agent.replay(round.result for round in rounds[:now])
        for mismatch in _mismatches(agent, rounds[now]):
            yield (
                f"{mismatch} after a replay of its history, as in a takeover or a restart. "
                "Its move must follow from that history and its seed alone."
            )


def _mismatches(agent: Agent, round: _Round) -> Iterator[str]:
    for game, simulated in round.questions:
        if (answer := agent.answer(game)) != simulated:
            given = f"the {game.stage} {simulated} in round {game.round} of block {game.block}"
            yield f"{agent.learner.label} gave {given}, but {answer:.17g}"
