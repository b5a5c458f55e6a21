"""The design, and how the numbers were made, for a reader who has only the page."""

from importlib.metadata import version

from coordlab.analysis.measures import EXCLUSIONS
from coordlab.analysis.treatments import TEST
from coordlab.inputs.spelling import spell
from coordlab.report.details import Details
from coordlab.report.document import Document
from coordlab.report.parts import Part
from coordlab.report.study import Study
from coordlab.report.words import count

_UNITS = (
    "The independent unit is a set of players who ever met, directly or through others. A unit's "
    "outcome is the mean over its groups. Efficiency is a group's mean payoff, from 0 at the least "
    "that it could be to 1 at the most."
)
_TALK = {
    "intent": "Before choosing, all name an action.",
    "leader": "Before choosing, seat 1 names an action.",
    "chat": "Before choosing, the group chats.",
}


def describe(part: Part, rules: str) -> str:
    """`rules` says what the measured block's game pays."""
    block, design = part.measured, part.design
    game, sessions = (
        block.game,
        {name for _, rows in part.tables for name in rows["session"].unique()},
    )
    who = "Pairs" if game.players == 2 else f"Groups of {game.players}"
    stay = "are redrawn after each of" if game.rematched else "stay together for"
    said = [f"{count(len(sessions), 'session')}."]
    if isinstance(design.blocks, tuple):
        for each in design.each_block:
            facts = [count(each.game.rounds, "round")]
            facts += [] if each.paid else ["practice"]
            facts += [] if each.regroup else ["groups merge" if each.merges else "the same groups"]
            changed = (key for key in each.changed if key != "rounds")
            facts += [f"{key} = {spell(getattr(each.design, key))}" for key in changed]
            said.append(f"Block {each.number}: {', '.join(facts)}.")
    if isinstance(design.blocks, tuple) or part.block:
        said.append(f"What follows is about block {block.number}.")
    said.append(f"{who} {stay} a block's {count(game.rounds, 'round')}.")
    if design.continuation:
        said.append(f"Each further round follows with probability {design.continuation:g}.")
    said += [rules, _TALK.get(block.design.messages, "")]
    said.append("Players also guess what the others will choose." if game.beliefs else "")
    return " ".join(filter(None, said))


def add_methods(document: Document, studies: list[Study], details: list[Details]) -> None:
    page = document.page
    page.heading("Methods")
    outcomes = (outcome for study in studies for outcome in study.outcomes.values())
    meanings = dict.fromkeys(f"{outcome.label}: {outcome.meaning}." for outcome in outcomes)
    compared = [TEST] if any(len(study.parts) > 1 for study in studies) else []
    own = dict.fromkeys(text for each in details for text in each.methods)
    page.bullets([" ".join(meanings), _UNITS, EXCLUSIONS, *compared, *own])
    page.text(
        f"Made by coordlab {version('coordlab')}. Beside this page, each table is a CSV and a "
        "LaTeX file, and each figure a PDF and a PNG."
    )
    document.codebook()
