"""Runs the examples of one page of the manual, in order, in the working folder.

A block whose first line is a comment that names a file is written to that file. Other `sh` and
`python` blocks are run, and the rest are for reading only.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path


def run_page(page):
    variables = {"__name__": "__main__"}
    for language, code in re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S):
        if named := re.match(r"(?:#|<!--) ([\w/]+\.\w+)(?: -->)?\n", code):
            Path(named[1]).parent.mkdir(parents=True, exist_ok=True)
            Path(named[1]).write_text(code[named.end() :], "utf-8")
        elif language == "python":
            sys.path[0] = os.getcwd()
            exec(code, variables)
        elif language == "sh":
            with tempfile.NamedTemporaryFile("r") as folder:
                subprocess.run(["bash", "-euc", f"{code}\npwd >{folder.name}"], check=True)
                os.chdir(folder.read().strip())


if __name__ == "__main__":
    run_page(Path(sys.argv[1]))
