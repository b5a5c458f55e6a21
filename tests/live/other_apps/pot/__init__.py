"""A public good for pairs, over two rounds, with both kinds of wait page."""

from otree.api import BaseConstants, BaseGroup, BasePlayer, BaseSubsession, Page, WaitPage, models


class C(BaseConstants):
    NAME_IN_URL, PLAYERS_PER_GROUP, NUM_ROUNDS = "pot", 2, 2


class Subsession(BaseSubsession):
    pass


class Group(BaseGroup):
    total = models.IntegerField()


class Player(BasePlayer):
    gift = models.IntegerField(min=0, max=10)


class Give(Page):
    template_name = "risk/Form.html"
    form_model, form_fields = "player", ["gift"]


class Share(WaitPage):
    @staticmethod
    def after_all_players_arrive(group):
        group.total = sum(player.gift for player in group.get_players())
        for player in group.get_players():
            player.payoff = 10 - player.gift + group.total
            if group.session.config.get("fragile"):
                player.payoff += 0 / player.gift


class Shares(Page):
    template_name = "risk/Form.html"


class Everyone(WaitPage):
    wait_for_all_groups = True


page_sequence = [Give, Share, Shares, Everyone]
