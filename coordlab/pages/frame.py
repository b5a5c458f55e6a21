"""What surrounds every participant's page: the design's values, and the bar with Stop."""

import json
from html import escape

from coordlab.engine.positions import Activity
from coordlab.engine.seats import Seat
from coordlab.engine.session import LiveSession
from coordlab.engine.status import statuses
from coordlab.texts.game_texts import Variables
from coordlab.texts.instructions import facts


def session_variables(live: LiveSession, currency: str, part: int | None = None) -> Variables:
    """The values that a text can use as a {blank}. `part` picks a game other than the first."""
    play = live.plays[0] if part is None else live.play_at(part)
    assert play is not None
    # Consent is asked once, for all of the session's games.
    games = [facts(each.design) for each in live.plays] if part is None else []
    of_any = {key: True for key in ("language_model", "model_reads_chat") for g in games if g[key]}
    return facts(play.design, currency) | of_any


def seat_variables(live: LiveSession, seat: Seat, code: str, last_page: bool = False) -> Variables:
    """Variables for `lab/seat.html`. `code` is the participant's code in their addresses."""
    return {
        "socket": f"/seat/{code}",
        "status": escape(json.dumps(statuses(live, [seat])[0])),
        "stop_url": "" if seat.activity is Activity.FINISHED else f"/p/{code}/stop",
        "guest": False,
        "stand_ins": live.play_for(seat).agents_stand_in,
        "refused_choice": seat.refused_choice,
        "last_page": last_page,
    }
