"""Researchers' classes that misbehave. Each notes what it is asked in asked.txt."""

import os
import threading
import time


class Unruly:
    """Plays the number of times that it has been asked."""

    def __init__(self, game, trouble="", step="choose", at=2, pause=0, holds_a_lock=False):
        self.trouble, self.when, self.pause, self.asked = trouble, (step, at), pause, 0
        self.lock = threading.Lock() if holds_a_lock else None
        self._act("create", 2)

    def choose(self, game, rng):
        with open("asked.txt", "a") as notes:
            print(game.round, os.getpid(), file=notes)
        print("Thinking aloud")
        time.sleep(self.pause)
        self.asked += 1
        return self._act("choose", game.round) or min(self.asked, 7)

    def learn(self, game, own, others):
        self._act("learn", game.round)

    def _act(self, step, round):
        if (step, round) != self.when:
            return None
        while self.trouble == "loop" and not os.path.exists("go_on"):
            time.sleep(0.01)
        if self.trouble == "exit":
            os._exit(3)
        return 1 / 0 if self.trouble == "raise" else self.trouble == "cheat" and 99
