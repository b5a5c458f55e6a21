"""The text, numbers and tables of a page's HTML, as a person reads them."""

import re
from fractions import Fraction
from html import unescape


def plain(html):
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", html)).split())


def number(text):
    """An amount of points or dollars, exactly."""
    return Fraction(re.sub(r"[$,\s]", "", text).replace("−", "-"))


def table_rows(html):
    """The text of each cell, row by row."""
    rows = re.findall(r"<tr.*?</tr>", html, re.S)
    return [list(map(plain, re.findall(r"<t[hd]\b.*?</t[hd]>", row, re.S))) for row in rows]
