"""A self-contained HTML page, built from top to bottom. All text is escaped."""

import base64
import io
from collections.abc import Iterable
from html import escape
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from coordlab.output.files import replacing

_STYLE = Path(__file__).with_name("page.css")


class Page:
    def __init__(self, title: str) -> None:
        self.title = title
        self._parts = [f"<h1>{escape(title)}</h1>"]

    def heading(self, text: str, level: int = 2) -> None:
        self._parts.append(f"<h{level}>{escape(text)}</h{level}>")

    def text(self, text: str) -> None:
        self._parts.append(f"<p>{escape(text)}</p>")

    def notice(self, text: str) -> None:
        """A paragraph that the reader must not miss."""
        self._parts.append(f'<p class="notice">{escape(text)}</p>')

    def bullets(self, items: Iterable[str]) -> None:
        self._parts.append(f"<ul>{''.join(f'<li>{escape(item)}</li>' for item in items)}</ul>")

    def table(self, table: pd.DataFrame, caption: str = "") -> None:
        body = table.to_html(index=False, border=0, na_rep="", float_format=number)
        note = f"<figcaption>{escape(caption)}</figcaption>" if caption else ""
        self._parts.append(f'<figure>{note}<div class="wide">{body}</div></figure>')

    def figure(self, figure: Figure, caption: str) -> None:
        image = io.BytesIO()
        figure.savefig(image, format="png", dpi=150)
        source = "data:image/png;base64," + base64.b64encode(image.getvalue()).decode()
        self._parts.append(
            f'<figure><img src="{source}" alt="{escape(caption)}">'
            f"<figcaption>{escape(caption)}</figcaption></figure>"
        )

    def write(self, path: Path) -> None:
        head = (
            '<!doctype html><html lang="en"><meta charset="utf-8">'
            '<meta name="viewport" content="width=device-width, initial-scale=1">'
            f"<title>{escape(self.title)}</title><style>{_STYLE.read_text('utf-8')}</style>"
        )
        with replacing(path) as scratch:
            scratch.write_text("\n".join([head, *self._parts, "</html>"]), "utf-8")


def number(value: float) -> str:
    """Three significant digits, and never an exponent on a large number."""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
