"""Why a screen could not be filled in."""

import re
from dataclasses import dataclass

from coordlab.texts.study import current_study
from coordlab.texts.wording_files import WordingError

# oTree gives these to the templates of a running session.
_OTREE_NAMES = {"C", "Constants", "form", "group", "participant", "player", "session", "subsession"}
_OTREE_TAGS = ("chat", "formfield", "formfields", "formfield_errors")


@dataclass(frozen=True)
class Failure:
    error: WordingError

    @property
    def name_from_the_server(self) -> str:
        """The missing name, if oTree or the study's own Python code may supply it. Otherwise ""."""
        of_the_engine = self.error.__context__
        if (tag := getattr(getattr(of_the_engine, "token", None), "keyword", "")) in _OTREE_TAGS:
            return tag
        messages = f"{of_the_engine} {getattr(of_the_engine, '__cause__', '')}"
        missing = re.search(r"Cannot resolve the variable '(\w+)", messages)
        apps = current_study().folder.glob("*/__init__.py")
        has_own_names = any(b"vars_for_template" in app.read_bytes() for app in apps)
        return missing[1] if missing and (has_own_names or missing[1] in _OTREE_NAMES) else ""
