"""Reads what participants are told, with no server.

Importing an app runs the study's settings and opens its database, so a process of its own does it.
"""

import os
import re
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from html import unescape
from importlib import import_module
from multiprocessing import get_context

from coordlab.lab.language import speaking
from tests.support.commands import environment


@contextmanager
def reader(study):
    """Gives `read(function, *arguments, language="en")`, for the functions of this file."""
    with ProcessPoolExecutor(1, get_context("spawn"), _enter, (study, environment())) as pool:
        yield lambda *call, language="en": pool.submit(_spoken, language, *call).result()


def _enter(study, variables):
    os.chdir(study)
    os.environ.clear()
    os.environ.update(variables)


def _spoken(language, function, *arguments):
    with speaking(language):
        return function(*arguments)


def instructions(design, currency=""):
    from coordlab.lab.instructions import instructions

    return instructions(design, currency)


def quiz(design):
    questions = import_module(f"{design.game}.texts").quiz(design)
    return [(plain(question.text), question.answer) for question in questions]


def plain(html):
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", html)).split())


def number(text):
    return float(text.replace(",", "").replace("−", "-"))


def numbers(text):
    return [number(found) for found in re.findall(r"−?\d+(?:,\d{3})*(?:\.\d+)?", text)]


def cells(html):
    """The first payoff table, as {(row's heading, column's heading): the cell's numbers}."""
    table = re.search(r'class="payoffs".*?</table>', html, re.DOTALL)[0]
    _, columns, *rows = (
        [plain(cell) for cell in re.findall(r"<t[hd]\b.*?</t[hd]>", row, re.DOTALL)]
        for row in re.findall(r"<tr.*?</tr>", table, re.DOTALL)
    )
    return {
        (heading, column): numbers(cell)
        for heading, *row in rows
        for column, cell in zip(columns, row, strict=True)
    }
