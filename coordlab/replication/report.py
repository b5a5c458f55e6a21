"""A replication as files: the page, the claims, and the tables behind the figures."""

import math
from collections.abc import Iterable

import pandas as pd

from coordlab.output.figures import styled
from coordlab.output.files import Outputs
from coordlab.output.page import Page
from coordlab.replication import figures
from coordlab.replication.claims import KINDS, RULE, VERDICTS
from coordlab.replication.testbed import Replication

# The page from top to bottom: each section's tables, with their captions. A table is drawn if
# `figures` has a function of its name.
_SECTIONS = {
    "Myung and Romero: Goeree and Holt's sessions": {
        "goeree_holt": "Fig. 3. Ten pattern recognisers, paired afresh each round. Thin lines are "
        "three sessions, the thick line is the mean of 300, and the band holds 90% of them.",
    },
    "Myung and Romero: group size": {
        "convergence_points": "Fig. 4. The convergence point is the mean effort in the last 10 of "
        "100 rounds. 300 runs of each group size, at cost 0.5.",
        "group_size": "Fig. 5. The means of those distributions, with 95% intervals.",
    },
    "Myung and Romero: the battle of the sexes": {
        "battle_endings": "How 300 runs of 100 rounds end, judged on the last 10. The first four "
        "counts go by the half of the range that each action is in. The last three use the "
        "paper's two kinds of convergence: no choice moves by 0.05, or all confidence is above "
        "5,000. The paper counts confidence alone as a pattern, but that includes pairs who "
        "drift or keep missing each other.",
        "battle_examples": "The first run of each kind.",
    },
    "Myung and Romero: the cost of effort": {
        "cost_sweep": "Fig. 6. Groups of four pattern recognisers, 300 runs of 50 rounds, with "
        "95% intervals. The convergence round is that from which all stay confident; a run that "
        "never gets there counts as 51.",
        "payoff_by_horizon": "Fig. 7. Hypothesis 3 needs one of these lines to rise somewhere.",
        "rises": "The search for hypothesis 3 at the highest costs, with 3,000 runs each and 95% "
        "intervals. Above the dotted line, the higher cost pays more.",
        "clear_rises": "All that the search found: the horizons, in rounds, over which a higher "
        "cost pays more, by intervals that hold for all steps and horizons of a design at once.",
        "laboratory": "The laboratory design, beside the paper's people (its Tables 2, 5 and 7). "
        "Late effort is the mean of rounds 5 to 15.",
    },
    "Andalman and Kemp: self-play": {
        "self_play_rewards": "Fig. 2. Mean rewards in the last 20 of 50 rounds, in 100 matches, "
        "jittered. Alternation lies at (1.5, 1.5).",
        "self_play": "Shares of 1,000 matches that meet in all of the last 20 rounds, with the "
        "winner changing every round (alternates) or never (settles).",
        "openings": "The commonest first four moves. If every match opens in the same way, the "
        "opening cannot tell which matches will alternate.",
        "priors": "Bayesian self-play when the prior favours alternation. The weight is the beta "
        "prior's count for switching state, and for a state's own move. The other counts are 1.",
    },
    "Andalman and Kemp: other opponents": {
        "alternator": "The share of the last 20 of 50 rounds in which a learner meets a determined "
        "alternator, in 100 matches. The two EM learners' lines coincide.",
        "opponents": "Seat 1's mean reward against scripts, in the last 20 of 50 rounds.",
        "recorded_games": "Fig. 3. Mean rewards in the last 15 rounds, jittered, from each seat of "
        "each recorded pair. On the right the model takes that seat; the recording cannot react.",
        "recorded": "The same games. To give in is to meet at the partner's favourite in all of "
        "the last 15 rounds.",
    },
    "Other readings of the papers": {
        "readings_pattern": "The pattern recogniser, with one choice changed at a time. Pairs and "
        "fours: the convergence point. Agreement: the share of closing rounds in which a group of "
        "four plays within 0.05. Patterns: the share of battles at b = 0.25 that end in one. H1, "
        "H2: the slopes of convergence point and round on cost. H3: the largest rise in payoff "
        "from one cost to the next at any horizon. Margins are at 95%.",
        "readings_rivals": "The two other learners, on the same measures.",
        "readings_em": "Self-play of hmm_em_max, with other limits on EM.",
    },
}
FILES = (
    "report.html",
    "claims.csv",
    "claim_kinds.csv",
    *(f"tables/{name}.csv" for captions in _SECTIONS.values() for name in captions),
)


def tally(claims: pd.DataFrame) -> list[str]:
    """A line for each kind. Only the first says how well the papers replicate."""
    lines = []
    for kind, name in KINDS.items():
        verdicts = claims.loc[claims["kind"] == kind, "verdict"]
        counts = ", ".join(f"{(verdicts == verdict).sum()} {verdict}" for verdict in VERDICTS)
        lines.append(f"{name} ({len(verdicts)}): {counts}.")
    return lines


def readable(claims: pd.DataFrame) -> pd.DataFrame:
    """The claims with their figures as text."""

    def figures_of(paper: str, ours: float, low: float, high: float) -> tuple[str, str]:
        if pd.isna(ours):
            return "", ""
        if low == high:
            return f"{ours:.{max(len(paper) - 1, 3)}g}", ""
        digits = min(max(1 - math.floor(math.log10(high - low)), 0), 4)
        return f"{ours:.{digits}f}", f"{low:.{digits}f} to {high:.{digits}f}"

    rows = [
        (claim, kind, paper, *figures_of(paper, ours, low, high), verdict)
        for claim, paper, ours, low, high, verdict, kind in claims.itertuples(index=False)
    ]
    return pd.DataFrame(rows, columns=["claim", "kind", "paper", "ours", "95% interval", "verdict"])


@styled()
def write(replication: Replication, outputs: Outputs, notices: Iterable[str] = ()) -> None:
    page = Page("Replication of Myung and Romero 2010 and Andalman and Kemp 2004")
    page.bullets(tally(replication.claims))
    page.notice(" ".join([f"Seed {replication.seed}.", replication.recorded_note, *notices]))
    page.contents()
    page.heading("Claims")
    page.bullets(RULE)
    for paper, claims in replication.claims_by_paper.items():
        page.heading(paper, 3)
        page.table(readable(claims), right=["paper", "ours", "95% interval"])
    for heading, captions in _SECTIONS.items():
        page.heading(heading)
        for name, caption in captions.items():
            if name not in replication.tables:
                continue
            if draw := getattr(figures, name, None):
                page.figure(draw(replication.tables[name]), caption)
            else:
                table = replication.tables[name]
                page.table(table, caption, right=table.select_dtypes("number").columns)
    tables = {f"tables/{name}.csv": table for name, table in replication.tables.items()}
    tables["claims.csv"] = replication.claims.drop(columns="kind")
    tables["claim_kinds.csv"] = replication.claims[["claim", "kind"]]
    files = {name: table.to_csv(index=False, float_format="%.7g") for name, table in tables.items()}
    outputs.write({"report.html": page.html(), **files})
