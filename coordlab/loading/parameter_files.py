"""Parameter files: a learner with all its parameters, as `coordlab fit` writes it.

The web server reads these, so nothing here may import pandas, scipy or numba.
"""

from pathlib import Path

from agents import Learner, learner_for
from agents.earlier_forms import as_meant_before
from agents.humanlike_effort import HumanlikeEffort
from coordlab.design import Design
from coordlab.errors import InputError
from coordlab.inputs.toml_files import read_toml

# Raise this, and convert older files, when a parameter is added or changes its meaning.
FORMAT = 3
# A file of format 1 gets the defaults for these, which act only where there are messages.
_ADDED_IN_2: dict[type, set[str]] = {HumanlikeEffort: {"boasting", "trust"}}

_KEYS = ("format", "game", "learner", "parameters")


def file_text(learner: Learner, game: str) -> str:
    """Defaults are written too, so that the file means the same when a release changes them."""
    lines = [
        "# A learner for coordlab. Give this file to --agent, or as a session config's agent.",
        f"format = {FORMAT}",
        f'game = "{game}"',
        f'learner = "{learner.name}"',
        "",
        "[parameters]",
    ]
    for spec in learner.parameters():
        value = str(getattr(learner, spec.name)).lower()
        lines.append(f"{spec.name} = {value}  # {spec.metadata['meaning']}")
    return "\n".join(lines) + "\n"


def read_learner(path: Path, design: Design) -> Learner:
    version, name, parameters = _entries(path, design.game)
    if version < 3:  # `humanlike` then stood for the form that suits the design's games
        name = as_meant_before(name, design.games)
    settings = ",".join(f"{key}={value}" for key, value in parameters.items())
    learner = learner_for(f"{name}:{settings}", design.rules)
    # Filling in defaults would turn a truncated file into a different learner, with no warning.
    later = _ADDED_IN_2.get(type(learner), set()) if version == 1 else set()
    if lacking := set(learner.parameter_names()) - later - set(map(str.lower, parameters)):
        raise InputError(f"The lines for {', '.join(sorted(lacking))} are missing.")
    return learner


def _entries(path: Path, game: str) -> tuple[int, str, dict[str, float]]:
    content = {key.lower(): value for key, value in _content(path).items()}
    version = content.get("format")
    if type(version) is not int or version < 1:
        raise InputError(
            f"This is not a parameter file from coordlab fit, which has the line format = {FORMAT}."
        )
    if version > FORMAT:
        raise InputError(
            f"It has format {version}, and this coordlab reads up to format {FORMAT}. "
            "Upgrade coordlab, or fit the data again with this version."
        )
    if stray := content.keys() - set(_KEYS):
        raise InputError(f"{min(stray)} is unknown here. Parameters go below [parameters].")
    name, parameters = content.get("learner"), content.get("parameters")
    # Only a built-in learner: a file from a colleague must not make us import code.
    if not (isinstance(name, str) and name.strip().isidentifier() and isinstance(parameters, dict)):
        raise InputError('It needs a line such as learner = "ewa", and then [parameters].')
    if str(content.get("game")).strip().lower() != game:
        raise InputError(f"It is for {content.get('game', 'no game')}, and the game is {game}.")
    for key, value in parameters.items():
        if not (key.isidentifier() and isinstance(value, int | float)):
            raise InputError(f"{key} = {value!r} is not allowed. Write a number, true or false.")
    return version, name, parameters


def _content(path: Path) -> dict[str, object]:
    if not path.is_file():
        raise InputError(f"There is no such parameter file, looking from {Path.cwd()}.")
    return read_toml(path)
