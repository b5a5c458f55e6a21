"""The options of every command that reads decisions."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from cyclopts import Parameter

from coordlab.cli.options import Several, expanded
from coordlab.errors import InputError
from coordlab.loading.designs import parse_settings

if TYPE_CHECKING:
    from coordlab.reading import Reading


@Parameter(name="*", group="Another lab's table")
@dataclass(frozen=True)
class TableOptions:
    """Take it as `table: TableOptions = NO_OPTIONS`, and call `table.read(files)`.

    Parameters
    ----------
    design
        The game that was played: a preset's name or a design file. A report also runs that file's
        analysis plan.
    set
        Change a setting of that design, as key=value.
    column
        Our name for a column and the file's, as in participant=subject.
    part
        Which treatment of a z-Tree file.
    app
        Which app of a wide oTree export.
    recode
        A value of the file's actions and the action that it stands for, as in Stag=1.
    """

    design: str | None = None
    set: Several = None
    column: Several = None
    part: int | None = None
    app: str | None = None
    recode: Several = None

    def read(self, files: list[Path]) -> "Reading":
        from coordlab.reading import read_decisions
        from coordlab.reading.actions import recoding

        try:
            columns = parse_settings(self.column or [])
        except InputError:
            raise InputError("Give each column once, as in --column participant=subject.") from None
        settings = parse_settings(self.set or [])
        # The file's value may itself hold an equals sign.
        recode = recoding(pair.rpartition("=")[::2] for pair in self.recode or [])
        return read_decisions(
            expanded(files), self.design, columns, settings, self.part, self.app, recode
        )


NO_OPTIONS = TableOptions()
