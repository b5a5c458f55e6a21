from otree.api import Bot

from . import Stake


class PlayerBot(Bot):
    def play_round(self):
        yield Stake, {"stake": 2}
