"""Prolific's bulk-bonus lines. Prolific refuses a whole batch if one of its IDs is unknown."""

import re
from collections.abc import Iterator

import pandas as pd

CURRENCIES = ("GBP", "USD")
MOST_LINES = 200  # in one batch

_ID = "[0-9a-f]{24}"
# Prolific gives each person an e-mail address that starts with their ID, and people type that.
_TYPED_ID = rf"(?i)^\W*({_ID})(?:\s*@[\w.]*prolific[\w.]*)?\W*$"
# Another site's ID. One with any other character could break out of its line.
_OTHER_ID = r"[A-Za-z0-9][\w.-]*"
# These people had a seat but may never have reached the completion link.
_MAY_NOT_HAVE_SUBMITTED = ("partial", "did not play", "withdrew", "left", "in progress")


def tidied_ids(typed: pd.Series) -> pd.Series:
    """Each Prolific ID as Prolific writes it. Other labels stay as they are."""
    return typed.str.extract(_TYPED_ID)[0].str.lower().fillna(typed)


def is_prolific_id(ids: pd.Series) -> pd.Series:
    return ids.str.fullmatch(_ID)


def bonus_files(payments: pd.DataFrame) -> dict[str, str]:
    """Each file's name and lines. A session has one file, or more if it is too long for a batch."""
    files = {}
    sessions = payments.groupby("session", sort=False)
    for number, (session, people) in enumerate(sessions, 1):
        name = "prolific_bonus"
        if len(sessions) > 1:
            name += f"_{number}_" + re.sub(r"\W", "", str(session))[:40]
        listed = people[_is_owed(people) & _has_usable_id(people) & ~_in_other_currency(people)]
        lines = list(listed["id"] + "," + _bonus(listed).astype(str) + "\n")
        starts = range(0, max(len(lines), 1), MOST_LINES)
        for batch, start in enumerate(starts, 1):
            ending = f"_{batch}_of_{len(starts)}" if len(starts) > 1 else ""
            files[f"{name}{ending}.csv"] = "".join(lines[start : start + MOST_LINES])
    return files


def bonus_notices(payments: pd.DataFrame) -> Iterator[str]:
    """What the payer must do by hand, session by session."""
    for session, people in payments.groupby("session", sort=False):
        for notice in _notices(people):
            yield f"Session {session}: {notice}"


def _notices(people: pd.DataFrame) -> Iterator[str]:
    owed, usable = _is_owed(people), _has_usable_id(people)
    on_prolific = is_prolific_id(people["id"]).any()
    online = on_prolific or people["has_link"].any()
    if (foreign := _in_other_currency(people)).any():
        yield (
            f"the amounts are in {people['currency'][foreign].iloc[0]}, but Prolific pays in "
            f"{' or '.join(CURRENCIES)}, so no bonus lines were written. In the file, convert the "
            "amounts if need be, and put your Prolific account's currency in the currency column."
        )
    if (owed & ~usable).any() and (online or (owed & usable).any()):
        yield (
            "these people have no usable ID, and so are not in the Prolific lines: "
            f"{_named(people[owed & ~usable])}. Correct the id in the file, and run this again."
        )
    if online and not on_prolific and (owed & usable).any():
        yield "no ID is a Prolific ID, which has 24 digits and letters from a to f."
    if (owed & usable).sum() > MOST_LINES:
        yield f"the bonus lines are in several files of at most {MOST_LINES}. Pay each of them."
    unsure = people["attendance"].isin(_MAY_NOT_HAVE_SUBMITTED) & (people["reward"] > 0)
    if on_prolific and unsure.any():
        yield (
            f"look up these people on Prolific: {_named(people[unsure])}. A submission that was "
            "returned or has timed out pays no reward. For such a person, set reward to 0 in the "
            "file and run this again, so that the whole amount is paid as a bonus."
        )


def _bonus(people: pd.DataFrame) -> pd.Series:
    """All but the reward, which Prolific pays when it approves the submission."""
    return people["amount"] - people["reward"]


def _is_owed(people: pd.DataFrame) -> pd.Series:
    return _bonus(people) > 0


def _has_usable_id(people: pd.DataFrame) -> pd.Series:
    """In a session with any Prolific ID, every other label is a mistake."""
    prolific = is_prolific_id(people["id"])
    return prolific if prolific.any() else people["id"].str.fullmatch(_OTHER_ID)


def _in_other_currency(people: pd.DataFrame) -> pd.Series:
    """Prolific would take the number for pounds or dollars."""
    return is_prolific_id(people["id"]) & ~people["currency"].isin([*CURRENCIES, ""])


def _named(people: pd.DataFrame) -> str:
    seats = ("participant " + people["participant"]).mask(people["participant"] == "", "no seat")
    return ", ".join(seats + " (" + people["id"].map(lambda typed: repr(typed[:60])) + ")")
