"""A researcher's Markdown as HTML, with its placeholders filled in and its pictures inside."""

import posixpath
import re
from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token

from coordlab.texts import rendering
from coordlab.texts.language import Html, show
from coordlab.texts.wording import current_wording
from coordlab.texts.wording_files import WordingError, line_of, with_plain_placeholders
from coordlab.texts.wording_folders import PICTURE_TYPES
from coordlab.texts.wording_tags import BRANCHES, TAG, Tag, located_errors, tags_in, why_unknown

PAGE_BREAK = "<hr>"
# The variable that `payoff_table` stands for within a test of `role`.
ROLE_TABLE = "payoff_table_of_role"

# HTML stays text, so that no tag that is left open can hide the terms that follow. An indented
# paragraph, as Word saves one, is a paragraph and not program code.
_MARKDOWN = MarkdownIt("js-default").disable("code")
_HARMLESS_HTML = re.compile(r"&lt;(b|i|u|sub|sup)&gt;(.*?)&lt;/\1&gt;|&lt;br ?/?&gt;")
# A printed value passes through Markdown in code, so that none of its signs count as markup.
_VALUE = re.compile("\ue000([0-9a-f]*)\ue001")
_BLOCK = re.compile(r"\s*<(figure|div|table|ul|ol|p|svg|section|fieldset)\b")


@dataclass(frozen=True)
class Paragraph:
    """Or a heading, a list, a table or a page break."""

    html: str
    heading_level: int = 0


def paragraphs(file: str, source: str, variables: Mapping[str, object]) -> list[Paragraph]:
    """The text's largest heading becomes h2, since the page has its own title."""
    tokens = _MARKDOWN.parse(_as_word_meant(filled(file, source, variables)))
    headings = [token for token in tokens if token.type.startswith("heading")]
    marks = re.findall(r"^(#{1,6})\s", source, re.MULTILINE)
    shift = 2 - min([*map(len, marks), *(int(token.tag[1]) for token in headings)], default=2)
    for token in headings:
        token.tag = f"h{min(int(token.tag[1]) + shift, 6)}"
    return [
        Paragraph(_html(file, source, block), int(block[0].tag[1]) if block[0] in headings else 0)
        for block in _top_level_blocks(tokens)
    ]


def inline(file: str, source: str, variables: Mapping[str, object]) -> str:
    """One line of Markdown, such as a question, as HTML."""
    return _html(file, source, _MARKDOWN.parseInline(filled(file, source, variables).strip()))


def plain(file: str, source: str, variables: Mapping[str, object]) -> str:
    """A text without Markdown, such as a choice, as HTML."""
    return _with_values(escape(" ".join(filled(file, source, variables).split())))


def filled(file: str, source: str, variables: Mapping[str, object]) -> str:
    template = with_plain_placeholders(source)
    for tag in tags_in(template):
        # Through these, the template engine would lead from a value to Python's own objects.
        if inner := re.search(r"\.\s*(_\w*)|\b(context)\b", tag.text):
            raise WordingError(file, tag.line, why_unknown(inner[1] or inner[2]))
    template = re.sub(r"<!--(.*?)-->", r"{#\1#}", template, flags=re.DOTALL)
    # A line with only `if`, `for` or a comment leaves no empty line, which would end a table.
    alone = rf"^[ \t]*(\{{\{{\s*(?:{'|'.join(BRANCHES)})\b[^{{}}]*?|\{{#[^#]*)(\}}\}}|#\}})[ \t]*\n"
    template = _with_our_tags(re.sub(alone, r"\1\n\2", template, flags=re.MULTILINE))
    with located_errors(variables):
        return rendering.render_text(template, file, {**variables, rendering.PRINTER: _in_code})


