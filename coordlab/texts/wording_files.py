"""The text of a wording file as Word or Notepad may have saved it, and the errors in such files."""

import json
import re
import tomllib
from collections.abc import Callable
from typing import Any

from coordlab.errors import InputError

_STRAIGHT = str.maketrans("“”„‘’‚\xa0\u202f", "\"\"\"'''  ")
_PLACEHOLDER = re.compile(r"\{\{(?!\s*say\s).*?\}\}", re.DOTALL)

# What may follow a string in TOML. A quotation mark before anything else belongs to the text.
_AFTER_STRING = r"""(?=[^\S\n]*(?:$|[#=\]}]|,\s*(?:$|[\]#"“”„'‘’‚\d]|[\w-]+\s*=)))"""
_TOML_PIECE = re.compile(
    rf"""
    (?P<right>\#.*|"{{3}}[\s\S]*?"{{3}}|'{{3}}[\s\S]*?'{{3}}
        |(?:"(?:[^"\\\n]|\\.)*"|'[^'\n]*'){_AFTER_STRING})
    |["“”„]{{3}}(?P<long>[\s\S]*?)["“”„]{{3}}{_AFTER_STRING}
    |["“”„](?P<double>.*?)["“”„]{_AFTER_STRING}
    |['‘’‚](?P<single>.*?)['‘’‚]{_AFTER_STRING}
    |(?P<space>[\xa0\u202f])|(?P<minus>[–−])
    """,
    re.VERBOSE | re.MULTILINE,
)


class WordingError(InputError):
    """A mistake in one of a study's texts. `line` is 0 if it concerns the whole file."""

    def __init__(self, file: str, line: int, problem: str) -> None:
        super().__init__(file, line, problem)
        self.file, self.line, self.problem = file, line, problem

    def __str__(self) -> str:
        place = f"{self.file}, line {self.line}" if self.line else self.file
        return f"{place}: {self.problem}"


def straightened(text: str) -> str:
    """The text with plain quotation marks and plain spaces."""
    return text.translate(_STRAIGHT)


def with_plain_placeholders(text: str) -> str:
    """Word curls the quotation marks in `{{ if role == 'Worker' }}`, as it does everywhere."""
    return _PLACEHOLDER.sub(lambda found: straightened(found[0]), text)


def line_of(text: str, piece: str) -> int:
    """The first line that holds `piece`, or 0."""
    return text.count("\n", 0, text.index(piece)) + 1 if piece in text else 0


class TomlFile:
    """A TOML file of the wording, which can say on which line a key stands."""

    def __init__(self, name: str, text: str) -> None:
        self.name, self._text = name, text
        try:
            self.tables: dict[str, Any] = tomllib.loads(text)
        except tomllib.TOMLDecodeError:
            self._text = _TOML_PIECE.sub(_as_typed_plainly, text)
            self.tables = self._parsed()

    def error(self, keys: tuple[str | int, ...], problem: str) -> WordingError:
        return WordingError(self.name, self.line(keys), problem)

    def line(self, keys: tuple[str | int, ...]) -> int:
        """The line of a key or, if the file lacks it, of the nearest table that would hold it."""
        while keys and not _holds(self.tables, keys):
            keys = keys[:-1]
        return self._first_line(lambda tables: _holds(tables, keys)) if keys else 0

    def _first_line(self, is_there: Callable[[dict[str, Any]], bool]) -> int:
        """tomllib gives no positions, so we read one more line at a time until the key is there."""
        lines, complete = self._text.split("\n"), 0
        for count in range(1, len(lines) + 1):
            try:
                if is_there(tomllib.loads("\n".join(lines[:count]))):
                    break
                complete = count
            except tomllib.TOMLDecodeError:
                continue  # within a value of several lines
        return complete + 1

    def _parsed(self) -> dict[str, Any]:
        try:
            return tomllib.loads(self._text)
        except tomllib.TOMLDecodeError as error:
            place = re.search(r"at line (\d+)", str(error))
            line = int(place[1]) if place else self._text.rstrip().count("\n") + 1
            raise WordingError(
                self.name,
                line,
                f"This is not valid TOML: {str(error).partition(' (at ')[0]}. Write each key once, "
                'words in quotation marks and decimals with a point: text = "...", answer = 0.5.',
            ) from None


def _as_typed_plainly(piece: re.Match[str]) -> str:
    kind = piece.lastgroup or ""
    if kind in ("long", "double", "single"):
        return f'"""{piece[kind]}"""' if kind == "long" else _quoted(piece[kind])
    return {"space": " ", "minus": "-"}.get(kind, piece[0])


def _quoted(text: str) -> str:
    return json.dumps(re.sub(r'\\(["“”])', r"\1", text), ensure_ascii=False)


def _holds(tables: Any, keys: tuple[str | int, ...]) -> bool:
    try:
        for key in keys:
            if not isinstance(tables, dict | list):
                return False
            tables = tables[key]  # type: ignore[index]
    except (KeyError, IndexError, TypeError):
        return False
    return True
