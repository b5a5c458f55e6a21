"""The sections on the battle of the sexes."""

import pandas as pd

from agents.games import Game
from coordlab import analysis
from coordlab.analysis.measures import ALTERNATION, LAST_ROUNDS
from coordlab.analysis.samples import GROUP
from coordlab.analysis.scope import rounds_in_words
from coordlab.analysis.series import COORDINATED, NEAR, PATTERNS, REGULAR
from coordlab.report import pair_figures
from coordlab.report.arms import Arm
from coordlab.report.details import Details
from coordlab.report.document import Document
from coordlab.report.line_figures import draw_shares
from coordlab.report.words import count, listed

_DID = {
    "alternating": "took turns",
    "settled": "settled on one seat's favourite",
    "other_pattern": "met in another pattern",
    "uncoordinated": "stayed uncoordinated",
}


class PairDetails(Details):
    @staticmethod
    def title(game: Game) -> str:
        return "Battle of the sexes"

    def __init__(self, document: Document, arm: Arm) -> None:
        super().__init__(document, arm)
        game, numbers = self.game, self.game.payoffs
        self.rules = (
            f"Meeting at one's own favourite pays {numbers.high:g}, meeting at the other's "
            f"{numbers.low:g}, and missing {numbers.miss:g}."
        ) + ("" if game.levels else " Moves are any number from 0 to 1.")
        self.methods = ["The battle of the sexes analyses follow Andalman and Kemp (2004)."]
        self.measure = arm.scope.fitted(ALTERNATION)
        if arm.rounds:
            self.designs = [each.counting(True) for each in arm.all_rounds]
            self.pairs = analysis.classify_pairs(self.designs, self.measure.window or LAST_ROUNDS)
            counts = pd.crosstab(self.pairs["kind"], self.pairs["pattern"])
            for kind, row in counts.iterrows():
                each = (f"{row[name]:,} {_DID[name]}" for name in PATTERNS if row.get(name))
                self.findings.append(f"Of {count(row.sum(), f'{kind} pair')}, {listed(each)}.")

    def add(self) -> None:
        document, page, rounds = self.document, self.page, analysis.pair_rounds(self.designs)
        page.text(
            "Pairs are kept apart by who moved: person-person, person-agent and agent-agent. A "
            "pair in which a seat's decider changed is “interrupted”, and is none of those. A "
            "seat wins a round when the pair meets at its favourite."
            + ("" if self.game.levels else f" Both moves must be within {NEAR} of that point.")
        )
        if any(each.redrawn for each in self.designs):
            page.text("Pairs were redrawn every round, so they have no patterns or paths.")
        else:
            if unfinished := rounds.groupby(GROUP).ngroups - len(self.pairs):
                page.notice(
                    f"Not classed: {count(unfinished, 'pair')} missing a round at the end. The "
                    "strips and coordination by round cover all pairs."
                )
            if len(self.pairs):
                self._patterns(self.pairs)
            page.heading("Each pair's moves", 3)
            for kind, moves in rounds.groupby("kind"):
                name = f"pair_moves_{str(kind).replace('-', '_')}"
                document.figure(name, *pair_figures.strips(moves, self.pairs, self.game))

        page.heading("Coordination by round", 3)
        table, caption = (
            analysis.coordination_by_round(self.designs),
            "The share of pairs that met.",
        )
        kinds = {
            f"{kind} ({rows['pairs'].max():,})".capitalize(): rows
            for kind, rows in table.groupby("kind")
        }
        figure = draw_shares("Share of pairs that met", kinds, "coordination")
        document.figure("coordination_by_round", figure, caption)
        with page.folded("The shares as a table"):
            document.table("coordination_by_round", table, caption)
        strips = () if self.designs[0].redrawn else self.designs[0].blocks
        if len(strips) < len(self.arm.design.each_block):
            self.add_paths()

    def _patterns(self, pairs: pd.DataFrame) -> None:
        document, page, last = self.document, self.page, self.measure.window or LAST_ROUNDS
        window = rounds_in_words(self.measure, self.arm.block)
        page.heading("Patterns", 3)
        page.text(
            f"Over {window}, a pair is uncoordinated if it met in under "
            f"{COORDINATED:.0%} of them. Otherwise it is settled if one seat had at least "
            f"{REGULAR:.0%} of the wins, and alternating if the winner changed in at least "
            f"{REGULAR:.0%} of the cases where it met in two rounds in a row. The rest follow "
            "another pattern. “Exactly” counts the pairs that never broke their pattern."
        )
        patterns = analysis.pair_patterns(pairs)
        document.table("pair_patterns", patterns, f"Pairs by their pattern in {window}.")
        if self.is_preset():
            page.text(
                "This is Andalman and Kemp's design. They ran 8 pairs of people and give no count "
                "of their patterns. Of their 3 people who played the maximising EM learner, 1 "
                "alternated."
            )
        page.heading("Payoffs, efficiency and fairness", 3)
        document.figure(
            "pair_payoffs",
            pair_figures.triangles(pairs, self.game),
            f"Each pair's mean payoffs over {window}, inside the feasible triangle. "
            "Its upper corners are the two equilibria. Larger marks stand for more pairs.",
        )
        page.text(
            "Efficiency is a pair's joint payoff, from 0 if it never meets to 1 if it always "
            "does. Fairness is the wins of the seat that won less, divided by the other's: 0 if "
            "one seat always wins, and 1 for an even split. Strict alternation over these rounds "
            f"scores {last // 2 / -(-last // 2):.2f}."
        )
        document.table("pair_outcomes", analysis.pair_outcomes(pairs), f"Means over {window}.")
        with page.folded("Each pair as a table"):
            document.table("pairs", pairs, f"Each pair over {window}.")
