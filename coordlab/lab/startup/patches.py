"""Changes to oTree's behaviour, made once as the apps are imported."""

import sys
import urllib.request
from functools import cache
from typing import Any

import otree.cli.prodserver1of2
import otree.database
from otree.database import sqlite_disk_conn

from coordlab.lab.admin import export_rows, monitor, new_sessions
from coordlab.lab.otree_compat.reach import Original, replace, wrap
from coordlab.lab.startup import overheads, prodserver, templates
from coordlab.lab.storage import lookups, migration, state
from coordlab.lab.web import door, earnings, escort, navigation, next_page, paging, way_out

_PARTS = (
    prodserver,
    overheads,
    templates,
    state,
    migration,
    new_sessions,
    door,
    navigation,
    next_page,
    paging,
    escort,
    earnings,
    way_out,
    monitor,
    export_rows,
)


@cache
def install() -> None:
    for part in _PARTS:
        part.install()
    wrap(otree.database.db, "get_or_404", _get_or_404)
    wrap(otree.cli.prodserver1of2, "run_uvicorn", _serve)
    # `otree test` would start from the real database's rows, and export them with its own.
    wrap(otree.database, "load_in_memory_db", lambda original: None)
    if "timeoutsubprocess" in sys.argv:
        _prepare_timeout_worker()
    # A field loses this attribute when it is inherited from a shared model. A message or a guess
    # has the design's range, where oTree's own would start at 0.
    replace(otree.database.OTreeColumn, "form_props", {"min": None})


def _prepare_timeout_worker() -> None:
    # It would hold SQLite's write lock while it calls the server.
    replace(sqlite_disk_conn, "isolation_level", None)
    # It asks for participants' pages, which must not count as their coming back.
    opener = urllib.request.build_opener()
    opener.addheaders.append((navigation.TIMEOUT_WORKER, "1"))
    urllib.request.install_opener(opener)


def _get_or_404(original: Original, model: Any, msg: str = "Not found", **keys: Any) -> Any:
    return lookups.find(model, **keys) or original(model, msg, **keys)


def _serve(original: Original, address: str, port: int, *, is_devserver: bool) -> None:
    # oTree builds its routes from the apps, so the server can be imported only after them.
    from coordlab.lab.startup import server

    server.prepare(address, port, is_devserver)
    original(address, port, is_devserver=is_devserver)
