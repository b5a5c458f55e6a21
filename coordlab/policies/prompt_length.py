"""Notices when a server has read only some of a prompt.

Ollama drops the start of a prompt that exceeds its context, and does not say so. The only sign is
the number of tokens that it reports. We do not have the model's tokenizer, so a low number is only
a suspicion. To settle it, the prompt is sent once more with a few words added at its start. A
server that reads everything then reports more tokens, and one that drops the start does not.
"""

from collections.abc import Callable
from dataclasses import replace

from coordlab.policies.model_requests import Request

# No server has a smaller context. A lower count is a placeholder, and tells nothing.
_SMALLEST_CONTEXT = 256
# The usual contexts are multiples of this, and a server may keep a few tokens for the reply.
_USUAL_STEP, _KEPT_FOR_REPLY = 512, 4
# Our prompts are full of numbers and tables, so they have fewer characters to a token than prose.
_MOST_CHARACTERS_PER_TOKEN = 4.5
_LONGEST_TOKEN, _SHORTEST_RESULT = 16, 50  # in characters
# In tokens. After a restart the first prompt is longer, and there is no other to compare it with.
_USUAL_FIRST_PROMPT = 1500
_LEEWAY = 3  # tokens
_ADDED_WORDS = "Please read all of the text that follows, from here to the end.\n\n"


class PromptLengths:
    """What one model's server has reported so far."""

    def __init__(self) -> None:
        # Of the largest prompt that seemed to be read whole.
        self._characters, self._tokens = 0, 0
        self._tokens_per_added_character = 0.0  # of the last round's result, as a rule
        self._counts_when_cut: set[int] = set()

    def was_cut(
        self, request: Request, tokens: int | None, count: Callable[[Request], int | None]
    ) -> bool:
        """The server reported `tokens`. `count` sends another request, and returns its tokens."""
        if tokens is None or tokens < _SMALLEST_CONTEXT:
            return False
        is_longer = request.characters > self._characters
        if is_longer and tokens in self._counts_when_cut:
            return True
        if tested := self._is_suspicious(request.characters, tokens):
            with_more = count(replace(request, instructions=_ADDED_WORDS + request.instructions))
            if with_more is not None and with_more <= tokens:
                self._counts_when_cut.add(tokens)
                return True
        if tokens > self._tokens or (tested and is_longer):
            if (added := request.characters - self._characters) > _SHORTEST_RESULT:
                self._tokens_per_added_character = (tokens - self._tokens) / added
            self._characters, self._tokens = request.characters, tokens
        return False

    def _is_suspicious(self, characters: int, tokens: int) -> bool:
        if -tokens % _USUAL_STEP <= _KEPT_FOR_REPLY:
            return True
        if not self._tokens:
            return tokens > _USUAL_FIRST_PROMPT or characters / tokens > _MOST_CHARACTERS_PER_TOKEN
        if tokens == self._tokens and abs(characters - self._characters) > _LONGEST_TOKEN:
            return True
        expected = self._tokens + (characters - self._characters) * self._tokens_per_added_character
        return characters > self._characters and tokens < expected - _LEEWAY
