"""Drafts of `instructions.md` and `quiz.toml`, from our own rules and questions."""

import json
import re
from collections.abc import Sequence
from itertools import groupby

from coordlab.design import Block
from coordlab.inputs.spelling import inline_toml
from coordlab.preview.arms import Arm
from coordlab.preview.drafts.conditions import merged
from coordlab.preview.drafts.marked_wordings import WithMarkedBlanks
from coordlab.preview.drafts.placeholders import as_markdown
from coordlab.texts import instructions
from coordlab.texts.game_texts import GameTexts, Variables
from coordlab.texts.quiz import QuizQuestion
from coordlab.texts.rendering import render
from coordlab.texts.wording import worded
from coordlab.texts.wording_cases import Case
from coordlab.texts.wording_folders import TO_WRITE

_TASK = re.compile(r"<!-- task -->(.*)<!-- /task -->", re.DOTALL)
_ARRANGEMENT = re.compile(r'<span class="arrangement">.*?</span>', re.DOTALL)

_ABOUT_INSTRUCTIONS = """<!--
The rules of the game, in Markdown. Participants do not see this comment.
A name in double braces prints the design's value, so the text stays true if the design changes.
A line with three dashes starts a new page, and ![what it shows](picture.png) shows a picture.
Our passages on rounds, groups, agents, time limits and payment follow this text.
-->
"""
_ABOUT_QUIZ = """# The quiz. Each [name] is a question, and `note` is shown after a wrong answer.
# `answer` is a number, one of the `choices`, or a formula that is worked out from the game.
# In a formula, `payoff` is the reader's points in the case that `given` describes.
#
# [an_example]
# text = "Do you see the others' choices before you choose?"
# choices = ["Yes", "No"]
# answer = "No"
"""


def instructions_draft(arms: Sequence[Arm]) -> str:
    """It is empty if the study has edited `rules.html` so that the task cannot be found in it."""
    texts, cases = [], []
    for arm in arms:
        for block in instructions.blocks_with_rules(arm.design):
            texts.append(_task(arm, block).split("\n\n"))
            cases.append(_variables(arm, block))
    if [""] in texts:
        return ""
    unstated = dict.fromkeys(reason for arm in arms for reason in arm.texts.unstated(arm.design))
    passages = [_ABOUT_INSTRUCTIONS, *(f"{TO_WRITE}: {reason} -->\n" for reason in unstated)]
    for test, pieces in groupby(merged(texts, cases), key=lambda piece: piece[1]):
        passage = "\n\n".join(paragraph for paragraph, _ in pieces)
        passages.append(
            f"{{{{ if {test} }}}}\n{passage}\n{{{{ endif }}}}\n" if test else f"{passage}\n"
        )
    return "\n".join(passages)


def quiz_draft(arms: Sequence[Arm]) -> str:
    cases = [_variables(arm, arm.design.each_block[0]) for arm in arms]
    tables = [_ABOUT_QUIZ]
    for number, ((text, rest), test) in enumerate(merged(list(map(_questions, arms)), cases), 1):
        asked = f"{{{{ if {test} }}}}{text}{{{{ endif }}}}" if test else text
        tables.append(f"[question_{number}]\ntext = {quoted(asked)}\n{rest}\n")
    return "\n".join(tables)


def quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _variables(arm: Arm, block: Block) -> Variables:
    with worded(arm.wording):
        return instructions.author_variables(arm.texts, arm.design, block)


def _task(arm: Arm, block: Block) -> str:
    with worded(WithMarkedBlanks.of(arm.wording)):
        ours = instructions.new_rules(arm.texts, arm.design, block)
        task = _TASK.search(render(ours["rules_template"], ours))
        variables = instructions.author_variables(arm.texts, arm.design, block)
        lists = {f"actions_of.{stage}": each for stage, each in variables["actions_of"].items()}
        html = _ARRANGEMENT.sub("", task[1]) if task else ""
        html = _with_all_tables(html, arm.texts.example(arm.design, block), variables)
        return as_markdown(html, variables | lists, also=lists)


def _with_all_tables(html: str, example: GameTexts, variables: Variables) -> str:
    """Our text may show each role's table apart, and a placeholder prints them only together.

    The example is then left out, since it speaks of "this table".
    """
    own, together = example.payoff_table(), variables["payoff_table"]
    if not example.role or any(own == each for each in variables.values()):
        return html
    html = " ".join(html.split())
    for name in ("payoff_examples", "partners_payoff_table"):
        html = html.replace(" ".join(variables.get(name, "").split()), "")
    return html.replace(" ".join(own.split()), together)


def _questions(arm: Arm) -> list[tuple[str, str]]:
    """Each question's text, and the other lines of its table."""
    with worded(WithMarkedBlanks.of(arm.wording)):
        return [_question(arm, question) for question in instructions.quiz(arm.texts, arm.design)]


def _question(arm: Arm, question: QuizQuestion) -> tuple[str, str]:
    block, given = arm.design.each_block[0], question.recipe.get("given", {})
    assert isinstance(given, dict)
    reader = arm.texts.example(arm.design, block)
    if given and reader.role and not {"role", "seat"} & given.keys():
        given = {"seat": reader.game.seat} | given
    named = Case(reader, given, knows_role=False).as_shown()
    variables = instructions.author_variables(arm.texts, arm.design, block) | named
    constant = question.right_answer if question.choices else question.answer
    lines = {
        "given": given,
        "choices": list(question.choices),
        "answer": question.recipe.get("answer", constant),
        "note": as_markdown(question.hint, variables, also=named),
    }
    written = (
        f"{key} = {quoted(value) if isinstance(value, str) else inline_toml(value)}"
        for key, value in lines.items()
        if value not in ({}, [])
    )
    remark = (
        "" if question.recipe else "# This answer is fixed. Check it if you change the design.\n"
    )
    return as_markdown(question.text, variables, also=named), remark + "\n".join(written)
