"""How much a person may write in a chat, and how often."""

from coordlab.play.chat import LONGEST_LINE
from coordlab.texts.language import say

MOST_LINES = 100  # by one person in one chat
_BURST, _BURST_SECONDS = 5, 5.0


def refusal(line: str, sent_at: list[float], now: float, paused: bool) -> str:
    """Why this line cannot be sent, or "". `sent_at` has the times of the person's other lines."""
    if paused:
        return say("The session is paused. You can send your message when it goes on.")
    if len(line) > LONGEST_LINE:
        return say("A message can have at most {most} characters.", most=LONGEST_LINE)
    if len(sent_at) >= MOST_LINES:
        return say("You can send at most {most} messages in a round.", most=MOST_LINES)
    if sum(now - moment < _BURST_SECONDS for moment in sent_at) >= _BURST:
        return say("You are sending too quickly. Please wait a moment, and send it again.")
    return ""
