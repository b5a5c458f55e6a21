"""Assigns desks to the seats, and asks for a student number that replaces the label."""

from otree.api import BaseConstants, BaseGroup, BasePlayer, BaseSubsession, Page, models


class C(BaseConstants):
    NAME_IN_URL, PLAYERS_PER_GROUP, NUM_ROUNDS = "desks", None, 1


class Subsession(BaseSubsession):
    pass


class Group(BaseGroup):
    pass


class Player(BasePlayer):
    student = models.StringField(blank=True)


def creating_session(subsession):
    for player, desk in zip(subsession.get_players(), "DCBA", strict=False):
        player.participant.label = desk


class Student(Page):
    template_name = "risk/Form.html"
    form_model, form_fields = "player", ["student"]

    @staticmethod
    def before_next_page(player, timeout_happened):
        if player.student:
            player.participant.label = player.student


page_sequence = [Student]
