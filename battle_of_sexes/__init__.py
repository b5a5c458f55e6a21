from otree.api import BaseConstants, models

from coordlab.lab import api as lab
from coordlab.lab.api import pages, seat_view
from coordlab.lab.app_exports import *  # noqa: F403  (decisions, payments, survey and others)

from .texts import Texts

doc = """
The repeated battle of the sexes of Andalman and Kemp 2004. Two partners score only if they choose
alike, and each prefers another choice.
"""

lab.install()  # consent before the first app, earnings after the last, and agents in empty seats


class C(BaseConstants):
    APP = "battle_of_sexes"  # which of coordlab's apps this is, whatever its folder is called
    NAME_IN_URL = "pairs"
    PLAYERS_PER_GROUP = None  # pairs are drawn when play starts
    NUM_ROUNDS = lab.MAX_ROUNDS  # a session skips those that its design does not use


class Subsession(lab.LabSubsession):
    pass


class Group(lab.LabGroup):
    pass


class Player(lab.LabPlayer):
    action = models.FloatField()  # seat 1 prefers 2, and in the continuous game 0
    colour = models.StringField()  # the colour that a person's action stood for


class Decision(pages.Decision):
    form_model = "player"
    form_fields = ["action"]

    @staticmethod
    def before_next_page(player: Player, timeout_happened: bool) -> None:
        view = seat_view(player)
        if view.game.levels and not timeout_happened:
            player.colour = Texts(view.design, view.game, view.group or 1).colour(player.action)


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
