"""What surrounds every participant's page: the bar with Stop, and the design's values."""

from otree.models import Participant
from otree.templating import render
from otree.views.abstract import MockForm
from starlette.responses import HTMLResponse, Response

from coordlab.lab.storage.stored import Stored
from coordlab.pages.frame import seat_variables, session_variables
from coordlab.texts.game_texts import Variables
from coordlab.texts.wording import worded


def seat_vars(stored: Stored, participant: Participant) -> Variables:
    seat = stored.seat_of(participant)
    last_page = seat.position.index == stored.layout.last_index
    return seat_variables(stored.live, seat, participant.code, last_page)


def page_vars(stored: Stored, participant: Participant, part: int | None = None) -> Variables:
    """The seat's variables, and the values of its design in the first game or in this part."""
    seat = stored.seat_of(participant)
    design = session_variables(stored.live, stored.currency, seat, part)
    return design | seat_vars(stored, participant)


def with_strip(response: Response, stored: Stored, participant: Participant) -> Response:
    """Add the bar with the countdown and Stop to a page that uses oTree's own templates."""
    if not isinstance(response, HTMLResponse) or b'id="seat"' in response.body:
        return response
    with worded(stored.wording_of(stored.seat_of(participant))):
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
