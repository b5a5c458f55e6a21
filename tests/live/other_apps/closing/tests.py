from otree.api import Bot, Submission

from . import Remark, Thanks


class PlayerBot(Bot):
    def play_round(self):
        yield Remark, {"remark": "none"}
        yield Submission(Thanks, check_html=False)
