"""The `coordlab` command. Each subcommand has a module of its own.

It may import any other folder. A subcommand does so only when it runs, so that --help is quick.
"""

import atexit
import gc
import io
import sys

from cyclopts import App, CycloptsError

from coordlab.cli import (
    check,
    fit,
    new,
    package,
    pay,
    plan,
    preview,
    replicate,
    report,
    simulate,
    sweep,
    translate,
    upgrade,
    wording,
)  # fmt: skip
from coordlab.errors import InputError

_GARBAGE_THRESHOLD = 1_000_000  # new objects between two collections; Python's default is 700

app = App(name="coordlab", help="Coordination experiments with people and learning agents.")

for _command in (
    new.new, upgrade.upgrade, check.check, wording.wording, translate.translate,
    preview.preview, plan.plan, pay.pay, report.report, package.package, fit.fit,
    simulate.simulate, sweep.sweep, replicate.replicate,
):  # fmt: skip
    app.command(_command)


def run() -> None:
    """Start the program with less frequent garbage collection.

    The scientific libraries create very many objects as they load. Searching those for garbage
    takes about a tenth of a short command's time, and frees nothing.
    """
    gc.set_threshold(_GARBAGE_THRESHOLD)
    atexit.register(gc.freeze)
    main()


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a terminal may lack a letter
    try:
        app(arguments, exit_on_error=False, print_error=False, result_action="return_none")
    except (InputError, CycloptsError) as error:
        _fail(str(error))
    except BrokenPipeError:
        sys.exit(0)
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}." if error.filename else str(error))


def _fail(message: str) -> None:
    print(f"coordlab: {message}", file=sys.stderr)
    sys.exit(2)
