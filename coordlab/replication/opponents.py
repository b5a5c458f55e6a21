"""Andalman and Kemp's learners against opponents that follow a script."""

import pandas as pd

from coordlab.replication.bench import Bench
from coordlab.replication.claims import PROBE, STATED, Claim, Findings
from coordlab.replication.estimates import mean
from coordlab.replication.self_play import LAST, LEARNERS, PAPERS_MATCHES, ROUNDS

MEMORIES = (*range(2, 15), 20, 30)
OPPONENTS = {
    "alternator": "alternate",
    "always 2": "constant:action=2",
    "always 1": "constant:action=1",
    "1 with chance .5": "random",
    "1 with chance .8": "random:lean=0.6",
}
_NEARLY_ALWAYS = "> 0.9"


def alternator(bench: Bench) -> Findings:
    met = {
        (learner, memory): mean(
            bench.play(
                "battle_of_sexes", f"{learner}:memory={memory}", "alternate",
                runs=PAPERS_MATCHES, rounds=ROUNDS,
            ).coordination(LAST)
        )
        for learner in LEARNERS
        for memory in MEMORIES
    }  # fmt: skip
    # The paper says that the Bayesian learners need a memory "beyond seven".
    asked = [(learner, 7) for learner in LEARNERS[:2]]
    asked += [(learner, memory) for learner in LEARNERS[2:] for memory in (8, MEMORIES[-1])]
    claims = [
        Claim(
            f"Alternator, {learner}: follows with memory {memory} (share of rounds met)",
            _NEARLY_ALWAYS,
            met[learner, memory],
            PROBE if memory == MEMORIES[-1] else STATED,
        )
        for learner, memory in asked
    ]
    rows = [(*key, *estimate) for key, estimate in met.items()]
    columns = ["learner", "memory", "rounds met", "low", "high"]
    return Findings(claims, {"alternator": pd.DataFrame(rows, columns=columns)})


def stage_strategies(bench: Bench) -> Findings:
    rewards, met = {}, {}
    for learner in LEARNERS:
        for name, opponent in OPPONENTS.items():
            runs = bench.play("battle_of_sexes", learner, opponent, rounds=ROUNDS)
            rewards[learner, name] = runs["payoff"][:, -LAST:, 0].mean()
            met[learner, name] = runs.coordination(LAST)
    patient = bench.play(
        "battle_of_sexes", "hmm_em_max:memory=100", OPPONENTS["1 with chance .8"],
        runs=PAPERS_MATCHES, rounds=100 + LAST,
    )  # fmt: skip
    claims = [
        Claim(
            "Discussion, hmm_em_max: always best-responds to a pure strategy",
            "1.000",
            mean((met["hmm_em_max", "always 1"] + met["hmm_em_max", "always 2"]) / 2),
        ),
        Claim(
            "Discussion, hmm_em_max: with memory 100, best-responds to 1 played with chance .8",
            _NEARLY_ALWAYS,
            mean(patient["action"][:, -LAST:, 0] == 1),
        ),
    ]
    rows = [[learner, *(rewards[learner, name] for name in OPPONENTS)] for learner in LEARNERS]
    return Findings(claims, {"opponents": pd.DataFrame(rows, columns=["learner", *OPPONENTS])})
