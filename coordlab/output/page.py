"""A self-contained HTML page, built from top to bottom. All text is escaped."""

import base64
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from html import escape
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from coordlab.output.figures import rendered
from coordlab.output.fonts import fit_fonts

_STYLE = Path(__file__).with_name("page.css")
_CONTENTS = "<nav></nav>"
NO_FONT = (
    "No font on this computer has all the characters in the figures' labels, so their Unicode "
    "numbers are shown. Install a font for that script, such as Noto Sans CJK, and run this again."
)


class Page:
    def __init__(self, title: str) -> None:
        self.title = title
        self._pieces = [f"<h1>{escape(title)}</h1>"]
        self._links: list[str] = []
        self.font_notices: list[str] = []  # for the terminal

    def heading(self, text: str, level: int = 2) -> None:
        anchor = f"section-{len(self._pieces)}"
        self._pieces.append(f'<h{level} id="{anchor}">{escape(text)}</h{level}>')
        if level == 2:
            self._links.append(f'<a href="#{anchor}">{escape(text)}</a>')

    def text(self, text: str) -> None:
        self._pieces.append(f"<p>{escape(text)}</p>")

    def notice(self, text: str) -> None:
        """A paragraph that the reader must not miss."""
        self._pieces.append(f'<p class="notice">{escape(text)}</p>')

    def bullets(self, items: Iterable[str]) -> None:
        self._pieces.append(f"<ul>{''.join(f'<li>{escape(item)}</li>' for item in items)}</ul>")

    def markup(self, html: str) -> None:
        """HTML from one of our own templates, which have escaped the user's words."""
        self._pieces.append(html)

    def contents(self) -> None:
        """Links to all the main headings, including those still to come."""
        self._pieces.append(_CONTENTS)

    @contextmanager
    def folded(self, summary: str) -> Iterator[None]:
        """Whatever is added inside is hidden until the reader clicks on the summary."""
        self._pieces.append(f"<details><summary>{escape(summary)}</summary>")
        yield
        self._pieces.append("</details>")

    def table(self, table: pd.DataFrame, caption: str = "", right: Collection[str] = ()) -> None:
        """`right` names the columns to align as numbers."""
        styles = [' class="number"' * (name in right) for name in table.columns]

        def row(tag: str, cells: Iterable[object]) -> str:
            pairs = zip(styles, cells, strict=True)
            return "".join(f"<{tag}{style}>{escape(_text(cell))}</{tag}>" for style, cell in pairs)

        body = "".join(f"<tr>{row('td', cells)}</tr>\n" for cells in table.itertuples(index=False))
        note = f"<figcaption>{escape(caption)}</figcaption>" if caption else ""
        self._pieces.append(
            f'<figure>{note}<div class="wide"><table><thead><tr>{row("th", table.columns)}</tr>'
            f"</thead><tbody>{body}</tbody></table></div></figure>"
        )

    def figure(self, figure: Figure, caption: str) -> None:
        caption += self.fit_fonts(figure)
        self.image(rendered(figure, "png"), caption)

    def fit_fonts(self, figure: Figure) -> str:
        """Prepare the figure's fonts. Returns a key for its caption, if some are missing."""
        if not (changed := fit_fonts(figure)):
            return ""
        if not self.font_notices:
            self.font_notices.append(NO_FONT)
            self.notice(NO_FONT)
        return f" The figure shows {', '.join(changed)}."

    def image(self, png: bytes, caption: str) -> None:
        source = "data:image/png;base64," + base64.b64encode(png).decode()
        self._pieces.append(
            f'<figure><img src="{source}" alt="{escape(caption)}">'
            f"<figcaption>{escape(caption)}</figcaption></figure>"
        )

    def html(self) -> str:
        head = (
            '<!doctype html><html lang="en"><meta charset="utf-8">'
            '<meta name="viewport" content="width=device-width, initial-scale=1">'
            f"<title>{escape(self.title)}</title><style>{_STYLE.read_text('utf-8')}</style>"
        )
        links = f"<nav>{' '.join(self._links)}</nav>"
        pieces = [links if piece == _CONTENTS else piece for piece in self._pieces]
        return "\n".join([head, *pieces, "</html>"])


def number(value: float) -> str:
    """Three significant digits, and never an exponent on a large number."""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def _text(cell: Any) -> str:
    if pd.isna(cell):
        return ""
    return number(cell) if isinstance(cell, float) else str(cell)
