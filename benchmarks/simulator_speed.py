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
from collections.abc import Callable, Iterator

import numpy as np
from hmmlearn.hmm import CategoricalHMM
from quantecon.game_theory import FictitiousPlay, LocalInteraction, NormalFormGame
from quiet import refuse_if_busy
from threadpoolctl import threadpool_limits

import coordlab
from agents.games import Game

Work = Callable[[], int]  # returns how many decisions it made
TURNS = 9
STAG_HUNT = [[50, 0], [35, 40]]
BEST_REPLY = "fictitious:recall=0,random_ties=false"  # the rule of LocalInteraction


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
            table[cell][seat] = game.for_seat(seat + 1).payoff(
                own, moves[:seat] + moves[seat + 1 :]
            )
    model, generator = FictitiousPlay(NormalFormGame(table)), np.random.default_rng(1)

    def work() -> int:
        for _ in range(runs):
            model.play(num_reps=game.rounds, random_state=generator)
        return runs * game.rounds * game.players

    return work


def ring(seats: int, links: int = 2) -> coordlab.Design:
    """A stag hunt with each of the nearest seats."""
    offsets = [sign * far for far in range(1, links // 2 + 1) for sign in (1, -1)]
    network = [[(seat + offset) % seats + 1 for offset in offsets] for seat in range(seats)]
    return coordlab.load_design(
        "formula", group_size=seats, rounds=50, actions=[1, 2], feedback="neighbours",
        network="ring" if links == 2 else network,
        payoff="sum(points[own][x] for x in neighbours)", parameters={"points": STAG_HUNT},
    )  # fmt: skip


def local_interaction(design: coordlab.Design, runs: int) -> Work:
    """Every seat replies best to its neighbours' last actions, and the path is kept."""
    seats, generator = design.group_size, np.random.default_rng(1)
    links = np.zeros((seats, seats))
    for seat, neighbours in enumerate(design.rules.structure.definition.neighbours):
        links[seat, np.array(neighbours) - 1] = 1
    model = LocalInteraction(STAG_HUNT, links)

    def work() -> int:
        for _ in range(runs):
            model.time_series(design.rounds + 1, random_state=generator)
        return runs * design.rounds * seats

    return work


def as_formula(design: coordlab.Design) -> coordlab.Design:
    return coordlab.load_design(
        "formula", group_size=design.group_size, rounds=design.rounds, lowest=1, highest=7,
        payoff="benefit * min(group) - rate * own + base",
        parameters={"benefit": design.benefit, "rate": design.costs[0], "base": design.constant},
        feedback="all" if design.feedback == "all" else {"Lowest": "min(group)"},
    )  # fmt: skip


def formula_races(name: str, design: coordlab.Design) -> Iterator[tuple[str, Work, Work, float]]:
    """The peer of a formula is the built-in game."""
    for agent, decisions in (("fictitious", 10**6), ("ewa", 400_000), ("pattern", 100_000)):
        runs = decisions // (design.rounds * design.group_size)
        yield (
            f"formula, {name}, {agent}",
            ours(as_formula(design), agent, runs),
            ours(design, agent, runs),
            0.7,
        )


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
    races: list[tuple[str, Work, Work | None, float]] = [
        ("fictitious, battle of the sexes", ours(pair, "fictitious", 20_000), quantecon(pair), 100),
        ("fictitious, minimum effort, 4", ours(four, "fictitious", 5000), on_four, 100),
        ("hmm_em_max", ours(pair, "hmm_em_max", 1000), hmmlearn(), 1200),
        ("pattern, 4 (another algorithm)", ours(smooth, "pattern", 1000), on_four, 25),
        *(
            (
                f"best reply, ring of {seats}",
                ours(ring(seats), BEST_REPLY, 20_000 // seats),
                local_interaction(ring(seats), max(100 // seats, 1)),
                200,
            )
            for seats in (10, 100, 1000)
        ),
        ("best reply, 1000 with 20 links each", ours(ring(1000, 20), BEST_REPLY, 20), None, 0),
        *formula_races("groups of 4", coordlab.load_design(four, feedback="all")),
        *formula_races("van Huyck", coordlab.load_design("van_huyck")),
        ("humanlike, formula, 4", ours(as_formula(four), "humanlike", 100), None, 0),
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
    print(f"{'decisions a second':40}{'ours':>12}{'peer':>12}{'ratio':>9}{'target':>8}")
    missed = False
    for name, our_work, their_work, target in races:
        line = f"{name:40}{usual[our_work]:12,.0f}"
        if their_work:
            ratio = usual[our_work] / usual[their_work]
            line += f"{usual[their_work]:12,.0f}{ratio:9,.2f}{target:8,}"
            missed |= ratio < target
        print(line)
    sys.exit(int(missed))


if __name__ == "__main__":
    main()
