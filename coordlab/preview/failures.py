"""Why a screen could not be filled in."""

import re
from dataclasses import dataclass
from typing import Self

from coordlab.texts.study import current_study
from coordlab.texts.wording_files import WordingError

# oTree gives these to the templates of a running session.
_OTREE_NAMES = {"C", "Constants", "form", "group", "participant", "player", "session", "subsession"}
_FORM_TAGS = ("formfield", "formfields", "formfield_errors", "chat")


@dataclass(frozen=True)
class Failure:
    file: str
    line: int
    problem: str
    name: str  # that the template uses and cannot see, if that is the problem

    @classmethod
    def of(cls, error: Exception, template: str) -> Self:
        """`error` comes from oTree's engine, as it filled in `template`."""
        # An error in an included template is wrapped in one for each template around it.
        while hasattr(error.__cause__, "token") and isinstance(error.__cause__, Exception):
            error = error.__cause__
        place = getattr(error, "token", error)
        file = getattr(place, "template_id", template)
        if (current_study().folder / "_templates" / file).exists():
            file = f"_templates/{file}"
        problem = str(error.__cause__ or getattr(error, "msg", error)).rstrip(".") + "."
        unknown = re.match(r"Cannot resolve the variable '(\w+)", problem)
        name = "form" if getattr(place, "keyword", "") in _FORM_TAGS else unknown and unknown[1]
        return cls(file, getattr(place, "line_number", 0), problem, name or "")

    @property
    def needs_a_server(self) -> bool:
        """Whether the name may be one that oTree, or the study's own Python code, supplies."""
        apps = current_study().folder.glob("*/__init__.py")
        has_own_names = any(b"vars_for_template" in app.read_bytes() for app in apps)
        return self.name in _OTREE_NAMES or (bool(self.name) and has_own_names)

    def as_error(self) -> WordingError:
        return WordingError(self.file, self.line, self.problem)

    def __str__(self) -> str:
        if self.needs_a_server:
            return f"{self.file} uses {self.name}, which only a running session has."
        return str(self.as_error())
