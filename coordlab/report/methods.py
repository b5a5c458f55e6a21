"""The design, and how the numbers were made, for a reader who has only the page."""

from importlib.metadata import version

from coordlab.analysis import efficiency
from coordlab.analysis.rules import has_random_order, repeats_one_game
from coordlab.analysis.scope import blocks_in_words
from coordlab.analysis.treatments import ALIGNED_RANK, TEST, TEST_WITHIN_SESSIONS
from coordlab.report.arms import Arm
from coordlab.report.block_tables import block_facts
from coordlab.report.comparison import Comparison
from coordlab.report.details import Details
from coordlab.report.document import Document
from coordlab.report.words import count

_UNITS = (
    "The independent unit is a set of players who could be matched only with each other: a group "
    "that stays together, a matching group or a whole session. For another laboratory's file, it "
    "is the players who met, directly or through others. A unit's outcome is the mean over its "
    "groups."
)
_EFFICIENCY = (
    "Efficiency is a group's mean payoff, from 0 at the least that the rules allow to 1 at the "
    "most."
)
_GIVEN_DRAWS = "Both ends are those that were possible with the round's own draws."
_TALK = {
    "intent": "Before choosing, everyone announces an action.",
    "leader": "Before choosing, seat 1 announces an action.",
    "chat": "Before choosing, the group chats.",
}


def describe(arm: Arm, rules: str) -> str:
    """`rules` says what the measured block's game pays."""
    block, design, game = arm.block, arm.design, arm.block.game
    who = "Pairs" if game.players == 2 else f"Groups of {game.players}"
    stay = "are redrawn after each of" if game.rematched else "stay together for"
    said, blocks = [f"{count(len(arm.session_names), 'session')}."], design.each_block
    if not (repeats_one_game(design) and all(each.paid for each in blocks)):
        for each in blocks:
            facts = [count(each.game.rounds, "round"), *block_facts(each, design)]
            said.append(f"Block {each.number}: {', '.join(facts)}.")
    if has_random_order(design):
        said.append("Each matching group played the paid blocks in a random order of its own.")
    if len(blocks) > 1:
        said.append(f"What follows is about {blocks_in_words(arm.scope.blocks(design))}.")
    said.append(f"{who} {stay} a block's {count(game.rounds, 'round')}.")
    if block.perfect_strangers:
        said.append("No two players meet twice in the block.")
    if design.continuation:
        said.append(f"Each further round follows with probability {design.continuation:g}.")
    said += [rules, _TALK.get(block.design.messages, "")]
    said.append("Players also guess what the others will choose." if game.beliefs else "")
    return " ".join(filter(None, said))


def add_methods(document: Document, comparisons: list[Comparison], details: list[Details]) -> None:
    page = document.page
    page.heading("Methods")
    outcomes = [outcome for each in comparisons for outcome in each.outcomes.values()]
    meanings = dict.fromkeys(
        f"{outcome.label}: {outcome.meaning}."
        for outcome in outcomes
        if outcome.meaning.partition(", with ")[0].lower() != outcome.label.lower()
    )
    games = (block.game for each in details for block in each.arm.design.each_block)
    ranged = [game for game in games if efficiency.is_known(game)]
    meanings |= {_EFFICIENCY: None} if ranged else {}
    meanings |= {_GIVEN_DRAWS: None} if any(game.structure.draws for game in ranged) else {}
    exclusions = dict.fromkeys(each.scope.exclusions for each in comparisons)
    kinds = {kind for each in outcomes if each.tests is not None for kind in each.tests["test"]}
    compared = [TEST] * bool(kinds - {ALIGNED_RANK}) + [TEST_WITHIN_SESSIONS] * (
        ALIGNED_RANK in kinds
    )
    own = dict.fromkeys(text for each in details for text in each.methods)
    page.bullets([" ".join(meanings), _UNITS, *exclusions, *compared, *own])
    release = version("coordlab").partition("+")[0]  # a repacked wheel adds a checksum
    page.text(
        f"Made by coordlab {release}. Beside this page, each table is a CSV and a LaTeX file, and "
        "each figure a PDF and a PNG."
    )
    document.codebook()
