"""What people are told before play and between blocks. It needs a design, and no server."""

from decimal import Decimal
from html import escape

from agents.rounds import BELIEF_TOLERANCE
from coordlab.design import Block, Design
from coordlab.loading.learners import seats_a_model
from coordlab.texts.description import describe
from coordlab.texts.game_texts import GameTexts, Variables
from coordlab.texts.language import Money
from coordlab.texts.outline import announces, block_facts, rules_may_change
from coordlab.texts.quiz import QuizQuestion, on_the_rules
from coordlab.texts.rendering import render

_SECRET = ("seed", "treatment", "treatments")


def facts(design: Design, currency: str = "") -> Variables:
    """The settings that any text may name as {blanks}. `periods` are the rounds that are sure."""
    settings = dict(design) | dict.fromkeys(_SECRET, "")
    settings |= {
        "blocks": len(design.each_block),
        "periods": design.periods,
        "people": design.participants - design.agent_seats,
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


def first_rules(texts: type[GameTexts], design: Design, currency: str = "") -> Variables:
    """Variables for the instructions and the quiz."""
    return new_rules(texts, design, design.each_block[0], currency)


def quiz(texts: type[GameTexts], design: Design) -> list[QuizQuestion]:
    return [*texts.example(design, design.each_block[0]).quiz(), *on_the_rules(design)]


def new_rules(
    texts: type[GameTexts],
    design: Design,
    block: Block,
    currency: str = "",
    own: GameTexts | None = None,
    before: GameTexts | None = None,
) -> Variables:
    """Variables for an app's `rules.html`, in which the settings are those of one block.

    `own` is the round that the reader is about to play, and `before` the last that they played.
    Without them, as in the first instructions and in print, the table is an example.
    """
    example = own or texts.example(design, block)
    own_settings = {key: getattr(block.design, key) for key in design.game_keys if key != "blocks"}
    return {
        **facts(design, currency),
        **own_settings,
        **block_facts(design, block, own.game if own else None),
        **example.rules(),
        "feedback_shown": block.design.feedback != "none",
        "leeway": BELIEF_TOLERANCE * (block.game.highest - block.game.lowest),
        "game": block.game,
        "symmetric": block.game.symmetric,
        "table": example.table(),
        "own_table": own is not None,
        "table_differs": bool(own and before and own.table() != before.table()),
        "new_rules_seconds": design.new_rules_seconds,
        "agents_take_time": design.usual_agent_seconds > 0,
        "start_unit": design.seats_that_start_together,
        "further_rounds": design.expected_further_rounds,
        "rules_template": texts.template("rules"),
        "table_template": texts.template("table"),
    }


def handout(
    texts: type[GameTexts], design: Design, survey: list[Variables], currency: str = ""
) -> str:
    """Every text on sheets for printing, behind a cover that is for the experimenter alone."""

    def tables(block: Block) -> list[Variables]:
        return texts(design, block.game).all_tables()

    later = [
        {
            "number": block.number,
            "text": render("lab/block.html", new_rules(texts, design, block, currency)),
            "tables": tables(block) if block.game.changed else [],
        }
        for block in design.each_block
        if announces(design, block) and rules_may_change(design)
    ]
    variables = first_rules(texts, design, currency) | {
        "description": [escape(sentence) for sentence in describe(design, currency)],
        "quiz": quiz(texts, design),
        "all_tables": tables(design.each_block[0]),
        "later_blocks": later,
        "survey": survey,
    }
    return render("lab/Handout.html", variables)
