from otree.api import BaseConstants, models

from coordlab.lab import api as lab
from coordlab.lab.api import pages, seat_view  # noqa: F401  (for pages of your own)
from coordlab.lab.app_exports import *  # noqa: F403  (decisions, payments, survey and others)

from .texts import Texts as Texts  # the tables, examples and quiz

doc = """
Any game that a design file states with a payoff formula. It may have roles, a network, random
draws, and several stages in a round.
"""

lab.install()  # consent before the first app, earnings after the last, and agents in empty seats


class C(BaseConstants):
    APP = "formula"  # which of coordlab's apps this is, whatever its folder is called
    NAME_IN_URL = "rounds"
    PLAYERS_PER_GROUP = None  # groups are drawn when play starts
    NUM_ROUNDS = lab.MAX_ROUNDS  # a session skips those that its design does not use


class Subsession(lab.LabSubsession):
    pass


class Group(lab.LabGroup):
    pass


class Player(lab.StagesPlayer):
    action = models.FloatField(min=None)  # empty if the seat was not asked for one


class Stage(pages.Stage):
    """Asks one of the design's other stages. `seat_view(player).question.stage` is its name."""


class Decision(pages.Decision):
    form_model = "player"
    form_fields = ["action"]


class ResultsWaitPage(pages.ResultsWaitPage):
    """Once the group has given all its answers, `player.points` holds the design's payoff."""


class Outcome(pages.Outcome):
    pass


# A stage may come before or after any other question, so its pages stand in three places.
TURNS = pages.turns(Stage)

# Add fields and pages as in any oTree app. A page shows in the rounds that the person plays.
page_sequence = [
    pages.Instructions,
    pages.Quiz,
    pages.Lobby,
    # From here to the results, a page shows only where the design has it.
    pages.NewRules,
    pages.TalkWaitPage,
    pages.Chat,
    *TURNS,
    pages.Message,
    pages.TalkWaitPage,
    pages.Belief,
    *TURNS,
    Decision,
    *TURNS,
    ResultsWaitPage,
    Outcome,
    pages.RoundsLost,
    pages.Survey,
]

vars_for_admin_report = lab.admin_report
