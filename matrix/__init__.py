from otree.api import BaseConstants, models

from coordlab.lab import api as lab
from coordlab.lab.api import pages, seat_view  # noqa: F401  (for pages of your own)
from coordlab.lab.app_exports import *  # noqa: F403  (decisions, payments, survey and others)

from .texts import Texts as Texts  # the tables, examples and quiz

doc = """
Any game of two players that a table of payoffs describes, such as a stag hunt or chicken.
"""

lab.install()  # consent before the first app, earnings after the last, and agents in empty seats


class C(BaseConstants):
    APP = "matrix"  # which of coordlab's apps this is, whatever its folder is called
    NAME_IN_URL = "choices"
    PLAYERS_PER_GROUP = None  # pairs are drawn when play starts
    NUM_ROUNDS = lab.MAX_ROUNDS  # a session skips those that its design does not use


class Subsession(lab.LabSubsession):
    pass


class Group(lab.LabGroup):
    pass


class Player(lab.LabPlayer):
    action = models.FloatField()  # from 1, in the order of the design's labels


class Decision(pages.Decision):
    form_model = "player"
    form_fields = ["action"]


class ResultsWaitPage(pages.ResultsWaitPage):
    """Once the pair has chosen, `player.points` holds the design's payoff."""


class Outcome(pages.Outcome):
    pass


# Add fields and pages as in any oTree app. A page shows in the rounds that the person plays.
page_sequence = [
    pages.Instructions,
    pages.Quiz,
    pages.Lobby,
    # These five show only where the design has them.
    pages.NewRules,
    pages.Message,
    pages.TalkWaitPage,
    pages.Chat,
    pages.Belief,
    Decision,
    ResultsWaitPage,
    Outcome,
    pages.RoundsLost,
    pages.Survey,
]

vars_for_admin_report = lab.admin_report
