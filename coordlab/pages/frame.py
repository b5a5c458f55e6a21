"""What surrounds every participant's page: the design's values, and the bar with Stop."""

import json
from html import escape

from coordlab.engine.positions import Activity
from coordlab.engine.seats import Seat
from coordlab.engine.session import LiveSession
from coordlab.engine.status import statuses
from coordlab.texts.game_texts import Variables
from coordlab.texts.instructions import facts


def session_variables(
    live: LiveSession, currency: str, seat: Seat | None = None, part: int | None = None
) -> Variables:
    """The values that a text can use as a {blank}. `part` picks a game other than the first."""
    plays = live.plays_of(seat) if seat else live.cohorts[0]
    design = next(play.design for play in plays if part in (None, play.part))
    # Consent is asked once, for all of the session's games and before treatments are dealt.
    designs = [play.design for play in plays] if seat else live.designs
    games = list(map(facts, designs)) if part is None else []
    of_any = {key: True for key in ("language_model", "model_reads_chat") for g in games if g[key]}
    return facts(design, currency) | of_any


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
        "people_in_lobby": _people_in_lobby(live, seat),
    }


def _people_in_lobby(live: LiveSession, seat: Seat) -> int:
    """How many the seat's lobby holds when it is full."""
    if live.starts_when_full:
        designs = [live.play_for(seat).design]
    else:
        designs = [games[0].design for games in live.setups]
    return sum(design.participants - design.agent_seats for design in designs)
