"""Small designs for previews, and a preview's screens as a person reads them."""

from bs4 import BeautifulSoup

from coordlab import load_design
from coordlab.preview.arms import Arm
from coordlab.preview.document import preview_html

# The boss sets a rate, and the two workers then choose their hours.
FIRM = """
game = "formula"
participants = 3
rounds = 2
history = true
seats = ["Boss", "Worker", "Worker"]
actions = [0, 10, 20]
parameters = {wage = 200}
payoff.Boss = "100 + (60 - 4 * rate) * min(Worker)"
payoff.Worker = "wage - 5 * own + rate * min(Worker)"
stages = [{name = "rate", who = "Boss", actions = [6, 8]}, {name = "action", who = "Worker"}]
"""


def preview(source, **changes):
    arms = load_design(source, **changes).arms.values()
    return preview_html("test", [Arm.checked(arm) for arm in arms])


def screens(html):
    """Each screen's section, caption and text."""
    return [
        (
            figure.find_previous_sibling("h3").text,
            figure.figcaption.contents[-1].strip(),
            " ".join(figure.select_one(".screen").get_text(" ").split()),
        )
        for figure in BeautifulSoup(html, "html.parser").select("figure.shot")
    ]


def text_of(html, caption):
    return next(text for _, own, text in screens(html) if own == caption)
