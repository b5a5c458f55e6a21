"""Where a page stands in a session, and what a person does on it."""

from dataclasses import dataclass
from enum import Enum, auto

from agents.definitions import ACTION, BELIEF, MESSAGE
from coordlab.design import MOST_STAGES

# What a group needs from a member who is asked nothing in a round: to come to its wait page.
WATCH = "(watch)"


class Activity(Enum):
    READING = auto()  # instructions and quiz, under `reading_seconds`
    DECIDING = auto()  # an answer or an outcome, under `decision_seconds`
    WAITING = auto()  # for a group, for the others in it, or for the end of a chat
    OTHER_PAGE = auto()  # new rules, the survey, or a page that the study has added
    OTHER_WAIT = auto()  # a wait page that the study has added
    FINISHED = auto()


ROUND_PAGES = (Activity.DECIDING, Activity.WAITING)
OTHER_PAGES = (Activity.OTHER_PAGE, Activity.OTHER_WAIT)


class Phase(Enum):
    """Where in a game's round a page belongs. It decides when the page is shown."""

    BRIEFING = auto()
    INTRO = auto()  # any other page before the lobby
    LOBBY = auto()
    NEW_RULES = auto()
    BEFORE_CHOICE = auto()  # any other page between the lobby and the choice
    MESSAGE = auto()
    TURN_WAIT = auto()  # for the chat to begin, or for one's next question
    CHAT = auto()
    BELIEF = auto()
    STAGE = auto()  # a question that the design itself has named
    CHOICE = auto()
    AFTER_CHOICE = auto()
    SETTLING = auto()
    OUTCOME = auto()
    AFTER_OUTCOME = auto()
    INTERRUPTION = auto()
    SURVEY = auto()
    OUTSIDE = auto()  # in an app that is not one of the games


_TURN_WAIT = Phase.TURN_WAIT, Activity.WAITING
_TURNS = [*[_TURN_WAIT, (Phase.STAGE, Activity.DECIDING)] * MOST_STAGES, _TURN_WAIT]
# The pages of one round of any game, in order. A seat skips those that are not open for it.
PAGES = [
    (Phase.BRIEFING, Activity.READING),
    (Phase.LOBBY, Activity.WAITING),
    (Phase.NEW_RULES, Activity.OTHER_PAGE),
    _TURN_WAIT,
    (Phase.CHAT, Activity.WAITING),
    *_TURNS,
    (Phase.MESSAGE, Activity.DECIDING),
    _TURN_WAIT,
    (Phase.BELIEF, Activity.DECIDING),
    *_TURNS,
    (Phase.CHOICE, Activity.DECIDING),
    *_TURNS,
    (Phase.SETTLING, Activity.WAITING),
    (Phase.OUTCOME, Activity.DECIDING),
    (Phase.INTERRUPTION, Activity.DECIDING),
    (Phase.SURVEY, Activity.OTHER_PAGE),
]

_OWN_PAGES = {MESSAGE: Phase.MESSAGE, BELIEF: Phase.BELIEF, ACTION: Phase.CHOICE}
QUESTIONS = (*_OWN_PAGES.values(), Phase.STAGE)


def phase_of(stage: str) -> Phase:
    """The phase of the page that asks this stage."""
    return _OWN_PAGES.get(stage, Phase.STAGE)


@dataclass(frozen=True)
class Position:
    index: int  # oTree's, which counts all pages of all rounds of all apps from 1
    part: int  # the app's place in `app_sequence`, from 0
    round_number: int
    phase: Phase
    activity: Activity


AT_THE_DOOR = Position(0, -1, 0, Phase.OUTSIDE, Activity.OTHER_PAGE)
