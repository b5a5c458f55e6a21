"""A session's words for the experimenter: on sheets for printing, and as the files themselves."""

import re

from coordlab.engine.setups import Setup
from coordlab.lab.storage.game_rows import GameRows
from coordlab.lab.storage.stored import Stored
from coordlab.lab.storage.wording_rows import zipped
from coordlab.texts.handout import handout
from coordlab.texts.study import current_study
from coordlab.texts.wording import worded

_STYLE = re.compile(r'<link data-lab rel="stylesheet" href="/static/([\w/.-]+)">')
_NOT_IN_A_NAME = re.compile(r"[^\w -]")
_SCRIPT = re.compile(r"<script data-lab [^>]*></script>")


def printed(stored: Stored, game: GameRows, setup: Setup) -> str:
    with worded(setup.wording):
        of_session = stored.live.setups[setup.arm][0].wording
        return handout(game.app.Texts, setup.design, stored.currency, of_session)


def archive(stored: Stored) -> bytes:
    """A zip file of the texts and pictures that the session kept, and its printed instructions."""
    files: dict[str, bytes] = {}
    setups = [(game, setup) for game in stored.games for setup in game.setups]
    for game, setup in setups:
        folder = f"{game.app.__name__}/" if len(stored.games) > 1 else ""
        if len(game.setups) > 1:
            folder += f"{setup.arm + 1} {_NOT_IN_A_NAME.sub('_', setup.design.treatment)}/"
        sheets = _STYLE.sub(_style_itself, _SCRIPT.sub("", printed(stored, game, setup)))
        own = {**setup.wording.files, "printed instructions.html": sheets.encode()}
        files |= {folder + name: content for name, content in own.items()}
    return zipped(files)


def _style_itself(link: re.Match[str]) -> str:
    """The printed instructions must open without the server."""
    path = current_study().folder / "_static" / link[1]
    return f"<style>{path.read_text('utf-8')}</style>" if path.exists() else ""
