"""What participants are told, as HTML made from a design alone. It needs no server or session."""

from decimal import Decimal
from importlib import import_module
from typing import Any

from otree.templating import ibis_loader

from coordlab.design import Design
from coordlab.lab.language import Money


def facts(design: Design, currency: str = "") -> dict[str, Any]:
    """The settings that texts may name as {blanks}. The seed stays secret."""
    settings = dict(design) | {
        "seed": None,
        "periods": design.periods,
        "people": design.participants - design.agent_seats,
        "tables": len(set(design.costs)),
        "one_unit": Decimal(1),
    }
    return {
        name: Money(value, currency) if isinstance(value, Decimal) else value
        for name, value in settings.items()
    }


def render(template: str, design: Design, currency: str = "", **variables: Any) -> str:
    """A template such as "wording/consent.html", with the variables of the instructions."""
    texts = import_module(f"{design.game}.texts")
    known = facts(design, currency) | texts.instructions(design)
    return ibis_loader.load(template).render(known | variables, strict_mode=True)


def instructions(design: Design, currency: str = "") -> str:
    return render(f"{design.game}/rules.html", design, currency)
