"""What `coordlab check` looks at before a session."""

import filecmp
import os
from collections.abc import Iterator, Sequence

from sqlalchemy.exc import SQLAlchemyError

from coordlab.design import Design
from coordlab.errors import InputError
from coordlab.lab.setup import credentials
from coordlab.loading.learners import models_named_in
from coordlab.preview.arms import Arm, texts_of
from coordlab.preview.tour import mistakes, tour
from coordlab.scaffold import private
from coordlab.texts import catalogues, wording_checks
from coordlab.texts.study import NEW_STUDY, current_study
from coordlab.texts.wording import Wording, read_wording

Findings = Iterator[tuple[bool, str]]  # whether it is a problem, and what was found

_SHORTEST_SECRET = 8


def findings() -> Findings:
    try:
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
    playable: list[tuple[str, str, Design]] = []
    for name, config in SESSION_CONFIGS_DICT.items():
        arms = [] if config.get("treatment") else config.get("design", {}).get("treatments")
        for arm in arms or [""]:
            title = f"{name} {arm}".strip()
            try:
                designs = checked_designs(config, {"treatment": arm} if arm else {})
            except InputError as error:
                yield True, f"Design {title}: {error}"
                continue
            for app, design in designs.items():
                yield False, f"Design {title}: {design.participants} seats, {design.periods} rounds"
                playable.append((title, app, design))
    yield from _models([design for _, _, design in playable])
    yield from _wording(playable)


def _models(designs: list[Design]) -> Findings:
    if designs := list(filter(models_named_in, designs)):
        from coordlab.simulation.model_trial import try_models

        for name, problem in try_models(designs, current_study()).items():
            yield bool(problem), f"Language model {name}: {problem or 'it answers'}"


def _wording(arms: list[tuple[str, str, Design]]) -> Findings:
    """`arms` has each one's title, app and design. A mistake in a shared file is listed once."""
    titles: dict[str, list[str]] = {}
    for title, app, design in arms:
        for mistake in dict.fromkeys(map(str, _mistakes(app, design))):
            titles.setdefault(mistake, []).append(title)
    for mistake, (first, *others) in titles.items():
        yield True, f"Wording of {first}{f' and {len(others)} more' if others else ''}: {mistake}"
    if arms and not titles:
        yield False, "Wording: no mistake in any treatment's texts"


def _mistakes(app: str, design: Design) -> Sequence[InputError]:
    texts = texts_of(app)
    if found := wording_checks.problems(texts, design):
        return found
    wording = read_wording(design, app)
    try:
        return [] if _is_as_installed(wording) else mistakes(tour(Arm(design, texts, wording)))
    except InputError as error:
        return [error]


def _is_as_installed(wording: Wording) -> bool:
    """Whether the study has changed none of these words. A clone has no originals to compare."""
    folder = current_study().folder
    same, _, _ = filecmp.cmpfiles(folder, NEW_STUDY, wording.files, shallow=False)
    return folder != NEW_STUDY and len(same) == len(wording.files)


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
