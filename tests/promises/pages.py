"""Reads a page as a person does: its sentences, its tables and its buttons."""

import re
from dataclasses import dataclass
from functools import cached_property

from tests.support.page_text import number, plain, table_rows
from tests.support.person import Screen

NUMBER = r"[−-]?\$?\d[\d,]*(?:\.\d+)?"
QUESTIONS = ("Message", "Belief", "Stage", "Decision")
ROUND_PAGES = ("Chat", *QUESTIONS)


def stated(text, sentence):
    """The number that stands for # in this sentence, or None if the text lacks the sentence."""
    found = re.search(re.escape(sentence).replace(r"\#", f"({NUMBER})"), text)
    return number(found[1]) if found else None


@dataclass
class PayoffTable:
    caption: str
    heading: str  # what picks the column
    rows: list
    columns: list
    cells: dict  # the reader's own points, by the labels of row and column
    formula: str

    @classmethod
    def read(cls, html):
        (_, heading), columns, *rows = table_rows(html)
        cells = {
            (row, column): number(cell.split("/")[0])
            for row, *row_cells in rows
            for column, cell in zip(columns, row_cells, strict=True)
            if cell != "–"
        }
        caption = plain(re.search(r"<figcaption>.*?</figcaption>", html, re.S)[0])
        formula = plain(html).partition("Your points = ")[2]
        return cls(caption, heading, [row[0] for row in rows], columns, cells, formula)

    @property
    def is_square(self):
        return len(self.rows) == len(self.columns)

    @property
    def rank(self):
        """The word in "the lowest number", or None where the partner picks the column."""
        found = re.search("lowest|median|highest", self.heading)
        return found and found[0]


class Page(Screen):
    @cached_property
    def title(self):
        return plain(re.search(r"<h1>.*?</h1>", self.html, re.S)[0])

    @cached_property
    def payoff_tables(self):
        figures = re.findall(r'<figure class="payoffs">.*?</figure>', self.html, re.S)
        return [PayoffTable.read(figure) for figure in figures]

    @cached_property
    def buttons(self):
        """The label of each answer that the page offers, by its value and in the page's order."""
        pattern = rf'name="{self.field}" value="([^"]+)"[^>]*>(.*?)(?:<kbd|</label>)'
        found = re.findall(pattern, self.html, re.S)
        return {number(value): plain(label) for value, label in found}

    @property
    def slider_range(self):
        return number(self.attribute(" min")), number(self.attribute(" max"))

    @cached_property
    def results(self):
        """The cells of the tables of results, by their rows' headings."""
        tables = re.findall(r'<table class="result".*?</table>', self.html, re.S)
        return {heading: cells for heading, *cells in table_rows("".join(tables))}

    @property
    def is_lobby(self):
        return self.name == "Waiting" and self.status["waiting"] == "lobby"

    @property
    def paid_wait(self):
        """The seconds and the money that the last page gives for waiting."""
        for heading, cells in self.results.items():
            if seconds := stated(heading, "For waiting # second"):
                return seconds, number(cells[0])
        return 0, 0

    @cached_property
    def points_by_round(self):
        """The rows of "Your points, round by round", each by the columns' headings."""
        figure = re.search(r'<figure[^>]* id="review".*?</figure>', self.html, re.S)
        headings, *rows = table_rows(figure[0]) if figure else [[]]
        return [dict(zip(headings, row, strict=True)) for row in rows]

    @property
    def block(self):
        found = re.search(r"Block (\d+) of \d+", self.text)
        return int(found[1]) if found else None

    @cached_property
    def facts(self):
        """Each heading of the tables of what has happened in the round, with its items."""
        tables = re.findall(r'<table class="result"(?: id="known")?>.*?</table>', self.html, re.S)
        rows = re.findall(r"<tr><th.*?>(.*?)</th><td>(.*?)</td></tr>", "".join(tables), re.S)
        return [
            (plain(heading), list(map(plain, re.findall(r"<span.*?</span>", items, re.S))))
            for heading, items in rows
        ]

    def partners_label(self, action):
        """In a rectangular matrix, only the table's columns name the partner's actions."""
        table = self.payoff_tables[0]
        return self.label(action) if table.is_square else table.columns[int(action) - 1]

    def label(self, action):
        """What this page calls an action."""
        return self.buttons.get(action, action)
