"""oTree session configs from presets and from the design files in a study's folder."""

import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any

from markupsafe import Markup  # type: ignore[import-untyped]

from coordlab.design import Design
from coordlab.errors import InputError
from coordlab.inputs.spelling import PARAMETER_PREFIX, readable, spell
from coordlab.lab.setup.own_keys import split_settings
from coordlab.loading.changes import plain_keys
from coordlab.loading.designs import PRESETS, game_of, load_design, stored

# oTree asks for the number of participants itself, and the app fixes the game. Each parameter has
# a field of its own.
_NOT_ON_THE_FORM = {"game", "continuous", "participants", "treatments", "parameters"}
_OTHER_TOML_FILES = {"pyproject", "ruff", "uv", "pylock", "poetry", "pixi", "mise"}

Config = dict[str, Any]  # as in oTree, a config may hold any value
FormValue = bool | int | float | str


def session_config(
    design: str | Path,
    name: str = "",
    display_name: str = "",
    app_sequence: Sequence[str] = (),
    designs: Mapping[str, str | Path] | None = None,
    **settings: object,
) -> Config:
    """Make an oTree session config from a preset or a design file.

    The "create session" page can change its settings. `app_sequence` puts other apps around the
    game, and `designs` gives each further game its design, by app. A key that is not one of the
    design's settings goes into the config unchanged, as in any oTree config.
    """
    ours, own = split_settings(settings, game_of(design))
    loaded = load_design(design, **ours)
    _refuse_what_treatments_replace(loaded, plain_keys(ours))
    name = name or re.sub(r"\W", "_", Path(design).stem, flags=re.ASCII)
    form = {key: form_value(getattr(loaded, key)) for key in loaded.setting_keys}
    form = {key: value for key, value in form.items() if key not in _NOT_ON_THE_FORM}
    for key, value in form.items():
        if key.startswith(PARAMETER_PREFIX) and isinstance(value, int):
            form[key] = float(value)  # a field that starts with a whole number takes no other
    if not loaded.treatments and not loaded.treatment:
        del form["treatment"]
    return {
        "name": name,
        # oTree escapes this name in its menu, unless it is Markup, and never on its other pages.
        "display_name": Markup((display_name or name).replace("<", "&lt;")),
        "app_sequence": list(app_sequence) or [loaded.app],
        "num_demo_participants": loaded.arm().participants,
        "design": stored(loaded),
        **({"designs": {app: str(source) for app, source in designs.items()}} if designs else {}),
        **form,
        **own,
    }


def design_files(folder: Path = Path()) -> list[Path]:
    files = [*folder.glob("*.toml"), *folder.glob("designs/*.toml")]
    return sorted(f for f in files if f.stem not in _OTHER_TOML_FILES and f.name[0] != ".")


def with_design_files(configs: list[Config]) -> list[Config]:
    """Add a config for each design file. A file that is named like a preset replaces that preset.

    A faulty file is reported and left out, so that a running study can still be restarted.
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
    """A study's session configs, and the error message of each design file that was left out."""

    def __init__(self, configs: Iterable[Config], faults: list[str]) -> None:
        super().__init__(configs)
        self.faults = faults


def form_value(value: object) -> FormValue:
    """Return a setting as a number or as text, since oTree's form has no field for other types."""
    if isinstance(value, Decimal):
        return float(value)
    return value if isinstance(value, int | float | str) else readable(spell(value, ", "))


def _refuse_what_treatments_replace(design: Design, keys: Iterable[str]) -> None:
    """Refuse a given setting that no treatment would play, even if the design has it too."""
    for key in set(keys) - {"parameters"}:  # `load_design` checks each parameter
        value = getattr(design, key)
        tables = [design.treatments[name] for name in design.arms if name in design.treatments]
        if tables and all(table.get(key, value) != value for table in tables):
            raise InputError(
                f"{key} = {spell(value, ', ')} would change nothing, because the treatment sets "
                f"{key} itself. Write the change in the treatment's table."
            )
