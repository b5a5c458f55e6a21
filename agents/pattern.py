"""The pattern recogniser of Myung and Romero 2010, section 3.3.

It works on [0, 1]. A profile is one round as this seat saw it: its own choice first, then the
feedback on the others. Arrays are sized for the longest profile of the session, and
`state.players` is the length of the present one.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from agents.cells import (
    nearest_action,
    to_unit,
)
from agents.games import Game, Sizes
from agents.imagining import as_played
from agents.kernels import TIE, Floats, Record, kernel, record
from agents.learner import LearnerError, OneStageLearner, Steps, parameter, switch
from agents.payoffs import (
    tie_margin,
    would_earn,
)
from agents.randomness import Stream, beta, fill_uniform, uniform
from agents.situations import earned_among, fill_profile, situation_among

Rounds = NDArray[np.uint32]  # an unsigned index needs no check for a negative value


class PatternMind(NamedTuple):
    state: Record
    played: Floats  # the latest profile
    history: Floats  # [player, round]
    prediction: Floats  # the profile expected next round; its first entry is not used
    best_profile: Floats  # the highest known choice
    distances: Floats  # [length - 1, last round]: squared, from that pattern to the current one
    neighbours: Rounds  # [length - 1, rank]: the last rounds of the nearest patterns
    # The quasi-best-response matrix, by column. A row holds what a prediction means for payoffs.
    situations: Floats  # [row]
    responses: Floats
    response_payoffs: Floats
    # Working space.
    expected: Floats  # the situation that the prediction stands for
    gaps: Floats  # by round: the squared distance to the latest profile
    cutoffs: Floats  # by rank: a pattern must be nearer than this to take that rank
    mean_outcome: Floats  # by player: of the rounds that followed the nearest patterns
    weights: Floats  # by rank
    sampled_profiles: Floats  # end to end
    trials: Floats
    trial_payoffs: Floats


@dataclass(frozen=True, kw_only=True)
class Pattern(OneStageLearner):
    """Predicts from similar stretches of the past, and tries to lead play when confident."""

    name = "pattern"
    plain_microseconds = 700
    inner_state = ("prediction", "confidence", "satisfaction")

    samples: int = parameter(10, 1, 1000, "Random samples for responses and extremes (J)")
    neighbours: int = parameter(3, 1, 20, "Nearest patterns behind a prediction (j)")
    longest: int = parameter(3, 1, 20, "Longest pattern, in rounds")
    similarity: float = parameter(0.05, 0, 1, "Share of the payoff range that is similar (delta)")
    precision: float = parameter(12.0, 1e-3, 1e9, "Variance is 1 / (this x confidence) (rho)")
    least_confidence: float = parameter(10.0, 1e-3, 1e9, "Lowest and first confidence (gamma)")
    most_confidence: float = parameter(10000.0, 1e-3, 1e9, "Highest confidence")
    alpha1: float = parameter(1 / 3, 1e-6, 10, "Confidence's factor is this / (error + alpha2)")
    alpha2: float = parameter(1 / 6, 1e-6, 10, "Caps that factor at alpha1 / alpha2")
    moving: bool = switch(True, "Hold moving sessions; always off when rematched every round")
    moving_confidence: float = parameter(50.0, 0, 1e9, "Confidence that a moving session needs")
    moving_start: float = parameter(0.7, 0, 1, "Satisfaction as a moving session starts (sigma 0)")
    on_progress: float = parameter(1.05, 1, 10, "Satisfaction's factor on progress")
    on_failure: float = parameter(0.9, 0, 1, "Satisfaction's factor on a failure")
    failures: int = parameter(4, 1, 1000, "Failures that end a moving session")
    # Other readings of the paper, for checking how much they matter.
    far_weighs_more: bool = switch(False, "Weigh neighbours by exp(+d), as printed")
    summed_distance: bool = switch(False, "Sum the payoff distance over the samples, as printed")
    euclidean_error: bool = switch(False, "Take the prediction error's plain norm, as printed")
    progress_to_best: bool = switch(False, "Progress means nearing the best known, as in the prose")
    gains_while_moving: bool = switch(True, "Update the extreme gains during a moving session")

    @classmethod
    def cannot_play(cls, game: Game) -> str | None:
        actions = {stage.actions for stage in game.structure.definition.stages}
        if len(actions) > 1 or not game.ordered:
            return "cannot play this game: it needs actions that have an order, the same for all"
        return super().cannot_play(game)

    def check(self, game: Game) -> None:
        if self.least_confidence > self.most_confidence:
            raise LearnerError(
                "pattern: least_confidence is above most_confidence. "
                f"Try most_confidence={self.least_confidence:g} or more."
            )

    def blank_mind(self, sizes: Sizes) -> PatternMind:
        players, rows, zeros = 1 + max(sizes.watched, 1), sizes.rounds + 1, np.zeros
        state = record(
            prediction=float,  # the figure expected of the others, such as their lowest action
            response=float,
            players=int,
            rounds=int,  # those in the history
            rows=int,
            best_payoff=float,
            worst_payoff=float,
            confidence=float,
            satisfaction=float,
            highest_gain=float,
            lowest_gain=float,
            moving_for=int,  # the round of the moving session that comes next; 0 outside one
            failures=int,
            shortfall=float,  # the last round's error; progress is a fall in it
        )
        return PatternMind(
            state=state,
            played=zeros(players),
            history=zeros((players, sizes.rounds)),
            prediction=zeros(players),
            best_profile=zeros(players),
            distances=zeros((self.longest, sizes.rounds)),
            neighbours=zeros((self.longest, self.neighbours), np.uint32),
            situations=zeros((rows, sizes.situation)),
            expected=zeros(sizes.situation),
            responses=zeros(rows),
            response_payoffs=zeros(rows),
            gaps=zeros(sizes.rounds),
            cutoffs=zeros(self.neighbours),
            mean_outcome=zeros(players),
            weights=zeros(self.neighbours),
            sampled_profiles=zeros(self.samples * players),
            trials=zeros(self.samples),
            trial_payoffs=zeros(self.samples),
        )

    def steps(self) -> Steps:
        return Steps(choose, learn, begin, adapt=adapt, expect=expect)


@kernel
def profile_length(game: Game) -> int:
    return 1 + max(game.structure.most_watched, 1)


@kernel
def begin(learner: Pattern, game: Game, mind: PatternMind, stream: Stream) -> None:
    state = mind.state
    state.players, state.rounds = profile_length(game), 0
    state.confidence = learner.least_confidence
    forget_payoffs(learner, game, mind, stream)
    fill_uniform(stream, mind.prediction[1 : state.players])
    quasi_best_response(learner, game, mind, stream)


@kernel
def adapt(learner: Pattern, game: Game, mind: PatternMind, stream: Stream) -> None:
    """Keep the prediction and confidence, and the history if its profiles are as long as before."""
    state = mind.state
    if state.players != profile_length(game):
        state.players, state.rounds = profile_length(game), 0
        level = to_unit(game, state.prediction)
        for player in range(state.players):
            mind.prediction[player] = level if 0.0 <= level <= 1.0 else 0.5
    forget_payoffs(learner, game, mind, stream)
    quasi_best_response(learner, game, mind, stream)


@kernel
def forget_payoffs(learner: Pattern, game: Game, mind: PatternMind, stream: Stream) -> None:
    state = mind.state
    state.rows, state.moving_for, state.failures, state.satisfaction = 0, 0, 0, 1.0
    state.best_payoff, state.worst_payoff = -np.inf, np.inf
    state.highest_gain, state.lowest_gain = 0.0, -1.0
    sample_extremes(learner, game, mind, stream)


@kernel
def expect(learner: Pattern, game: Game, mind: PatternMind, stream: Stream) -> float:
    return mind.state.prediction


@kernel
def choose(learner: Pattern, game: Game, mind: PatternMind, stream: Stream) -> float:
    state = mind.state
    mean = state.satisfaction * state.response + (1.0 - state.satisfaction) * mind.best_profile[0]
    variance = 1.0 / (learner.precision * state.confidence)
    return nearest_action(game, draw_around(mean, variance, stream))


@kernel
def learn(
    learner: Pattern, game: Game, mind: PatternMind, stream: Stream, own: float, situation: Floats
) -> None:
    played = mind.played[: mind.state.players]
    fill_profile(game, situation, played)
    for player in range(len(played)):
        mind.history[player, mind.state.rounds] = played[player]
    mind.state.rounds += 1
    error = prediction_error(learner, mind, played)
    update_extremes(game, mind, played)
    sample_extremes(learner, game, mind, stream)
    predict(learner, mind, mind.state.rounds)
    quasi_best_response(learner, game, mind, stream)
    update_confidence(learner, mind, error)
    if learner.moving and not game.terms.rematched:
        update_satisfaction(learner, game, mind, played, error)


@kernel
def draw_around(mean: float, variance: float, stream: Stream) -> float:
    """A beta draw. If no beta distribution has this variance, draw 0 or 1 with the same mean."""
    size = mean * (1.0 - mean) / variance - 1.0
    if size <= 0.0:
        return 1.0 if uniform(stream) < mean else 0.0
    return beta(stream, mean * size, (1.0 - mean) * size)


@kernel
def others_distance_squared(profile: Floats, played: Floats) -> float:
    total = 0.0
    for player in range(1, len(played)):
        gap = profile[player] - played[player]
        total += gap * gap
    return total


@kernel
def update_extremes(game: Game, mind: PatternMind, profile: Floats) -> None:
    earned = earned_among(game, profile, 0)
    mind.state.worst_payoff = min(mind.state.worst_payoff, earned)
    if earned > mind.state.best_payoff + tie_margin(game):
        mind.state.best_payoff = earned
        for player in range(len(profile)):
            mind.best_profile[player] = profile[player]


@kernel
def sample_extremes(learner: Pattern, game: Game, mind: PatternMind, stream: Stream) -> None:
    players = mind.state.players
    fill_uniform(stream, mind.sampled_profiles[: learner.samples * players])
    for sample in range(learner.samples):
        update_extremes(game, mind, mind.sampled_profiles[sample * players :][:players])


@kernel
def update_distances(mind: PatternMind, rounds: int) -> None:
    """A pattern's squared distance is that of its last round plus that of the rest, a round ago."""
    gaps = mind.gaps[: rounds - 1]
    for player in range(mind.state.players):
        choices, current = mind.history[player], mind.played[player]
        for last in range(len(gaps)):
            squared = (choices[last] - current) * (choices[last] - current)
            gaps[last] = gaps[last] + squared if player else squared
    for extra in range(len(mind.distances) - 1, 0, -1):
        longer, shorter = mind.distances[extra], mind.distances[extra - 1]
        for before in range(len(gaps) - 1):
            longer[before + 1] = gaps[before + 1] + shorter[before]
    for last in range(len(gaps)):
        mind.distances[0, last] = gaps[last]


