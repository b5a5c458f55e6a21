from typing import Any

from otree.api import BaseConstants, BaseGroup, models

from coordlab.lab import api as lab
from coordlab.lab.api import exports, pages, seat_view

from . import texts

doc = """
The repeated battle of the sexes of Andalman and Kemp 2004. Two partners score only if they choose
alike, and each prefers another choice. A session uses as many of the rounds as its design has.
"""

lab.install()  # consent before the first app, earnings after the last, and agents in empty seats


class C(BaseConstants):
    GAME = "battle_of_sexes"
    NAME_IN_URL = "pairs"
    PLAYERS_PER_GROUP = None  # pairs are drawn when play starts
    NUM_ROUNDS = lab.MAX_ROUNDS


class Subsession(lab.LabSubsession):
    pass


class Group(BaseGroup):
    pass


class Player(lab.LabPlayer):
    action = models.FloatField()  # seat 1 prefers 2, and in the continuous game 0
    colour = models.StringField()  # the colour that a person's action stood for


class Instructions(pages.Instructions):
    @staticmethod
    def vars_for_template(player: Player) -> dict[str, Any]:
        return texts.instructions(seat_view(player).design)


class Quiz(pages.Quiz):
    questions = staticmethod(texts.quiz)
    vars_for_template = staticmethod(Instructions.vars_for_template)


class Lobby(pages.Lobby):
    pass


class Decision(pages.Decision):
    form_model = "player"
    form_fields = ["action"]

    @staticmethod
    def vars_for_template(player: Player) -> dict[str, Any]:
        view = seat_view(player)
        return {"table": texts.table(view.game, texts.red_action(view))}

    @staticmethod
    def before_next_page(player: Player, timeout_happened: bool) -> None:
        view = seat_view(player)
        if view.game.levels and not timeout_happened:
            player.colour = "red" if view.move.action == texts.red_action(view) else "green"


class ResultsWaitPage(pages.ResultsWaitPage):
    """Once the group has chosen, `player.points` holds the design's payoff."""


class Outcome(pages.Outcome):
    @staticmethod
    def vars_for_template(player: Player) -> dict[str, Any]:
        view = seat_view(player)
        game, own, theirs = view.game, view.move.action, view.others[0]
        return {
            "own": texts.choice(game, own, texts.red_action(view)),
            "theirs": texts.choice(game, theirs, texts.red_action(view)),
            "points": view.move.points,
            "their_points": texts.partner(game).payoff(theirs, [own]),
            "total": view.block_points,
            "unpaid": view.unpaid_points,
            "their_total": None if game.rematched else view.partner_points,
        }


class Survey(pages.Survey):
    pass


# Add fields and pages as in any oTree app. A page shows in the rounds that the person plays.
page_sequence = [Instructions, Quiz, Lobby, Decision, ResultsWaitPage, Outcome, Survey]

vars_for_admin_report = lab.admin_report
custom_export = exports.for_otree(exports.decisions)
custom_export_payments = exports.for_otree(exports.payments)
custom_export_survey = exports.for_otree(exports.survey)
custom_export_fields = exports.for_otree(exports.fields)
