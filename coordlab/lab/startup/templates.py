"""Changes to oTree's templates, and to how it reads a study's own."""

from functools import cache, partial
from pathlib import Path
from typing import Any

import otree
from otree import settings
from otree.templating import context, filters, ibis_loader, nodes
from otree.templating.template import Template

from coordlab.inputs.text_files import read_text
from coordlab.lab.otree_compat.reach import Original, TargetGone, replace, wrap
from coordlab.texts import language, rendering

OTREE_TEMPLATES = Path(otree.__file__).with_name("templates")

# The template, a piece of its text, and what takes the place of that piece.
FIXES = [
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
    # Plain links stream a file. The page's script would ask for it in one message.
    *(
        (
            "otree/ExportIndex.html",
            f'href="javascript:void(0)" class="download-link" id="{link}"',
            f'href="{{{{ row.{form}_url }}}}" id="{link}"',
        )
        for form, link in (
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
            raise TargetGone(f"the text {old} in oTree's {name}")
    wrap(ibis_loader, "load_from_disk", _load)
    replace(ibis_loader, "dirs", (*ibis_loader.dirs, rendering.TEMPLATES))
    nodes.register("say")(_SayNode)
    context.builtins["language"] = settings.LANGUAGE_CODE
    filters.register("show")(language.show)


def _load(original: Original, name: str, template_type: str) -> tuple[Template, Path]:
    """oTree would take every file for UTF-8, and print its byte-order mark."""
    path = ibis_loader.search_template(name)
    text = _source(path)
    for template, old, new in FIXES:
        if template == name:
            text = text.replace(old, new)
    return Template(text, name, template_type=template_type), path


def _source(path: Path) -> str:
    return read_text(path).replace("\r\n", "\n")


class _SayNode(nodes.Node):
    """`{{ say Groups of {group_size}. }}` is oTree's `trans` with blanks, which that lacks."""

    def process_token(self, token: Any) -> None:
        self.text = " ".join(token.text.split()[1:])

    def wrender(self, variables: Any) -> str:
        return language.translate(self.text, partial(variables.resolve, token=self.token))
