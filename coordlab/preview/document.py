"""Writes the preview as one HTML file, in which no screen is shown twice."""

import base64
import hashlib
import re
from collections.abc import Iterator, Sequence
from html import escape
from itertools import groupby
from pathlib import Path

from bs4 import Tag

from coordlab.design import Design
from coordlab.inputs.text_files import read_text
from coordlab.preview.arms import Arm
from coordlab.preview.example_pages import Page, page_with
from coordlab.preview.failures import Failure
from coordlab.preview.round_screens import Captioned
from coordlab.preview.still_pages import StillPages
from coordlab.preview.tour import Tour, mistakes, tour
from coordlab.texts.description import describe
from coordlab.texts.study import current_study
from coordlab.texts.wording import worded

_INTRODUCTION = """
<p>These are the screens that a participant can meet, in order. They are made by the same code as
the pages of a real session. Participants see only what is inside the frames. A dashed line
separates pages of the instructions.</p>
<p>The answers and the draws are random examples. Rounds that show nothing new are left out, and a
screen that has already been shown is named by its number. Buttons and calculators do not work here.
Pages and apps that you have added to the study are not included.</p>
"""
# A screen with more letters than this may go on over the end of a printed page.
_LONG_SCREEN = 1500
_TAG = re.compile(r"<[^>]*>")


def preview_html(title: str, arms: Sequence[Arm]) -> str:
    study = current_study()
    figures = _Figures(StillPages(study.folder))
    contents, sections = [], []
    for number, arm in enumerate(arms, 1):
        screens = tour(arm)
        for mistake in mistakes(screens):
            raise mistake
        contents.append(_entry_in_contents(f"t{number}", arm, screens))
        sections.append("".join(_section(f"t{number}", arm, screens, figures)))
    styles = figures.stills.styles() + Path(__file__).with_name("preview.css").read_text("utf-8")
    # This fits wide tables to a narrow window, as on the live pages. No other script may run.
    script = read_text(study.folder / "_static/coordlab/tables.js").replace("\r\n", "\n")
    script += 'dispatchEvent(new Event("lab:page"));'
    checksum = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    allowed = f"default-src data:; style-src 'unsafe-inline'; script-src 'sha256-{checksum}'"
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{allowed}">
<title>Participants' screens: {escape(title)}</title>
<link rel="icon" href="data:,">
<style>{styles}</style>
</head>
<body>
<main class="document">
<h1>Participants' screens: {escape(title)}</h1>
{_INTRODUCTION}
<nav class="contents" aria-label="Contents"><ul>{"".join(contents)}</ul></nav>
{"".join(sections)}
</main>
<script>{script}</script>
</body>
</html>
"""


class _Figures:
    """It numbers the screens through all treatments."""

    def __init__(self, stills: StillPages) -> None:
        self.stills = stills
        self._numbers: dict[Page, int] = {}
        self._hidden: dict[Page, list[Tag]] = {}

    def of(self, screens: list[Captioned]) -> Iterator[str]:
        """A figure for each new screen, and a list for each run of screens that were shown."""
        numbers = [self._numbers.get(page, 0) for _, page in screens]
        first, last = numbers[0], numbers[-1]
        if 0 < first < last and numbers == list(range(first, last + 1)):
            yield f'<p>As screens <a href="#s{first}">{first} to {last}</a>.</p>'
            return
        entries = [self._entry(caption, page) for caption, page in screens]
        for is_repeat, run in groupby(entries, key=lambda entry: entry.startswith("<li>")):
            html = "".join(run)
            yield f'<ul class="repeats">{html}</ul>' if is_repeat else html

    def notices(self, arm: Arm, screens: Tour) -> str:
        """A page with the notices that scripts would show on these screens, when they apply."""
        pages = (page for captioned in screens.values() for _, page in captioned)
        hidden = (tag for page in pages for tag in self._hidden.get(page, ()))
        notices = dict.fromkeys(_notice(tag) for tag in hidden if _can_appear(tag, arm.design))
        with worded(arm.wording):
            return page_with("".join(notices))

    def _entry(self, caption: str, page: Page) -> str:
        if page is None:
            return f"<li>{escape(caption)}: no example session came to this stage</li>"
        if isinstance(page, Failure):
            reason = f"{page.error.file} uses {page.name_from_the_server}"
            return f"<li>{escape(caption)}: only a server can show it, since {escape(reason)}</li>"
        if number := self._numbers.get(page):
            return f'<li>{escape(caption)}: as <a href="#s{number}">screen {number}</a></li>'
        number = self._numbers[page] = len(self._numbers) + 1
        still, self._hidden[page] = self.stills.still(page, prefix=f"s{number}")
        length = " long" if len(" ".join(_TAG.sub("", still).split())) > _LONG_SCREEN else ""
        return (
            f'<figure class="shot{length}" id="s{number}">'
            f"<figcaption><b>{number}</b> {escape(caption)}</figcaption>{still}</figure>\n"
        )


def _entry_in_contents(anchor: str, arm: Arm, screens: Tour) -> str:
    links = [f'<a href="#{anchor}-{n}">{escape(title)}</a>' for n, title in enumerate(screens, 1)]
    return f'<li><a href="#{anchor}"><b>{escape(arm.title)}</b></a> {" ".join(links)}</li>'


def _section(anchor: str, arm: Arm, screens: Tour, figures: _Figures) -> Iterator[str]:
    yield f'<section class="treatment" id="{anchor}"><h2>{escape(arm.title)}</h2>'
    for missing in arm.missing_rules:
        yield f'<p class="notice error">People cannot play this yet. {escape(missing)}</p>'
    sentences = (f"<li>{escape(sentence)}</li>" for sentence in describe(arm.design, arm.currency))
    yield f'<ul class="description">{"".join(sentences)}</ul>'
    for number, (title, captioned) in enumerate(screens.items(), 1):
        yield f'<h3 id="{anchor}-{number}">{escape(title)}</h3>'
        yield from figures.of(captioned)
    yield "<h3>Notices that a page can add</h3>"
    yield from figures.of([("Each appears only while it applies", figures.notices(arm, screens))])
    yield "</section>"


def _can_appear(hidden: Tag, design: Design) -> bool:
    """Whether a hidden element is a notice that this design can lead to."""
    reason = hidden.get("data-waiting")
    if design.absent == "agent" and (reason == "return" or hidden.get("data-away") == "skipped"):
        return False
    if reason in ("reader", "others"):
        return not design.hides_agents and design.participants - design.agent_seats > 1
    return bool(reason) or "notice" in hidden.get_attribute_list("class")


def _notice(hidden: Tag) -> str:
    return f'<div class="notice">{hidden.decode_contents()}</div>'
