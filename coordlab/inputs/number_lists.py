"""Lists of numbers as people type them, where a comma may also mark decimals or thousands."""

import re

from coordlab.errors import InputError

LIKELY_AMOUNT = 9999

# Two runs of digits with one comma or space between them. Matches may overlap.
_NEIGHBOURS = re.compile(r"(?<![\d.])(?=(\d+)([,\s])(\d+)(?![\d.]))")


def check_separators(key: str, text: str, largest: float = 0) -> None:
    """Refuse a list in which two items may be one number.

    For amounts, `largest` is the most that an item is likely to be: `1,500` may be one amount,
    but `50,500` is two.
    """
    has_other_separators = re.search(r",\s|;", text)
    for head, mark, tail in _NEIGHBOURS.findall(text):
        thousands = len(tail) == 3 and head != "0"
        if thousands:
            likely = float(head + tail) <= largest
        else:
            lone_digit = len(head) == 1 and text.count(",") == 1
            likely = largest > 0 and mark == "," and (head == "0" or lone_digit)
        if likely or re.match(r"0\d", tail) or (mark == "," and has_other_separators):
            one = head + tail if thousands else f"{head}.{tail}"
            raise InputError(
                f"{key} = {text} is ambiguous. Write {one} for one number, "
                f'or "{head}, {tail.lstrip("0") or 0}" for two.'
            )
