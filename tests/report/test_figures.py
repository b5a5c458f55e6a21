"""Figures stay legible with 5 groups and with 500, and in colour-blind vision."""

from itertools import combinations

import pytest
from colorspacious import cspace_convert, deltaE
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgb
from matplotlib.transforms import Bbox

from coordlab import simulate, write_report
from coordlab.output.figures import styled
from coordlab.report.drawing import LINES
from coordlab.report.effort_figures import SHADES
from coordlab.report.pair_figures import OUTCOME_COLOURS, PATTERN_COLOURS


def drawn_texts(figure, monkeypatch):
    """The box and size of each piece of text that reaches the picture."""
    texts = []

    def note(renderer, gc, x, y, words, font, angle, ismath=False, mtext=None):
        texts.append((words, mtext.get_window_extent(renderer), font.get_size_in_points()))

    monkeypatch.setattr(RendererAgg, "draw_text", note)
    figure.draw(RendererAgg(*map(int, figure.bbox.size), figure.dpi))
    return texts


@pytest.mark.parametrize(
    ("preset", "settings"),
    [
        ("min_effort", {"blocks": 1}),
        ("min_effort", {"runs": 20}),
        ("van_huyck", {"runs": 3, "treatments": {f"a_long_name_{n}": {} for n in "123"}}),
        ("stag_hunt", {}),
        ("battle_of_sexes", {"runs": 5}),
        ("battle_of_sexes", {"runs": 500}),
    ],
)
def test_no_text_is_tiny_cut_off_or_overprinted(preset, settings, tmp_path, monkeypatch):
    figures = set()
    monkeypatch.setattr("coordlab.report.document.rendered", lambda f, _: figures.add(f) or b"")
    write_report(simulate(preset, "random", seed=1, **settings), tmp_path)
    assert len(figures) >= 3
    for figure in figures:
        with styled():
            texts = drawn_texts(figure, monkeypatch)
        assert figure.get_figheight() < 10
        assert min(size for _, _, size in texts) >= 6.5
        page = figure.bbox.padded(1)
        assert Bbox.union([page, *(box for _, box, _ in texts)]).bounds == page.bounds
        pairs = combinations(texts, 2)
        assert not [(a[0], b[0]) for a, b in pairs if a[1].padded(-1).overlaps(b[1])]


@pytest.mark.parametrize("vision", ["deuteranomaly", "protanomaly", "tritanomaly"])
@pytest.mark.parametrize(
    "colours", [[colour for colour, _ in LINES[:5]], SHADES, OUTCOME_COLOURS, PATTERN_COLOURS]
)
def test_colours_stay_apart(colours, vision):
    """In CAM02-UCS, where a distance of 1 can just be seen."""
    space = {"name": "sRGB1+CVD", "cvd_type": vision, "severity": 100}
    seen = cspace_convert([to_rgb(colour) for colour in colours], space, "sRGB1").clip(0, 1)
    assert min(deltaE(a, b) for a, b in combinations(seen, 2)) > 10
