"""Makes the changes of `otree_compat/table.py`, once, when the first game's app is imported."""

import sys
import urllib.request
from functools import cache

from otree.cli import prodserver1of2

from coordlab.lab.admin import export_rows, monitor, new_sessions
from coordlab.lab.otree_compat.patching import Original, replace, wrap
from coordlab.lab.otree_compat.table import Patch
from coordlab.lab.startup import templates
from coordlab.lab.startup.server import LabServer
from coordlab.lab.storage import lookups, migration, state
from coordlab.lab.web import door, earnings, escort, navigation, paging, way_out

_MODULES = (
    templates,
    state,
    lookups,
    migration,
    new_sessions,
    door,
    navigation,
    paging,
    escort,
    earnings,
    way_out,
    monitor,
    export_rows,
)


@cache
def install() -> None:
    for module in _MODULES:
        module.install()
    replace(Patch.SERVER, LabServer)
    wrap(Patch.PRODSERVER, _serve_without_worker)
    replace(Patch.LOAD_INTO_MEMORY, lambda: None)
    replace(Patch.HIDE_SQL_VALUES, True)
    if "timeoutsubprocess" in sys.argv:
        _prepare_timeout_worker()


def _serve_without_worker(
    original: Original, command: prodserver1of2.Command, addrport: str | None = None
) -> None:
    """`LabServer` starts the timeout worker once it is serving, and stops it again."""
    prodserver1of2.run_asgi_server(*prodserver1of2.get_addr_port(addrport))


def _prepare_timeout_worker() -> None:
    replace(Patch.WORKER_TRANSACTIONS, None)
    # The worker asks for participants' pages. That must not count as their coming back.
    opener = urllib.request.build_opener()
    opener.addheaders.append((navigation.TIMEOUT_WORKER, "1"))
    urllib.request.install_opener(opener)
