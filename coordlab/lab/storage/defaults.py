"""Marks the rounds of other apps in which the computer, and no person, gave the answers."""

from collections.abc import Iterable

from otree.models import Participant, Session

from coordlab.lab.otree_compat.rows import stored_vars
from coordlab.lab.storage import formats
from coordlab.lab.storage.layout import App

# The key in `participant.vars`, and the wide export's column. It holds rounds as "app.1 app.2".
FIELD = "defaults_entered"
# What an app's own export gains: 1 if that happened to this player, and to anyone in the group.
COLUMNS = [f"player.{FIELD}", f"group.{FIELD}"]


def round_name(app: str, round_number: int) -> str:
    return f"{app}.{round_number}"


def mark(participant: Participant, round: str) -> None:
    rounds = participant.vars.get(FIELD, "").split()
    participant.vars[FIELD] = " ".join(dict.fromkeys([*rounds, round]))


def can_be_in(app: str, sessions: Iterable[Session]) -> bool:
    """Whether the app's export needs the columns. A game's own export has `source` instead."""
    return not App.named(app).is_game and any(formats.KEY in stored_vars(each) for each in sessions)


def marked(
    session: Session, app: str, header: list[str], rows: list[list[str | float]]
) -> list[list[str | float]]:
    """Return one session's rows of oTree's export of an app, each with the cells of `COLUMNS`."""
    if formats.KEY not in stored_vars(session):
        return [[*row, "", ""] for row in rows]
    rounds = {
        p.id_in_session: stored_vars(p).get(FIELD, "").split() for p in session.get_participants()
    }
    names = "participant.id_in_session", "subsession.round_number", "group.id_in_subsession"
    seat, round, group = map(header.index, names)
    own = [round_name(app, int(row[round])) in rounds[row[seat]] for row in rows]
    groups = {(row[round], row[group]) for row, is_own in zip(rows, own, strict=True) if is_own}
    return [
        [*row, int(is_own), int((row[round], row[group]) in groups)]
        for row, is_own in zip(rows, own, strict=True)
    ]
