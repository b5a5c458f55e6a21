from typing import Any

from otree.api import BaseConstants, BaseGroup, models

from coordlab.lab import api as lab
from coordlab.lab.api import exports, pages, seat_view

from . import texts

doc = """
The minimum-effort game of Myung and Romero 2010. Everyone in a group picks a number, gains from the
group's lowest and pays for their own. A session uses as many of the rounds as its design has.
"""

lab.install()  # consent before the first app, earnings after the last, and agents in empty seats


class C(BaseConstants):
    GAME = "min_effort"
    NAME_IN_URL = "numbers"
    PLAYERS_PER_GROUP = None  # groups are drawn when play starts
    NUM_ROUNDS = lab.MAX_ROUNDS


class Subsession(lab.LabSubsession):
    pass


class Group(BaseGroup):
    cost = models.FloatField()
    minimum = models.FloatField()


class Player(lab.LabPlayer):
    action = models.FloatField()  # the effort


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
        return {"table": texts.numbered_table(view.design, view.game.cost)}


class ResultsWaitPage(pages.ResultsWaitPage):
    """Once the group has chosen, `player.points` holds the design's payoff."""


class Outcome(pages.Outcome):
    @staticmethod
    def vars_for_template(player: Player) -> dict[str, Any]:
        view = seat_view(player)
        return {
            "own": view.move.action,
            "minimum": min(view.move.action, *view.others),
            "their_numbers": view.others if view.design.feedback == "all" else [],
            "points": view.move.points,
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
