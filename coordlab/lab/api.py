"""What a game's app imports, beside `otree.api`."""

from typing import Any

from coordlab.design import CEILING
from coordlab.lab.admin.routes import overview_vars
from coordlab.lab.startup.patches import install
from coordlab.lab.storage.models import LabGroup, LabPlayer, LabSubsession, StagesPlayer
from coordlab.lab.storage.state import lab
from coordlab.lab.web import pages
from coordlab.lab.web.paging import seat_view

# oTree fixes an app's rounds when it starts, so each app has this many and skips the unused ones.
MAX_ROUNDS = CEILING

__all__ = [
    "MAX_ROUNDS",
    "LabGroup",
    "LabPlayer",
    "LabSubsession",
    "StagesPlayer",
    "admin_report",
    "install",
    "pages",
    "seat_view",
]


def admin_report(subsession: Any) -> dict[str, Any]:
    return overview_vars(lab.store.opened(subsession.session.code))
