"""What a seat learns from rounds of one game: regrets, habits, goodwill and whose turn it is."""

import numpy as np
from numpy.typing import DTypeLike

from agents.humanlike.outlook import TEAM, TURN, sharpened, team_payoff
from agents.kernels import TIE, Floats, Record, kernel

# Regrets and habits are kept for all rounds together, and for each occasion: a block's first round,
# one after a turn that was the seat's, one after a turn that was the others', and any other.
ALWAYS, FIRST, AFTER_OWN_TURN, AFTER_THEIR_TURN, ORDINARY = range(5)
OCCASIONS = 5

# The single numbers that it learns, as fields of a record.
LESSONS: dict[str, DTypeLike] = {
    "occasion": int,  # of the coming round
    "last": int,  # the cell of its last answer
    "attachment": float,  # to that answer; 0 if there is none
    "is_content": bool,  # whether that answer was a best reply
    "goodwill": float,  # how far it expects the others to go along with the team's answer
    "first_goodwill": float,  # the same of new partners
    "standard": float,  # how good for the team its last best reply was
    "claim": float,  # 1 if the next turn is its own, -1 if it is the others', and else 0
    "prior": float,  # the rounds that its reasoning still counts as
    "weights": (float, OCCASIONS),  # the rounds behind each row of regrets, discounted
}


@kernel
def forget(learner: Record, notes: Record, regrets: Floats, habits: Floats) -> None:
    for occasion in range(OCCASIONS):
        notes.weights[occasion] = 0.0
        for cell in range(regrets.shape[1]):
            regrets[occasion, cell] = habits[occasion, cell] = 0.0
    notes.first_goodwill, notes.prior = learner.goodwill, learner.first_weight


@kernel
def meet_new_partners(learner: Record, notes: Record, regrets: Floats) -> None:
    notes.weights[ALWAYS] *= learner.carry_over
    notes.prior = learner.first_weight + learner.carry_over * (notes.prior - learner.first_weight)
    for cell in range(regrets.shape[1]):
        regrets[ALWAYS, cell] *= learner.carry_over
    notes.occasion, notes.last, notes.attachment = FIRST, 0, 0.0
    notes.goodwill, notes.claim, notes.standard = notes.first_goodwill, 0.0, -np.inf


@kernel
def as_regrets(learner: Record, notes: Record, payoffs: Floats, cells: int) -> None:
    """Replace each answer's payoff by how far it falls short of the best, in the seat's unit."""
    worst, best = np.inf, -np.inf
    for cell in range(cells):
        worst, best = min(worst, payoffs[cell]), max(best, payoffs[cell])
    for cell in range(cells):
        shortfall = best - payoffs[cell] if best - payoffs[cell] > notes.margin else 0.0
        payoffs[cell] = notes.per_point * sharpened(learner, shortfall, best - worst)


@kernel
def going_along(notes: Record, appeals: Floats, payoffs: Floats, cells: int) -> float:
    """From 0 to 1, how well the team's answer does against the play behind these payoffs."""
    room = notes.team_high - notes.team_low
    if room <= notes.margin:
        return 1.0
    return min(max((team_payoff(payoffs, appeals[TEAM], cells) - notes.team_low) / room, 0.0), 1.0)


@kernel
def standard_of(notes: Record, appeals: Floats, regrets: Floats, cells: int) -> float:
    """How good for the team the best reply is. Where turns are taken, there is no standard."""
    standard = -np.inf
    for cell in range(0 if notes.has_turns else cells):
        standard = max(standard, appeals[TEAM, cell]) if regrets[cell] == 0.0 else standard
    return standard


@kernel
def absorb(
    learner: Record, notes: Record, appeals: Floats, regrets: Floats, habits: Floats,
    payoffs: Floats, cells: int, played: int, weight: float, stays: bool,
) -> None:  # fmt: skip
    """Learn from a round in which the answers would have had `payoffs`, which are overwritten.

    `played` is -1 if the seat did not answer. `stays` is whether the group stays together.
    """
    now, kindness = notes.occasion, going_along(notes, appeals, payoffs, cells)
    notes.goodwill += weight * learner.reciprocity * (kindness - notes.goodwill)
    if now == FIRST:
        notes.first_goodwill += weight * learner.generalising * (kindness - notes.first_goodwill)
    notes.prior = max(notes.prior * (1.0 - weight * learner.fading), TIE)
    as_regrets(learner, notes, payoffs, cells)
    if weight > 0.5:  # the round was more like the present one than not
        notes.standard = standard_of(notes, appeals, payoffs, cells)
    for occasion in (ALWAYS, now):
        notes.weights[occasion] = learner.recency * notes.weights[occasion] + weight
        for cell in range(cells):
            kept = learner.recency * regrets[occasion, cell]
            regrets[occasion, cell] = kept + weight * payoffs[cell]
    notes.occasion, notes.attachment = ORDINARY, 0.0
    if played < 0:
        return
    for cell in range(cells):
        habits[now, cell] += weight * learner.habit_rate * ((cell == played) - habits[now, cell])
    notes.last, notes.attachment, notes.is_content = played, weight, payoffs[played] == 0.0
    if stays and notes.is_content and appeals[TURN, played] != 0.0:
        was_own = appeals[TURN, played] > 0.0
        notes.occasion = AFTER_OWN_TURN if was_own else AFTER_THEIR_TURN
        notes.claim = -weight if was_own else weight
