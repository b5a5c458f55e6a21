"""What `coordlab check` looks at before a session."""

import os
import re
from collections.abc import Iterator

from sqlalchemy.exc import SQLAlchemyError

from coordlab.design import Design
from coordlab.errors import InputError
from coordlab.lab.setup import credentials
from coordlab.loading.learners import models_named_in
from coordlab.scaffold import private
from coordlab.texts import catalogues
from coordlab.texts.study import current_study
from coordlab.texts.survey import SURVEY_FILE, read_survey

Findings = Iterator[tuple[bool, str]]  # whether it is a problem, and what was found

_SHORTEST_SECRET = 8


def findings() -> Findings:
    try:
        read_survey(SURVEY_FILE)
        # Importing oTree runs the study's settings, and connects to its database.
        from otree.main import setup

        setup()
    except (SystemExit, InputError) as failure:
        yield True, f"Study: it does not start. {failure}"
        return
    except SQLAlchemyError as error:
        reason = str(getattr(error, "orig", error)).strip().splitlines()[0]
        yield True, f"Database: it cannot be opened ({reason}). Check the file, or DATABASE_URL."
        return
    for check in (_database, _secrets, private.findings, _designs, _language):
        yield from check()


def _database() -> Findings:
    from coordlab.lab.storage import database, migration

    problems = database.problems()
    yield from ((True, f"Database: {problem}") for problem in problems)
    if not problems:
        yield False, f"Database: {database.name()}"
    yield from ((is_problem, f"Database: {text}") for is_problem, text in migration.findings())


def _secrets() -> Findings:
    from coordlab.lab.settings import SECRETS

    file = credentials.SECRETS_FILE
    for name, (value, from_file) in SECRETS.items():
        if len(value) < _SHORTEST_SECRET:
            yield (
                True,
                f"Secrets: {name} is easy to guess. Use {_SHORTEST_SECRET} characters or more.",
            )
        elif not from_file:
            yield False, f"Secrets: {name} comes from the environment"
        elif "DYNO" in os.environ:
            yield True, f"Secrets: set {name} with heroku config:set, or each restart changes it."
        else:
            yield False, f"Secrets: {name} {'is' if file.exists() else 'will be made'} in {file}"


def _designs() -> Findings:
    """Every config, in each of its treatments, with what its designs need."""
    from otree import settings
    from otree.session import SESSION_CONFIGS_DICT

    from coordlab.lab.admin.new_sessions import checked_designs

    faults = getattr(settings.SESSION_CONFIGS, "faults", [])
    yield from ((True, f"Design: {fault}") for fault in faults)
    playable: dict[str, list[Design]] = {}
    for name, config in SESSION_CONFIGS_DICT.items():
        arms = [] if config.get("treatment") else config.get("design", {}).get("treatments")
        for arm in arms or [""]:
            title = f"{name} {arm}".strip()
            try:
                designs = checked_designs(config, {"treatment": arm} if arm else {}).values()
            except InputError as error:
                yield True, f"Design {title}: {error}"
                continue
            for design in designs:
                yield False, f"Design {title}: {design.participants} seats, {design.periods} rounds"
                playable.setdefault(title, []).append(design)
    yield from _models([design for designs in playable.values() for design in designs])
    yield from _wording({title: designs[0] for title, designs in playable.items()})


def _models(designs: list[Design]) -> Findings:
    if designs := list(filter(models_named_in, designs)):
        from coordlab.simulation.model_trial import try_models

        for name, problem in try_models(designs, current_study()).items():
            yield bool(problem), f"Language model {name}: {problem or 'it answers'}"


def _wording(designs: dict[str, Design]) -> Findings:
    """The study's own texts can be shown, and name no agents where none can move."""
    from coordlab.texts.instructions import facts
    from coordlab.texts.rendering import render

    problems = {}
    for name, design in designs.items():
        for template in ("wording/consent.html", "wording/debriefing.html"):
            try:
                text = render(template, facts(design))
            except Exception as error:
                problems[template] = f"cannot be shown. {error}"
                continue
            if not design.agents_can_move and re.search(r"\bagent", text, re.IGNORECASE):
                problems[template] = (
                    f"mentions agents, but {name} has none. Put that sentence between "
                    "{{ if agents_can_move }} and {{ endif }}."
                )
    yield from ((True, f"Wording: {file} {problem}") for file, problem in problems.items())


def _language() -> Findings:
    from otree import settings

    language = settings.LANGUAGE_CODE_ISO
    if language.startswith("en"):
        yield False, "Language: English"
        return
    base = language if catalogues.catalogue_path(language).exists() else language.split("_")[0]
    # Survey questions may well be written in the study's language to begin with.
    missing = catalogues.untranslated(base, catalogues.page_texts())
    if missing:
        advice = f"Run coordlab translate {base}, and fill in {catalogues.catalogue_path(base)}."
        yield True, f"Language: {len(missing)} texts would show in English. {advice}"
    else:
        yield False, f"Language: {language}, complete"
