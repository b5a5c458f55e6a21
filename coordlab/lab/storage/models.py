"""The fields that every game records. The server fills them in, for people and agents alike."""

from otree.api import BaseGroup, BasePlayer, BaseSubsession, models
from sqlalchemy import event, orm

from coordlab.lab.otree_compat.rows import restore_form_options
from coordlab.lab.storage.lookups import QuickToFind


class LabSubsession(BaseSubsession):
    __abstract__ = True

    # Blank in the rounds that the design does not use.
    block = models.IntegerField()
    round_in_block = models.IntegerField()
    paid = models.BooleanField()
    treatment = models.StringField()
    design = models.LongStringField()
    seed = models.StringField()  # text, since a seed can be too long for an integer column


class LabGroup(BaseGroup):
    __abstract__ = True

    matching_group = models.IntegerField()
    # Only where a subsession's groups can differ in these: with a random order, or with cohorts.
    treatment = models.StringField()
    design = models.LongStringField()
    block = models.IntegerField()
    position = models.IntegerField()
    round_in_block = models.IntegerField()
    number_in_block = models.IntegerField()


class LabPlayer(QuickToFind, BasePlayer):
    __abstract__ = True

    message = models.FloatField()
    belief = models.FloatField()
    seconds = models.FloatField()
    points = models.FloatField()
    belief_points = models.FloatField()
    source = models.StringField()
    agent = models.LongStringField()
    agent_in_group = models.BooleanField()
    agent_error = models.LongStringField()
    person_answered = models.LongStringField()

    # In the first round.
    consent = models.BooleanField()
    quiz_attempts = models.IntegerField()
    # In the last round played, as JSON.
    survey = models.LongStringField()


class StagesPlayer(LabPlayer):
    """For games whose draws and stages the design names. Each field is JSON, by those names."""

    __abstract__ = True

    answers = models.LongStringField()  # to stages other than the action, message and belief
    draws = models.LongStringField()


def our_base(model: type) -> type:
    """The class of ours from which a game's Player has the fields that the server fills in."""
    return StagesPlayer if issubclass(model, StagesPlayer) else LabPlayer


def _complete_inherited_fields(mapper: orm.Mapper, model: type) -> None:
    restore_form_options(mapper.local_table)


for shared in (LabSubsession, LabGroup, LabPlayer):
    event.listen(shared, "instrument_class", _complete_inherited_fields, propagate=True)
