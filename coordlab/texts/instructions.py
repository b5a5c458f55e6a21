"""What people are told before play and between blocks. It needs a design, and no server."""

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from html import escape

from coordlab.design import Block, Design
from coordlab.loading.learners import seats_a_model
from coordlab.texts import wording_instructions
from coordlab.texts import wording_names as names
from coordlab.texts.game_texts import GameTexts, Variables
from coordlab.texts.language import Html, Money, cached_by_wording, from_catalogue, say
from coordlab.texts.outline import announces, block_facts
from coordlab.texts.quiz import QuizQuestion, on_the_rules, same_choice
from coordlab.texts.survey import LONGEST_ANSWER
from coordlab.texts.wording import current_wording
from coordlab.texts.wording_folders import INSTRUCTIONS, QUIZ
from coordlab.texts.wording_quiz import written_questions
from coordlab.texts.wording_variables import by_role, in_role, role_of, visible

_SECRET = ("seed", "treatment", "treatments")
ATTEMPTS_BEFORE_HELP = 2
_TABLE_OR_CALCULATOR = re.compile('class="(payoffs|calculator)')


def facts(design: Design, currency: str = "") -> Variables:
    """The settings that any text may name as {blanks}. `periods` are the rounds that are sure."""
    settings = dict(design) | dict.fromkeys(_SECRET, "")
    settings |= {
        "blocks": len(design.each_block),
        "periods": design.periods,
        "people": design.participants - design.agent_seats,
        "is_dealt": design.is_dealt,
        "agents_can_move": design.agents_can_move,
        "language_model": seats_a_model(design),
        "model_reads_chat": seats_a_model(design)
        and any("chat" in b.stages for b in design.each_block),
        "tables": len(set(design.each_block[0].costs)),
        "one_unit": Decimal(1),
    }
    return {
        name: Money(value, currency) if isinstance(value, Decimal) else value
        for name, value in settings.items()
    }


def blocks_with_rules(design: Design) -> list[Block]:
    """The first block, and each other that begins with a page about it."""
    return [block for block in design.each_block if block.number == 1 or announces(design, block)]


@cached_by_wording
def first_rules(texts: type[GameTexts], design: Design, currency: str = "") -> Variables:
    """Variables for the first instructions, which are read before groups are drawn."""
    return new_rules(texts, design, design.each_block[0], currency)


def new_rules(
    texts: type[GameTexts],
    design: Design,
    block: Block,
    currency: str = "",
    own: GameTexts | None = None,
    before: GameTexts | None = None,
    for_role: bool = False,
) -> Variables:
    """Variables for `rules_template` and `lab/NewRules.html`, with the settings of one block.

    `own` is the round that the reader is about to play, and `before` the last that they played.
    Without them, as in the first instructions and in print, the table is an example.
    `for_role` asks for the page that comes before a person's first round in a role.
    """
    variables = _our_variables(texts, design, block, currency, own)
    variables["table_differs"] = bool(own and before and own.table() != before.table())
    is_later = before is not None and before.game.block == block.number
    variables |= {
        "block_begins": not for_role or (announces(design, block) and not is_later),
        "new_role": names.role(role_of(own)) if for_role and own else "",
        "role_comes_later": current_wording().by_role and own is None,
        **shown_questions([]),
        "leaves": [],
        "role_leaves": [],  # those that the reader has not seen before roles were given out
        "text_differs": False,
        "tells_table": True,
    }
    if current_wording().has(INSTRUCTIONS):
        leaves = _own_pages(texts, design, block, currency, own)
        last = before.block if before else design.each_block[max(block.number - 2, 0)]
        was = _own_pages(texts, design, last, currency, before) if last is not block else leaves
        variables |= {"leaves": leaves, "text_differs": leaves != was}
        variables["rules_template"] = "lab/own_rules.html"
        variables["role_leaves"] = _new_pages(own, currency) if for_role and own else []
        variables["tells_table"] = any(map(_TABLE_OR_CALCULATOR.search, leaves))
    return variables


def author_variables(
    texts: type[GameTexts],
    design: Design,
    block: Block,
    currency: str = "",
    own: GameTexts | None = None,
) -> Variables:
    """All that `instructions.md` and `quiz.toml` can see."""
    variables = _our_variables(texts, design, block, currency, own)
    if own:
        return visible(variables, own, role_of(own))
    return visible(variables, texts.example(design, block))


