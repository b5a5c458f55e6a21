"""Corrects oTree's admin templates as they are read, and reads a study's own in any encoding."""

import sys
from functools import cache
from importlib import import_module
from pathlib import Path

import otree
from otree.templating.loader import FileLoader
from otree.templating.template import Template

from coordlab.inputs.text_files import read_text
from coordlab.lab.admin import create_page
from coordlab.lab.otree_compat.checksums import refusal
from coordlab.lab.otree_compat.patching import Original, wrap
from coordlab.lab.otree_compat.table import Patch
from coordlab.texts import rendering
from coordlab.texts.study import Study, serve

OTREE_TEMPLATES = Path(otree.__file__).with_name("templates")

# The template, a piece of its text, and what takes the place of that piece.
FIXES = [
    *create_page.TEMPLATE_FIXES,
    # oTree's templates do not escape what they print.
    ("otree/SessionPayments.html", '{{ p.label || "" }}', "{{ p.label|default('')|escape }}"),
    ("otree/Sessions.html", "{{ s.label }}", "{{ s.label|default('')|escape }}"),
    # Groups are sized by the design, so oTree would ask for a multiple of 1.
    (
        "otree/includes/CreateSessionForm.html",
        "Must be a multiple of {{ config.get_lcm() }}",
        "{{ if config.get_lcm() > 1 }}Must be a multiple of {{ config.get_lcm() }}.{{ endif }} "
        "{{ if 'agent_seats' in config }}Count the agents' seats too.{{ endif }} "
        "This config is made for {{ config.num_demo_participants }}.",
    ),
    (
        "otree/includes/CreateSessionForm.html",
        "append('<pre>' + data.traceback + '</pre>')",
        "append($('<pre>').text(data.traceback))",
    ),
    # A link sends a file piece by piece. The page's script would hold all of it in memory.
    *(
        (
            "otree/ExportIndex.html",
            f'href="javascript:void(0)" class="download-link" id="{link}"',
            f'href="{{{{ row.{kind}_url }}}}" id="{link}"',
        )
        for kind, link in (
            ("csv", "wide-csv"),
            ("excel", "wide-excel"),
            ("csv", "app-{{ row.app_name }}"),
            ("excel", "app-{{ row.app_name }}-excel"),
            ("csv", "app-{{ row.app_name }}-{{ row.function_name }}"),
            ("excel", "app-{{ row.app_name }}-{{ row.function_name }}-excel"),
        )
    ),
]


@cache
def install() -> None:
    for name, old, _ in FIXES:
        if not (OTREE_TEMPLATES / name).exists() or old not in _source(OTREE_TEMPLATES / name):
            sys.exit(refusal([f"The template {name} does not have the text {old}"]))
    wrap(Patch.READ_TEMPLATE, _load)
    serve(study := Study(import_module))
    rendering.prepare(study)


def _load(
    original: Original, loader: FileLoader, name: str, template_type: str
) -> tuple[Template, Path]:
    """oTree would read every file as UTF-8, and show a byte-order mark on the page."""
    path = loader.search_template(name)
    text = _source(path)
    for template, old, new in FIXES:
        if template == name:
            text = text.replace(old, new)
    return Template(text, name, template_type=template_type), path


def _source(path: Path) -> str:
    return read_text(path).replace("\r\n", "\n")
