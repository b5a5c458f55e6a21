"""Tables as CSV and LaTeX. A user's text never becomes a formula or a command."""

from collections.abc import Collection, Iterable

import pandas as pd
from pandas.api.types import is_numeric_dtype

from coordlab.output.files import as_text

_LATEX = str.maketrans(
    {char: "\\" + char for char in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "−": "$-$"}
    | {"∞": r"$\infty$", "…": r"\ldots{}", "–": "--", "†": r"\dag{}", "“": "``", "”": "''"}
    | {"[": "{[}", "*": "{*}", "\n": " ", "\r": " "}  # after a row's end, these would be options
)
_PARAGRAPH = 40  # a column with longer cells is wrapped
_ONE_PAGE = 40  # rows
# With graphicx, a table that is wider than the text shrinks to fit. Without, it stays as it is.
_SHRINK = (
    r"\providecommand{\resizebox}[3]{#3}%",
    r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
)


def as_csv(table: pd.DataFrame, exact: bool = False) -> str:
    """Numbers get ten significant digits, which hides rounding error from the order of a sum.

    Data that will be read again are written `exact`, with every digit.
    """
    words = [str(name) for name, kind in table.dtypes.items() if not is_numeric_dtype(kind)]
    guarded = table.assign(**{name: table[name].astype(object).map(as_text) for name in words})
    digits = (lambda number: repr(float(number)).removesuffix(".0")) if exact else "%.10g"
    return guarded.to_csv(index=False, float_format=digits, lineterminator="\n")


def as_latex(cells: pd.DataFrame, caption: str, right: Collection[str], note: str = "") -> str:
    """A table of text for \\input. It needs booktabs, and longtable if it is over a page long."""

    def row(texts: Iterable[str]) -> str:
        return " & ".join(text.translate(_LATEX) for text in texts) + r" \\"

    body = cells.to_numpy()
    long = [any(len(text) > _PARAGRAPH for text in column) for column in body.T]
    wrapped = f"p{{{0.7 / max(2, sum(long)):.2f}\\linewidth}}"
    columns = "".join(
        "r" if name in right else wrapped if is_long else "l"
        for name, is_long in zip(cells.columns, long, strict=True)
    )
    kind = "tabular" if len(cells) <= _ONE_PAGE else "longtable"
    lines = [
        f"\\begin{{{kind}}}{{{columns}}}",
        r"\toprule",
        row(cells.columns),
        r"\midrule \endhead" if kind == "longtable" else r"\midrule",
        *map(row, body),
        r"\bottomrule",
        f"\\end{{{kind}}}%",
    ]
    if kind == "tabular":
        lines = [*_SHRINK, *lines, "}"]
    if note:
        lines.append(rf"\par\smallskip{{\footnotesize {note.translate(_LATEX)}\par}}")
    return "\n".join(["% " + " ".join(caption.split()), *lines, ""])
