"""The screens of one treatment: each kind that a participant can meet, in order."""

from collections.abc import Iterator

from coordlab.engine import attendance, commands
from coordlab.engine.positions import Activity, Phase
from coordlab.engine.roster import OTHER_BROWSER
from coordlab.engine.seats import Seat
from coordlab.preview.arms import Arm
from coordlab.preview.example_pages import ExamplePages, page_with
from coordlab.preview.example_session import ExampleSession
from coordlab.preview.failures import Failure
from coordlab.preview.round_screens import Captioned, RoundScreens
from coordlab.texts.instructions import author_variables
from coordlab.texts.wording import worded
from coordlab.texts.wording_files import WordingError
from coordlab.texts.wording_tags import located_errors

Tour = dict[str, list[Captioned]]  # by the title of each section

# It is never the design's own seed, since the preview would then give away a session's draws.
EXAMPLE_SEED = 1
# A stage may be asked only after certain answers or draws. This many sessions may look for it.
_MOST_SESSIONS = 20


def tour(arm: Arm) -> Tour:
    with worded(arm.wording), located_errors():
        return _usual_screens(arm) | {
            "Time-outs and stopping": [
                *_time_out(_new_session(arm)),
                *_stopping(_new_session(arm)),
                *_left_over(_new_session(arm)),
            ],
            "People who get no seat": list(_no_seat(_new_session(arm))),
        }


def mistakes(screens: Tour) -> list[WordingError]:
    """Those that kept a screen from being filled in, and would do so in a real session too."""
    pages = (page for captioned in screens.values() for _, page in captioned)
    failures = (page for page in pages if isinstance(page, Failure))
    return [failure.error for failure in failures if not failure.name_from_the_server]


def _new_session(arm: Arm, seed: int = EXAMPLE_SEED, with_agents: bool = False) -> ExamplePages:
    return ExamplePages(arm, ExampleSession(arm.design, seed, with_agents))


def _usual_screens(arm: Arm) -> Tour:
    pages, rounds = _new_session(arm, with_agents=True), RoundScreens(arm.design)
    before_play, after_play = list(_consent(pages)), list[Captioned]()
    for seat in pages.session.play_on():
        if not pages.session.play.started:
            before_play += _getting_ready(pages, seat) if seat.number == 1 else []
        elif seat.position.phase is Phase.SURVEY or seat.activity is Activity.FINISHED:
            after_play += _last_page(pages, seat, arm) if seat.number == 1 else []
        else:
            rounds.look_at(pages, seat)
    for seed in range(EXAMPLE_SEED + 1, EXAMPLE_SEED + _MOST_SESSIONS):
        if rounds.stages_not_met():
            rounds.look_for_other_stages(_new_session(arm, seed))
    sections: Tour = {
        "Before play": before_play,
        **rounds.by_role(),
        "Other questions": [(stage, None) for stage in sorted(rounds.stages_not_met())],
        "Payoff tables that are dealt to the groups": list(_dealt_tables(arm)),
        "After play": after_play,
    }
    return {title: screens for title, screens in sections.items() if screens}


def _dealt_tables(arm: Arm) -> Iterator[Captioned]:
    for block in arm.design.each_block:
        if len(set(block.costs)) > 1 and (block.number == 1 or block.game.changed):
            tables = author_variables(arm.texts, arm.design, block)["payoff_tables"]
            yield f"From block {block.number} on, each group has one of these", page_with(tables)


def _consent(pages: ExamplePages) -> Iterator[Captioned]:
    yield "Consent", pages.consent()
    if pages.session.design.completion_url:
        yield "Consent, if the ID is missing", pages.consent(asks_for_id=True, id_missing=True)


def _getting_ready(pages: ExamplePages, seat: Seat) -> Iterator[Captioned]:
    if seat.position.phase is Phase.LOBBY:
        yield "Lobby", pages.open_page(seat)
        return
    yield "Instructions", pages.open_page(seat)
    if pages.questions(seat):
        yield "Quiz", pages.quiz(seat)
        yield "Quiz, after wrong answers on two attempts", pages.after_wrong_answers(seat)


def _last_page(pages: ExamplePages, seat: Seat, arm: Arm) -> Iterator[Captioned]:
    if seat.activity is Activity.FINISHED:
        yield "Earnings and debriefing", pages.open_page(seat)
    elif arm.wording.survey:
        yield "Survey", pages.open_page(seat)


def _time_out(pages: ExamplePages) -> Iterator[Captioned]:
    """One person gives no answer in time. This follows them, and another member of their group."""
    session = pages.session
    absent = next(filter(session.is_asked, session.play_on()))
    other = session.mates(absent)[0]
    yield "After an answer that is not allowed", pages.after_bad_answer(absent)
    yield "The page of someone who has been away for too long", pages.time_out(absent)
    absent.refused_choice = True
    session.open_next_page(absent)
    yield "Their next page, if their answer came too late", pages.open_page(absent)
    absent.refused_choice = False
    if not session.play.agents_stand_in:
        session.open_next_page(other)
        yield "What the others in their group are told", pages.open_page(other)
    elif any(seat is absent and session.is_asked(seat) for seat in session.play_on()):
        yield "Their next question", pages.open_page(absent)


def _stopping(pages: ExamplePages) -> Iterator[Captioned]:
    """After the first round, one person stops. Then the researcher ends the session."""
    session = pages.session
    leaver = next(seat for seat in session.play_on() if seat.position.phase is Phase.OUTCOME)
    yield "After a click on the link to stop", pages.stop(leaver)
    session.withdraw(leaver)
    session.visit(leaver)
    yield "Earnings of someone who has stopped", pages.open_page(leaver)
    if session.play.length > 1:
        commands.end(session)
        stayer = next(seat for seat in session.play_on() if seat.activity is Activity.FINISHED)
        yield "Earnings if the researcher ends the session early", pages.open_page(stayer)


def _left_over(pages: ExamplePages) -> Iterator[Captioned]:
    play = pages.session.play
    if not play.agents_stand_in or play.design.start == "when_full":
        seat = pages.session.seats[1]
        seat.left = attendance.SPARE
        yield "Earnings of someone who was left over at the start", pages.open_page(seat)


def _no_seat(pages: ExamplePages) -> Iterator[Captioned]:
    yield "They have declined to consent", pages.consent(declined=True)
    reasons = {
        attendance.TURNED_AWAY: "The session is full",
        attendance.LATE: "The session takes nobody else",
        attendance.LEFT: "They left before the start, and their seat went to someone else",
        attendance.REPEAT: "Their ID has joined another session",
        OTHER_BROWSER: "Their seat is in use on another computer",
        "no seat": "Their link is wrong",
    }
    for reason, caption in reasons.items():
        yield caption, pages.notice(reason)
    yield "The server has a fault", pages.server_error()
