"""The pages for someone who has no seat: the consent form, and the reason why they get none."""

from coordlab.engine import ledger
from coordlab.engine.roster import Caller
from coordlab.engine.session import LiveSession
from coordlab.pages.frame import session_variables
from coordlab.texts.game_texts import Variables


def consent(live: LiveSession, currency: str, known: Caller) -> Variables:
    """Variables for `lab/Consent.html`, as it is first shown to a link that needs no typed ID."""
    return _variables(live, currency, known) | {
        "declined": False,
        "asks_for_id": False,
        "id_missing": False,
        "typed_id": "",
        "fee_counted_earlier": known.fee_counted_earlier,
        "ticket": "",
        "fee_shown": fee_shown(live),
        "erased": False,
    }


def notice(live: LiveSession, currency: str, known: Caller, reason: str) -> Variables:
    """Variables for `lab/Notice.html`. `reason` is an answer of `Roster.greet`."""
    return _variables(live, currency, known) | {
        "notice": reason,
        "over": all(play.finished for play in live.plays),
        "seat_link": False,
        "own_session": "",
    }


def fee_shown(live: LiveSession) -> str:
    """An open consent form sends this back, and loads again if the fee has changed."""
    return f"{live.design.participation_fee:.2f}"


def _variables(live: LiveSession, currency: str, known: Caller) -> Variables:
    return session_variables(live, currency) | {
        # Consent is asked once, so it must be true of every game in the session.
        "agents_can_move": any(play.design.agents_can_move for play in live.plays),
        "online": bool(live.design.completion_url),
        "fee_owed": ledger.seatless_account(live, known).fee > 0,
    }
