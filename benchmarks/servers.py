"""Fresh servers for the live benchmarks: coordlab's apps, or a stock oTree app."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from coordlab.scaffold import write_study
from tests.support.postgres import postgres
from tests.support.server import SECRETS, Server


@contextmanager
def fresh_server(
    study: str, database: str, command: str = "prodserver", **more: str
) -> Iterator[Server]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()), "study")
        if study == "stock":
            shutil.copytree(Path(__file__).with_name("stock_study"), folder)
            (folder / "_static").mkdir()
        else:
            write_study(folder)
        variables = SECRETS | more
        if database == "postgres":
            variables["DATABASE_URL"] = stack.enter_context(postgres())()
        yield stack.enter_context(Server(folder, command, variables))
