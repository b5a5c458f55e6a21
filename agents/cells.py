"""A question's answers as cells, counted from 0, and as points of [0, 1]."""

from agents.games import Game
from agents.kernels import kernel, unsigned
from agents.randomness import Stream, integer, uniform


@kernel
def cell_count(game: Game) -> int:
    return len(game.options.cells)


@kernel
def action_in(game: Game, cell: int) -> float:
    return float(game.options.cells[unsigned(cell)])


@kernel
def to_unit(game: Game, action: float) -> float:
    options = game.options
    return (action - options.lowest) / (options.highest - options.lowest)


@kernel
def from_unit(game: Game, point: float) -> float:
    options = game.options
    return options.lowest + point * (options.highest - options.lowest)


@kernel
def cell_at(game: Game, point: float) -> int:
    """The cell nearest to a point of [0, 1]. Halfway goes up."""
    cells = game.options.cells
    if game.options.evenly:
        return int(point * (len(cells) - 1) + 0.5)
    action, cell = from_unit(game, point), 0
    while cell + 1 < len(cells) and cells[cell + 1] - action <= action - cells[cell]:
        cell += 1
    return cell


@kernel
def cell_of(game: Game, action: float) -> int:
    return cell_at(game, to_unit(game, action))


@kernel
def nearest_action(game: Game, point: float) -> float:
    """The legal answer nearest to a point of [0, 1]."""
    if game.options.levels:
        return action_in(game, cell_at(game, point))
    return min(from_unit(game, point), game.options.highest)


@kernel
def nearest_to(game: Game, number: float) -> float:
    """The legal answer nearest to any number."""
    within = min(max(number, game.options.lowest), game.options.highest)
    return action_in(game, cell_of(game, within)) if game.options.levels > 1 else within


@kernel
def any_action(game: Game, stream: Stream) -> float:
    if game.options.levels:
        return action_in(game, integer(stream, game.options.levels))
    return from_unit(game, uniform(stream))
