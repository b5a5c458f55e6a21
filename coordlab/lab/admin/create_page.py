"""oTree's "create session" page for configs with a game.

It shows the chosen treatment in words and in its fields, and whatever is typed is used or refused.
"""

import json
import math
from collections.abc import Mapping
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from functools import cached_property
from html import escape

from otree import settings
from otree.channels import consumers
from otree.session import SESSION_CONFIGS_DICT, SessionConfig
from pydantic import BaseModel

from coordlab.design import Design
from coordlab.design import settings as subjects
from coordlab.errors import InputError
from coordlab.games import all_keys, kind_named
from coordlab.inputs.spelling import PARAMETER_PREFIX
from coordlab.lab.admin import config_words, treatments
from coordlab.lab.admin.creation import config_design
from coordlab.lab.admin.new_sessions import RATE, has_game
from coordlab.lab.configs import FormValue, form_value
from coordlab.lab.storage.layout import App
from coordlab.lab.storage.turns import InTurns

Shown = str | bool | None  # a text field, a checkbox, or a value that the draw will decide

_DRAWN = ""  # in place of a treatment's name

# The headings of the fields. A game's own settings come first, and the study's own keys last.
_GAME, _OWN = "The game", "Your own keys"
_SUBJECTS: dict[type[BaseModel], str] = {
    subjects.Rounds: "Groups and rounds",
    subjects.Talk: "Messages and guesses",
    subjects.Words: "Wording",
    subjects.Payment: "Payment",
    subjects.Agents: "Agents and absent people",
    subjects.Clocks: "The start and time limits",
    subjects.Links: "Links for an online study",
    subjects.Treatments: "Treatments and chance",
}

# Changes to oTree's form, as in `startup/templates.py`. Other configs have no `summary_html`.
_FORM = "otree/includes/CreateSessionForm.html"
TEMPLATE_FIXES = [
    (
        _FORM,
        '<div class="edit-config"',
        "{{ if is_defined('config.summary_html') }}{{ config.summary_html }}{{ endif }}"
        '<div class="edit-config"',
    ),
    (_FORM, "</form>", '</form><script src="/static/coordlab/create_session.js"></script>'),
]


class GameConfig(SessionConfig):
    """A session config with a game. oTree asks it for the rows of the "Configure session" form."""

    @cached_property
    def study(self) -> Design | None:
        """The config's design, if it has treatments to choose from."""
        if self.get("design", {}).get("treatments"):
            with suppress(InputError):  # the fault is reported when a session is created
                return config_design(self, self["design"]["game"])
        return None

    def shown(self, treatment: str) -> dict[str, Shown]:
        """Return what each field shows while this treatment is selected."""
        values = {key: _shown(self[key]) for key in self.editable_fields()}
        if self.study is None:
            return values
        arm = self.study.arm(treatment if treatment in self.study.treatments else "")
        in_tables = {key for table in self.study.treatments.values() for key in table}
        for key in values.keys() & (in_tables | treatments.varied_keys(self.study)):
            values[key] = _shown(form_value(getattr(arm, key)))
        if treatment == _DRAWN:
            values |= dict.fromkeys(values.keys() & treatments.varied_keys(self.study))
        return values

    @cached_property
    def summary_html(self) -> str:
        """What comes before the fields: the treatment, its design in words, and the preview."""
        try:
            words = config_words.in_words(self, {})
        except InputError as error:
            words = config_words.refusal(error)
        address = f"/preview/{self['name']}"
        return (
            f'<section class="mb-4" data-config="{self["name"]}"><h4>The design in words</h4>'
            f"{self._treatment_menu(self.study) if self.study else ''}"
            f'<div data-source="{address}/words" aria-live="polite">{words}</div>'
            f'<a href="{address}" target="_blank">Preview every screen</a></section>'
        )

    def custom_editable_fields_html(self) -> list[str]:
        """The fields under their subjects. The treatment's menu is part of the summary."""
        rows: dict[str, list[str]] = {title: [] for title in (_GAME, *_SUBJECTS.values(), _OWN)}
        for key in self.custom_editable_fields():
            if key != "treatment" or not self.study:
                rows[self._subject(key)].append(self.editable_field_html(key))
        return [
            f'<tr class="table-light"><th colspan="2">{title}</th></tr>{"".join(fields)}'
            for title, fields in rows.items()
            if fields
        ]

    def editable_field_html(self, key: str) -> str:
        """Numbers get text fields, because a browser's number field would read 0,5 as 5."""
        if key == RATE and not settings.USE_POINTS:
            return ""
        name, value = escape(self.html_field_name(key)), self._first_shown[key]
        named = f'id="{name}" name="{name}"'
        if isinstance(self[key], bool):
            field = f'<input type="checkbox" {named}{" checked" if value else ""}>'
        else:
            text = escape(str(value or ""))
            field = f'<input type="text" {named} value="{text}" class="form-control">'
        meaning = f'<div class="form-text mt-0">{escape(self._meaning(key))}</div>'
        label = f'<label for="{name}"><b>{escape(key)}</b>{meaning}</label>'
        return f'<tr><td class="w-50">{label}</td><td>{field}</td></tr>'

    def app_sequence_display(self) -> list[dict[str, str]]:
        """oTree would show a game's ceiling of 100 rounds as if they were all played."""
        rows = zip(self["app_sequence"], super().app_sequence_display(), strict=True)
        return [row | {"name": app} if App.named(app).is_game else row for app, row in rows]

    def typed_changes(self, form: Mapping[str, object]) -> dict[str, FormValue]:
        """Return the fields that differ from what the form showed for the selected treatment."""
        treatment = str(form.get(self.html_field_name("treatment"), self.get("treatment", "")))
        changes: dict[str, FormValue] = {}
        for key, shown in self.shown(treatment).items():
            typed = form.get(self.html_field_name(key))
            if isinstance(self[key], bool):  # a browser leaves out a box that is not ticked
                if bool(typed) != bool(shown):
                    changes[key] = bool(typed)
            elif typed is not None and str(typed) != (shown or ""):
                changes[key] = self._of_configured_type(key, str(typed))
        return changes

    @cached_property
    def _first_shown(self) -> dict[str, Shown]:
        return self.shown(self.get("treatment", ""))

    @property
    def _kind(self) -> type[Design]:
        return kind_named(self["design"]["game"]) if "design" in self else Design

    def _subject(self, key: str) -> str:
        titles = (title for subject, title in _SUBJECTS.items() if key in subject.model_fields)
        return next(titles, _GAME if self._meaning(key) else _OWN)

    def _meaning(self, key: str) -> str:
        fields = self._kind.model_fields
        if key.startswith(PARAMETER_PREFIX) and "parameters" in fields:
            return f"The value of {key.removeprefix(PARAMETER_PREFIX)} in the design's formulas"
        return (key in fields and fields[key].description) or ""

    def _treatment_menu(self, study: Design) -> str:
        labels = {_DRAWN: "One of those run least so far"} | {n: n for n in study.treatments}
        options = [
            f'<option value="{escape(name)}" data-values="{escape(json.dumps(self.shown(name)))}"'
            f"{' selected' if name == self['treatment'] else ''}>{escape(label)}</option>"
            for name, label in labels.items()
        ]
        name = escape(self.html_field_name("treatment"))
        defining = " ".join(sorted(treatments.defining_keys(study)))
        return (
            f'<p><label class="col-form-label" for="{name}">Treatment</label>'
            f'<select id="{name}" name="{name}" class="form-select" data-defining="{defining}">'
            f"{''.join(options)}</select></p>"
        )

    def _of_configured_type(self, key: str, typed: str) -> FormValue:
        """oTree would cut 7.5 down to 7. A design's setting gets its message from the design."""
        if isinstance(configured := self[key], str):
            return typed
        whole = isinstance(configured, int)
        with suppress(InvalidOperation, ValueError):
            number = Decimal(typed)
            if math.isfinite(number) and (not whole or number == int(number)):
                return int(number) if whole else float(number)
        if key in all_keys():
            return typed
        kind = "a whole number" if whole else "a number with a decimal point"
        raise InputError(f"{key} = {typed!r} is not {kind}. Try {key} = {_shown(configured)}.")


