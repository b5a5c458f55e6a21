"""Public names for the private attributes and methods of oTree's pages."""

from typing import TypeAlias

from otree.api import Page, WaitPage
from otree.models import Participant
from starlette.datastructures import FormData

AnyPage: TypeAlias = Page | WaitPage


def app_name(page: AnyPage) -> str:
    return page._lookup.app_name


def index_of(page: AnyPage) -> int:
    return page._index_in_pages


def is_displayed(page: AnyPage) -> bool:
    return page._is_displayed()


def skip(page: AnyPage) -> None:
    """Move the page's participant on to the next page that is displayed."""
    page._increment_index_in_pages()


def seconds_left(page: AnyPage) -> float | None:
    """The time until the page's own timeout, if it has just been shown with one."""
    seconds = getattr(page, "_remaining_timeout_seconds", None)
    return seconds if isinstance(seconds, int | float) else None


def posted_form(page: Page) -> FormData:
    return page._form_data or FormData()


def set_posted_form(page: Page, form: FormData) -> None:
    page._form_data = form


def awaited_by(page: WaitPage) -> list[Participant]:
    return list(page._get_participants_for_this_waitpage(page._group_or_subsession))
