"""The simulator's speed beside its peers', on one core, with compilation left out.

    python benchmarks/simulator_speed.py

Ours is timed through `coordlab.simulate`, table included. Every workload is run once in each turn,
in CPU time, and its median turn counts. The exit status is 1 if a ratio misses its target.
"""

import itertools
import logging
import statistics
import sys
import time
from collections.abc import Callable

import numpy as np
from hmmlearn.hmm import CategoricalHMM
from quantecon.game_theory import FictitiousPlay, NormalFormGame
from quiet import refuse_if_busy
from threadpoolctl import threadpool_limits

import coordlab
from agents.games import Game, payoff

Work = Callable[[], int]  # returns how many decisions it made
TURNS = 9


class Follower:
    """A researcher's own class, to show what plain Python costs."""

    def choose(self, game: Game, rng: np.random.Generator) -> float:
        return self.last if game.round > 1 else rng.choice(game.actions)

    def learn(self, game: Game, own: float, others: list[float]) -> None:
        self.last = min(others)


def ours(design: coordlab.Design, agent: str | type, runs: int) -> Work:
    return lambda: len(coordlab.simulate(design, agent, runs=runs, seed=1, workers=1))


def quantecon(design: coordlab.Design, runs: int = 100) -> Work:
    game = design.rules
    table = np.empty((game.levels,) * game.players + (game.players,))
    for cell in itertools.product(range(game.levels), repeat=game.players):
        moves = [game.lowest + level for level in cell]
        for seat, own in enumerate(moves):
            table[cell][seat] = payoff(game, seat + 1, own, min(moves[:seat] + moves[seat + 1 :]))
    model, generator = FictitiousPlay(NormalFormGame(table)), np.random.default_rng(1)

    def work() -> int:
        for _ in range(runs):
            model.play(num_reps=game.rounds, random_state=generator)
        return runs * game.rounds * game.players

    return work


def hmmlearn(decisions: int = 10) -> Work:
    """The best of 5 fits of up to 10 iterations, on windows that our learner meets in self-play."""
    played = coordlab.simulate("battle_of_sexes", "hmm_em_max", runs=decisions, seed=1)
    windows = played.query("seat == 1 and 10 < round <= 17")["action"].to_numpy() - 1

    def work() -> int:
        for window in windows.reshape(decisions, 7, 1):
            fits = [
                CategoricalHMM(2, n_features=2, n_iter=10, tol=1e-4, random_state=start).fit(window)
                for start in range(5)
            ]
            max(fit.monitor_.history[-1] for fit in fits)
        return decisions

    return work


def speed(work: Work) -> float:
    started = time.process_time()
    return work() / (time.process_time() - started)


def main() -> None:
    refuse_if_busy()
    logging.getLogger("hmmlearn").setLevel(logging.ERROR)  # it warns of each short window
    pair = coordlab.load_design("battle_of_sexes")
    four = coordlab.load_design("min_effort", participants=4, blocks=1, rounds=50, costs=500)
    smooth = coordlab.load_design("min_effort_continuous", rounds=50)
    on_four = quantecon(four, 20)
    # Name, our work, the peer's, and the least ratio.
    races: list[tuple[str, Work, Work | None, int]] = [
        ("fictitious, battle of the sexes", ours(pair, "fictitious", 20_000), quantecon(pair), 100),
        ("fictitious, minimum effort, 4", ours(four, "fictitious", 5000), on_four, 100),
        ("hmm_em_max", ours(pair, "hmm_em_max", 1000), hmmlearn(), 1200),
        ("pattern, 4 (another algorithm)", ours(smooth, "pattern", 1000), on_four, 25),
        ("evolutionary, groups of 4", ours(smooth, "evolutionary", 500), None, 0),
        ("hmm_bayes_max", ours(pair, "hmm_bayes_max", 1000), None, 0),
        ("humanlike, groups of 4", ours(four, "humanlike", 2000), None, 0),
        ("ewa, stag hunt", ours(coordlab.load_design("stag_hunt"), "ewa", 2000), None, 0),
        ("a plain Python class", ours(four, Follower, 20), None, 0),
    ]
    turns: dict[Work, list[float]] = {work: [] for race in races for work in race[1:3] if work}
    with threadpool_limits(1):
        for _, work in itertools.product(range(TURNS), turns):
            turns[work].append(speed(work))
    usual = {work: statistics.median(speeds) for work, speeds in turns.items()}
    print(f"{'decisions a second':32}{'ours':>12}{'peer':>10}{'ratio':>8}{'target':>8}")
    missed = False
    for name, our_work, their_work, target in races:
        line = f"{name:32}{usual[our_work]:12,.0f}"
        if their_work:
            ratio = usual[our_work] / usual[their_work]
            line += f"{usual[their_work]:10,.0f}{ratio:8,.1f}{target:8,}"
            missed |= ratio < target
        print(line)
    sys.exit(int(missed))


if __name__ == "__main__":
    main()
