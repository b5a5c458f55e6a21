"""Finds the text that a session's apps have stored, and which of it a person typed.

oTree has one type of field for typed answers, button choices and JSON. They can only be told apart
by how a page asks for them.
"""

import inspect
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from html.parser import HTMLParser
from pathlib import Path
from types import CodeType
from typing import NamedTuple

from otree.api import BasePlayer, ExtraModel, Page
from otree.common import get_models_module
from otree.database import AnyModel, OTreeColumn, db
from otree.models import Participant, Session
from otree.templating import ibis_loader
from otree.templating.errors import TemplateLoadError
from sqlalchemy import Column, String, Text, or_, select
from sqlalchemy.orm import object_session
from sqlalchemy.sql import ClauseElement

from coordlab.lab.storage.layout import App
from coordlab.lab.storage.models import LabGroup, LabPlayer, LabSubsession, StagesPlayer

_NOT_TYPED_IN = {"radio", "checkbox", "hidden", "submit", "button", "image", "range", "color"}
# A live page has no form, so the field's name must show that it holds a person's own words.
_WORDS = re.compile(r"text|message|msg|chat|comment|body|feedback|remark|reason", re.IGNORECASE)
_NOT_THE_AUTHOR = re.compile(r"recip|receiv|partner|other|^to_", re.IGNORECASE)


class Cell(NamedTuple):
    """One text field of one row."""

    app: str
    model: type[AnyModel]
    row_id: int
    name: str
    text: str

    @property
    def title(self) -> str:
        return f"{self.app}.{self.name}"

    def write(self, text: str | None) -> None:
        row = db.query(self.model).filter_by(id=self.row_id)
        row.update({self.name: text}, synchronize_session=False)


def session_cells(session: Session) -> Iterator[Cell]:
    """Yield every text that the session's apps hold in a field without choices."""
    for app in map(App.named, session.config["app_sequence"]):
        module = get_models_module(app.name)
        for model in (module.Player, module.Group, module.Subsession):
            yield from _cells(app, model, model.session_id == session.id)
        for model, links in _extra_models(app):
            owned = (_points_at(link, "session_id", session.id) for link in links)
            yield from _cells(app, model, or_(*owned))


def own_cells(participant: Participant) -> Iterator[tuple[Cell, bool]]:
    """Yield the texts in the participant's rows, each with whether the participant typed it."""
    for app in map(App.named, participant.session.config["app_sequence"]):
        module = get_models_module(app.name)
        players = module.Player.objects_filter(participant_id=participant.id).all()
        for player in players:
            for model, row_id in ((module.Player, player.id), (module.Group, player.group_id)):
                for cell in _cells(app, model, model.id == row_id):
                    typed = not is_json(cell.text) and _was_typed(app, cell, player)
                    if typed or model is module.Player:
                        yield cell, typed
        for model, links in _extra_models(app):
            for link in filter(_is_author, links):
                for cell in _cells(app, model, _points_at(link, "participant_id", participant.id)):
                    yield cell, not is_json(cell.text) and _holds_words(cell)


def is_json(text: str) -> bool:
    with suppress(ValueError, RecursionError):
        return isinstance(json.loads(text), dict | list)
    return False


def _cells(app: App, model: type[AnyModel], condition: ClauseElement) -> list[Cell]:
    module, ours = get_models_module(app.name), (LabPlayer, StagesPlayer, LabGroup, LabSubsession)
    columns = [
        column
        for column in model.__table__.columns
        if isinstance(column, OTreeColumn) and isinstance(column.type, String)
        if not any(issubclass(model, base) and hasattr(base, column.name) for base in ours)
        if not column.form_props.get("choices")
        if not any(hasattr(owner, f"{column.name}_choices") for owner in (module, model))
    ]
    rows = db.query(model.id, *columns).filter(condition) if columns else ()
    return [
        Cell(app.name, model, row_id, column.name, text)
        for row_id, *texts in rows
        for column, text in zip(columns, texts, strict=True)
        if text
    ]


def _extra_models(app: App) -> Iterator[tuple[type[AnyModel], list[Column]]]:
    """Yield the app's ExtraModels, each with its links to players, groups or subsessions."""
    classes = [each for _, each in inspect.getmembers(get_models_module(app.name), inspect.isclass)]
    for model in (each for each in classes if issubclass(each, ExtraModel)):
        columns = model.__table__.columns if hasattr(model, "__table__") else ()
        if links := [column for column in columns if _leads_to(column, "session_id")]:
            yield model, links


