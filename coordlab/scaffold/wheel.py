"""Packs the installed coordlab, so that a server installs this very code without PyPI."""

import base64
import hashlib
import io
from importlib.metadata import distribution
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from coordlab.scaffold.record import release
from coordlab.scaffold.sources import IN_WHEEL, ROOT, files_in, study_files


def pack_wheel() -> tuple[str, bytes]:
    """The wheel's name and content.

    Its version ends in a checksum of the code. Heroku keeps its installed packages for as long as
    requirements.txt is the same, and pip skips a wheel whose version it has.
    """
    contents = files_in(ROOT, "agents", "coordlab", "coordlab.pth")
    contents |= {f"{IN_WHEEL}/{name}": content for name, content in study_files().items()}
    contents = dict(sorted(contents.items()))
    version = f"{release()}+c{hashlib.sha256(_record(contents).encode()).hexdigest()[:10]}"

    installed, info = distribution("coordlab"), f"coordlab-{version}.dist-info"
    for name in ("METADATA", "WHEEL", "entry_points.txt", "licenses/LICENSE"):
        text = installed.read_text(name) or ""
        text = text.replace(f"\nVersion: {installed.version}\n", f"\nVersion: {version}\n")
        contents[f"{info}/{name}"] = text.encode()
    contents[f"{info}/RECORD"] = f"{_record(contents)}{info}/RECORD,,\n".encode()
    wheel = io.BytesIO()
    with ZipFile(wheel, "w") as archive:
        for name, content in contents.items():
            # With no date, the same code is the same bytes.
            archive.writestr(ZipInfo(name), content, ZIP_DEFLATED)
    return f"coordlab-{version}-py3-none-any.whl", wheel.getvalue()


def _record(contents: dict[str, bytes]) -> str:
    lines = []
    for name, content in contents.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
        lines.append(f"{name},sha256={digest},{len(content)}\n")
    return "".join(lines)
