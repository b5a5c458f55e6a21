"""The {{ tags }} in a study's texts: the names that they use, and errors in plain words."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from agents.spelling import meant
from coordlab.errors import InputError
from coordlab.texts.study import current_study
from coordlab.texts.wording import current_wording
from coordlab.texts.wording_files import WordingError

# What would tell participants their treatment, let them work out a draw, or let them claim their
# pay without taking part.
SECRET = ("seed", "treatment", "treatments", "completion_url", "declined_url")
BRANCHES = ("if", "elif", "else", "endif", "for", "empty", "endfor", "with", "endwith")
TAG = re.compile(r"\{#.*?#\}|\{[{%](.*?)[%}]\}", re.DOTALL)
PLAIN_NAME = re.compile(r"([^\W\d][\w.]*)(?:\s*\|\s*(?:show|escape|safe))*")

_QUOTED = r"'[^']*'|\"[^\"]*\""
_NAME = re.compile(rf"{_QUOTED}|[|.]\s*\w+|\b([^\W\d]\w*)")
_OF_THE_ENGINE = {
    *BRANCHES, "and", "or", "not", "in", "True", "False", "None", "range", "forloop", "is_defined",
    "language",
}  # fmt: skip


@dataclass(frozen=True)
class Tag:
    line: int
    text: str

    @property
    def keyword(self) -> str:
        return next(iter(self.text.split()), "")

    @property
    def is_test(self) -> bool:
        return self.keyword in ("if", "elif")

    @property
    def names(self) -> list[str]:
        """The variables that it uses. A formula's names are checked when it is worked out."""
        if self.keyword == "say":
            return re.findall(r"\{(\w+)", self.text)
        if self.keyword in BRANCHES or PLAIN_NAME.fullmatch(self.text):
            return [name for name in _NAME.findall(self.text) if name not in {"", *_OF_THE_ENGINE}]
        return []

    @property
    def new_names(self) -> list[str]:
        """The variables that a `for` or a `with` brings in."""
        found = re.match(r"for\s(.*?)\sin\s|with\s(.*?)=", self.text, re.DOTALL)
        return re.findall(r"\w+", found[1] or found[2]) if found else []

    def compared_with(self, name: str) -> list[str]:
        """The values in tests such as `role == 'Worker'` and `role in ['A', 'B']`."""
        values = rf"{_QUOTED}|\d+"
        tests = re.findall(
            rf"\b{name}\s+(?:==|!=|(?:not )?in)\s+({values}|[\[(].*?[\])])", self.text
        )
        return [value.strip("'\"") for test in tests for value in re.findall(values, test)]


def tags_in(source: str) -> list[Tag]:
    found = (tag for tag in TAG.finditer(source) if tag[1] is not None)
    return [Tag(source.count("\n", 0, tag.start()) + 1, tag[1].strip()) for tag in found]


def unknown_names(source: str, known: Collection[str]) -> Iterator[tuple[int, str]]:
    """The line and the problem of each name that the text cannot see, in any of its branches."""
    tags = tags_in(source)
    own = {name for tag in tags for name in tag.new_names}
    own.update(re.findall(r"is_defined\(['\"](\w+)", source))
    for tag in tags:
        for name in tag.names:
            if name not in known and name not in own:
                is_compared = re.search(rf"[=!]=\s*{name}\b", tag.text)
                advice = f" A word needs quotation marks: '{name}'." if is_compared else ""
                yield tag.line, why_unknown(name, known) + advice


def why_unknown(name: str, known: Collection[str] = ()) -> str:
    if name in ("treatment", "treatments", "session"):
        return (
            f"This text cannot see `{name}`. To give a treatment its own words, write "
            'wording = "NAME" in that treatment, and put its texts in wording/NAME/. '
            "A shared text can test {{ if wording == 'NAME' }}."
        )
    if name in ("true", "false"):
        return "Test a yes-or-no setting as in {{ if beliefs }} or {{ if not beliefs }}."
    if name in SECRET:
        return f"`{name}` is secret, so no text for participants can use it."
    return f"This text cannot see any `{name}`.{_suggestion(name, known)}"


def _suggestion(name: str, known: Collection[str]) -> str:
    if close := meant(name, known):
        return f" Did you mean `{close}`?"
    return " It can use the design's settings and parameters."


@contextmanager
def located_errors(known: Collection[str] = ()) -> Iterator[None]:
    """Turn an error of the template engine into a `WordingError`."""
    errors = current_study().module("otree.templating.errors")
    try:
        yield
    except (errors.ErrorWithToken, errors.TemplateLexingError) as error:
        if isinstance(error.__cause__, WordingError):
            raise error.__cause__ from None
        place = getattr(error, "token", None) or error
        name = getattr(place, "template_id", "")
        file = current_wording().templates.get(name, name)
        raise WordingError(file, getattr(place, "line_number", 0), _plainly(error, known)) from None


def _plainly(error: Exception, known: Collection[str]) -> str:
    cause = error.__cause__ or error
    if isinstance(cause, InputError):
        return str(cause)
    message = getattr(cause, "msg", "") or getattr(error, "msg", "")
    if missing := re.match("Cannot resolve the variable '(.*)'", message):
        return why_unknown(missing[1], known)
    if message.startswith("Unclosed instruction"):
        return "A {{ opens here, and no }} closes it."
    tag = getattr(error, "token", None)
    reason = "" if cause is error or hasattr(cause, "msg") else f" ({cause})"
    return (f"{{{{ {tag.text} }}}} cannot be used. " if tag else "") + message + reason
