from otree.api import BaseConstants, models

from coordlab.lab import api as lab
from coordlab.lab.api import pages, seat_view  # noqa: F401  (for pages of your own)
from coordlab.lab.app_exports import *  # noqa: F403  (decisions, payments, survey and others)

from .texts import Texts as Texts  # the tables, examples and quiz

doc = """
Games in which everyone in a group picks a number, gains from the group's minimum, median or
maximum, and pays for their own. The default is Myung and Romero's minimum-effort game.
"""

lab.install()  # consent before the first app, earnings after the last, and agents in empty seats


class C(BaseConstants):
    APP = "min_effort"  # which of coordlab's apps this is, whatever its folder is called
    NAME_IN_URL = "numbers"
    PLAYERS_PER_GROUP = None  # groups are drawn when play starts
    NUM_ROUNDS = lab.MAX_ROUNDS  # a session skips those that its design does not use


class Subsession(lab.LabSubsession):
    pass


class Group(lab.LabGroup):
    cost = models.FloatField()
    minimum = models.FloatField()
    statistic = models.FloatField()


class Player(lab.LabPlayer):
    action = models.FloatField(min=None)  # the effort, whose range the design sets


class Decision(pages.Decision):
    form_model = "player"
    form_fields = ["action"]


class ResultsWaitPage(pages.ResultsWaitPage):
    """Once the group has chosen, `player.points` holds the design's payoff."""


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
