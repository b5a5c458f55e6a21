"""A participant's page as text, for a reader that has no screen."""

from html.parser import HTMLParser

_UNREAD = ("button", "details", "footer", "head", "script", "template")
_LINES = ("p", "li", "tr", "h1", "h2", "div", "figcaption", "legend", "table")
_EMPTY = ("br", "img", "input", "link", "meta")


def plain_text(html: str) -> str:
    reader = _Reader()
    reader.feed(html)
    return "\n".join(filter(None, (" ".join(line.split()) for line in reader.lines)))


class _Reader(HTMLParser):
    """Converters on offer ignore `rowspan`, which puts a payoff table's headings one column out."""

    def __init__(self) -> None:
        super().__init__()
        self.lines = [""]
        self._open: list[bool] = []  # whether each open element is one to pass over
        self._spanned = 0  # cells that reach into the next row

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = dict(attrs)
        if tag not in _EMPTY:
            is_control = given.get("class") in ("numbers", "numbers words", "slider")
            self._open.append(tag in _UNREAD or "hidden" in given or is_control)
        if any(self._open):
            return
        if tag in (*_LINES, "br"):
            self.lines.append({"h1": "# ", "h2": "## ", "li": "- "}.get(tag, ""))
        if tag == "tr":
            self.lines[-1], self._spanned = "| " * (1 + self._spanned), 0
        self._spanned += "rowspan" in given

    def handle_endtag(self, tag: str) -> None:
        if not any(self._open):
            self.lines[-1] += " | " if tag in ("td", "th") else ""
            self.lines += [""] if tag in _LINES else []
        if self._open and tag not in _EMPTY:
            self._open.pop()

    def handle_data(self, data: str) -> None:
        if not any(self._open):
            self.lines[-1] += data
