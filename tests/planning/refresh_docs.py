"""Rewrite the example of docs/plan.md. Usage: python -m tests.planning.refresh_docs"""

from tempfile import TemporaryDirectory

from tests.support.commands import run
from tests.support.doc_figures import rewrite

EXAMPLE = "coordlab plan min_effort --currency USD --out pilot"

if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        printed = run(scratch, *EXAMPLE.split()).stdout
    rewrite("plan.md", {"example": f"```text\n$ {EXAMPLE}\n{printed}```"})
