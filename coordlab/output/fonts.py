"""Finds fonts for the characters that matplotlib's own font lacks, such as Chinese ones.

Windows and macOS come with such fonts. On Linux they are a package, such as fonts-noto-cjk.
"""

from functools import cache
from pathlib import Path

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

# DejaVu Sans comes with matplotlib. Its Latin letters are also here as a small font of their own,
# because embedding the whole font takes four times as long as drawing a figure.
USUAL_FONTS = ["Coordlab Latin", "DejaVu Sans"]
font_manager.fontManager.addfont(Path(__file__).with_name("font") / "latin.ttf")


def fit_fonts(figure: Figure) -> list[str]:
    """Give each text in the figure the installed fonts that its characters need.

    A character that no font has would be drawn as an empty box, so its Unicode number is written in
    its place. Returns a phrase for each text that was changed in this way.
    """
    changed = {}
    for text in figure.findobj(Text):
        if unusual := _unusual(text.get_text()):
            fonts = dict.fromkeys(filter(None, map(_family_with, unusual)))
            text.set_fontfamily([*USUAL_FONTS, *fonts])
            if not all(map(_family_with, unusual)):
                changed[text.get_text()] = _drawable(text.get_text())
                text.set_text(changed[text.get_text()])
    for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis) if changed):
        # A tick's label is made again at each drawing, so it has to be changed at its source.
        labels = [label.get_text() for label in axis.get_ticklabels()]
        if changed.keys() & labels:
            axis.set_ticks(axis.get_ticklocs(), [changed.get(label, label) for label in labels])
    return [f"“{original}” as “{written}”" for original, written in changed.items()]


def _unusual(text: str) -> list[str]:
    if text.isascii():
        return []
    main = font_manager.get_font(font_manager.findfont(USUAL_FONTS[-1]))
    return [char for char in text if not char.isspace() and not main.get_char_index(ord(char))]


def _drawable(text: str) -> str:
    lacking = {char for char in _unusual(text) if not _family_with(char)}
    return "".join(f"<{ord(char):X}>" if char in lacking else char for char in text)


@cache
def _family_with(char: str) -> str | None:
    """The name of an installed font that has the character. Regular sans-serif ones come first."""
    for path in _installed_fonts():
        try:
            font = FT2Font(path)
            # "Last Resort" has every character, but only as a box. Colour emoji cannot be scaled.
            usable = font.scalable and "lastresort" not in font.family_name.replace(" ", "").lower()
            if usable and font.get_char_index(ord(char)):
                # matplotlib remembers the fonts of its first run, and this one may be newer.
                font_manager.fontManager.addfont(path)
                return font_manager.ttfFontProperty(font).name
        except (OSError, RuntimeError):
            continue  # a damaged font, or one that matplotlib cannot draw
    return None


@cache
def _installed_fonts() -> list[str]:
    def preference(path: str) -> tuple[bool, bool, str]:
        name = Path(path).name.lower()
        plain = not any(word in name for word in ("bold", "italic", "light", "thin", "black"))
        return not plain, not any(word in name for word in ("sans", "hei", "msyh", "gothic")), name

    return sorted(font_manager.findSystemFonts(), key=preference)
