"""A participant's page as plain text, for a language model."""

from html.parser import HTMLParser

_UNREAD = ("button", "details", "footer", "head", "script", "svg", "template")
_CONTROLS = {"numbers", "slider", "calculator"}  # the classes of what a model cannot operate
_LINES = ("p", "li", "tr", "h1", "h2", "h3", "h4", "div", "figcaption", "legend", "table")
_EMPTY = ("br", "img", "input", "link", "meta", "hr")


def plain_text(html: str) -> str:
    reader = _Reader()
    reader.feed(html)
    return "\n".join(filter(None, (" ".join(line.split()) for line in reader.lines)))


class _Reader(HTMLParser):
    """HTML-to-text libraries ignore `rowspan`, and so shift a payoff table's headings."""

    def __init__(self) -> None:
        super().__init__()
        self.lines = [""]
        self._open: list[bool] = []  # for each open element, whether its text is left out
        self._spanned = 0  # cells that reach into the next row

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = dict(attrs)
        if tag not in _EMPTY:
            is_control = not _CONTROLS.isdisjoint((given.get("class") or "").split())
            self._open.append(tag in _UNREAD or "hidden" in given or is_control)
        if any(self._open):
            return
        if tag in (*_LINES, "br"):
            self.lines.append({"h1": "# ", "h2": "## ", "h3": "### ", "li": "- "}.get(tag, ""))
        if tag == "img" and given.get("alt"):
            self.lines[-1] += f"[{given['alt']}]"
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
