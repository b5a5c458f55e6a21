"""A wording's `texts.toml`: other words, other sentences, and the names that people see."""

import re
from collections.abc import Iterator, Mapping
from html import escape

from coordlab.texts.wording_files import TomlFile, straightened

WORDS, SENTENCES = "words", "sentences"
ROLES, ACTIONS, STAGES, DRAWS, FEEDBACK = "roles", "actions", "stages", "draws", "feedback"
_TABLES = (WORDS, SENTENCES, ROLES, ACTIONS, STAGES, DRAWS, FEEDBACK)

# Here "number" is not what a participant chooses, so `[words]` leaves these phrases as they are.
_OTHER_NUMBERS = (
    "participant number", "average number", "whole number", "any number", "a number",
    "different numbers", "first number", "second number", "number of", "type the number",
    "the member's number", "the round's number",
    "ganze Zahl", "beliebige Zahl", "eine Zahl", "jede Zahl", "verschiedene Zahlen", "erste Zahl",
    "zweite Zahl", "durchschnittlichen Zahl",
    "número de", "número entero", "cualquier número", "un número", "primer número",
    "segundo número", "número medio", "números distintos",
)  # fmt: skip
_START_OF_BLANK = r"\{\w+"

Keys = tuple[str, ...]


def spelling_aside(text: str) -> str:
    """Two sentences are the same if they differ only in spaces and the shape of quotation marks."""
    return " ".join(straightened(text).split())


class Rewording:
    """`entries` has each text of the file under its keys, such as ("roles", "Manager")."""

    def __init__(self, file: TomlFile) -> None:
        self.file = file
        for table, contents in file.tables.items():
            if table not in _TABLES or not isinstance(contents, dict):
                tables = ", ".join(f"[{name}]" for name in _TABLES)
                raise file.error((table,), f"{table!r} must stand under one of {tables}.")
        self.entries = dict(self._entries(file.tables, ()))
        self._sentences = {spelling_aside(old): new for old, new in self.table(SENTENCES).items()}
        self._words = {phrase.lower(): "" for phrase in _OTHER_NUMBERS}
        self._words |= {spelling_aside(old).lower(): new for old, new in self.table(WORDS).items()}
        longest_first = "|".join(map(re.escape, sorted(self._words, key=len, reverse=True)))
        self._any_word = re.compile(rf"{_START_OF_BLANK}|(?<!\w)({longest_first})(?!\w)", re.I)

    def table(self, name: str) -> dict[str, str]:
        return {keys[1]: text for keys, text in self.entries.items() if keys[0] == name}

    def sentence(self, english: str, translated: str) -> str:
        """One of our sentences as HTML, with its blanks still unfilled."""
        given = (self._sentences.get(spelling_aside(text)) for text in (english, translated))
        own = next(filter(None, given), translated)
        if spelling_aside(own) == spelling_aside(translated):
            return self.with_words(translated, as_html=True)
        return _html(own)

    def with_words(self, text: str, as_html: bool = False) -> str:
        """The text after the replacements of `[words]`. A sentence keeps its capital letter."""

        def replaced(found: re.Match[str]) -> str:
            new = self._words.get((found[1] or "").lower())
            if not new:
                return found[0]
            if found[0][0].isupper():
                new = new[0].upper() + new[1:]
            return _html(new) if as_html else new

        return self._any_word.sub(replaced, text)

    def _entries(self, table: Mapping[str, object], above: Keys) -> Iterator[tuple[Keys, str]]:
        for key, value in table.items():
            keys = (*above, key)
            deepest = 3 if keys[0] in (ACTIONS, STAGES, DRAWS) else 2
            if isinstance(value, dict) and len(keys) < deepest:
                yield from self._entries(value, keys)
            elif isinstance(value, bool) or not isinstance(value, str | int):
                raise self.file.error(keys, f'Write one text in quotation marks: "{key}" = "...".')
            elif not key.strip() or not str(value).strip():
                raise self.file.error(keys, "A text cannot be empty. Remove the line to keep ours.")
            elif keys[0] == WORDS and re.search("[{}|]", f"{key}{value}"):
                raise self.file.error(keys, "A word cannot hold { } or |. Use [sentences].")
            else:
                yield keys, " ".join(str(value).split())


def _html(text: str) -> str:
    """Some sentences stand in an attribute, between double quotation marks."""
    return escape(text, quote=False).replace('"', "&quot;")
