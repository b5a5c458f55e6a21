"""Andalman and Kemp, Fig. 3: the maximising EM learner against people's recorded moves."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from agents.kernels import Floats
from agents.sessions import play
from agents.stages import ACTIONS, PAYOFFS
from coordlab.analysis.samples import GROUP
from coordlab.design import Block, Design
from coordlab.errors import InputError
from coordlab.loading.designs import from_signature, load_design
from coordlab.play.columns import HUMAN
from coordlab.replication.bench import Bench
from coordlab.replication.claims import Claim, Findings
from coordlab.replication.estimates import MISSING, share
from coordlab.replication.self_play import alternates, settles
from coordlab.simulation import prepare

LAST = 15
PEOPLE, MODEL = "two people", "hmm_em_max and a recording"
_CLAIMS = (
    ("Fig. 3b, hmm_em_max: alternates against recordings (share of recorded pairs)", "> 0"),
    ("Fig. 3b, hmm_em_max: alternates against most pairs who did so themselves", "> 0.5"),
    ("Fig. 3b, hmm_em_max: gives in more than people (share of pairs where they differ)", "> 0.5"),
)


class Records(NamedTuple):
    """Games of one length and one payoff table."""

    design: Design
    actions: Floats  # [pair, round, seat]


def complete_games(decisions: pd.DataFrame) -> list[Records]:
    """The games in which two people made every move, for at least `LAST` rounds."""
    games = defaultdict(list)
    for name, table in decisions.groupby("design", observed=True):
        blocks = from_signature(str(name)).each_block
        for _, game in table.groupby(GROUP, observed=True):
            block = blocks[min(game["block"].iloc[0], len(blocks)) - 1]
            moves = game[game["source"] == HUMAN].sort_values(["round", "seat"])["action"]
            rounds = int(game["round"].max())
            if _is_the_papers(block) and rounds >= LAST and len(moves) == 2 * rounds:
                prizes = {key: getattr(block.game, key) for key in ("high", "low", "miss")}
                lone_pair = load_design("battle_of_sexes", rounds=rounds, **prizes)
                games[lone_pair].append(moves.to_numpy(float).reshape(rounds, 2))
    if not games:
        raise InputError(
            "The recorded table has no game to replay. It needs the battle of the sexes with two "
            "actions, feedback and no messages, and a fixed pair of people who made every move for "
            f"{LAST} rounds or more."
        )
    return [Records(design, np.stack(actions)) for design, actions in games.items()]


def _is_the_papers(block: Block) -> bool:
    """Whether a block is Andalman and Kemp's game: new fixed pairs who see all, and do not talk."""
    game = block.game
    plain = block.paid and game.afresh and not game.rematched and block.design.messages == "none"
    return plain and game.payoffs.has_favourites and game.levels == 2 and game.structure.informs


def note(decisions: pd.DataFrame | None, games: Sequence[Records]) -> str:
    """How much of the recorded table was used."""
    if decisions is None:
        return "Play against people's recorded moves was not tested. It needs --recorded FILE."
    used = sum(len(records.actions) for records in games)
    held = len(decisions[GROUP].drop_duplicates())
    return (
        f"{used} of the {held} recorded games were replayed: those in which two people made "
        f"every move of {LAST} rounds or more."
    )


def replay(records: Records, seed: int, model_seat: int | None) -> tuple[Floats, Floats]:
    """The closing actions and payoffs, with the model in one seat (1 or 2) or in neither."""
    simulation = prepare(records.design, "hmm_em_max", seed)
    sessions = simulation.sessions(np.arange(1, len(records.actions) + 1))
    sessions.table[ACTIONS] = records.actions.reshape(-1)
    play(sessions, [simulation.learners[0] if seat == model_seat else None for seat in (1, 2)])
    actions, earned = sessions.table[ACTIONS], sessions.table[PAYOFFS]
    shape = records.actions.shape
    return actions.reshape(shape)[:, -LAST:], earned.reshape(shape)[:, -LAST:]


def _outcomes(games: Sequence[Records], seed: int, seat: int, model: bool) -> pd.DataFrame:
    """How each game ends for the player in `seat`."""
    replays = [replay(records, seed, seat if model else None) for records in games]
    actions, earned = (np.concatenate(arrays) for arrays in zip(*replays, strict=True))
    own, partner = earned[..., seat - 1].mean(axis=1), earned[..., 2 - seat].mean(axis=1)
    return pd.DataFrame(
        {
            "players": MODEL if model else PEOPLE,
            "pair": np.arange(1, len(actions) + 1),
            "seat": seat,
            "reward": own,
            "partner's reward": partner,
            "alternates": alternates(actions),
            "gives in": settles(actions) & (own < partner),
        }
    )


def study(bench: Bench, games: Sequence[Records]) -> Findings:
    if not games:
        return Findings([Claim(*claim, MISSING) for claim in _CLAIMS], {})
    sides = [
        pd.concat([_outcomes(games, bench.seed, seat, model) for seat in (1, 2)])
        for model in (False, True)
    ]
    # A pair's two recordings are not independent, so each pair counts once.
    people, model = (side.groupby("pair")[["alternates", "gives in"]].sum() for side in sides)
    follows = model["alternates"].to_numpy() > 0
    excess = (model["gives in"] - people["gives in"]).to_numpy()
    estimates = (
        share(follows),
        share(follows[people["alternates"] > 0]),
        share(excess[excess != 0] > 0),
    )
    claims = [Claim(*claim, ours) for claim, ours in zip(_CLAIMS, estimates, strict=True)]
    outcomes = pd.concat(sides)
    summary = outcomes.groupby("players", sort=False, as_index=False).agg(
        **{"seats": ("seat", "size"), "mean reward": ("reward", "mean")},
        **{name: (name, "mean") for name in ("alternates", "gives in")},
    )
    return Findings(claims, {"recorded": summary, "recorded_games": outcomes})
