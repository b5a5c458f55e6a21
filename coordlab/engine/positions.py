"""Where a page stands in a session, and what a person does on it."""

from dataclasses import dataclass
from enum import Enum, auto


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
    TALK_WAIT = auto()
    CHAT = auto()
    BELIEF = auto()
    CHOICE = auto()
    AFTER_CHOICE = auto()
    SETTLING = auto()
    OUTCOME = auto()
    AFTER_OUTCOME = auto()
    INTERRUPTION = auto()
    SURVEY = auto()
    OUTSIDE = auto()  # in an app that is not one of the games


@dataclass(frozen=True)
class Position:
    index: int  # oTree's, which counts all pages of all rounds of all apps from 1
    part: int  # the app's place in `app_sequence`, from 0
    round_number: int
    phase: Phase
    activity: Activity


AT_THE_DOOR = Position(0, -1, 0, Phase.OUTSIDE, Activity.OTHER_PAGE)