def _with_our_tags(template: str) -> str:
    """Each placeholder becomes the tag `value_of`, which prints its value as text."""
    tests_role: list[bool] = []  # for each `if` that is open

    def ours(found: re.Match[str]) -> str:
        tag = Tag(0, found[1] or "")
        if tag.is_test:
            did_before = tag.keyword == "elif" and tests_role and tests_role.pop()
            tests_role.append(bool(did_before) or "role" in tag.names)
        elif tag.keyword == "endif":
            del tests_role[-1:]
        if found[1] is None or tag.keyword in (*BRANCHES, "say"):
            return found[0]
        if any(tests_role) and tag.keyword == "payoff_table":
            return f"{{{{ value_of {tag.text.replace(tag.keyword, ROLE_TABLE)}}}}}"
        return f"{{{{ value_of {tag.text}}}}}"

    return TAG.sub(ours, template)


def _in_code(value: object) -> str:
    html = value if isinstance(value, Html) else escape(show(value))
    return f"\ue000{html.encode().hex()}\ue001"


def _with_values(html: str) -> str:
    return _VALUE.sub(lambda found: bytes.fromhex(found[1]).decode(), html)


def _as_word_meant(text: str) -> str:
    """Word turns - into a bullet, and --- into a long dash."""
    text = re.sub(r"^([^\S\n]*)[•·▪\uf0b7][^\S\n]+", r"\1- ", text, flags=re.MULTILINE)
    text = re.sub(r"^(#{1,6}|[-*]|\d+\.)\xa0", r"\1 ", text, flags=re.MULTILINE)
    text = re.sub(r"^[^\S\n]+$", "", text, flags=re.MULTILINE)
    # The empty lines keep the text above from becoming a heading.
    text = re.sub(r"^[^\S\n]*(---|-*[—–]+-*|\f)[^\S\n]*$", "\n---\n", text, flags=re.MULTILINE)
    return _VALUE.sub(
        lambda v: f"\n\n{v[0]}\n\n" if _BLOCK.match(_with_values(v[0])) else v[0], text
    )


def _top_level_blocks(tokens: Sequence[Token]) -> Iterator[list[Token]]:
    block = []
    for token in tokens:
        block.append(token)
        if token.level == 0 and token.nesting <= 0:
            yield block
            block = []


def _html(file: str, source: str, tokens: Sequence[Token]) -> str:
    for token in (child for parent in tokens for child in parent.children or ()):
        if token.type == "image":
            token.attrs["src"] = _picture(file, source, str(token.attrs["src"]))
        elif token.type == "link_open":  # so that the study's page stays open
            token.attrs |= {"target": "_blank", "rel": "noreferrer"}
    html = _MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}).strip()
    html = _HARMLESS_HTML.sub(lambda t: f"<{t[1]}>{t[2]}</{t[1]}>" if t[1] else "<br>", html)
    if html.startswith("<table>"):
        html = f'<div class="scroll" tabindex="0">{html.replace(">", " class=own-table>", 1)}</div>'
    if (value := _VALUE.fullmatch(html[3:-4])) and _BLOCK.match(_with_values(value[0])):
        html = value[0]  # a table cannot stand inside <p>
    return _with_values(html)


def _picture(file: str, source: str, address: str) -> str:
    """The picture itself as an address. So it is kept, and printed, together with the text."""
    if address.startswith("data:"):
        return address
    wording, name = current_wording(), unquote(address).replace("\\", "/")
    kind = PICTURE_TYPES.get(posixpath.splitext(name)[1].lower())
    # Windows does not tell capitals from small letters, and a server does.
    files = {path.lower(): content for path, content in wording.files.items()}
    for folder in wording.folders:
        if kind and (content := files.get(posixpath.normpath(f"{folder}/{name}").lower())):
            return f"data:image/{kind};base64,{b64encode(content).decode()}"
    line = line_of(source, posixpath.basename(name)) or line_of(source, "![")
    raise WordingError(
        file,
        line,
        f"The picture {_with_values(name)} is not in {'/ or '.join(wording.folders)}/. Put it "
        f"there as a file of the type {', '.join(PICTURE_TYPES)}, and write out its name.",
    )
