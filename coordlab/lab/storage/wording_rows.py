"""A table of our own, with the words that each game and treatment of a session was created with."""

import json
from collections.abc import Mapping
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

from otree.database import AnyModel
from sqlalchemy import Column, ForeignKey, Integer, LargeBinary, Table, Text, select

from coordlab.lab.otree_compat.rows import transaction
from coordlab.texts.study import current_study
from coordlab.texts.wording import Wording, plain_wording

_WORDINGS = Table(
    "coordlab_wording",
    AnyModel.metadata,
    Column("id", Integer, primary_key=True),
    Column("session_id", ForeignKey("otree_session.id", ondelete="CASCADE"), index=True),
    Column("part", Integer),
    Column("arm", Integer),
    Column("fingerprint", Text),
    Column("facts", Text),  # the fields of the Wording other than its files, as JSON
    Column("files", LargeBinary),  # a zip file
)


def write(session_id: int, by_arm_and_part: Mapping[tuple[int, int], Wording]) -> None:
    for (arm, part), wording in by_arm_and_part.items():
        facts = {key: getattr(wording, key) for key in ("folder", "language", "release")}
        row: dict[str, object] = {"fingerprint": wording.fingerprint, "facts": json.dumps(facts)}
        row |= {"session_id": session_id, "arm": arm, "part": part}
        row["files"] = zipped(wording.files)
        transaction().execute(_WORDINGS.insert(), row)


def read(session_id: int, arm: int, part: int) -> tuple[Wording, str]:
    """A game's wording and its fingerprint. A session of an earlier release has kept neither."""
    its_own = (_WORDINGS.c.session_id == session_id) & (_WORDINGS.c.part == part)
    its_own &= _WORDINGS.c.arm == arm
    row = transaction().execute(select([_WORDINGS]).where(its_own)).first()
    if row is None:
        return plain_wording(current_study()), ""
    with ZipFile(BytesIO(row.files)) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    return Wording(files=files, is_stored=True, **json.loads(row.facts)), row.fingerprint


def zipped(files: Mapping[str, bytes]) -> bytes:
    content = BytesIO()
    with ZipFile(content, "w", ZIP_DEFLATED) as archive:
        for name, file in files.items():
            archive.writestr(name, file)
    return content.getvalue()
