"""Public names for the private fields and methods of oTree's Participant."""

from otree.api import BasePlayer, Page, WaitPage
from otree.models import Participant

# Columns, for queries.
PAGE_INDEX = Participant._index_in_pages
SESSION_CODE = Participant._session_code


def session_code(participant: Participant) -> str:
    return participant._session_code


def is_bot(participant: Participant) -> bool:
    return participant._is_bot


def has_group_by_arrival(participant: Participant) -> bool:
    return bool(participant._gbat_grouped)


def page_index(participant: Participant) -> int:
    """oTree numbers the pages of all rounds and apps from 1. Before the first page, this is 0."""
    return participant._index_in_pages


def set_page_index(participant: Participant, index: int) -> None:
    participant._index_in_pages = index


def set_last_page_index(participant: Participant, index: int) -> None:
    participant._max_page_index = index


def return_to_start(participant: Participant) -> None:
    participant.visited, participant._index_in_pages = False, 0
    participant.time_started_utc = participant._current_page_name = None


def start_url(participant: Participant) -> str:
    return participant._start_url()


def current_url(participant: Participant) -> str:
    return participant._url_i_should_be_on()


def current_page(participant: Participant) -> Page | WaitPage:
    return participant._get_page_instance()


def current_player(participant: Participant) -> BasePlayer:
    return participant._get_current_player()


def submit_as_timeout(participant: Participant) -> None:
    """Submit the current page with default answers."""
    participant._submit_current_page()
