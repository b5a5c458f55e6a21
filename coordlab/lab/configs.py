"""oTree session configs from presets and from the design files in a study's folder."""

import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from html import escape
from pathlib import Path
from typing import Any

from coordlab.design import Design
from coordlab.errors import InputError
from coordlab.lab.setup.own_keys import split_settings
from coordlab.loading.designs import PRESETS, load_design, spell, stored

# oTree asks for the number of participants itself, and the app fixes the game.
_NOT_ON_THE_FORM = {"game", "continuous", "participants", "treatments"}
_OTHER_TOML_FILES = {"pyproject", "ruff", "uv", "pylock", "poetry", "pixi", "mise"}

Config = dict[str, Any]


def session_config(
    design: str | Path,
    name: str = "",
    display_name: str = "",
    app_sequence: Sequence[str] = (),
    designs: Mapping[str, str | Path] | None = None,
    **settings: Any,
) -> Config:
    """A config for a preset or design file, whose settings the "create session" page can change.

    `app_sequence` puts other apps around the game, and `designs` gives each further game its
    design, by app. Keys that are no settings are passed on, as in any oTree config.
    """
    ours, own = split_settings(settings)
    loaded = load_design(design, **ours)
    name = name or re.sub(r"\W", "_", Path(design).stem, flags=re.ASCII)
    form = {key: form_value(getattr(loaded, key)) for key in loaded.setting_keys}
    form = {key: value for key, value in form.items() if key not in _NOT_ON_THE_FORM}
    if not loaded.treatments and not loaded.treatment:
        del form["treatment"]
    return {
        "name": name,
        "display_name": escape(display_name or name),
        "app_sequence": list(app_sequence) or [loaded.app],
        "num_demo_participants": loaded.arm().participants,
        "doc": _meanings(loaded, list(form)),
        "design": stored(loaded),
        **({"designs": {app: str(source) for app, source in designs.items()}} if designs else {}),
        **form,
        **own,
    }


def design_files(folder: Path = Path()) -> list[Path]:
    files = [*folder.glob("*.toml"), *folder.glob("designs/*.toml")]
    return sorted(f for f in files if f.stem not in _OTHER_TOML_FILES and f.name[0] != ".")


def with_design_files(configs: list[Config]) -> list[Config]:
    """`configs` and one for each design file. A file takes the place of the preset of its name.

    A faulty file is reported and left out, so that it cannot keep a running study from restarting.
    """
    by_name = {config["name"]: config for config in configs}
    replaceable = {
        name for name in PRESETS if len(by_name.get(name, {}).get("app_sequence", ())) < 2
    }
    faults = []
    for path in design_files():
        try:
            config = session_config(path)
            if config["name"] in by_name.keys() - replaceable:
                raise InputError(f"{path}: there is a config {config['name']} already. Rename one.")
        except InputError as error:
            faults.append(str(error))
            print(f"Left out of the session configs: {error}", file=sys.stderr)
        else:
            by_name[config["name"]] = config
            replaceable.discard(config["name"])
    return Configs(by_name.values(), faults)


class Configs(list[Config]):
    """A study's session configs, with what is wrong with the design files that gave none."""

    def __init__(self, configs: Iterable[Config], faults: list[str]) -> None:
        super().__init__(configs)
        self.faults = faults


def form_value(value: Any) -> Any:
    """oTree offers a field for numbers and text alone."""
    if isinstance(value, Decimal):
        return float(value)
    return value if isinstance(value, int | float | str) else spell(value, ", ")


def _meanings(design: Design, keys: list[str]) -> str:
    rows = (
        f"<b>{key}</b>: {escape(type(design).model_fields[key].description or '')}" for key in keys
    )
    return "<br>".join(rows)
