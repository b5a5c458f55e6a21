"""The report's tables and sentences on blocks, and on settings that change between blocks."""

from collections.abc import Iterator

import pandas as pd

from coordlab.analysis.rules import has_random_order, typed_settings
from coordlab.analysis.scope import rounds_in_words
from coordlab.design import Block, Design
from coordlab.inputs.spelling import spell
from coordlab.output.page import number
from coordlab.report.blocks import (
    BlockOutcomes,
    block_changes,
    block_means,
    position_means,
    setting_effects,
)
from coordlab.report.cells import means_with_errors
from coordlab.report.codebook import OVER_UNITS
from coordlab.report.comparison import Comparison
from coordlab.report.document import Document
from coordlab.report.words import count, higher_or_lower, listed, p_in_words

_MOST_SENTENCES, _MOST_BLOCKS = 3, 6


class BlockTables:
    def __init__(self, comparison: Comparison) -> None:
        self.comparison, by_arm = comparison, comparison.by_block
        self.means, self.changes = block_means(by_arm), block_changes(by_arm)
        self.effects, self.positions = setting_effects(by_arm), position_means(by_arm)

    def sentences(self) -> Iterator[str]:
        """On the main outcome, if the blocks do not all repeat one game."""
        comparison = self.comparison
        if comparison.rules_repeat:
            return
        main = comparison.measures[comparison.leading[0]]
        of_main = self.means[self.means["outcome"] == main.name]
        for outcomes in comparison.by_block if len(comparison.arms) <= _MOST_SENTENCES else ():
            means = of_main[of_main["treatment"] == outcomes.arm.name].set_index("block")["mean"]
            paid = [block.number for block in outcomes.paid if block.number in means]
            if 1 < len(paid) <= _MOST_BLOCKS:
                subject = main.label
                if len(comparison.arms) > 1:
                    subject = f"In {outcomes.arm.name}, {main.noun}"
                yield f"{subject} was {listed(f'{number(means[n])} in block {n}' for n in paid)}."
        effects = self.effects[self.effects["outcome"] == main.name]
        for effect in effects.to_dict("records") if len(effects) <= _MOST_SENTENCES else ():
            sides = f"with {effect['second']} than with {effect['first']}"
            basis = f"{effect['test']} {p_in_words(effect['p'])}, {count(effect['units'], 'unit')}"
            size = higher_or_lower(effect, sides, basis)
            yield f"Within units, {main.noun} was {size}. {effect['note']}".strip()

    def add_table(self, document: Document, suffix: str) -> None:
        """The leading outcomes, with a row for each block of each arm."""
        if self.means.empty:
            return
        comparison = self.comparison
        rows = pd.DataFrame([row for each in comparison.by_block for row in self._rows(each)])
        places = pd.MultiIndex.from_frame(rows[["Treatment", "Block"]])
        cells, counts = rows.astype(str), []
        for name in comparison.leading:
            own = self.means[self.means["outcome"] == name].set_index(["treatment", "block"])
            own = own[["units", "mean", "se"]].reindex(places).astype(float)
            label = comparison.measures[name].label
            cells[label] = means_with_errors(own["mean"].to_numpy(), own["se"].to_numpy())
            counts.append(own["units"].fillna(0).astype(int))
        cells["Units"] = [
            " / ".join(map("{:,}".format, each)) for each in zip(*counts, strict=True)
        ]
        if len(comparison.arms) == 1:
            cells = cells.drop(columns="Treatment")
        if not cells["What changes"].any():
            cells = cells.drop(columns="What changes")
        note = (
            "Each block's means over independent units, with standard errors in brackets. “Window” "
            "gives the rounds of the block that the means cover, and “Units” the number of units "
            "behind each mean."
        )
        document.paper_table(
            f"blocks{suffix}" if document.has("blocks.tex") else "blocks", cells, note
        )

    def _rows(self, outcomes: BlockOutcomes) -> Iterator[dict[str, object]]:
        for block in outcomes.blocks.values() if outcomes.measures else ():
            measures = outcomes.measures[block.number]
            shown = [measures[name] for name in self.comparison.leading if name in measures]
            yield {
                "Treatment": outcomes.arm.name,
                "Block": block.number,
                "What changes": ", ".join(block_facts(block, outcomes.arm.design)),
                "Window": "; ".join(dict.fromkeys(rounds_in_words(each, block) for each in shown)),
            }


def block_facts(block: Block, design: Design) -> list[str]:
    """How a block differs from the one before or, in a random order, from any other.

    Its length is not among these facts.
    """
    facts = [] if block.paid else ["practice"]
    facts += [] if block.regroup else ["groups merge" if block.merges else "the same groups"]
    blocks = design.each_block
    others = blocks if has_random_order(design) else blocks[max(block.number - 2, 0) : block.number]
    own, *theirs = (typed_settings(each.design) for each in (block, *others))
    changed = [key for key in own if any(each.get(key) != own[key] for each in theirs)]
    values = {key: spell(own[key]) for key in changed if key != "rounds"}
    given = [f"{key} = {value}" for key, value in values.items() if value]
    return facts + (given or [f"no {key}" for key in values])


def add_block_tests(document: Document, tables: list[BlockTables], suffixes: list[str]) -> None:
    page = document.page
    means = _joined([each.means for each in tables])
    changes = _joined([each.changes for each in tables])
    effects = _joined([each.effects for each in tables])
    if means.empty:
        return
    page.heading("Change between blocks")
    document.save("blocks", means, "Outcomes in each block.", OVER_UNITS, latex=False)
    for each, suffix in zip(tables, suffixes, strict=True):
        if each.comparison.rules_repeat:  # otherwise the page opens with this table
            each.add_table(document, suffix)
    if len(effects):
        document.table(
            "setting_effects",
            effects,
            "The effect of settings that change within units, as the second value less the first. "
            "If units met the two values in both orders, the difference is the mean over the two "
            "orders, and the test compares the orders, as in a crossover trial.",
        )
    if len(positions := _joined([each.positions for each in tables])):
        caption = "Each block's outcomes, by the position at which the block was played."
        with page.folded("Outcomes by the order of play"):
            document.table("block_positions", positions, caption, OVER_UNITS)
    if len(changes):
        document.table(
            "block_changes",
            changes,
            "The later block less the earlier one, within units, with the two-sided signed-rank "
            "test. The test can reach 5% only if at least 6 units changed.",
        )


def _joined(tables: list[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat([table for table in tables if len(table)] or tables, ignore_index=True)
