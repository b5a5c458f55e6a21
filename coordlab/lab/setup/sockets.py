"""How many participants' connections the operating system lets one server hold."""

import sys

from coordlab.errors import InputError

# A person's page holds one websocket, and their browser keeps a connection or two for requests.
_SOCKETS_PER_PERSON = 3
_KEPT_FOR_THE_SERVER = 32  # for its own files, the database and the experimenter's pages
# On Windows, uvicorn watches its sockets with `select`, which fails beyond this many.
_WINDOWS_LIMIT = 512
# A Mac starts a program with a limit of 256 open files, and allows at most this many.
_WANTED_OPEN_FILES = 10_240


def raise_limit() -> int:
    """Raise this process's limit on open sockets as far as is useful, and return it."""
    if sys.platform == "win32":
        return _WINDOWS_LIMIT
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    allowed = (
        _WANTED_OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, _WANTED_OPEN_FILES)
    )
    if 0 <= soft < allowed:
        resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))
    return allowed


def make_space_for(people: int) -> None:
    """Refuse a session whose people could not all be connected, before anyone has come."""
    most = (raise_limit() - _KEPT_FOR_THE_SERVER) // _SOCKETS_PER_PERSON
    if people > most:
        cure = "raise the system's limit on open files (ulimit -Hn)"
        if sys.platform == "win32":
            cure = "run the server on Linux or Heroku"
        raise InputError(
            f"This computer lets the server connect at most {most} people at once, and the session "
            f"has {people}. Run smaller sessions one after another, or {cure}."
        )
