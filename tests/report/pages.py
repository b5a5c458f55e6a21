import re
from html import unescape


def text_of(folder):
    return unescape(re.sub("<[^>]*>", " ", (folder / "report.html").read_text("utf-8")))
