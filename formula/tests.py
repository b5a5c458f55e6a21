from collections.abc import Iterator
from typing import Any

from otree.api import Bot

import formula
from coordlab.lab import bots


class PlayerBot(Bot):
    def play_round(self) -> Iterator[Any]:
        yield from bots.play_round(self, formula)