@kernel
def find_neighbours(mind: PatternMind, length: int, rounds: int) -> None:
    """Rank the nearest earlier patterns of one length. A tie goes to the more recent."""
    distances, nearest, found = mind.distances[length - 1], mind.neighbours[length - 1], 0
    last_cutoff, cutoffs = np.inf, mind.cutoffs
    for last in range(rounds - 2, length - 2, -1):
        distance = distances[np.uint64(last)]  # unsigned, as in `Rounds`
        if distance < last_cutoff:
            found = min(found + 1, len(nearest))
            rank = found - 1
            while rank > 0 and distance < cutoffs[rank - 1]:
                nearest[rank], cutoffs[rank] = nearest[rank - 1], cutoffs[rank - 1]
                rank -= 1
            nearest[rank], cutoffs[rank] = last, distance - TIE
            if found == len(nearest):
                last_cutoff = cutoffs[found - 1]


@kernel
def outcome_spread(mind: PatternMind, nearest: Rounds) -> float:
    """How far the rounds that followed some patterns lie from their mean (V)."""
    players, spread = mind.state.players, 0.0
    for player in range(players):
        total = 0.0
        for rank in range(len(nearest)):
            total += mind.history[player, nearest[rank] + 1]
        mind.mean_outcome[player] = total / len(nearest)
    for rank in range(len(nearest)):
        squared = 0.0
        for player in range(players):
            gap = mind.history[player, nearest[rank] + 1] - mind.mean_outcome[player]
            squared += gap * gap
        spread += math.sqrt(squared)
    return spread


