from otree.api import Bot, Submission

from . import Talk


class PlayerBot(Bot):
    def play_round(self):
        yield Submission(Talk, check_html=False)
