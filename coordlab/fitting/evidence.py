"""What the calibration of `humanlike` found. It wrote this to evidence.json."""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from coordlab.design import Design
from coordlab.loading.designs import load_design

FILE = Path(__file__).with_name("evidence.json")
# The kinds of outcome on which the agents' errors were measured.
FIRST_MOVE, LATE_PLAY, MATCHING_MOVES = "first moves", "late play", "matching moves"
PAYOFF = "payoffs"


@cache
def evidence() -> dict[str, Any]:
    return json.loads(FILE.read_text(encoding="utf-8"))


def design_of(settings: Mapping[str, Any]) -> Design:
    """The design of a study, from the keys of a design file."""
    own = dict(settings)
    return load_design(own.pop("preset", None) or own.pop("game"), **own)
