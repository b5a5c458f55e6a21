"""The admin password and the REST key: from the environment, or made once and kept in a file."""

import hashlib
import os
import secrets
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from coordlab.errors import InputError

SECRETS_FILE = Path(".secrets.env")  # `otree zip` leaves out names with this ending
PASSWORD, REST_KEY = "OTREE_ADMIN_PASSWORD", "OTREE_REST_KEY"


class Secret(NamedTuple):
    value: str
    from_file: bool  # or else from the environment


def load(create: bool) -> dict[str, Secret]:
    """Return both secrets by name. A missing one is made, and is saved only with `create`."""
    found = {name: os.environ.get(name, "") for name in (PASSWORD, REST_KEY)}
    if all(found.values()):
        return {name: Secret(value, False) for name, value in found.items()}
    kept = {name: secrets.token_urlsafe(18) for name in found}
    if SECRETS_FILE.exists():
        kept = _read()
    elif create:
        with open(SECRETS_FILE, "x", opener=lambda path, mode: os.open(path, mode, 0o600)) as file:
            file.writelines(f'{name}="{value}"\n' for name, value in kept.items())
    return {name: Secret(found[name] or kept[name], not found[name]) for name in found}


def derived(purpose: str, values: Iterable[str]) -> str:
    """Return a further secret, which changes only when `values` change."""
    return hashlib.sha256("\n".join([purpose, *values]).encode()).hexdigest()[:32]


def _read() -> dict[str, str]:
    try:
        kept = tomllib.loads(SECRETS_FILE.read_text("utf-8-sig"))
    except ValueError:
        kept = {}
    if not all(isinstance(kept.get(name), str) and kept[name] for name in (PASSWORD, REST_KEY)):
        raise InputError(
            f'{SECRETS_FILE} needs the lines {PASSWORD}="..." and {REST_KEY}="...". '
            "Correct it, or delete it to get new secrets."
        )
    return kept