def _leads_to(column: Column, name: str) -> bool:
    return any(name in key.column.table.c for key in column.foreign_keys)


def _is_author(link: Column) -> bool:
    return _leads_to(link, "participant_id") and not _NOT_THE_AUTHOR.search(link.name)


def _points_at(link: Column, name: str, value: int) -> ClauseElement:
    table = next(iter(link.foreign_keys)).column.table
    return link.in_(select([table.c.id]).where(table.c[name] == value))


def _holds_words(cell: Cell) -> bool:
    is_long = isinstance(cell.model.__table__.c[cell.name].type, Text)
    return bool(_WORDS.search(cell.name)) or (is_long and bool(re.search(r"\w \w", cell.text)))


def _was_typed(app: App, cell: Cell, player: BasePlayer) -> bool:
    model_name = cell.model.__name__.lower()
    for page in (page for page in app.pages if issubclass(page, Page)):
        form_model = getattr(page.form_model, "__name__", str(page.form_model)).lower()
        is_asked = form_model == model_name and _asks(page, cell, player)
        if is_asked and _offers_a_text_box(app, page, cell.name):
            return True
        is_sent_live = model_name == "player" and _mentions(page.live_method, cell.name)
        if is_sent_live and _holds_words(cell):
            return True
    return False


def _asks(page: type[Page], cell: Cell, player: BasePlayer) -> bool:
    # A group's field was filled in by the member who was shown the page.
    if cell.model is not type(player) and _call(page, "is_displayed", player) is False:
        return False
    if not hasattr(page, "get_form_fields"):
        return cell.name in page.form_fields
    # What get_form_fields returns may have changed since the page was shown, so read its code too.
    names = _call(page, "get_form_fields", player)
    returned = isinstance(names, list | tuple) and cell.name in names
    return returned or _mentions(page.get_form_fields, cell.name, as_text=True)


def _call(page: type[Page], method: str, player: BasePlayer) -> object:
    """Call one of the app's functions, and undo whatever it changes. Returns None if it fails."""
    view, database = page.instantiate_without_request(), object_session(player)
    view.player, view.participant = player, player.participant
    view.round_number = player.round_number
    database.flush()
    try:
        with database.no_autoflush, suppress(Exception):  # it was written for another moment
            return view.call_user_defined(method)
        return None
    finally:
        for row in list(database.new):
            database.expunge(row)
        database.expire_all()


def _mentions(function: object, name: str, as_text: bool = False) -> bool:
    """Whether the function's code has this name: as an attribute, or else as a string."""
    code = getattr(function, "__code__", None)
    if not isinstance(code, CodeType):
        return False
    strings = [s for each in code.co_consts for s in (each if isinstance(each, tuple) else [each])]
    return name in (strings if as_text else code.co_names)


def _offers_a_text_box(app: App, page: type[Page], name: str) -> bool:
    """oTree draws a text box, unless the template has its own button or hidden input."""
    controls = _Controls()
    controls.feed(_template_text(app, page.instantiate_without_request().get_template_name(), ()))
    own = controls.typed_in.get(name)
    if own is None and not re.search(rf"formfields?\b|form\.{name}\b", controls.outside_tags):
        own = controls.typed_in.get(_Controls.COMPUTED)
    return own is None or own


def _template_text(app: App, name: str, including: tuple[str, ...]) -> str:
    """Return a template's text, followed by the text of those that it includes or extends."""
    for candidate in (name, f"{app.name}/{name}"):
        with suppress(TemplateLoadError):
            text = Path(ibis_loader.search_template(candidate)).read_text("utf-8", "replace")
            others = re.findall(r"(?:include|include_sibling|extends)\s+['\"]([^'\"]+)", text)
            return text + "".join(
                _template_text(app, other, (*including, name))
                for other in others
                if other not in including and not other.startswith(("otree/", "lab/"))
            )
    return ""


class _Controls(HTMLParser):
    """Reads which named controls a template has, and whether one can type into each."""

    COMPUTED = "{{"  # stands for any name that the template works out

    def __init__(self) -> None:
        super().__init__()
        self.typed_in: dict[str, bool] = {}
        self.outside_tags = ""

    def handle_data(self, data: str) -> None:
        self.outside_tags += data

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        name, kind = (dict(attrs).get(key) or "" for key in ("name", "type"))
        if name and tag in ("input", "textarea", "button", "select"):
            name = self.COMPUTED if self.COMPUTED in name else name
            typed = tag == "textarea" or (tag == "input" and kind.lower() not in _NOT_TYPED_IN)
            self.typed_in[name] = self.typed_in.get(name, False) or typed
