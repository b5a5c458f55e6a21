"""The rules of a group's chat: what may be said, how often, and under which label."""

import random
import unicodedata
from string import ascii_uppercase

from coordlab.lab.language import say
from coordlab.lab.play import Play

LONGEST_LINE = 300
MOST_LINES = 100  # by one person in one chat
_BURST, _BURST_SECONDS = 5, 5.0


def clean_line(typed: str) -> str:
    """One line of text, without the control characters that could hide or reorder it."""
    kept = (c for c in " ".join(typed.split()) if c.isprintable() or c == "\u200d")
    return unicodedata.normalize("NFC", "".join(kept))


def refusal(line: str, sent_at: list[float], now: float) -> str:
    """Why a line cannot be sent, given when the person's earlier ones were."""
    if len(line) > LONGEST_LINE:
        return say("A message can have at most {most} characters.", most=LONGEST_LINE)
    if len(sent_at) >= MOST_LINES:
        return say("You can send at most {most} messages in a round.", most=MOST_LINES)
    if sum(now - moment < _BURST_SECONDS for moment in sent_at) >= _BURST:
        return say("You are sending too quickly. Please wait a moment, and send it again.")
    return ""


def label(play: Play, number: int, period: int) -> str:
    """Letters that last as long as the group, and tell nothing of a member's seat or number."""
    members, formed = play.board.members(number, period), period
    while formed and not play.periods[formed].regrouped:
        formed -= 1
    order = random.Random(f"chat {play.seed} {formed} {members}").sample(members, len(members))
    laps, letter = divmod(order.index(number), len(ascii_uppercase))
    return ascii_uppercase[letter] + (str(laps + 1) if laps else "")
