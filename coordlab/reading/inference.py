"""Finds the design of a table that names none, from the user's options or from its payoffs."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

import pandas as pd

from coordlab.design import Design
from coordlab.errors import InputError
from coordlab.inputs.spelling import spell
from coordlab.loading.designs import PRESETS, load_design
from coordlab.reading.payoffs import GROUP, GROUP_ROUND, allows, contradicts
from coordlab.reading.shown_payoffs import Settings, has_costs, shown_payoffs

_SAMPLE = 5_000
_RARELY_SET = {"statistic", "penalty"}
_LEAST_AGREEMENT = 0.75  # the share of rows that a game must explain


def session_sizes(moves: pd.DataFrame) -> pd.Series:
    """For each session that has groups, their usual size."""
    together = moves[moves["size"] > 1]
    return together.groupby(GROUP)["size"].max().groupby("run").quantile(0.5, "higher")


def takes_size_from_table(design: Design) -> bool:
    """Whether nothing in the game fixes the size of its groups, as pairs and roles do."""
    definition = design.rules.structure.definition
    return isinstance(design.blocks, int) and not (definition.payoffs.players or definition.seats)


def session_kinds(moves: pd.DataFrame) -> pd.Series:
    """A number for each row, shared by the sessions that show one game, group size and length.

    A session that has a second block played its first to the end, so its length is known. A
    session of one block may have been cut short, so it gets the length of the longest like it.
    """
    sizes, runs = session_sizes(moves), moves[moves["size"] > 1].groupby("run")
    kinds = sizes.to_frame().assign(effort=runs["cost"].count() > 0 if "cost" in moves else False)
    rounds = runs["round"].max()
    longest = rounds.groupby([kinds["size"], kinds["effort"]]).transform("max")
    kinds["rounds"] = rounds.where(runs["block"].nunique() > 1, longest)
    return moves["run"].map(kinds.groupby(list(kinds), sort=False).ngroup()).fillna(0)


def design_for(moves: pd.DataFrame, stated: Design | None, settings: Settings) -> Design:
    """The game is the stated or the evident one. Sizes that were not set come from the table."""
    game = stated or _evident_game(moves)
    shown = _shown_stages(moves, game)
    if isinstance(game.blocks, int):  # a list of blocks gives its own sizes
        shown |= _shown_sizes(moves, game, settings)
    try:
        return load_design(game, **shown | dict(settings))
    except InputError as error:
        raise InputError(f"{moves.attrs['path']}: {error}") from None


def better_settings(moves: pd.DataFrame, design: Design) -> str:
    """What to do about payoffs that the design does not give."""
    sample = _sample(moves)
    for rows in (sample.drop(columns="cost"), sample):
        for shown in shown_payoffs(rows, design):
            with suppress(InputError):  # these settings make no valid game
                other = load_design(design, **shown)
                if not contradicts(rows, other.rules).any():
                    # The statistic and the penalty are named only if they change.
                    same = {k for k in _RARELY_SET & shown.keys() if shown[k] == getattr(design, k)}
                    keys = [key for key in design.payoff_keys if key in shown.keys() - same]
                    pairs = [f"--set {key}={spell(getattr(other, key), ',')}" for key in keys]
                    return f"Every payoff fits {' '.join(pairs)}."
    return "To take the design's payoffs in place of the file's, add --column payoff="


def _shown_sizes(moves: pd.DataFrame, game: Design, settings: Settings) -> Settings:
    size = game.group_size
    if takes_size_from_table(game):
        seats = moves.groupby(GROUP_ROUND)["seat"].size().groupby(GROUP).max()
        size = max(2, int(str(settings.get("group_size", seats.mode().max()))))
    groups = moves.groupby(["run", "block", "round"])["group"].nunique().max()
    redrawing = "round" if game.matching == "block" else game.matching
    rematched = moves.groupby(["run", "block", "participant"])["group"].nunique().gt(1).mean() > 0.5
    # A row that is alone in its group's round is probably mistyped, and must not set the sizes.
    together = moves[moves["size"] >= min(2, moves["size"].max())]
    shown: Settings = {
        "group_size": size,
        "participants": size * max(min(int(groups), 1000 // size), 1),
        "blocks": int(together["block"].max()),
        "matching": redrawing if rematched else "block",
        "matching_group": None,  # who met whom is in the table
        "agent_seats": 0,
    }
    if not game.continuation:
        shown["rounds"] = int(together["round"].max())
    if "costs" in game.payoff_keys and has_costs(moves):
        shown["costs"] = sorted(moves["cost"].dropna().unique().tolist())
    return shown


def _shown_stages(moves: pd.DataFrame, game: Design) -> Settings:
    """A column named message or belief adds that stage only if its values are actions."""

    def holds_actions(name: str) -> bool:
        given = moves[name].dropna() if name in moves else pd.Series()
        has_stage = any(name in block.stages for block in game.each_block)
        return len(given) > 0 and not has_stage and bool(allows(game.rules.question, given).all())

    shown: Settings = {"beliefs": True} if holds_actions("belief") else {}
    if holds_actions("message"):
        senders = moves.groupby(GROUP_ROUND)["message"].count().max()
        shown["messages"] = "leader" if senders == 1 else "intent"
    return shown


def _evident_game(moves: pd.DataFrame) -> Design:
    """The game that most rows agree with. A few wrong rows are then reported as such."""
    sample = _sample(moves)

    def agreement(design: Design) -> float:
        game = design.rules
        return float((allows(game.question, sample["action"]) & ~contradicts(sample, game)).mean())

    best, share = None, 0.0
    for candidates, enough in _SEARCHES if "payoff" in moves else ():
        for design in candidates(sample):
            if (agrees := agreement(design)) > share:
                best, share = design, agrees
        if share >= enough:
            break
    if best and share >= _LEAST_AGREEMENT:
        return best
    raise InputError(
        f"{moves.attrs['path']}, row {moves.attrs['header_row']}: there is no design column, "
        "and the other columns do not show which game this is (several costs would need a "
        "cost column). State it, as in --design min_effort --set costs=0.1 --set benefit=0.2."
    )


def _presets(sample: pd.DataFrame) -> list[Design]:
    """The presets whose game suits the table, with the likeliest first."""
    in_pairs = (sample["size"] > 2).mean() <= 0.5
    for_pairs = in_pairs and not has_costs(sample)
    # Pairs with two actions are taken to play a matrix game, unless the table has costs.
    for_efforts = not for_pairs or sample["action"].nunique() > 2
    presets = [load_design(name) for name in PRESETS]
    presets = [d for d in presets if (for_efforts if _has_efforts(d) else for_pairs)]
    whole = (sample["action"] % 1 == 0).mean() > 0.9
    return sorted(presets, key=lambda design: design.continuous == whole)


def _refitted(sample: pd.DataFrame) -> Iterator[Design]:
    """Each preset's actions with the table's payoffs. Not a matrix, which would fit any table."""
    tried = set()
    for design in _presets(sample):
        game = design.rules
        actions = design.game, game.lowest, game.highest, game.levels
        if not _has_matrix(design) and actions not in tried:
            tried.add(actions)
            yield from _with_shown_payoffs(sample, design)


def _with_own_actions(sample: pd.DataFrame) -> Iterator[Design]:
    presets = _presets(sample)
    if efforts := next(filter(_has_efforts, presets), None):
        whole = bool((sample["action"] % 1 == 0).all())
        ends = {"lowest": sample["action"].min(), "highest": sample["action"].max()}
        with suppress(InputError):
            ranged = load_design(efforts, continuous=not whole, **ends)
            yield from _with_shown_payoffs(sample, ranged)
    if matrix := next(filter(_has_matrix, presets), None):
        yield from _with_shown_payoffs(sample, matrix)


def _has_efforts(design: Design) -> bool:
    return "costs" in design.payoff_keys


def _has_matrix(design: Design) -> bool:
    return "payoffs" in design.payoff_keys


def _with_shown_payoffs(sample: pd.DataFrame, design: Design) -> Iterator[Design]:
    size = int(sample["size"].median())
    sizes = {"group_size": size, "participants": size} if takes_size_from_table(design) else {}
    for shown in shown_payoffs(sample, design):
        with suppress(InputError):  # the table's payoffs make no valid game
            yield load_design(design, **shown | sizes)


def _sample(moves: pd.DataFrame) -> pd.DataFrame:
    in_order = moves.sort_values([*GROUP_ROUND, "seat"])  # so that the file's order has no effect
    return in_order.sample(min(len(moves), _SAMPLE), random_state=0)


# The searches in order, each with the share of rows that is enough to stop. A later search has
# more freedom, and could fit a game to rows that are simply wrong.
_SEARCHES: tuple[tuple[Callable[[pd.DataFrame], Iterable[Design]], float], ...] = (
    (_presets, 1),
    (_refitted, 0.9),
    (_with_own_actions, 1),
)
