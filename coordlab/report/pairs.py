"""The sections on the battle of the sexes."""

import pandas as pd

from coordlab import analysis
from coordlab.analysis.pairs import COORDINATED, LAST_ROUNDS, NEAR, PATTERNS, REGULAR
from coordlab.analysis.samples import GROUP
from coordlab.design import Design
from coordlab.report import pair_figures
from coordlab.report.document import Document
from coordlab.report.opening import count


def add_pairs(
    document: Document, decisions: pd.DataFrame, design: Design, as_published: bool
) -> list[str]:
    """Returns the findings, in lines for a terminal."""
    page, rounds = document.page, analysis.pair_rounds(decisions)
    page.text(
        "Pairs are kept apart by who moved: person-person, person-agent and agent-agent. A pair "
        "in which an agent made only some of a seat's moves is interrupted, and counts with none "
        "of those. A seat wins a round when the pair meets at its favourite."
        + f" Both moves must be within {NEAR} of that point."
        * design.continuous
    )
    if design.matching == "round":
        findings = ["Pairs were redrawn every round, so they have no patterns or paths."]
        page.text(findings[0])
    else:
        pairs = analysis.classify_pairs(decisions)
        findings = []
        if unfinished := rounds.groupby(GROUP).ngroups - len(pairs):
            findings = [f"Not classed: {count(unfinished, 'pair')} missing a round at the end."]
            page.notice(f"{findings[0]} The strips and coordination by round cover all pairs.")
        if len(pairs):
            findings += _add_patterns(document, pairs, design, as_published)
        page.heading("Each pair's moves", 3)
        for kind, moves in rounds.groupby("kind"):
            name = f"pair_moves_{str(kind).replace('-', '_')}"
            document.figure(name, *pair_figures.strips(moves, pairs, design))

    page.heading("Coordination by round", 3)
    table, caption = analysis.coordination_by_round(decisions), "The share of pairs that met."
    document.figure("coordination_by_round", pair_figures.coordination(table), caption)
    with page.folded("The shares as a table"):
        document.table("coordination_by_round", table, caption)
    return findings


def _add_patterns(
    document: Document, pairs: pd.DataFrame, design: Design, as_published: bool
) -> list[str]:
    page, last = document.page, min(LAST_ROUNDS, design.rounds)
    page.heading("Patterns", 3)
    page.text(
        f"Over the last {last} rounds, a pair is uncoordinated if it met in under "
        f"{COORDINATED:.0%} of them. Otherwise it is settled if one seat had at least "
        f"{REGULAR:.0%} of the wins, and alternating if the winner changed in at least "
        f"{REGULAR:.0%} of the cases where it met twice running. The rest follow another pattern. "
        "“Exactly” counts the pairs that made no slip."
    )
    patterns = analysis.pair_patterns(pairs)
    document.table("pair_patterns", patterns, "Pairs by pattern.")
    if as_published:
        page.text(
            "This is Andalman and Kemp's design. They ran 8 pairs of people and give no count of "
            "their patterns. Of their 3 people who played the maximising EM learner, 1 alternated."
        )
    page.heading("Payoffs, efficiency and fairness", 3)
    document.figure(
        "pair_payoffs",
        pair_figures.triangles(pairs, design),
        f"Each pair's mean payoffs over the last {last} rounds, inside the feasible triangle. Its "
        "upper corners are the two equilibria. Larger marks stand for more pairs.",
    )
    page.text(
        "Efficiency is a pair's joint payoff, from 0 if it never meets to 1 if it always does. "
        "Fairness is the wins of the seat that won less, over those of the other: 0 if one seat "
        "always wins, and 1 for an even split. Strict alternation over these rounds scores "
        f"{last // 2 / -(-last // 2):.2f}."
    )
    document.table("pair_outcomes", analysis.pair_outcomes(pairs), f"The last {last} rounds.")
    with page.folded("Each pair as a table"):
        document.table("pairs", pairs, f"Each pair over the last {last} rounds.")
    totals = patterns.groupby("kind")[list(PATTERNS)].sum()
    return [
        f"{kind}: " + ", ".join(f"{row[name]:,} {name.replace('_', ' ')}" for name in PATTERNS)
        for kind, row in totals.iterrows()
    ]
