from otree.api import Bot

from . import Give, Shares


class PlayerBot(Bot):
    def play_round(self):
        yield Give, {"gift": 2}
        yield Shares
