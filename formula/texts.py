"""A game of formulas in words: its instructions, quiz, tables and calculator."""

from html import escape
from typing import Self

from agents.definitions import ACTION, BELIEF, MESSAGE
from agents.games import BEFORE_THE_ROUND
from agents.stages import REFEREE
from coordlab.design import Block, Design
from coordlab.texts import answers
from coordlab.texts import wording_names as names
from coordlab.texts.formulas import (
    calculator_fields,
    conditions,
    members,
    naming,
    questions,
    rules,
    shown,
    steps,
    table_words,
)
from coordlab.texts.formulas.payoff_tables import MOST_TABLES
from coordlab.texts.formulas.quantities import Payoff, guessed, known_values, payoff_of
from coordlab.texts.game_texts import Facts, GameTexts, Played, Variables
from coordlab.texts.language import Html, say, show, speaking
from coordlab.texts.quiz import QuizQuestion

_MOST_TABLES_IN_A_ROUND = 6
_MOST_BUTTONS = 21  # for numbers that are evenly spaced, which a slider can offer too


class Texts(GameTexts):
    has_calculator = True

    @classmethod
    def example(cls, design: Design, block: Block) -> Self:
        return cls(design, block.game._replace(viewer=REFEREE))

    @classmethod
    def unstated(cls, design: Design) -> list[str]:
        with speaking("en"):
            reasons = (reason for block in design.each_block for reason in rules.unstated(block))
            return list(dict.fromkeys(reasons))

    @property
    def role(self) -> str | None:
        return None if self.is_for_everyone else self.game.role or None

    @property
    def payoff(self) -> Payoff:
        game = self.game
        return payoff_of(
            self.block, game.seat, None if game.step == BEFORE_THE_ROUND else game.round
        )

    # The present question.

    @property
    def names_actions(self) -> bool:
        ends = self.actions()[:1] + self.actions()[-1:]
        return super().names_actions or list(map(self.word, ends)) != list(map(show, ends))

    @property
    def asks_by_slider(self) -> bool:
        actions = self.game.question
        are_many = len(actions.values) > _MOST_BUTTONS and answers.even_step(actions) is not None
        return not actions.values or (are_many and not self.names_actions)

    def word(self, action: float) -> str:
        if self.game.stage == BELIEF and (figure := guessed(payoff_of(self.block, self.game.seat))):
            return naming.value_word(self.game, figure, action)
        return super().word(action)

    def prompt(self) -> str:
        stage = self.game.structure.steps[self.game.step].stage
        if question := names.question(stage):
            return escape(question)
        if stage.name == ACTION and not names.given(stage):
            return super().prompt()
        return say("Make your choice: {label}", label=naming.stage_title(stage))

    def guess_prompt(self) -> str:
        payoff = payoff_of(self.block, self.game.seat)
        figure = guessed(payoff)
        assert figure, "A design may ask for guesses only where there is one figure to guess."
        return say("Your guess for this: {name}", name=naming.name_of(payoff, figure))

    def given(self) -> str:
        """The slider's preview suits only payoffs that are lines or parabolas."""
        return ""

    def control(self, name: str, prompt: str, previewed: bool = False) -> Variables:
        control = super().control(name, prompt, previewed)
        if control["slider"]:
            control["slider"]["limits"] = escape(steps.options(self.game.question, self.game.stage))
        return control

    def notes(self) -> list[str]:
        """Who else is asked, as far as the seat can tell from what it is shown."""
        game, step = self.game, self.game.structure.steps[self.game.step]
        if step.stage.name in (MESSAGE, BELIEF):
            return []
        verdicts = {
            seat: conditions.is_asked(game, step.stage, seat, [game.round])
            for seat in step.stage.who or members.everyone(game)
            if seat > game.seat or (seat < game.seat and not step.stage.in_turn)
        }
        others = [seat for seat, verdict in verdicts.items() if verdict is not False]
        if not others:
            return []
        who = members.others_name(game, others)
        if None in verdicts.values():
            return [say("Who else may be asked: {who}.", who=who)]
        if step.stage.in_turn:
            return [say("Who chooses after you: {who}.", who=who)]
        return [say("Who else chooses now: {who}.", who=who)]

    # The round so far.

    def place(self) -> list[str]:
        numbered = members.are_numbered(self.game)
        number = [say("You are member {seat}", seat=self.game.seat)] if numbered else []
        return [*super().place(), *number]

    def known(self) -> Facts:
        return shown.shown_facts(self.game)

    def seen(self, played: Played) -> Facts:
        return shown.shown_facts(played.game)

    def message_label(self, seat: int, message: float) -> str:
        word = self.choosing(seat).word(message)
        if seat == self.game.seat:
            return escape(word)
        if self.game.role and self.game.players > 2 and not members.are_numbered(self.game):
            return escape(naming.whose(word, names.role(members.role_at(self.game, seat))))
        return escape(shown.of_member(self.game, seat, word))

    def network(self) -> str:
        own = None if self.is_for_everyone else self.game.seat
        return Html(rules.network_figure(self.game, own))

    def table(self) -> Variables:
        if self.is_for_everyone:
            return {"sides": table_words.for_everyone(self.block, MOST_TABLES)}
        most = MOST_TABLES if self.game.step == BEFORE_THE_ROUND else _MOST_TABLES_IN_A_ROUND
        payoff = self.payoff  # taken once, since known values fit only the object they came from
        return {"sides": [table_words.for_seat(payoff, known_values(payoff, self.game), most)]}

    def sample_points(self) -> str:
        if not self.table()["sides"][0]["calculator"]:
            return ""
        payoff = self.payoff
        return calculator_fields.samples(payoff, known_values(payoff, self.game))

    # The instructions.

    def all_tables(self) -> list[Variables]:
        return [self.example(self.design, self.block).table()]

    def rules(self) -> Variables:
        everyone = self.example(self.design, self.block)
        sides = everyone.table()["sides"]
        return {
            "members": Html(rules.members_passage(self.game)),
            "network": self.network(),
            "chances": Html(rules.draws_passage(self.design, self.block)),
            "steps": Html(rules.stages_passage(self.block)),
            "feedback_rule": Html(rules.feedback_passage(self.game)),
            "payoff_table": everyone.payoff_table(),
            "table_count": sum(len(side["tables"]) for side in sides),
            "any_calculator": any(side["calculator"] for side in sides),
            "counts_rounds_apart": rules.counts_rounds_apart(self.design, self.game),
        }

    def arrangements(self) -> Variables:
        game = self.game
        stages = game.structure.definition.stages
        always = {seat for s in stages if not s.when for seat in s.who or members.everyone(game)}
        return super().arrangements() | {
            "has_roles": bool(game.role),
            "has_numbers": members.are_numbered(game),
            "some_only_watch": len(always) < game.players,
        }

    def guess_rule(self) -> str:
        payoffs = (payoff for _, payoff in table_words.sides(self.block))
        figures = {naming.name_of(p, each): each.figure for p in payoffs if (each := guessed(p))}
        rule = say(
            "Before the choices, each member who may be asked for one makes a guess. "
            "The guess is about this: {name}.",
            name=" / ".join(figures),
        )
        if any(figure and figure.function == "median" for figure in figures.values()):
            rule += " " + say(
                "If two numbers are in the middle, both count as right, and so does anything "
                "between them."
            )
        return rule

    def quiz(self) -> list[QuizQuestion]:
        return questions.quiz(self.block)
