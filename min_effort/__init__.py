from typing import Any

from otree.api import BaseConstants, BaseGroup, models

from coordlab.lab import exports, pages
from coordlab.lab.creation import MAX_ROUNDS
from coordlab.lab.models import LabPlayer, LabSubsession
from coordlab.lab.pages import Consent, Earnings, Lobby, NoSeat, Survey, seat_view

from . import texts

doc = """
The minimum-effort game of Myung and Romero 2010. Everyone in a group picks a number, gains from the
group's lowest and pays for their own. A session uses as many of the rounds as its design has.
"""


class C(BaseConstants):
    NAME_IN_URL = "numbers"
    PLAYERS_PER_GROUP = None  # groups are drawn when play starts
    NUM_ROUNDS = MAX_ROUNDS


class Subsession(LabSubsession):
    pass


class Group(BaseGroup):
    cost = models.FloatField()
    minimum = models.FloatField()


class Player(LabPlayer):
    action = models.FloatField()  # the effort


class Instructions(pages.Instructions):
    handout = staticmethod(texts.handout)

    @staticmethod
    def vars_for_template(player: Player) -> dict[str, Any]:
        return texts.instructions(seat_view(player).design)


class Quiz(pages.Quiz):
    questions = staticmethod(texts.quiz)
    vars_for_template = staticmethod(Instructions.vars_for_template)


class Decision(pages.Decision):
    @staticmethod
    def vars_for_template(player: Player) -> dict[str, Any]:
        view = seat_view(player)
        return {"table": texts.numbered_table(view.design, view.game.cost)}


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


page_sequence = [NoSeat, Consent, Instructions, Quiz, Lobby, Decision, Outcome, Survey, Earnings]

vars_for_admin_report = pages.admin_report
custom_export = exports.for_otree(exports.decisions)
custom_export_payments = exports.for_otree(exports.payments)
custom_export_survey = exports.for_otree(exports.survey)
