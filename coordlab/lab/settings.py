"""The oTree settings that keep a session's data safe and private. `settings.py` imports them."""

import os
import sys

from coordlab.errors import InputError
from coordlab.lab.otree_compat import checksums
from coordlab.lab.setup import credentials, sockets
from coordlab.scaffold.record import require_upgraded
from coordlab.texts.catalogues import compile_catalogues

__all__ = [
    "ADMIN_PASSWORD",
    "ADMIN_USERNAME",
    "AUTH_LEVEL",
    "DEBUG",
    "SECRET_KEY",
    "SESSION_CONFIG_DEFAULTS",
    "USE_POINTS",
]

_command = sys.argv[1] if len(sys.argv) > 1 else ""

# devserver would hold the database in memory until a clean exit, and ignore DATABASE_URL.
if _command == "devserver_inner":
    os.environ.pop("OTREE_IN_MEMORY", None)

if "server" in _command:
    sockets.raise_limit()

if _changes := list(checksums.changed()):
    sys.exit(checksums.refusal(_changes))

try:
    require_upgraded()
    SECRETS = credentials.load(create="server" in _command or _command == "webandworkers")
    compile_catalogues()
except InputError as error:
    sys.exit(str(error))
os.environ[credentials.REST_KEY] = SECRETS[credentials.REST_KEY].value

ADMIN_USERNAME = "admin"
ADMIN_PASSWORD = SECRETS[credentials.PASSWORD].value
SECRET_KEY = credentials.derived("cookies", (secret.value for secret in SECRETS.values()))
AUTH_LEVEL = "STUDY"  # DEMO opens a real session's data to anyone who knows its code
DEBUG = False  # the debug panel would show participants values that the design hides from them

# The games score points of their own, and add the money for them to `participant.payoff`.
USE_POINTS = False
SESSION_CONFIG_DEFAULTS = {"real_world_currency_per_point": 1.0, "participation_fee": 0.0}
