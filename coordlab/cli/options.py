"""Kinds of option that several commands take."""

from typing import Annotated

from cyclopts import Parameter

Several = Annotated[list[str] | None, Parameter(negative=(), json_list=False)]
Flag = Annotated[bool, Parameter(negative=())]
Force = Annotated[
    bool, Parameter(negative=(), help="Replace files that are edited, or not this command's own.")
]