@kernel
def predict(learner: Pattern, mind: PatternMind, rounds: int) -> None:
    """Average what followed the nearest patterns, at the length where that varies least."""
    if rounds == 1:
        for player in range(mind.state.players):
            mind.prediction[player] = mind.played[player]
        return
    update_distances(mind, rounds)
    best, least, found = 1, np.inf, min(learner.neighbours, rounds - 1)
    # A longer pattern needs enough earlier ones to fill its ranks.
    lengths = max(1, min(learner.longest, rounds - learner.neighbours))
    for length in range(1, lengths + 1):
        find_neighbours(mind, length, rounds)
    for length in range(1, lengths + 1):
        spread = outcome_spread(mind, mind.neighbours[length - 1, :found])
        if spread < least - TIE:
            best, least = length, spread
    weigh_outcomes(learner, mind, mind.neighbours[best - 1, :found], mind.distances[best - 1])


@kernel
def weigh_outcomes(learner: Pattern, mind: PatternMind, nearest: Rounds, distances: Floats) -> None:
    sign, total = 1.0 if learner.far_weighs_more else -1.0, 0.0
    weights = mind.weights
    for rank in range(len(nearest)):
        weights[rank] = math.exp(sign * math.sqrt(distances[nearest[rank]]))
        total += weights[rank]
    for player in range(mind.state.players):
        outcomes, weighted = mind.history[player], 0.0
        for rank in range(len(nearest)):
            weighted += weights[rank] * outcomes[nearest[rank] + 1]
        mind.prediction[player] = weighted / total


