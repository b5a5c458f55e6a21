"""Pairs formed by arrival, on a live page that ends when both have spoken."""

from otree.api import BaseConstants, BaseGroup, BasePlayer, BaseSubsession, Page, WaitPage, models


class C(BaseConstants):
    NAME_IN_URL, PLAYERS_PER_GROUP, NUM_ROUNDS = "talk", 2, 1


class Subsession(BaseSubsession):
    pass


class Group(BaseGroup):
    pass


class Player(BasePlayer):
    spoke = models.BooleanField(initial=False)


class Meet(WaitPage):
    group_by_arrival_time = True


class Talk(Page):
    @staticmethod
    def live_method(player, data):
        player.spoke = True
        if all(member.spoke for member in player.group.get_players()):
            return {0: "done"}
        return None


page_sequence = [Meet, Talk]
