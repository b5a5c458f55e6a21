"""Temporary: the old names, until each of their uses has been removed."""

import numpy as np

from agents import games, payoffs, referee, rounds
from agents.forms import battles, one_figure

ORDER_STATISTIC, BATTLE, MATRIX, FORMULA = range(4)
STATISTICS = ("minimum", "median", "maximum")
MESSAGES = ("none", "intent", "leader", "chat")
vars(games).update(
    ORDER_STATISTIC=0,
    BATTLE=1,
    MATRIX=2,
    MINIMUM=0,
    MEDIAN=1,
    MAXIMUM=2,
    SHOW_ALL=0,
    SHOW_STATISTIC=1,
    SHOW_NOTHING=2,
    NO_MESSAGES=0,
    INTENT=1,
    LEADER=2,
    CHAT=3,
    STATISTICS=STATISTICS,
    MESSAGES=MESSAGES,
    payoff=one_figure.payoff,
    favourite=battles.favourite,
    payoff_range=payoffs.payoff_range,
    decisive=lambda game, actions, without=-1: one_figure.decisive(
        game, np.array(actions, float), without
    ),
)
vars(rounds).update(
    PAYOFF_DECIMALS=payoffs.PAYOFF_DECIMALS, BELIEF_TOLERANCE=referee.BELIEF_TOLERANCE
)
Game = games.Game
Game.form = property(
    lambda g: ("min_effort", "battle_of_sexes", "matrix", "formula").index(g.payoffs.app)
)
Game.statistic = property(lambda g: STATISTICS.index(g.statistic_name))
Game.matrix = property(lambda g: getattr(g.payoffs, "matrix", np.zeros((2, 0, 0))))
Game.symmetric = property(lambda g: g.payoffs.symmetric)
Game.messages = property(lambda g: MESSAGES.index(g.structure.messages))
Game.feedback = property(
    lambda g: 2 if not g.structure.informs else int(g.structure.feedback.actions == "none")
)
from agents import agent

agent.Turn = rounds.speaks = games.placed_ = None
rounds.Settled = object
