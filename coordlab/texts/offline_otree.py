"""oTree's template engine, for use where no server runs.

A study's templates are written for this engine, so no other can fill them in. Importing it in the
usual way would start a whole oTree project, with a database, and only one in a process. So its
modules are loaded privately, with stand-ins for the few that belong to the server.
"""

import json
from collections.abc import Callable, Mapping
from importlib.metadata import distribution
from pathlib import Path
from typing import Protocol

from coordlab.inputs.text_files import read_text
from coordlab.texts.private_modules import PrivateModules

_OTREE = Path(str(distribution("otree").locate_file("otree")))


class Template(Protocol):
    def render(self, variables: dict[str, object], *, strict_mode: bool) -> str: ...


def offline_otree(
    study: Path, settings: Mapping[str, object], translate: Callable[[str], str]
) -> PrivateModules:
    """oTree's modules as the study's `settings` configure them, and the modules of its apps."""
    apps = {path.parent.name: path.parent for path in study.glob("*/texts.py")}
    modules = PrivateModules(apps | {"otree": _OTREE})
    stand_ins: dict[str, Mapping[str, object]] = {
        "settings": settings,
        "otree.chat": {"chat_template_tag": None},
        "otree.common": {"CSRF_TOKEN_NAME": "csrftoken", "FULL_DECIMAL_PLACES": object()},
        "otree.common2": {"url_of_static_file": "/static/{}".format, "json_dumps": json.dumps},
        "otree.forms.fields": {"CheckboxField": None},
        "otree.templating": {"ibis_loader": _Loader(study, modules)},
    }
    for name, contents in stand_ins.items():
        modules.stand_in(name, contents)
    currency = modules.load("otree.currency").Currency
    modules.stand_in("otree.api", {"Currency": currency, "cu": currency})
    vars(modules.load("otree.templating.nodes"))["gettext"] = translate  # for {{ trans }}
    return modules


class _Loader:
    """It looks where the server looks, and reads a file in whatever encoding it was saved."""

    def __init__(self, study: Path, modules: PrivateModules) -> None:
        self.dirs = (study, study / "_templates", _OTREE / "templates")
        self._modules = modules
        self.cache: dict[str, Template] = {}

    def load(self, name: str, template_type: str | None = None) -> Template:
        if name not in self.cache:
            path = next((folder / name for folder in self.dirs if (folder / name).is_file()), None)
            if path is None:
                errors = self._modules.load("otree.templating.errors")
                raise errors.TemplateLoadError(f"There is no template {name}.")
            source = read_text(path).replace("\r\n", "\n")
            template = self._modules.load("otree.templating.template").Template(source, name)
            self.cache[name] = template
        return self.cache[name]