def use_game_configs() -> None:
    for name, config in SESSION_CONFIGS_DICT.items():
        if has_game(config):
            SESSION_CONFIGS_DICT[name] = GameConfig(config)


def _shown(value: object) -> Shown:
    if isinstance(value, bool):
        return value
    return str(Decimal(value) if isinstance(value, Decimal) else value)  # without a currency sign


class CreateSession(InTurns, consumers.WSCreateSession):
    """The socket that receives the form."""

    changes: dict[str, FormValue] | None = None  # None for a config without a game

    async def post_receive_json(self, form: dict[str, object]) -> None:
        config, self.changes = SESSION_CONFIGS_DICT.get(str(form.get("session_config"))), None
        if isinstance(config, GameConfig):
            try:
                self.changes = config.typed_changes(form)
            except InputError as error:
                return await self.send_json(_refusal(str(error)))
            for key in config.editable_fields():
                if not isinstance(config[key], bool):  # oTree would fail on some of the texts
                    form.pop(config.html_field_name(key), None)
        return await super().post_receive_json(form)

    async def create_session_then_send_start_link(self, **options: object) -> None:
        if self.changes is not None:
            options["modified_session_config_fields"] = self.changes
        await super().create_session_then_send_start_link(**options)

    async def send_json(self, event: dict[str, object]) -> None:
        """oTree would show the errors of its own two fields as raw JSON."""
        if isinstance(errors := event.get("validation_errors"), dict):
            event = _refusal(
                "Choose a session config."
                if "session_config" in errors
                else "Give a valid number of participants: a whole number above 0, "
                "which is a multiple of the size of the groups."
            )
        await super().send_json(event)

    async def send_response_to_browser(self, event: dict[str, str]) -> None:
        await super().send_response_to_browser(_without_needless_traceback(event))


class CreateDemoSession(InTurns, consumers.WSCreateDemoSession):
    async def send_response_to_browser(self, event: dict[str, str]) -> None:
        await super().send_response_to_browser(_without_needless_traceback(event))


def _refusal(message: str) -> dict[str, object]:
    return {"error": message, "traceback": " "}  # oTree's page shows no error without a traceback


def _without_needless_traceback(event: Mapping[str, str]) -> Mapping[str, object]:
    is_refusal = "CreateSessionInvalidArgs" in event.get("traceback", "")
    return _refusal(event["error"]) if is_refusal else event
