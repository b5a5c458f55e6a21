"""The `coordlab` command. Each subcommand has a module, imported only when it is called."""

import io
import sys

from cyclopts import App, CycloptsError

from coordlab.errors import InputError

app = App(name="coordlab", help="Coordination experiments with people and learning agents.")

for _command in (
    "simulate",
    "sweep",
    "replicate",
    "report",
    "fit",
    "plan",
    "pay",
    "check",
    "new",
    "translate",
):
    app.command(f"coordlab.cli.{_command}:{_command}", name=_command)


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
