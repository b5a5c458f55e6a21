"""A game's actions as cells: the whole numbers, or even steps through a continuous range."""

from agents.games import Game, to_unit
from agents.kernels import kernel

CONTINUOUS_CELLS = 21


@kernel
def cell_count(game: Game) -> int:
    return game.levels if game.levels else CONTINUOUS_CELLS


@kernel
def cell_at(game: Game, point: float) -> int:
    """The cell nearest to a point of [0, 1]. Halfway goes up."""
    return int(point * (cell_count(game) - 1) + 0.5)


@kernel
def cell_of(game: Game, action: float) -> int:
    return cell_at(game, to_unit(game, action))


@kernel
def action_in(game: Game, cell: int) -> float:
    step = (game.highest - game.lowest) / (cell_count(game) - 1)
    return min(game.lowest + cell * step, game.highest)
