"""What a game's app imports, beside `otree.api`."""

from typing import Any

from coordlab.design import CEILING
from coordlab.lab import exports, pages
from coordlab.lab.internals.admin import overview_vars
from coordlab.lab.internals.paging import seat_view
from coordlab.lab.internals.patches import install
from coordlab.lab.internals.state import lab
from coordlab.lab.models import LabGroup, LabPlayer, LabSubsession

# oTree fixes an app's rounds when it starts, so each app has this many and skips the unused ones.
MAX_ROUNDS = CEILING

__all__ = [
    "MAX_ROUNDS",
    "LabGroup",
    "LabPlayer",
    "LabSubsession",
    "admin_report",
    "exports",
    "install",
    "pages",
    "seat_view",
]


def admin_report(subsession: Any) -> dict[str, Any]:
    return overview_vars(lab.store.opened(subsession.session.code))
