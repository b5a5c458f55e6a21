"""The pages of a researcher's `instructions.md`, for a reader whose role is known or is not yet."""

import sys
from collections.abc import Sequence

from coordlab.texts.game_texts import Variables
from coordlab.texts.wording import current_wording
from coordlab.texts.wording_folders import INSTRUCTIONS
from coordlab.texts.wording_markdown import PAGE_BREAK, Paragraph, paragraphs


def pages(readers: Sequence[Variables]) -> list[str]:
    """Each page as HTML, with only those paragraphs that are the same for all of the `readers`.

    Before roles are given out, every role is a reader. So nobody is told a role that they do not
    get, and nobody reads what is meant for another role.
    """
    wording = current_wording()
    file = wording.path(INSTRUCTIONS)
    first, *others = (paragraphs(file, wording.text(file), seen) for seen in readers)
    is_shared = [all(paragraph in other for other in others) for paragraph in first]
    found: list[list[str]] = [[]]
    for place, paragraph in enumerate(first):
        if paragraph.html == PAGE_BREAK:
            found.append([])
        elif is_shared[place] and not _heads_nothing(first, is_shared, place):
            found[-1].append(paragraph.html)
    # Many readers' pages are the same, and pictures make them large. They share one string.
    return [sys.intern("\n".join(page)) for page in found if page]


def _heads_nothing(text: Sequence[Paragraph], is_shared: Sequence[bool], place: int) -> bool:
    """Whether this is a heading, and all that stands under it is left out."""
    level, under = text[place].heading_level, []
    for paragraph, shared in zip(text[place + 1 :], is_shared[place + 1 :], strict=True):
        if not level or paragraph.html == PAGE_BREAK or 0 < paragraph.heading_level <= level:
            break
        if not paragraph.heading_level:
            under.append(shared)
    return bool(under) and not any(under)
