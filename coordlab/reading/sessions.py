"""Which sessions of several files are one session, and what to call those that are not."""

from typing import Any

import numpy as np
import pandas as pd

from coordlab.errors import InputError

# Copies that differ in no more than this share of moves are one session, of which one was edited.
_EDITED = 0.1


def identify(moves: pd.DataFrame, paths: list[str]) -> tuple[pd.Series, pd.Series]:
    """A number for each row's session, and whether an earlier file already had the row.

    oTree's codes name one session for good. Run numbers and other labs' names are reused, so those
    sessions are the same only if their seed, design, learners and moves agree.
    """
    numbered = moves["session"].cat.categories.str.isdecimal()[moves["session"].cat.codes]
    # A session can hold several games. Where a design was inferred, only its form is certain.
    sure = (numbered & moves["seed"].notna()) | moves["names_design"].all()
    rules = moves["rules"].cat.codes.where(sure, -1)
    # A spreadsheet saves six digits of a long seed, and a coded session is still itself.
    shortened = {seed: float(f"{seed:.6g}") for seed in moves["seed"].unique()}
    seed = moves["seed"].where(numbered, moves["seed"].map(shortened))
    identity = _number(moves["session"], seed, rules, moves["form"])
    if moves["file"].groupby(identity).nunique().max() == 1:
        return identity, pd.Series(False, moves.index)

    names = pd.factorize(moves["agent"].cat.categories.str.lower())[0]
    learner = pd.Series(names[moves["agent"].cat.codes], moves.index)
    move = _number(moves["group"], moves["action"].round(6), moves["cost"], moves["source"])

    def earliest(identity: pd.Series) -> Any:
        slot = _number(identity, moves["block"], moves["round"], moves["participant"])
        return moves.index.to_series().groupby(slot).transform("first").to_numpy()

    copy, first = _number(identity, moves["file"]), earliest(identity)
    unlike = (move != move.to_numpy()[first]).groupby(copy).transform("sum")
    shared = pd.Series(first != moves.index).groupby(copy).transform("sum")
    design = moves["design"].cat.codes.where(moves["complete"], -1)
    other_settings = moves["complete"] & (design != design.to_numpy()[first])
    recast = (
        (other_settings | (learner != learner.to_numpy()[first])).groupby(copy).transform("any")
    )
    another = (numbered | moves["seed"].isna()) & (recast | (unlike > _EDITED * shared))
    content = moves[["block", "round", "participant"]].assign(
        move=move, learner=learner, design=design
    )
    print_ = pd.util.hash_pandas_object(content, index=False).groupby(copy).transform("sum")
    identity = _number(identity, print_ * another)

    first = earliest(identity)
    if (clash := move != move.to_numpy()[first]).any():
        ours, theirs = moves.loc[clash.idxmax()], moves.loc[first[clash.idxmax()]]
        raise InputError(
            f"{paths[ours.file]}, row {ours.row}: session {ours.session} is also in "
            f"{paths[theirs.file]}, whose row {theirs.row} has another move for block {ours.block}"
            f", round {ours['round']}. Give only the copy that is right."
        )
    return identity, pd.Series(first != moves.index)


def session_names(moves: pd.DataFrame, identity: pd.Series) -> Any:
    """Each row's session, in an order that the order of rows has no part in.

    Sessions keep their numbers or codes. Namesakes gain their seed, and then a count.
    """
    sessions = moves.loc[~identity.duplicated(), ["session", "seed", "file"]]
    sessions = sessions.set_axis(pd.Index(identity.drop_duplicates())).astype({"session": str})
    sessions["length"] = sessions["session"].str.len()
    sessions = sessions.sort_values(["length", "session", "seed", "file"])
    names = sessions["session"]
    if names.is_unique and names.str.fullmatch("0|[1-9][0-9]{0,14}").all():
        return identity.map(names.astype(np.int64))
    seeds = sessions["seed"].map(" (seed {:.0f})".format).astype(str)
    names = names + seeds.where(names.duplicated(keep=False) & sessions["seed"].notna(), "")
    counts = " #" + (names.groupby(names).cumcount() + 1).astype(str)
    names = names + counts.where(names.duplicated(keep=False), "")
    return pd.Categorical.from_codes(names.index.get_indexer(pd.Index(identity)), pd.Index(names))


def _number(*columns: pd.Series) -> pd.Series:
    return columns[0].groupby(list(columns), sort=False, dropna=False).ngroup()
