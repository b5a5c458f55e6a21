"""The screens of one treatment: each kind that a participant can meet, in order."""

from collections.abc import Iterator

from coordlab.design import Design
from coordlab.engine import attendance, commands
from coordlab.engine.positions import Activity, Phase
from coordlab.engine.roster import OTHER_BROWSER
from coordlab.engine.seats import Seat
from coordlab.preview.example_pages import ExamplePages
from coordlab.preview.example_session import ExampleSession
from coordlab.preview.round_screens import Captioned, RoundScreens
from coordlab.texts.game_texts import GameTexts

Tour = dict[str, list[Captioned]]  # by the title of each section

# It is never the design's own seed, since the preview would then give away a session's draws.
EXAMPLE_SEED = 1
# A stage may be asked only after certain answers or draws. This many sessions may look for it.
_MOST_SESSIONS = 20


def tour(design: Design, texts: type[GameTexts], currency: str = "") -> Tour:
    """`design` is one treatment. The screens have the words that are in force."""

    def new_session(seed: int = EXAMPLE_SEED, with_agents: bool = False) -> ExamplePages:
        return ExamplePages(ExampleSession(design, seed, with_agents), texts, currency)

    pages, rounds = new_session(with_agents=True), RoundScreens(design)
    before_play, after_play = list(_consent(pages)), list[Captioned]()
    no_seat = list(_no_seat(pages))
    for seat in pages.session.play_on():
        if not pages.session.play.started:
            before_play += _getting_ready(pages, seat) if seat.number == 1 else []
        elif seat.position.phase is Phase.SURVEY or seat.activity is Activity.FINISHED:
            after_play += _last_page(pages, seat) if seat.number == 1 else []
        else:
            rounds.look_at(pages, seat)
    for seed in range(EXAMPLE_SEED + 1, EXAMPLE_SEED + _MOST_SESSIONS):
        if not rounds.stages_not_met():
            break
        rounds.look_for_other_stages(new_session(seed))
    return {
        "Before play": before_play,
        **rounds.by_role(),
        "After play": after_play,
        "Time-outs, stopping and an early end": [
            *_time_out(new_session()),
            *_stopping(new_session()),
            *_early_end(new_session()),
            *_left_over(new_session()),
            ("After a fault of the server", pages.server_error()),
        ],
        "People who get no seat": no_seat,
    }


def _consent(pages: ExamplePages) -> Iterator[Captioned]:
    yield "Consent", pages.consent()
    if pages.session.design.completion_url:
        yield "Consent, if the ID is missing", pages.consent(asks_for_id=True, id_missing=True)


def _getting_ready(pages: ExamplePages, seat: Seat) -> Iterator[Captioned]:
    if seat.position.phase is Phase.LOBBY:
        yield "Lobby", pages.open_page(seat)
        return
    yield "Instructions", pages.open_page(seat)


def _last_page(pages: ExamplePages, seat: Seat) -> Iterator[Captioned]:
    if seat.activity is Activity.FINISHED:
        yield "Earnings and debriefing", pages.open_page(seat)


def _time_out(pages: ExamplePages) -> Iterator[Captioned]:
    """One person misses their first answer. This follows them and another of their group."""
    session = pages.session
    absent = _first_to_be_asked(session)
    others = [seat for seat in session.play.group_mates(absent) if seat is not absent]
    session.time_out(absent)
    yield "The person's page after they were away for too long", pages.open_page(absent)
    absent.refused_choice = True
    session.open_next_page(absent)
    yield "Their next page, if their answer came too late", pages.open_page(absent)
    absent.refused_choice = False
    if session.play.agents_stand_in:
        for seat in session.play_on():
            if seat is absent and session.is_asked(seat):
                yield "Their next question", pages.open_page(seat)
                return
    else:
        session.open_next_page(others[0])
        yield "What the others in their group are told", pages.open_page(others[0])


def _stopping(pages: ExamplePages) -> Iterator[Captioned]:
    seat = _first_to_see_a_result(pages.session)
    yield "After a click on the link to stop", pages.stop(seat)
    pages.session.withdraw(seat)
    yield "Earnings of someone who has stopped", pages.open_page(seat)


def _early_end(pages: ExamplePages) -> Iterator[Captioned]:
    session = pages.session
    if session.play.length > 1:
        seat = _first_to_see_a_result(session)
        commands.end(session)
        page = next(
            pages.open_page(seat) for _ in session.play_on() if seat.activity is Activity.FINISHED
        )
        yield "Earnings if the researcher ends the session early", page


def _left_over(pages: ExamplePages) -> Iterator[Captioned]:
    if not pages.session.play.agents_stand_in:
        seat = pages.session.seats[1]
        seat.left = attendance.SPARE
        yield "Earnings of someone who was left over at the start", pages.open_page(seat)


def _no_seat(pages: ExamplePages) -> Iterator[Captioned]:
    yield "They have declined to consent", pages.consent(declined=True)
    reasons = {
        attendance.TURNED_AWAY: "The session is full",
        attendance.LATE: "The session has started",
        attendance.LEFT: "They left before the start, and their seat went to someone else",
        attendance.REPEAT: "Their ID has joined another session",
        OTHER_BROWSER: "Their seat is in use on another computer",
        "no seat": "Their link is wrong",
    }
    for reason, caption in reasons.items():
        yield caption, pages.notice(reason)


def _first_to_be_asked(session: ExampleSession) -> Seat:
    return next(filter(session.is_asked, session.play_on()))


def _first_to_see_a_result(session: ExampleSession) -> Seat:
    return next(seat for seat in session.play_on() if seat.position.phase is Phase.OUTCOME)
