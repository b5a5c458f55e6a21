"""Turns a live page into a piece of the preview, which works without scripts or a server."""

import base64
import json
import mimetypes
import re
from pathlib import Path

from bs4 import BeautifulSoup, Tag

from coordlab.engine.status import Status
from coordlab.inputs.text_files import read_text

_NAMING_AN_ID = ("for", "aria-labelledby", "aria-describedby", "aria-controls", "headers", "list")
_STATIC_IN_CSS = re.compile(r"""url\(["']?(/static/[^"')]+)["']?\)""")


class StillPages:
    """It collects what its pages share: their styles, and the notices that they keep hidden."""

    def __init__(self, study: Path) -> None:
        self._study = study
        self._styles: dict[str, None] = {}
        self._stylesheets: set[str] = set()
        self._ids: set[str] = set()
        self._phrases: set[str] = set()

    def still(self, page: str, prefix: str) -> tuple[str, list[Tag]]:
        """Return the page as a `div`, and what it hides. Its ids begin with `prefix`."""
        document = BeautifulSoup(page, "html.parser")
        self._take_styles(document)
        screen = document.find("main") or document.find("body") or document
        if bar := screen.select_one("[data-status]"):
            _show_status(screen, json.loads(str(bar["data-status"])))
        hidden = [tag.extract() for tag in screen.select("[hidden]")]
        for tag in screen.select("script, template, link, input[type=hidden]"):
            tag.decompose()
        self._fold_what_was_shown(screen)
        for tag in screen.select("*"):
            self._detach(tag, prefix)
        language = document.html.get("lang", "") if document.html else ""
        return f'<div class="screen" lang="{language}">{screen.decode_contents()}</div>', hidden

    def styles(self) -> str:
        """The pages' CSS, with its rules for an id changed to fit the ids' new names."""

        def renamed(found: re.Match[str]) -> str:
            return f'[data-id="{found[1]}"]' if found[1] in self._ids else found[0]

        css = re.sub(r"#([\w-]+)(?=[^{};]*\{)", renamed, "\n".join(self._styles))
        return _STATIC_IN_CSS.sub(lambda found: f'url("{self._embedded(found[1])}")', css)

    def _take_styles(self, document: BeautifulSoup) -> None:
        for tag in document.select("link[rel=stylesheet], style"):
            address = str(tag.get("href", ""))
            if address not in self._stylesheets and (file := self._static_file(address)):
                self._stylesheets.add(address)
                self._styles[read_text(file)] = None
            self._styles[tag.extract().get_text()] = None

    def _fold_what_was_shown(self, screen: Tag) -> None:
        """Open each folded passage, unless it only repeats what has been shown."""
        passages = screen.select("details:not([open]):has(> summary)")
        unfolded = (
            text for text in screen.find_all(string=True) if not text.find_parent("details")
        )
        self._phrases.update(" ".join(text.split()) for text in unfolded)
        for passage in passages:
            summary = passage.select("summary")[0].extract()
            phrases = {" ".join(text.split()) for text in passage.find_all(string=True)}
            if phrases <= self._phrases:
                passage.clear()
            else:
                passage["open"] = ""
                self._phrases |= phrases
            passage.insert(0, summary)

    def _detach(self, tag: Tag, prefix: str) -> None:
        """Make the element independent of the server, and of the other screens in the file."""
        for name in [name for name in tag.attrs if name.startswith(("on", "data-"))]:
            del tag[name]
        del tag["autofocus"]
        if own_id := tag.get("id"):
            self._ids.add(str(own_id))
            tag["data-id"] = own_id
        for name in {"id", "name", *_NAMING_AN_ID}.intersection(tag.attrs):
            ids = " ".join(tag.get_attribute_list(name)).split()
            tag[name] = " ".join(f"{prefix}-{each}" for each in ids)
        for name, value in tag.attrs.items():
            if isinstance(value, str) and value.startswith("url(#"):  # within a drawing
                tag[name] = value.replace("#", f"#{prefix}-")
        if re.fullmatch("h[1-6]", tag.name):  # the document's own headings take three levels
            tag["aria-level"] = str(min(int(tag.name[1]) + 3, 6))
        elif tag.name == "form":
            tag.name, tag.attrs = "div", {"data-id": str(tag.get("data-id", ""))}
        elif tag.name == "a" and not str(tag.get("href")).startswith(("http", "mailto:")):
            tag["href"] = f"#{prefix}"
        elif tag.has_attr("src"):
            tag["src"] = self._embedded(str(tag["src"]))

    def _embedded(self, address: str) -> str:
        if not (file := self._static_file(address)):
            return address
        kind = mimetypes.guess_type(file)[0] or "application/octet-stream"
        return f"data:{kind};base64,{base64.b64encode(file.read_bytes()).decode()}"

    def _static_file(self, address: str) -> Path | None:
        """The file that the server would send. oTree also looks in each app's folder `static`."""
        if not address.startswith("/static/"):
            return None
        for folder in (self._study / "_static", *sorted(self._study.glob("*/static"))):
            file = (folder / address.removeprefix("/static/").partition("?")[0]).resolve()
            if file.is_file() and file.is_relative_to(folder.resolve()):
                return file
        return None


def _show_status(screen: Tag, status: Status) -> None:
    """Do what `seat.js` does in a browser when the page opens."""
    shown = [f'[data-away="{status["away"]}"]']
    if status["waiting"]:
        shown.append(f'[data-waiting="{status["waiting"]}"]')
        for reason in screen.select("[data-waiting]"):
            reason["hidden"] = ""
    if status["deadline"]:
        shown.append("#timer")
        minutes, seconds = divmod(round(status["deadline"]), 60)
        for clock in screen.select("#timer b"):
            clock.string = f"{minutes}:{seconds:02}"
    for tag in screen.select(", ".join(shown)):
        del tag["hidden"]
    for count in screen.select("#ready-count"):
        count.string = str(status["ready"])
    for form in screen.select("#form") if status["away"] == "playing" else ():
        form.decompose()
