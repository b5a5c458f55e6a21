"""Fills in the templates of participants' pages."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from otree.templating import ibis_loader

TEMPLATES = Path(__file__).with_name("templates")


def render(template: str, variables: Mapping[str, Any]) -> str:
    """Any page or part of one, from a study's folder once the app has been imported."""
    return ibis_loader.load(template).render(dict(variables), strict_mode=True)


def page_alone(template: str, variables: Mapping[str, Any]) -> str:
    """A page's title and form, without the notices about the seat that surround them."""
    from otree.views.abstract import MockForm

    live = "socket status stop_url guest last_page stand_ins missed_last_round refused_choice"
    page = render(template, dict.fromkeys(live.split(), "") | {"form": MockForm(), **variables})
    return " ".join(re.findall(r"<h1.*?</h1>|<form.*?</form>", page, re.DOTALL))
