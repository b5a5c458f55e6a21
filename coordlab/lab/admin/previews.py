"""The design in words and the preview of its screens, for a session config and for a session."""

from collections.abc import Mapping
from dataclasses import replace
from html import escape
from typing import TextIO

from otree.session import SESSION_CONFIGS_DICT
from otree.views import admin
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from coordlab.errors import InputError
from coordlab.lab.admin.config_words import in_words, planned_arms, refusal, sentence_list
from coordlab.lab.admin.create_page import GameConfig
from coordlab.lab.admin.downloads import Download
from coordlab.lab.admin.logins import LoggedIn
from coordlab.lab.storage.state import lab
from coordlab.play.dealing import as_played
from coordlab.preview.arms import Arm
from coordlab.texts.description import describe


class ConfigWords(LoggedIn):
    """The "create session" page asks this whenever its form changes."""

    def get(self, request: Request, name: str) -> Response:
        config = _config(name)
        try:
            return HTMLResponse(in_words(config, _changes(config, request.query_params)))
        except InputError as error:
            return HTMLResponse(refusal(error))


class ConfigPreview(LoggedIn):
    def get(self, request: Request, name: str) -> Response:
        config = _config(name)
        try:
            planned = planned_arms(config, _changes(config, request.query_params))
            cohorts = as_played([next(iter(games.values())) for games in planned.values()])
            arms = [
                replace(
                    Arm.checked(design.for_seats(cohort.participants), app),
                    app=app if len(games) > 1 else "",
                )
                for games, cohort in zip(planned.values(), cohorts, strict=True)
                for app, design in games.items()
            ]
        except InputError as error:
            return Response(str(error), 400, media_type="text/plain")
        return _preview(name, arms)


class SessionPreview(LoggedIn):
    """It has the words that the session was created with."""

    def get(self, request: Request, code: str) -> Response:
        stored = lab.store.opened(code)
        arms = []
        for game in stored.games:
            app = game.app.__name__ if len(stored.games) > 1 else ""
            arms += [
                Arm(setup.design, game.app.Texts, setup.wording, stored.currency, app)
                for setup in game.setups
            ]
        return _preview(f"session {code}", arms)


class SessionDescription(admin.SessionDescription):
    """The Description tab. oTree finds the template and marks the open tab by this class's name."""

    def vars_for_template(self) -> dict[str, object]:
        if not (stored := lab.store.find(self.session.code)):
            return super().vars_for_template()
        config = GameConfig(self.session.config)
        for game in stored.games:
            config["doc"] += f"<h5>{escape(game.app.__name__)}</h5>" * (len(stored.games) > 1)
            for setup in game.setups:
                config["doc"] += sentence_list(describe(setup.treatment, stored.currency))
        config["doc"] += f'<p><a href="/lab/{stored.code}/preview">Preview every screen</a></p>'
        return {"config": config}


def _config(name: str) -> GameConfig:
    if not isinstance(config := SESSION_CONFIGS_DICT.get(name), GameConfig):
        raise HTTPException(404, "There is no such session config with a game.")
    return config


def _changes(config: GameConfig, form: Mapping[str, str]) -> dict[str, object]:
    """`form` is the "create session" form, or is empty."""
    changes: dict[str, object] = (
        dict(config.typed_changes(form)) if "session_config" in form else {}
    )
    if seats := form.get("num_participants", "").strip():
        changes["participants"] = seats
    return changes


def _preview(title: str, arms: list[Arm]) -> Response:
    """It is made outside oTree's lock, so that no participant waits for it."""

    def write(file: TextIO) -> None:
        from coordlab.preview.document import preview_html  # most servers never need its libraries

        try:
            file.write(preview_html(title, arms))
        except InputError as error:
            file.write(f"<!doctype html><title>No preview</title><p>{escape(str(error))}</p>")

    return Download(write, "text/html; charset=utf-8")


ROUTES = [
    Route("/preview/{name}", ConfigPreview),
    Route("/preview/{name}/words", ConfigWords),
    Route("/lab/{code}/preview", SessionPreview),
]
