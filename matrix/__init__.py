from otree.api import BaseConstants, BaseGroup, models

from coordlab.lab import api as lab
from coordlab.lab.api import exports, pages

doc = """
Any game of two players that a table of payoffs describes, such as a stag hunt or chicken. A session
uses as many of the rounds as its design has.
"""

lab.install()  # consent before the first app, earnings after the last, and agents in empty seats


class C(BaseConstants):
    GAME = "matrix"
    NAME_IN_URL = "choices"
    PLAYERS_PER_GROUP = None  # pairs are drawn when play starts
    NUM_ROUNDS = lab.MAX_ROUNDS


class Subsession(lab.LabSubsession):
    pass


class Group(BaseGroup):
    pass


class Player(lab.LabPlayer):
    action = models.FloatField()  # from 1, in the order of the design's labels


class Instructions(pages.Instructions):
    pass


class Quiz(pages.Quiz):
    pass


class Lobby(pages.Lobby):
    pass


class Decision(pages.Decision):
    form_model = "player"
    form_fields = ["action"]


class ResultsWaitPage(pages.ResultsWaitPage):
    """Once the pair has chosen, `player.points` holds the design's payoff."""


class Outcome(pages.Outcome):
    pass


class Survey(pages.Survey):
    pass


# Add fields and pages as in any oTree app. A page shows in the rounds that the person plays.
page_sequence = [Instructions, Quiz, Lobby, Decision, ResultsWaitPage, Outcome, Survey]

vars_for_admin_report = lab.admin_report
custom_export = exports.for_otree(exports.decisions)
custom_export_payments = exports.for_otree(exports.payments)
custom_export_survey = exports.for_otree(exports.survey)
custom_export_fields = exports.for_otree(exports.fields)
