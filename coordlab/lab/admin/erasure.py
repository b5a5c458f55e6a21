"""Erases one person's ID and free text, on their request. Their choices and their pay stay."""

import json

from otree.common import get_models_module
from otree.models_concrete import ChatMessage
from sqlalchemy import String, Text

from coordlab.engine.roster import same_label
from coordlab.engine.seats import Seat
from coordlab.errors import InputError
from coordlab.lab.storage.layout import App
from coordlab.lab.storage.models import LabPlayer
from coordlab.lab.storage.stored import Stored
from coordlab.texts import survey


def erase_label(stored: Stored, label: str) -> None:
    """Erase whoever came with this label, with or without a seat."""
    roster = stored.live.roster
    seats = [seat for seat in roster.seats.values() if same_label(label, seat.label)]
    callers = [caller for caller in roster.seatless if same_label(label, caller.label)]
    if not seats and not callers:
        raise InputError(f"Nobody in this session has the label {label}.")
    for caller in callers:
        caller.label = caller.browser = ""
    for seat in seats:
        erase_seat(stored, seat)


def erase_seat(stored: Stored, seat: Seat) -> None:
    participant = stored.participant(seat)
    seat.label = ""
    participant.mturk_worker_id = participant.mturk_assignment_id = None
    ChatMessage.objects_filter(participant_id=participant.id).update({"body": ""})
    for game in (game for game in stored.games if game.play.started):
        game.agents.save()
        game.agents.erase(game.play.board.erase_lines(seat.number))
    for app in stored.layout.apps:
        model = get_models_module(app.name).Player
        rows = model.objects_filter(participant_id=participant.id)
        if names := _free_text_fields(app):
            rows.update(dict.fromkeys(names), synchronize_session=False)
        if app.is_game:
            for player in rows.filter(model.survey.isnot(None)):
                player.survey = json.dumps(_choices_alone(json.loads(player.survey)))


def _free_text_fields(app: App) -> list[str]:
    """Long text fields, and short ones that a form asks for without offering choices."""
    module = get_models_module(app.name)
    asked = {name for page in app.pages for name in getattr(page, "form_fields", ())}
    return [
        column.name
        for column in module.Player.__table__.columns
        if isinstance(column.type, Text)
        or (isinstance(column.type, String) and column.name in asked)
        if not (app.is_game and hasattr(LabPlayer, column.name))
        if not getattr(column, "form_props", {}).get("choices")
        if not hasattr(module, f"{column.name}_choices")
    ]


def _choices_alone(answers: dict[str, str]) -> dict[str, str]:
    choices = {asked.name: asked.choices for asked in survey.read_survey(survey.SURVEY_FILE)}
    return {name: text if text in choices.get(name, ()) else "" for name, text in answers.items()}
