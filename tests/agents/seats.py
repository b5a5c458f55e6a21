"""Rounds as one seat is shown them, for tests that take a learner through a history by hand."""

from itertools import cycle

from agents.games import Game, Terms
from agents.rounds import Round


def game_of(definition, players=2, feedback="", rounds=20):
    return Game.of(definition, players, feedback, terms=Terms(rounds=rounds))


def _play(game, own, others, heard, until=None):
    round, given = Round(game), {"action": cycle(others), "message": cycle(heard or [game.lowest])}
    while not round.complete:
        for seat in range(1, game.players + 1):
            if name := round.asked(seat):
                if (seat, name) == (game.seat, until):
                    return round
                theirs = seat != game.seat and name in given
                round.put(name, seat, next(given[name]) if theirs else own)
    round.settle()
    return round


def asked(game, stage="action", heard=()):
    """The question of a stage, after the others' messages."""
    return _play(game, game.lowest, [game.lowest], heard, stage).question(game.seat)


def ended(game, own, others, heard=()):
    """The result of a round. The others choose the given actions in turn."""
    return _play(game, own, others, heard).seen_by(game.seat)
