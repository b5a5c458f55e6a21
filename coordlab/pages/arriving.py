"""The pages for someone who has no seat: the consent form, and the reason why they get none."""

from collections.abc import Sequence

from coordlab.design import Design
from coordlab.engine import ledger
from coordlab.engine.roster import Caller
from coordlab.engine.session import LiveSession
from coordlab.errors import InputError
from coordlab.pages.frame import session_variables
from coordlab.texts.game_texts import Variables
from coordlab.texts.instructions import facts
from coordlab.texts.language import Money
from coordlab.texts.rendering import render
from coordlab.texts.wording import Wording, worded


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
        "over": live.finished,
        "seat_link": False,
        "own_session": "",
    }


def fee_shown(live: LiveSession) -> str:
    """An open consent form sends this back, and loads again if the fee has changed."""
    return f"{live.design.participation_fee:.2f}"


def check_one_consent_form(arms: Sequence[Design], wordings: Sequence[Wording]) -> None:
    """Treatments that share a session share its consent form, which is read before the deal."""
    if len(arms) == 1:
        return
    of_any = {"agents_can_move": any(design.agents_can_move for design in arms)}
    forms = set()
    for design, wording in zip(arms, wordings, strict=True):
        with worded(wording):
            forms.add(render("wording/consent.html", facts(design) | of_any))
    if len(forms) > 1:
        raise InputError(
            "The consent form differs between the treatments, but under assign = matching_group "
            "people read it before they are dealt one. Keep one consent.html, in wording/, and "
            "use only settings and words in it that all treatments share."
        )


def _variables(live: LiveSession, currency: str, known: Caller) -> Variables:
    owed = ledger.seatless_account(live, known)
    return session_variables(live, currency) | {
        # Consent is asked once, so it must be true of every game in the session.
        "agents_can_move": any(design.agents_can_move for design in live.designs),
        "online": bool(live.design.completion_url),
        "fee_owed": owed.fee > 0,
        "owed_for_waiting": Money(owed.bonus, currency),
    }
