"""Andalman and Kemp: Table 2, each learner against itself (Fig. 2), and priors that alternate."""

import numpy as np
import pandas as pd

from agents import hmm_em
from agents.kernels import Floats
from coordlab.replication.bench import Bench, Runs
from coordlab.replication.claims import PROBE, Claim, Findings
from coordlab.replication.estimates import Flags, exact, mean, share

LEARNERS = ("hmm_em_max", "hmm_em_match", "hmm_bayes_max", "hmm_bayes_match")
PAPERS_MATCHES, MATCHES = 100, 1000  # the figure shows as many as the paper; the shares use more
ROUNDS, LAST = 50, 20
OPENING = (2, 1, 2, 2)
PRIORS = (1, 3, 10, 30, 100, 1000)

# Table 2: the transitions, the emissions, and the log likelihood and prediction printed for them.
_ESTIMATES: tuple[tuple[list[list[float]], list[list[float]], str, str], ...] = (
    ([[0, 1], [0.67, 0.33]], [[0.74, 0.26], [0, 1]], "-1.3864", "0.32"),
    ([[0, 1], [0.5, 0.5]], [[1, 0], [0, 1]], "-1.3863", "0.50"),
)


def alternates(actions: Floats) -> Flags:
    """Whether a match meets in all the given rounds, with a new winner in each."""
    return _always_meets(actions) & (np.diff(actions[..., 0]) != 0).all(axis=1)


def settles(actions: Floats) -> Flags:
    """Whether a match meets in all the given rounds, with the same winner."""
    return _always_meets(actions) & (np.diff(actions[..., 0]) == 0).all(axis=1)


def _always_meets(actions: Floats) -> Flags:
    return (actions[..., 0] == actions[..., 1]).all(axis=1)


def play(bench: Bench, learner: str) -> Runs:
    return bench.play("battle_of_sexes", learner, runs=MATCHES, rounds=ROUNDS, inner_state=True)


def summary(runs: Runs) -> dict[str, float]:
    closing = runs["action"][:, -LAST:]
    return {
        "alternates": alternates(closing).mean(),
        "settles": settles(closing).mean(),
        "mean reward": runs["payoff"][:, -LAST:].mean(),
    }


def table_2(bench: Bench) -> Findings:
    """The paper's two models of the opening, through the learner's own forward pass."""
    claims = []
    for number, (transitions, emissions, likelihood, prediction) in enumerate(_ESTIMATES, 1):
        mind = hmm_em.given_model((0, 1), transitions, emissions, np.array(OPENING) - 1)
        ours = hmm_em.log_likelihood(mind.models[0])
        predicted = hmm_em.probability_of_1(mind.models[0], mind.forward[0], len(OPENING))
        claims += [
            Claim(f"Table 2, estimate {number}: log likelihood", likelihood, exact(ours)),
            Claim(
                f"Table 2, estimate {number}: chance of move 1 next", prediction, exact(predicted)
            ),
        ]
    return Findings(claims, {})


def study(bench: Bench) -> Findings:
    played = {learner: play(bench, learner) for learner in LEARNERS}
    turns = {learner: alternates(runs["action"][:, -LAST:]) for learner, runs in played.items()}
    em = played["hmm_em_max"]
    usual = (em["action"][:, : len(OPENING), 0] == OPENING).all(axis=1)
    # Seat 2 gives way if its own favourite, move 1, has a chance below a third.
    gives_way = em["prediction"][usual, len(OPENING), 1] < 1 / 3
    claims = [
        Claim("Fig. 2, hmm_em_max: often alternates", "> 0.25", share(turns["hmm_em_max"])),
        Claim("Fig. 2, hmm_em_match: sometimes alternates", "> 0", share(turns["hmm_em_match"])),
        Claim(
            "Fig. 2, hmm_bayes_max: earns nothing",
            "0.000",
            mean(played["hmm_bayes_max"]["payoff"][:, -LAST:]),
        ),
        Claim(
            "Fig. 2, hmm_bayes_match: never alternates", "0.000", share(turns["hmm_bayes_match"])
        ),
        Claim(
            "Fig. 2, hmm_em_max: some matches settle on one player's favourite",
            "> 0",
            share(settles(em["action"][:, -LAST:])),
        ),
        Claim(
            "Fig. 2, hmm_em_max: most alternating matches open 2 1 2 2",
            "> 0.5",
            share(usual[turns["hmm_em_max"]]),
        ),
        Claim(
            "Table 2, hmm_em_max: after 2 1 2 2 either move can follow (share of the rarer)",
            "> 0",
            min(share(gives_way), share(~gives_way)),
        ),
    ]
    rewards = [
        pd.DataFrame(runs["payoff"][:, -LAST:].mean(axis=1), columns=["seat 1", "seat 2"])
        .head(PAPERS_MATCHES)
        .assign(learner=learner)
        for learner, runs in played.items()
    ]
    tables = {
        "self_play": pd.DataFrame([{"learner": name} | summary(played[name]) for name in LEARNERS]),
        "self_play_rewards": pd.concat(rewards),
        "openings": pd.concat(
            [_openings(name, played[name], turns[name]) for name in LEARNERS[:2]]
        ),
    }
    return Findings(claims, tables)


def _openings(learner: str, runs: Runs, alternated: Flags) -> pd.DataFrame:
    """The commonest first moves, and how often each leads to alternation."""
    moves = runs["action"][:, : len(OPENING)].astype(str)
    seats = {f"seat {seat}": [" ".join(row) for row in moves[..., seat - 1]] for seat in (1, 2)}
    matches = pd.DataFrame({"learner": learner, **seats, "alternated": alternated})
    by_opening = matches.groupby(["learner", *seats], as_index=False)
    counts = by_opening.agg(matches=("alternated", "size"), alternating=("alternated", "sum"))
    return counts.nlargest(4, "matches")


def priors(bench: Bench) -> Findings:
    """Bayesian self-play, with priors that favour switching between two states of one move each."""
    shares = {
        (learner, weight): share(
            alternates(
                play(bench, f"{learner}:own_move={weight},switch={weight}")["action"][:, -LAST:]
            )
        )
        for learner in LEARNERS[2:]
        for weight in PRIORS
    }
    claim = Claim(
        f"Prior, hmm_bayes_match: alternates once the prior favours it (weight {PRIORS[-2]})",
        "> 0",
        shares["hmm_bayes_match", PRIORS[-2]],
        PROBE,
    )
    rows = [(*key, *estimate) for key, estimate in shares.items()]
    columns = ["learner", "prior weight", "alternates", "low", "high"]
    return Findings([claim], {"priors": pd.DataFrame(rows, columns=columns)})
