"""The style that all figures share, and their saving as PNG and PDF."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import matplotlib as mpl
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.transforms import ScaledTranslation

from coordlab.output.fonts import USUAL_FONTS, fit_fonts

# Okabe and Ito's palette, whose colours stay distinct for colour-blind readers.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#000000", "#F0E442")
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")

_STYLE: Any = {
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 10,
    "axes.titley": 1.0,  # matplotlib would otherwise measure every tick to place a title
    "font.family": USUAL_FONTS,
    "font.size": 9,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # journals refuse the default, Type 3
    "text.parse_math": False,  # a user's label may hold a dollar sign
}


@contextmanager
def styled() -> Iterator[None]:
    """The shared style, as a context or a decorator. Draw and save figures inside it."""
    with mpl.rc_context(_STYLE):
        yield


class Margins(NamedTuple):
    """In inches. These leave space for numbers, the axes' labels and a title."""

    left: float = 0.65
    right: float = 0.15
    bottom: float = 0.45
    top: float = 0.28
    between: float = 0.2  # of a panel's width


def new_figure(
    width: float = 7.0, height: float = 3.5, margins: Margins | None = None, **grid: object
) -> Figure:
    """A figure that needs no display. `grid` goes to `subplots`; the axes are in `figure.axes`.

    Without `margins`, matplotlib measures all text to find them, which takes as long as drawing.
    """
    figure = Figure(figsize=(width, height), dpi=150, layout=None if margins else "constrained")
    if margins:
        left, right, bottom, top, between = margins
        figure.subplots_adjust(
            left / width, bottom / height, 1 - right / width, 1 - top / height, between
        )
    FigureCanvasAgg(figure)  # so that the layout and the PNG measure each text only once
    figure.subplots(**grid)  # type: ignore[call-overload]
    if margins:  # fixed places for the labels spare matplotlib measuring every tick at each save
        for axes in figure.axes:
            inches = figure.dpi_scale_trans
            below = axes.transAxes + ScaledTranslation(0, -0.25, inches)
            beside = axes.transAxes + ScaledTranslation(0.18 - margins.left, 0, inches)
            axes.xaxis.set_label_coords(0.5, 0, below)
            axes.yaxis.set_label_coords(0, 0.5, beside)
    return figure


def rendered(figure: Figure, kind: str) -> bytes:
    """The figure as "png" or "pdf". No date is stored, so the same figure gives the same bytes."""
    fit_fonts(figure)
    if engine := figure.get_layout_engine():
        # Lay the figure out once. Otherwise each save would do it again, and draw twice.
        engine.execute(figure)
        figure.set_layout_engine(None)
    image = io.BytesIO()
    if kind == "pdf":
        figure.savefig(image, format=kind, metadata={"CreationDate": None})
    else:
        figure.savefig(image, format=kind, pil_kwargs={"compress_level": 2})
    return image.getvalue()
