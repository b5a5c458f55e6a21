"""Turns our sentences, as they are shown, into Markdown with a placeholder for each value."""

import re
from collections.abc import Collection, Mapping
from html import escape

from markdownify import ATX, markdownify

from coordlab.preview.drafts.marked_wordings import FILLED_BLANK
from coordlab.texts.language import Html, show

# A placeholder passes through the conversion as a number between these, so that it stays whole.
_HELD = re.compile("\ue020(\\d+)\ue020")
_NOT_PROSE = re.compile(r"<(figure|span|svg|table)\b")
_BLOCK = re.compile(r"<(div|figure|ol|p|svg|table|ul)\b")


def as_markdown(html: str, variables: Mapping[str, object], also: Collection[str] = ()) -> str:
    """`html` and `variables` were made under a wording `WithMarkedBlanks`.

    A blank becomes the placeholder of its own name if that has the same value, or else one of
    `also`. A table becomes one placeholder. So does a passage with a number that has none.
    """
    placeholders = _Placeholders(variables, also)
    html = " ".join(html.split())
    pieces = {name: _printed(value) for name, value in variables.items() if isinstance(value, Html)}
    # One piece may hold another. Of several names for the same piece, the shortest is used.
    for name, piece in sorted(pieces.items(), key=lambda item: (-len(item[1]), len(item[0]))):
        if piece and piece in html and not placeholders.can_write_out(piece):
            held = placeholders.hold(name)
            html = html.replace(piece, f"<p>{held}</p>" if _BLOCK.match(piece) else held)
    html = placeholders.put_in(html)
    markdown = markdownify(html, heading_style=ATX, bullets="-")
    return placeholders.release(re.sub(r"\s*\n\s*\n", "\n\n", markdown).strip())


class _Placeholders:
    def __init__(self, variables: Mapping[str, object], also: Collection[str]) -> None:
        self._variables, self._also = variables, also
        self._held: list[str] = []

    def can_write_out(self, piece: str) -> bool:
        """Whether the piece, as text, would still follow the design's numbers."""
        words = re.sub("<[^>]*>|&#?\\w+;", "", _HELD.sub("", self.put_in(piece)))
        return not _NOT_PROSE.search(piece) and not re.search(r"\d", words)

    def put_in(self, html: str) -> str:
        # A blank takes a name that is not its own only if no other blank has that name.
        taken = {name for name, _ in FILLED_BLANK.findall(html)}
        others = sorted(self._also, key=lambda name: name in taken)

        while blank := FILLED_BLANK.search(html):
            before, value = html[: blank.start()], blank[2]
            names = (name for name in (blank[1], *others) if name in self._variables)
            name = next((name for name in names if _printed(self._variables[name]) == value), "")
            if name and value and before.endswith(value):
                before = before.removesuffix(value) + self.hold(name)
            html = before + html[blank.end() :]
        return html

    def hold(self, name: str) -> str:
        self._held.append(name)
        return f"\ue020{len(self._held) - 1}\ue020"

    def release(self, markdown: str) -> str:
        return _HELD.sub(lambda held: f"{{{{ {self._held[int(held[1])]} }}}}", markdown)


def _printed(value: object) -> str:
    return " ".join((value if isinstance(value, Html) else escape(show(value))).split())
