"""Phrases as plain text, so that one can fill a blank in another. They are escaped once, last."""

from collections.abc import Iterable, Sequence
from html import escape, unescape
from itertools import groupby

from coordlab.texts import language


def say(text: str, /, **values: object) -> str:
    return unescape(language.say(text, **values))


def listed(items: Iterable[str]) -> str:
    """Semicolons separate items that have commas of their own, such as 0,5."""
    words = list(items)
    return ("; " if any("," in word for word in words) else ", ").join(words)


def either(items: Sequence[str]) -> str:
    *first, last = items
    return say("{first} or {last}", first=listed(first), last=last) if first else last


def both(items: Sequence[str]) -> str:
    *first, last = items
    return say("{first} and {last}", first=listed(first), last=last) if first else last


def runs(numbers: Iterable[int]) -> str:
    """Whole numbers, with a dash for three or more in a row."""
    pieces = []
    for _, run in groupby(enumerate(sorted(numbers)), lambda pair: pair[1] - pair[0]):
        own = [str(number) for _, number in run]
        pieces += [f"{own[0]}–{own[-1]}"] if len(own) > 2 else own
    return both(pieces) if pieces else ""


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def paragraph(sentences: Iterable[str]) -> str:
    text = " ".join(filter(None, sentences))
    return f"<p>{escape(text, quote=False)}</p>" if text else ""


def html_list(items: Iterable[tuple[str, Iterable[str]]], tag: str = "ul") -> str:
    """Each item has a heading, which may be empty, and sentences."""
    lines = []
    for heading, sentences in items:
        bold = f"<b>{escape(heading)}.</b> " if heading else ""
        lines.append(f"<li>{bold}{escape(' '.join(filter(None, sentences)), quote=False)}</li>")
    return f"<{tag}>{''.join(lines)}</{tag}>" if lines else ""
