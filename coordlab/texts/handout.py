"""All that participants read before and after play, on sheets for printing."""

from functools import partial
from html import escape

from coordlab.design import Block, Design
from coordlab.texts import wording_names as names
from coordlab.texts.description import describe
from coordlab.texts.game_texts import GameTexts, Variables
from coordlab.texts.instructions import (
    blocks_with_rules,
    facts,
    new_rules,
    quiz_page,
    role_quiz,
    shown_questions,
    worded_survey,
)
from coordlab.texts.outline import announces, blocks_are_shuffled, rules_may_change
from coordlab.texts.rendering import render
from coordlab.texts.wording import Wording, current_wording, worded
from coordlab.texts.wording_folders import INSTRUCTIONS
from coordlab.texts.wording_variables import by_role


def handout(
    texts: type[GameTexts], design: Design, currency: str = "", first: Wording | None = None
) -> str:
    """Every text on sheets for printing, behind a cover that is for the experimenter alone.

    The consent, survey and debriefing come from `first`, the wording of the session's first game.
    """
    cover = {"description": [escape(sentence) for sentence in describe(design, currency)]}
    return render("lab/Handout.html", sheets(texts, design, currency, first) | cover)


def sheets(
    texts: type[GameTexts], design: Design, currency: str = "", first: Wording | None = None
) -> Variables:
    """Variables for `lab/Handout.html`, with an empty cover."""

    def tables(block: Block) -> list[Variables]:
        """A researcher's instructions print the tables that they are meant to show."""
        is_ours = not current_wording().has(INSTRUCTIONS) or len(set(block.costs)) > 1
        return texts(design, block.game).all_tables() if is_ours else []

    later = []
    for block in filter(partial(announces, design), design.each_block):
        variables = new_rules(texts, design, block, currency) | {"opening": False}
        if rules_may_change(design) or variables["text_differs"]:
            text, new = (
                render("lab/block.html", variables),
                tables(block) if block.game.changed else [],
            )
            later.append({"number": _number(design, block), "text": text, "tables": new})
    variables = quiz_page(texts, design, currency) | {
        "description": [],
        "all_tables": tables(design.each_block[0]),
        "later_blocks": later,
        "role_sheets": _role_sheets(texts, design, currency) if current_wording().by_role else [],
    }
    with worded(first or current_wording()):
        for name in ("consent", "debriefing"):
            variables[name] = render(f"wording/{name}.html", facts(design, currency))
        variables["survey"] = worded_survey()
    return variables


def _number(design: Design, block: Block) -> int:
    """0 for a block whose place is drawn, since the screens then give it different numbers."""
    return 0 if block.paid and blocks_are_shuffled(design) else block.number


def _role_sheets(texts: type[GameTexts], design: Design, currency: str) -> list[Variables]:
    """A sheet for each role, and another for each later block in which its text is a new one."""
    sheets: dict[tuple[str, ...], Variables] = {}
    for block in blocks_with_rules(design):
        for role, own in by_role(texts, design, block).items():
            leaves = new_rules(texts, design, block, currency, own, for_role=True)["role_leaves"]
            is_first = not any(key[0] == role for key in sheets)
            questions = shown_questions(role_quiz(own, currency) if is_first else [])
            sheet = {"role": names.role(role), "number": _number(design, block), "leaves": leaves}
            sheets.setdefault((role, *leaves), sheet | questions)
    return list(sheets.values())