def _our_variables(
    texts: type[GameTexts], design: Design, block: Block, currency: str, own: GameTexts | None
) -> Variables:
    example = own or texts.example(design, block)
    own_settings = {key: getattr(block.design, key) for key in design.game_keys if key != "blocks"}
    return {
        **facts(design, currency),
        **own_settings,
        **block_facts(design, block, own.game if own else None),
        "feedback_shown": block.design.feedback != "none",
        "game": block.game,
        "symmetric": block.game.payoffs.symmetric,
        "table": example.table(),
        "own_table": own is not None,
        "new_rules_seconds": design.new_rules_seconds,
        "agents_take_time": design.usual_agent_seconds > 0,
        "always_rematched": all(each.game.rematched for each in design.each_block),
        "ever_rematched": any(each.game.rematched for each in design.each_block),
        "ever_strangers": any(b.design.matching == "perfect_stranger" for b in design.each_block),
        "has_own_table": not texts.has_calculator,
        "start_unit": design.seats_that_start_together,
        "further_rounds": design.expected_further_rounds,
        "rules_template": texts.template("rules"),
        "table_template": texts.template("table"),
        **example.arrangements(),
        **example.rules(),
    }


@cached_by_wording
def _own_pages(
    texts: type[GameTexts], design: Design, block: Block, currency: str, own: GameTexts | None
) -> list[str]:
    seen = author_variables(texts, design, block, currency, own)
    roles = by_role(texts, design, block) if own is None and current_wording().by_role else {}
    each_role = (author_variables(texts, design, block, currency, one) for one in roles.values())
    return wording_instructions.pages([in_role(seen, one) for one in each_role] or [seen])


@cached_by_wording
def _new_pages(own: GameTexts, currency: str) -> list[str]:
    """The pages that tell the reader more than the first instructions told everyone."""
    texts, design, block = type(own), own.design, own.block
    everyones = author_variables(texts, design, block, currency)
    seen = in_role(everyones, author_variables(texts, design, block, currency, own))
    known = _own_pages(texts, design, block, currency, None)
    return [page for page in wording_instructions.pages([seen]) if page not in known]


# The quiz.


@cached_by_wording
def quiz(texts: type[GameTexts], design: Design, currency: str = "") -> list[QuizQuestion]:
    """The questions that everyone answers before groups are drawn."""
    block = design.each_block[0]
    example = texts.example(design, block)
    if not current_wording().has(QUIZ):
        return [*example.quiz(), *on_the_rules(design)]
    seen = author_variables(texts, design, block, currency)
    asked = [each for each in written_questions() if not each.waits_for_role]
    return [question for each in asked if (question := each.worked_out(example, seen))]


@cached_by_wording
def role_quiz(own: GameTexts, currency: str = "") -> list[QuizQuestion]:
    """The questions for a person who has just been given a role for the first time."""
    role = role_of(own)
    waiting = (each for each in written_questions() if each.waits_for_role)
    if not role or not (asked := [each for each in waiting if role in (each.roles or [role])]):
        return []
    seen = author_variables(type(own), own.design, own.block, currency, own)
    return [question for each in asked if (question := each.worked_out(own, seen))]


@cached_by_wording
def quiz_page(texts: type[GameTexts], design: Design, currency: str = "") -> Variables:
    """Variables for `lab/Quiz.html`, before any answer is given."""
    variables = first_rules(texts, design, currency)
    block = design.each_block[0]
    if not current_wording().has(QUIZ):
        table = texts.example(design, block).payoff_table()
    elif variables["tells_table"] or variables["tables"] > 1:
        # Where tables are dealt, the answers come from the practice table, so it must show.
        table = author_variables(texts, design, block, currency)["payoff_table"]
    else:  # the researcher may have left it out of the instructions on purpose
        table = Html()
    return variables | {"quiz_table": table} | shown_questions(quiz(texts, design, currency))


def shown_questions(
    questions: Sequence[QuizQuestion], posted: Mapping[str, object] | None = None, attempts: int = 0
) -> Variables:
    """Variables for `lab/questions.html`. `posted` is the form that was sent."""
    rows = []
    for number, question in enumerate(questions, 1):
        typed = str((posted or {}).get(f"quiz_{number}", ""))
        note = question.hint if posted and not question.accepts(typed) else ""
        if note and attempts >= ATTEMPTS_BEFORE_HELP:
            note += " " + say("The answer is {answer}.", answer=question.right_answer.rstrip("."))
        choices = [(escape(choice), same_choice(choice, typed)) for choice in question.choices]
        rows.append(
            {"text": question.text, "typed": escape(typed), "note": note, "choices": choices}
        )
    signed = any(question.answer < 0 for question in questions)
    return {"quiz": rows, "attempt": attempts, "signed": signed}


# The survey.


def worded_survey() -> list[Variables]:
    """The questions in the study's language. A choice is recorded as the file spells it."""
    return [
        {
            "name": question.name,
            "text": escape(from_catalogue(question.text)),
            "choices": [(escape(each), escape(from_catalogue(each))) for each in question.choices],
        }
        for question in current_wording().survey
    ]


def survey_page() -> Variables:
    """Variables for `lab/Survey.html`."""
    return {
        "survey": worded_survey(),
        "longest_answer": LONGEST_ANSWER,
        "any_free_text": not all(question.choices for question in current_wording().survey),
    }
