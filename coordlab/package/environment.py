"""The software that made the results: coordlab's own wheel, and the version of each library."""

from importlib.metadata import PackageNotFoundError, distribution

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from coordlab.scaffold.wheel import pack_wheel


def environment_files() -> dict[str, str | bytes]:
    """The pins are the installed versions. They may be newer than those that a study pins."""
    name, wheel = pack_wheel()
    versions = _installed_for("coordlab")
    pins = [f"{library}=={versions[library]}" for library in sorted(versions.keys() - {"coordlab"})]
    return {"requirements.txt": "\n".join([*pins, f"./vendor/{name}", ""]), f"vendor/{name}": wheel}


def _installed_for(project: str) -> dict[str, str]:
    """The versions of a project and of all that it needs on this computer."""
    versions: dict[str, str] = {}
    waiting, seen = [(project, "")], set()
    while waiting:
        name, extra = wanted = waiting.pop()
        if wanted in seen:
            continue
        seen.add(wanted)
        try:
            installed = distribution(name)
        except PackageNotFoundError:
            continue  # the results were made without it, so any version will do
        versions[name] = installed.version
        for needed in map(Requirement, installed.requires or ()):
            if not needed.marker or needed.marker.evaluate({"extra": extra}):
                waiting += [(canonicalize_name(needed.name), each) for each in ("", *needed.extras)]
    return versions
