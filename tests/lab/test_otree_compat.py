"""The table of what we change in oTree is true and complete."""

import ast
import re
import shutil
from importlib.util import find_spec
from pathlib import Path

import pytest

import coordlab
from coordlab.lab.otree_compat import checksums
from coordlab.lab.otree_compat.table import Entry, Patch
from tests.support.commands import run

ROOT = Path(coordlab.__file__).parents[1]
LIBRARIES = {
    name: Path(find_spec(name).origin).parent for name in ("otree", "starlette", "uvicorn")
}
OUTSIDE = [
    path
    for folder in ("coordlab/lab", "min_effort", "battle_of_sexes", "matrix")
    for path in (ROOT / folder).rglob("*.py")
    if "otree_compat" not in path.parts
]
# Compares everything that the libraries' modules and classes hold, before and after we start.
CHANGES_MADE = """
import inspect, os, sys
os.environ["OTREE_IN_MEMORY"] = "1"
import otree.api, otree.cli.prodserver1of2, otree.views.rest, otree.channels.consumers
import otree.views.room, otree.views.participant, otree.views.export, otree.patch, uvicorn.main

def functions():
    modules = [m for n, m in sys.modules.items() if n.startswith(("otree", "starlette", "uvicorn"))]
    classes = [c for m in modules for c in vars(m).values() if inspect.isclass(c)]
    return {
        (id(owner), name): value
        for owner in modules + [c for c in classes if sys.modules.get(c.__module__) in modules]
        for name, value in vars(owner).items()
        if inspect.isfunction(value) or inspect.isclass(value) or isinstance(value, property)
    }

before = functions()
import otree.main
otree.main.setup()
from coordlab.lab.startup.application import VIEWS, application
application(False)
after = functions()
print(*{name for key, name in before if after[key, name] is not before[key, name]})
print(*(f"{view.__bases__[-1].__module__}:{view.__bases__[-1].__name__}" for view in VIEWS))
"""


def private_names(path):
    """Names with one leading underscore: attributes, methods, keywords, imports and strings."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        match node:
            case ast.Attribute(attr=name) | ast.keyword(arg=name) | ast.alias(name=name):
                names = [name]
            case ast.Constant(value=str(name)):
                names = [name]
            case ast.ClassDef(body=body):
                names = [each.name for each in body if hasattr(each, "name")]
                names += [each.targets[0].id for each in body if is_simple_assignment(each)]
            case _:
                names = []
        yield from (name for name in names if re.fullmatch(r"_[a-zA-Z]\w*", name or ""))


def own_methods(path):
    """The methods of classes that have no base class, and so cannot override anything."""
    classes = ast.walk(ast.parse(path.read_text("utf-8")))
    plain = [node for node in classes if isinstance(node, ast.ClassDef) and not node.bases]
    return {each.name for node in plain for each in node.body if hasattr(each, "name")}


def is_simple_assignment(node):
    return isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name)


def test_the_installed_libraries_have_the_code_that_the_table_names():
    assert list(checksums.changed()) == []


def test_a_target_that_is_gone_is_named():
    gone = [Entry("otree.export:export_all", "0", "Why."), Entry("otree.nowhere", "0", "Why.")]
    assert list(checksums.changed(gone)) == [f"{entry.target} is gone. Why." for entry in gone]


def test_a_changed_otree_stops_the_start_and_names_what_changed(own_study):
    copy = shutil.copytree(
        LIBRARIES["otree"], own_study / "lib/otree", ignore=shutil.ignore_patterns("static")
    )
    room = copy / "room.py"
    room.write_text(room.read_text("utf-8").replace("self.name).session", "self.name).other"))
    library = str(own_study / "lib")
    said = run(own_study, "otree", "test", status=1, PYTHONPATH=library).stderr
    (named,) = re.findall(r"^- (\S+) has changed", said, re.MULTILINE)
    assert named == Patch.ROOM_SESSION.value.target and Patch.ROOM_SESSION.value.reason in said
    assert "Traceback" not in said


def test_a_template_fix_that_does_not_apply_stops_the_start(own_study):
    script = """
from coordlab.lab.startup import templates
templates.FIXES.append(("otree/Sessions.html", "{{ gone }}", ""))
templates.install()
"""
    refusal = run(own_study, "python", "-c", script, status=1).stderr
    assert "otree/Sessions.html does not have the text {{ gone }}" in refusal


@pytest.mark.filterwarnings("ignore:invalid escape sequence")
def test_no_private_name_of_the_libraries_is_used_outside_the_folder():
    files = [path for folder in LIBRARIES.values() for path in folder.rglob("*.py")]
    theirs = {name for path in files for name in private_names(path)}
    assert {"_index_in_pages", "_requires_login", "_db", "_SECRET"} <= theirs
    # A named tuple's method, the end of an app's function, and a study's folder.
    theirs -= {"_replace", "_choices", "_static"}
    used = {path: set(private_names(path)) - own_methods(path) for path in OUTSIDE}
    assert [(file, name) for file in used for name in theirs & used[file]] == []


def test_only_what_the_table_lists_is_changed_or_replaced(own_study):
    *_, changed, subclassed = run(own_study, "python", "-c", CHANGES_MADE).stdout.splitlines()
    listed = {re.split(r"[:.]", patch.value.target)[-1] for patch in Patch}
    assert {"create_session", "dispatch", "payoff"} <= set(changed.split()) <= listed
    targets = {entry.target for entry in checksums.ENTRIES}
    for view in subclassed.split():
        assert {view, view.partition(":")[0]} & targets, view


def test_nothing_outside_the_folder_assigns_to_what_it_imports_from_the_libraries():
    for path in OUTSIDE:
        nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
        imported = {
            (alias.asname or alias.name).partition(".")[0]
            for node in nodes
            if isinstance(node, ast.Import | ast.ImportFrom)
            for alias in node.names
            if (getattr(node, "module", None) or alias.name).partition(".")[0] in LIBRARIES
        }
        for node in nodes:
            match node:
                case ast.Attribute(value=owner, ctx=ast.Store()):
                    pass
                case ast.Call(func=ast.Name(id="setattr"), args=[owner, *_]):
                    pass
                case _:
                    continue
            assert ast.unparse(owner).partition(".")[0] not in imported, (path, node.lineno)
