"""A sender and a receiver, with new partners in each round, and a rate for each role."""

from otree.api import BaseConstants, BaseGroup, BasePlayer, BaseSubsession, Page, WaitPage, models


class C(BaseConstants):
    NAME_IN_URL, PLAYERS_PER_GROUP, NUM_ROUNDS = "trust", 2, 3
    SENDER_ROLE, RECEIVER_ROLE = "sender", "receiver"


class Subsession(BaseSubsession):
    pass


class Group(BaseGroup):
    sent = models.IntegerField(min=0, max=10)


class Player(BasePlayer):
    rate = models.IntegerField()


def creating_session(subsession):
    senders, receivers = zip(*subsession.get_group_matrix(), strict=True)
    shift = subsession.round_number - 1
    subsession.set_group_matrix(
        [[sender, receivers[(n + shift) % len(receivers)]] for n, sender in enumerate(senders)]
    )
    for player in subsession.get_players():
        player.rate = 1 if player.role == C.SENDER_ROLE else 3


class Send(Page):
    template_name = "risk/Form.html"
    form_model, form_fields = "group", ["sent"]

    @staticmethod
    def is_displayed(player):
        return player.role == C.SENDER_ROLE


class Share(WaitPage):
    @staticmethod
    def after_all_players_arrive(group):
        for player in group.get_players():
            player.payoff = player.rate * group.sent


page_sequence = [Send, Share]
