"""How the main results change when an unclear passage of a paper is read in another way."""

import pandas as pd

from coordlab.replication import battle, costs, self_play
from coordlab.replication.bench import Bench, Runs
from coordlab.replication.claims import Findings
from coordlab.replication.estimates import largest, slope

_AS_PRINTED = "far_weighs_more=true,summed_distance=true,euclidean_error=true"
PATTERN = {
    "ours": "",
    "weights exp(+d), as printed": "far_weighs_more=true",
    "summed payoff distance, as printed": "summed_distance=true",
    "Euclidean error, as printed": "euclidean_error=true",
    "all three as printed": _AS_PRINTED,
    "progress as in the prose": "progress_to_best=true",
    "gains frozen while moving": "gains_while_moving=false",
    "patterns of length 1 only": "longest=1",
    "patterns up to length 6": "longest=6",
    "moving starts at 0.5": "moving_start=0.5",
    "moving starts at 0.9": "moving_start=0.9",
    "progress factor 1": "on_progress=1",
    "failure factor 0.7": "on_failure=0.7",
    "no moving sessions": "moving=false",
}
_RIVALS = {
    "fictitious, random ties (ours)": "fictitious",
    "fictitious, ties to the lowest": "fictitious:random_ties=false",
    "evolutionary, redraw spread 0.1 (ours)": "evolutionary",
    "evolutionary, redraw spread 0.05": "evolutionary:spread=0.05",
    "evolutionary, redraw spread 0.3": "evolutionary:spread=0.3",
}
EM = {
    "ours": "",
    "3 iterations": "iterations=3",
    "100 iterations": "iterations=100",
    "1 restart": "restarts=1",
    "20 restarts": "restarts=20",
}


def _points(bench: Bench, learner: str) -> dict[str, float]:
    played = {
        name: bench.play("min_effort_continuous", learner, group_size=size)
        for name, size in {"pairs": 2, "fours": 4}.items()
    }
    points = {name: runs.convergence_point().mean() for name, runs in played.items()}
    return points | {"agreement": played["fours"].coordination().mean()}


def pattern(bench: Bench, reading: str) -> Findings:
    learner = f"pattern:{PATTERN[reading]}"
    sweep = list(costs.simulated(bench, costs.COSTS, learner, inner_state=True))
    high = costs.simulated(bench, costs.HIGH_COSTS[1:], learner)
    meetings = battle.period_of_meetings(battle.play(bench, learner, 0.25)["action"])
    row = {
        "reading": reading,
        **_points(bench, learner),
        "patterns": (meetings > 1).mean(),
        "H1": slope(costs.COSTS, costs.by_cost(Runs.convergence_point, sweep)).value,
        "H2": slope(costs.COSTS, costs.by_cost(Runs.converged_in_confidence, sweep)).with_margin(1),
    }
    steps = costs.rises(costs.by_cost(costs.payoff_by_horizon, [*sweep, *high]))
    for name, count in {"H3 to 0.9": len(sweep) - 1, "H3 to 0.99": None}.items():
        row[name] = largest(steps[:, :count]).with_margin(4)
    return Findings([], {"readings_pattern": pd.DataFrame([row])})


def rivals(bench: Bench) -> Findings:
    rows = [{"reading": name} | _points(bench, learner) for name, learner in _RIVALS.items()]
    return Findings([], {"readings_rivals": pd.DataFrame(rows)})


def em(bench: Bench, reading: str) -> Findings:
    summary = self_play.summary(self_play.play(bench, f"hmm_em_max:{EM[reading]}"))
    return Findings([], {"readings_em": pd.DataFrame([{"reading": reading} | summary])})
