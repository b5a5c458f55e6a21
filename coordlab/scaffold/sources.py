"""The files that the installed coordlab gives to a study."""

import tomllib
from pathlib import Path

from pathspec import GitIgnoreSpec

# A checkout, or the folder that the wheel was installed in.
ROOT = Path(__file__).parents[2]
IN_WHEEL = "coordlab/study"


def study_files() -> dict[str, bytes]:
    """By their paths in a study. pyproject.toml lists them, as files to put in the wheel."""
    if (ROOT / IN_WHEEL).is_dir():
        return files_in(ROOT / IN_WHEEL, ".")
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    carried = project["tool"]["hatch"]["build"]["targets"]["wheel"]["force-include"]
    files = files_in(ROOT, *(name for name in carried if carried[name].startswith(IN_WHEEL)))
    # A checkout may serve as a study too, and then its folders can hold exports with people's IDs.
    private = GitIgnoreSpec.from_lines(files[".gitignore"].decode().splitlines())
    return {name: content for name, content in files.items() if not private.match_file(name)}


def files_in(root: Path, *names: str) -> dict[str, bytes]:
    """The named files, and those in the named folders, except caches and compiled files."""
    paths = [path for name in names for path in (root / name, *sorted((root / name).rglob("*")))]
    files = {path.relative_to(root).as_posix(): path for path in paths if path.is_file()}
    return {
        name: path.read_bytes()
        for name, path in files.items()
        if "__pycache__" not in name and not name.endswith((".mo", ".DS_Store"))
    }
