"""Makes a template engine take a study's templates from the wording that is in use."""

import logging
from collections.abc import Callable
from copy import copy
from dataclasses import replace
from typing import Any

from coordlab.texts.study import TEMPLATES, Study
from coordlab.texts.wording import Wording, current_wording, our_templates_checksum, worded

_MOST_SETS = 16  # of compiled templates that are held in memory

logger = logging.getLogger("coordlab")


class WordedTemplates:
    """Its `load` takes the place of the loader's own."""

    def __init__(self, study: Study) -> None:
        self._loader = study.module("otree.templating").ibis_loader
        self._compile = study.module("otree.templating.template").Template
        self._failure = study.module("otree.templating.errors").TemplateError
        # `extends` binds a template to its parent as it is compiled. So wordings can share
        # compiled templates only if all of their sources are the same.
        self._sets: dict[object, tuple[Any, dict[str, Any]]] = {}

    def load(self, name: str, template_type: str | None = None) -> Any:
        wording, from_disk = current_wording(), type(self._loader).load
        if not wording.templates:
            return from_disk(self._loader, name, template_type)
        loader, kept = self._set_for(wording)
        if name not in wording.templates:
            template = from_disk(loader, name, template_type)
        elif not (template := kept.get(name)):
            path = wording.templates[name]
            known_as = path if name.startswith("wording/") else name
            template = kept[name] = self._compile(wording.text(path), known_as, template_type)
        return _Mendable(template, self._failure, lambda: self.load(name, template_type))

    def _set_for(self, wording: Wording) -> tuple[Any, dict[str, Any]]:
        """A loader for the templates on disk, and those of the wording that are compiled so far."""
        is_current = wording.release == our_templates_checksum()
        key = is_current, *((name, wording.files[path]) for name, path in wording.templates.items())
        if key not in self._sets:
            loader = copy(self._loader)
            # A copy that is put into _templates/ later must not take the place of our template.
            loader.dirs, loader.cache = (TEMPLATES,) * is_current + loader.dirs, {}
            if len(self._sets) == _MOST_SETS:
                del self._sets[next(iter(self._sets))]
            self._sets[key] = loader, {}
        return self._sets[key]


class _Mendable:
    """A template that fails would stop its session for good, since the session keeps it.

    So a page that fails is tried once more with the study's present templates, which the
    researcher can correct.
    """

    def __init__(self, template: Any, failure: type[Exception], load: Callable[[], Any]) -> None:
        self._template, self._failure, self._load = template, failure, load
        self.root_node = template.root_node

    def render(self, *variables: object, **options: object) -> str:
        try:
            return self._template.render(*variables, **options)
        except self._failure as error:
            if not current_wording().is_stored:
                raise
            logger.warning("A template that a session kept has failed: %s", error)
            with worded(replace(current_wording(), release="", is_stored=False)):
                return self._load().render(*variables, **options)
