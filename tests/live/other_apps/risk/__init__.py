"""Played alone, over two rounds, with a timeout."""

from otree.api import BaseConstants, BaseGroup, BasePlayer, BaseSubsession, Page, models


class C(BaseConstants):
    NAME_IN_URL, PLAYERS_PER_GROUP, NUM_ROUNDS = "risk", None, 2


class Subsession(BaseSubsession):
    pass


class Group(BaseGroup):
    pass


class Player(BasePlayer):
    stake = models.IntegerField(min=0, max=10)


class Stake(Page):
    template_name = "risk/Form.html"
    form_model, form_fields, timeout_seconds = "player", ["stake"], 600

    @staticmethod
    def before_next_page(player, timeout_happened):
        player.payoff = player.stake * player.session.config.get("stake_pays", 1)


page_sequence = [Stake]
