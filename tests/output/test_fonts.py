"""Labels in any script, with and without a font for them."""

import warnings

import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen

from coordlab.output import fonts
from coordlab.output.figures import new_figure, rendered, styled
from coordlab.output.page import NO_FONT, Page

NAME = "基线"


@pytest.fixture
def installed(monkeypatch):
    """Replaces the list of this computer's fonts."""
    paths = []
    monkeypatch.setattr(fonts, "_installed_fonts", lambda: paths)
    fonts._family_with.cache_clear()
    yield paths
    fonts._family_with.cache_clear()


def font_with(text, path):
    """A font that matplotlib has never seen, which draws each character as a triangle."""
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0))
    pen.lineTo((400, 800))
    pen.lineTo((800, 0))
    pen.closePath()
    glyphs = dict.fromkeys([".notdef", *(f"uni{ord(char):X}" for char in text)], pen.glyph())
    builder = FontBuilder(1000)
    builder.setupGlyphOrder(list(glyphs))
    builder.setupCharacterMap({ord(char): f"uni{ord(char):X}" for char in text})
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics(dict.fromkeys(glyphs, (900, 0)))
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable(
        {"familyName": "Triangles", "styleName": "Regular", "psName": "Triangles"}
    )
    builder.setupOS2()
    builder.setupPost()
    builder.save(path)
    return str(path)


def drawn(page):
    """A figure with the name in its legend, title and ticks. matplotlib warns of missing glyphs."""
    with styled(), warnings.catch_warnings(action="error", category=UserWarning):
        figure = new_figure()
        axes = figure.axes[0]
        axes.plot([0, 1], label=NAME)
        axes.set_title(f"Größe, ж, {NAME}")
        axes.set_xticks([0, 1], [NAME, "b"])
        figure.legend()
        page.figure(figure, "Effort.")
        return figure, rendered(figure, "pdf")


def test_any_installed_font_with_the_characters_is_used(installed, tmp_path):
    (tmp_path / "damaged.ttf").write_text("no font")
    installed += [str(tmp_path / "damaged.ttf"), font_with(NAME, tmp_path / "new.ttf")]
    page = Page("")
    figure, pdf = drawn(page)
    assert figure.legends[0].get_texts()[0].get_text() == NAME
    assert b"Triangles" in pdf
    assert not page.font_notices


def test_without_a_font_the_characters_are_numbered_and_the_caption_has_the_key(installed):
    page = Page("")
    figure, _ = drawn(page)
    assert figure.axes[0].get_title() == "Größe, ж, <57FA><7EBF>"
    assert f"“{NAME}” as “&lt;57FA&gt;&lt;7EBF&gt;”" in page.html()
    assert page.font_notices == [NO_FONT]
