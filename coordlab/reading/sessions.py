"""Finds the sessions that are in several files, and gives every session a name of its own."""

import numpy as np
import pandas as pd

from coordlab.errors import InputError

# Two sessions of one name that differ in at most this share of moves are one, with an edited copy.
_EDITED = 0.1


def identify(moves: pd.DataFrame, paths: list[str]) -> tuple[pd.Series, pd.Series]:
    """A number for each row's session, and whether an earlier file already had the row.

    oTree never uses a session code twice. Run numbers and other labs' names are reused, so such
    sessions are the same only if their seed, design, learners and moves agree.
    """
    numbered = moves["session"].cat.categories.str.isdecimal()[moves["session"].cat.codes]
    # A session can hold several games. Where a design was inferred, only its app is certain.
    sure = (numbered & moves["seed"].notna()) | moves["names_design"].all()
    # Treatments that were dealt within a session differ in their rules, and are one game.
    rules = moves["rules"].cat.codes.where(sure & ~moves["shares_session"], -1)
    # A spreadsheet saves six digits of a long seed. That must not split a session with a code.
    shortened = {seed: float(f"{seed:.6g}") for seed in moves["seed"].unique()}
    seed = moves["seed"].where(numbered, moves["seed"].map(shortened))
    identity = _number(moves["session"], seed, rules, moves["app"])
    if moves["file"].groupby(identity).nunique().max() == 1:
        return identity, pd.Series(False, moves.index)

    names = pd.factorize(moves["agent"].cat.categories.str.lower())[0]
    learner = pd.Series(names[moves["agent"].cat.codes], moves.index)
    move = _number(moves["group"], moves["action"].round(6), moves["cost"], moves["source"])

    def earliest(identity: pd.Series) -> np.ndarray:
        slot = _number(identity, moves["block"], moves["round"], moves["participant"])
        return moves.index.to_series().groupby(slot).transform("first").to_numpy()

    copy, first = _number(identity, moves["file"]), earliest(identity)
    unlike = (move != move.to_numpy()[first]).groupby(copy).transform("sum")
    shared = pd.Series(first != moves.index).groupby(copy).transform("sum")
    design = moves["design"].cat.codes.where(moves["records_all"], -1)
    other_settings = moves["records_all"] & (design != design.to_numpy()[first])
    other_players = (
        (other_settings | (learner != learner.to_numpy()[first])).groupby(copy).transform("any")
    )
    another = (numbered | moves["seed"].isna()) & (other_players | (unlike > _EDITED * shared))
    content = moves[["block", "round", "participant"]].assign(
        move=move, learner=learner, design=design
    )
    fingerprint = pd.util.hash_pandas_object(content, index=False).groupby(copy).transform("sum")
    identity = _number(identity, fingerprint * another)

    first = earliest(identity)
    if (clash := move != move.to_numpy()[first]).any():
        ours, theirs = moves.loc[clash.idxmax()], moves.loc[first[clash.idxmax()]]
        raise InputError(
            f"{paths[ours.file]}, row {ours.row}: session {ours.session} is also in "
            f"{paths[theirs.file]}, whose row {theirs.row} has another move for block {ours.block}"
            f", round {ours['round']}. Give only the copy that is right."
        )
    return identity, pd.Series(first != moves.index)


def session_names(moves: pd.DataFrame, identity: pd.Series) -> pd.Series | pd.Categorical:
    """Each row's session, sorted by name and not by the order of rows.

    Sessions keep their numbers or codes. Two of one name gain their seed, and if need be a count.
    But different games under one oTree code are one session, and keep that code.
    """
    sessions = moves.loc[
        ~identity.duplicated(), ["session", "seed", "rules", "names_design", "file"]
    ]
    sessions = sessions.set_axis(pd.Index(identity.drop_duplicates())).astype({"session": str})
    sessions["length"] = sessions["session"].str.len()
    sessions = sessions.sort_values(["length", "session", "seed", "file", "rules"])
    names = sessions["session"]
    if names.is_unique and names.str.fullmatch("0|[1-9][0-9]{0,14}").all():
        return identity.map(names.astype(np.int64))
    is_coded = ~names.str.isdecimal() & sessions["names_design"]
    is_game = is_coded & ~sessions.duplicated(["session", "rules"], keep=False)
    seeds = sessions["seed"].map(" (seed {:.0f})".format).astype(str)
    has_seed = sessions["seed"].notna()
    names = names + seeds.where(names.duplicated(keep=False) & has_seed & ~is_game, "")
    counts = " #" + (names.groupby(names).cumcount() + 1).astype(str)
    names = names + counts.where(names.duplicated(keep=False) & ~is_game, "")
    codes, unique = pd.factorize(names)
    return pd.Categorical.from_codes(codes[names.index.get_indexer(pd.Index(identity))], unique)


def _number(*columns: pd.Series) -> pd.Series:
    return columns[0].groupby(list(columns), sort=False, dropna=False).ngroup()
