"""The one look that all figures share."""

import io
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

# Okabe and Ito's palette, which stays distinct in colour-blind vision.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#000000", "#F0E442")
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")

_STYLE: Any = {
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 10,
    "font.size": 9,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # journals refuse the default, Type 3
    "text.parse_math": False,  # a user's label may hold a dollar sign
}


def styled() -> Any:
    """The shared style, as a context or a decorator. Draw and save figures inside it."""
    return mpl.rc_context(_STYLE)


def new_figure(width: float = 7.0, height: float = 3.5, **grid: object) -> Figure:
    """A figure that needs no display. `grid` goes to `subplots`; the axes are in `figure.axes`."""
    figure = Figure(figsize=(width, height), layout="constrained")
    figure.subplots(**grid)  # type: ignore[call-overload]
    return figure


def rendered(figure: Figure, kind: str) -> bytes:
    """The figure as "png" or "pdf". It holds no date, so the same figure is the same bytes."""
    image = io.BytesIO()
    metadata = {"CreationDate": None} if kind == "pdf" else {}
    figure.savefig(image, format=kind, dpi=150, metadata=metadata)
    return image.getvalue()
