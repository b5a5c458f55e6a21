"""The minimum-effort game as oTree's manual would have it: a wait page, and no regrouping."""

from otree.api import BaseConstants, BaseGroup, BasePlayer, BaseSubsession, Page, WaitPage, models


class C(BaseConstants):
    NAME_IN_URL = "stock"
    PLAYERS_PER_GROUP = 4
    NUM_ROUNDS = 75


class Subsession(BaseSubsession):
    pass


class Group(BaseGroup):
    minimum = models.IntegerField()


class Player(BasePlayer):
    action = models.IntegerField(min=1, max=7)


class Decision(Page):
    form_model = "player"
    form_fields = ["action"]


class Wait(WaitPage):
    @staticmethod
    def after_all_players_arrive(group: Group) -> None:
        group.minimum = min(player.action for player in group.get_players())
        for player in group.get_players():
            player.payoff = 1000 * group.minimum - 500 * player.action + 5950


class Outcome(Page):
    pass


page_sequence = [Decision, Wait, Outcome]
