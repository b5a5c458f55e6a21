"""What surrounds every participant's page: the bar with Stop, and the design's values."""

import json
from html import escape

from otree.models import Participant
from otree.templating import render
from otree.views.abstract import MockForm
from starlette.responses import HTMLResponse, Response

from coordlab.engine.positions import Activity
from coordlab.engine.status import statuses
from coordlab.lab.storage.stored import Stored
from coordlab.texts.game_texts import Variables
from coordlab.texts.instructions import facts


def session_vars(stored: Stored, part: int | None = None) -> Variables:
    """The values that a text can use as a {blank}. `part` picks a game other than the first."""
    play = stored.live.plays[0] if part is None else stored.live.play_at(part)
    assert play is not None
    # Consent is asked once, for all of the session's games.
    games = [facts(each.design) for each in stored.live.plays] if part is None else []
    of_any = {key: True for key in ("language_model", "model_reads_chat") for g in games if g[key]}
    return facts(play.design, stored.currency) | of_any


def seat_vars(stored: Stored, participant: Participant) -> Variables:
    """Variables for `lab/seat.html`."""
    seat = stored.seat_of(participant)
    return {
        "socket": f"/seat/{participant.code}",
        "status": escape(json.dumps(statuses(stored.live, [seat])[0])),
        "stop_url": "" if seat.activity is Activity.FINISHED else f"/p/{participant.code}/stop",
        "guest": False,
        "stand_ins": stored.live.play_for(seat).agents_stand_in,
        "refused_choice": seat.refused_choice,
        "last_page": seat.position.index == stored.layout.last_index,
    }


def with_strip(response: Response, stored: Stored, participant: Participant) -> Response:
    """Add the bar with the countdown and Stop to a page that uses oTree's own templates."""
    if not isinstance(response, HTMLResponse) or b'id="seat"' in response.body:
        return response
    strip = render("lab/seat.html", seat_vars(stored, participant) | {"guest": True}).body
    before, end, after = response.body.rpartition(b"</body>")
    response.body = before + strip + end + after
    response.headers["Content-Length"] = str(len(response.body))
    return response


def page(template: str, variables: Variables, status_code: int = 200) -> Response:
    """One of the pages that belong to no app."""
    response = render(f"lab/{template}.html", {"form": MockForm()} | variables)
    response.status_code = status_code
    return uncached(response)


def uncached(response: Response) -> Response:
    response.headers["Cache-Control"] = "no-store"  # so that the back button asks again
    return response
