"""A questionnaire that adds to the participant's payoff, and ends on a page with no button."""

from otree.api import BaseConstants, BaseGroup, BasePlayer, BaseSubsession, Page, models


class C(BaseConstants):
    NAME_IN_URL, PLAYERS_PER_GROUP, NUM_ROUNDS = "closing", None, 1


class Subsession(BaseSubsession):
    pass


class Group(BaseGroup):
    pass


class Player(BasePlayer):
    remark = models.StringField(blank=True)


class Remark(Page):
    template_name = "risk/Form.html"
    form_model, form_fields = "player", ["remark"]

    @staticmethod
    def before_next_page(player, timeout_happened):
        player.participant.payoff += 1


class Thanks(Page):
    pass


page_sequence = [Remark, Thanks]
