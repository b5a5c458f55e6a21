"""Separates a design's settings from the other keys of a session config."""

from collections.abc import Mapping
from difflib import SequenceMatcher

from coordlab.errors import InputError
from coordlab.games import reserved_keys
from coordlab.inputs.spelling import PARAMETER_PREFIX

_NEARLY = 0.85  # how similar a key must be to a setting's name, from 0 to 1


def split_settings(
    config: Mapping[str, object], game: str
) -> tuple[dict[str, object], dict[str, object]]:
    """Return the settings and the other keys. Refuse a key that looks like a mistyped setting."""
    settings = reserved_keys(game)
    if "parameters" in settings:
        settings |= {key for key in config if key.startswith(PARAMETER_PREFIX)}
    ours = {key: value for key, value in config.items() if key in settings}
    rest = {key: value for key, value in config.items() if key not in ours}
    for key in rest:
        if meant := next((name for name in settings if _nearly(key, name)), None):
            raise InputError(
                f"Unknown setting {key!r}. Did you mean {meant}? "
                "If it is a key of your own, give it a name that is less alike."
            )
    return ours, rest


def _nearly(key: str, name: str) -> bool:
    key = key.strip().lower()
    if len(name) <= 3:
        return False
    return sorted(key) == sorted(name) or SequenceMatcher(None, key, name).ratio() >= _NEARLY
