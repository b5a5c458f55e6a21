"""Fills in the templates of participants' pages."""

import re
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache, partial
from types import SimpleNamespace
from typing import Any
from weakref import WeakSet

from coordlab.errors import InputError
from coordlab.texts import language
from coordlab.texts.offline_otree import Template
from coordlab.texts.study import TEMPLATES, Study, current_study
from coordlab.texts.wording import current_wording
from coordlab.texts.wording_tags import PLAIN_NAME
from coordlab.texts.wording_templates import WordedTemplates

# The variables by which the server tells a page about its seat and its connection.
_ABOUT_THE_SEAT = (
    "socket", "status", "stop_url", "guest", "last_page", "stand_ins", "missed_last_round",
    "refused_choice",
)  # fmt: skip

# The variables that hold the functions of the tag `value_of`. No text can spell these names.
CALCULATOR, PRINTER = "work out", "print out"

_prepared: WeakSet[Study] = WeakSet()
# The engine parses expressions with `ast`, which fails in Python 3.11 if two threads do so at once.
_one_at_a_time = threading.RLock()


def render(template: str, variables: Mapping[str, object]) -> str:
    """A page, or a piece of one, of the current study."""
    with _one_at_a_time:
        return load(template).render(dict(variables), strict_mode=True)


def load(template: str) -> Template:
    with _one_at_a_time:
        prepare(study := current_study())
        return study.module("otree.templating").ibis_loader.load(template)


def render_text(source: str, name: str, variables: Mapping[str, object]) -> str:
    """Fill in a template that is no file of its own. Its errors give it that `name`."""
    with _one_at_a_time:
        return _compiled(current_study(), source, name).render(dict(variables), strict_mode=True)


@lru_cache(256)
def _compiled(study: Study, source: str, name: str) -> Template:
    prepare(study)
    return study.module("otree.templating.template").Template(source, name)


def page_alone(template: str, variables: Mapping[str, object]) -> str:
    """A page's title and form, without the notices about the seat that surround them."""
    empty_form = SimpleNamespace(non_field_error=None, errors=False, field_names=[])
    page = render(template, dict.fromkeys(_ABOUT_THE_SEAT, "") | {"form": empty_form, **variables})
    return " ".join(re.findall(r"<h1.*?</h1>|<form.*?</form>", page, re.DOTALL))


def prepare(study: Study) -> None:
    """Give the study's template engine our templates, our two tags and the filter `show`."""
    if study in _prepared:
        return
    nodes = study.module("otree.templating.nodes")

    class Say(nodes.Node):  # type: ignore[name-defined]
        """`{{ say Groups of {group_size}. }}` is like oTree's `trans`, but it can have blanks."""

        def process_token(self, token: Any) -> None:
            self.text = " ".join(token.text.split()[1:])

        def wrender(self, variables: Any) -> str:
            return language.translate(self.text, partial(variables.resolve, token=self.token))

    class ValueOf(nodes.Node):  # type: ignore[name-defined]
        """What a placeholder becomes in a researcher's Markdown: a variable, or a formula."""

        def wrender(self, variables: Any) -> str:
            text = self.token.text.removeprefix("value_of").strip()
            if name := PLAIN_NAME.fullmatch(text):
                value = variables.resolve(name[1], self.token)
            else:
                value = variables[CALCULATOR](text, variables.get)
            if value is None or isinstance(value, Mapping) or callable(value):
                raise InputError(f"`{text}` has no value that can be printed in this design.")
            return variables[PRINTER](value)

    nodes.register("say")(Say)
    nodes.register("value_of")(ValueOf)
    study.module("otree.templating.filters").register("show")(language.show)
    for_all_templates = study.module("otree.templating.context").builtins
    for_all_templates["language"] = _Language(study).code  # the engine calls a method by itself
    loader = study.module("otree.templating").ibis_loader
    loader.dirs = (*loader.dirs, TEMPLATES)
    loader.load = WordedTemplates(study).load
    _prepared.add(study)


@dataclass(frozen=True)
class _Language:
    study: Study

    def code(self) -> str:
        """As LANGUAGE_CODE spells it. A session keeps the language that it was created in."""
        kept = current_wording().language
        if kept == self.study.language:
            return self.study.module("otree.settings").LANGUAGE_CODE
        return kept.lower().replace("_", "-")