@kernel
def similar_row(learner: Pattern, game: Game, mind: PatternMind) -> int:
    """The row whose situation pays the trials most like the prediction does, or -1."""
    threshold = learner.similarity * (mind.state.best_payoff - mind.state.worst_payoff)
    least = threshold if learner.summed_distance else threshold * learner.samples
    closest, margin = -1, tie_margin(game)
    for row in range(mind.state.rows):
        distance = 0.0
        for trial in range(learner.samples):
            earned = would_earn(game, mind.trials[trial], mind.situations[row])
            distance += abs(earned - mind.trial_payoffs[trial])
            if distance >= least:
                break
        if distance < least - margin:
            closest, least = row, distance
    return closest


@kernel
def quasi_best_response(learner: Pattern, game: Game, mind: PatternMind, stream: Stream) -> None:
    """Try random responses to the prediction, and keep the best for similar predictions."""
    state, expected = mind.state, mind.expected
    situation_among(game, mind.prediction[: state.players], expected)
    response, most = 0.0, -np.inf
    fill_uniform(stream, mind.trials)
    for trial in range(learner.samples):
        point = mind.trials[trial]
        mind.trials[trial] = as_played(game, point)
        mind.trial_payoffs[trial] = earned = would_earn(game, mind.trials[trial], expected)
        if earned > most + tie_margin(game):
            response, most = point, earned
    row = similar_row(learner, game, mind)
    if row < 0:
        row = state.rows
        state.rows += 1
        mind.response_payoffs[row] = -np.inf
    if most > mind.response_payoffs[row] + tie_margin(game):
        for index in range(len(expected)):
            mind.situations[row, index] = expected[index]
        mind.responses[row], mind.response_payoffs[row] = response, most
    state.prediction, state.response = expected[0], mind.responses[row]


@kernel
def prediction_error(learner: Pattern, mind: PatternMind, played: Floats) -> float:
    squared = others_distance_squared(mind.prediction, played)
    return math.sqrt(squared if learner.euclidean_error else squared / (len(played) - 1))


@kernel
def update_confidence(learner: Pattern, mind: PatternMind, error: float) -> None:
    confidence = mind.state.confidence * learner.alpha1 / (error + learner.alpha2)
    mind.state.confidence = min(max(confidence, learner.least_confidence), learner.most_confidence)


@kernel
def relative_gain(game: Game, mind: PatternMind, played: Floats) -> float:
    """Own gain from moving to the best known profile, over the others' mean gain (Sigma)."""
    own = mind.state.best_payoff - earned_among(game, played, 0)
    theirs = 0.0
    for player in range(1, len(played)):
        theirs += earned_among(game, mind.best_profile[: len(played)], player)
        theirs -= earned_among(game, played, player)
    if own <= tie_margin(game):
        return 0.0
    return own * (len(played) - 1) / theirs if abs(theirs) > tie_margin(game) else np.inf


@kernel
def update_satisfaction(
    learner: Pattern, game: Game, mind: PatternMind, played: Floats, error: float
) -> None:
    state = mind.state
    was_moving = state.moving_for > 0
    shortfall = error
    if learner.progress_to_best:
        shortfall = math.sqrt(others_distance_squared(mind.best_profile, played))
    if was_moving:
        continue_moving(learner, mind, shortfall < state.shortfall - TIE)
    state.shortfall = shortfall
    if state.confidence <= learner.moving_confidence:
        return
    if was_moving and not learner.gains_while_moving:
        return
    gain = relative_gain(game, mind, played)
    if gain > state.highest_gain + TIE or gain < state.lowest_gain - TIE:
        state.highest_gain = max(state.highest_gain, gain)
        state.lowest_gain = min(state.lowest_gain, gain)
        if not was_moving:
            state.moving_for, state.failures, state.satisfaction = 1, 0, learner.moving_start


@kernel
def continue_moving(learner: Pattern, mind: PatternMind, progress: bool) -> None:
    """Judge a moving session from its third round, when the others have had time to answer."""
    state = mind.state
    state.moving_for += 1
    if state.moving_for < 3:
        return
    if progress:
        state.satisfaction = min(1.0, state.satisfaction * learner.on_progress)
        return
    state.satisfaction *= learner.on_failure
    state.failures += 1
    if state.failures >= learner.failures:
        state.moving_for, state.failures, state.satisfaction = 0, 0, 1.0
