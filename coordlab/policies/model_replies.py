"""What a language model sent back, and whether it is an answer."""

import json
import re
from dataclasses import dataclass

from coordlab.policies.model_requests import Json, Message

Answer = dict[str, str | float]  # by the keys of the request's schema

_THOUGHT = r"think|thinking|thought|reasoning"
_THOUGHT_BEGINS = re.compile(rf"[<\[]({_THOUGHT})[>\]]", re.IGNORECASE)
_THOUGHT_ENDS = re.compile(rf"[<\[]/({_THOUGHT})[>\]]", re.IGNORECASE)


@dataclass(frozen=True)
class Reply:
    messages: list[Message]  # as they were sent
    text: str
    model: str  # as the server names it
    prompt_tokens: int | None
    completion_tokens: int | None
    refused: bool = False
    cut_off: bool = False  # the server stopped the model at a limit of length


class NoAnswer(Exception):
    """The reply cannot be used, for the reason given."""


def answer_in(reply: Reply, schema: Json) -> Answer:
    """Some servers ignore the schema, so the JSON object may have words around it."""
    import jsonschema

    if reply.refused:
        raise NoAnswer("the model refused")
    # A move that the model names while it is still thinking is only one that it considers.
    after_thoughts = _THOUGHT_ENDS.split(reply.text)[-1]
    if reply.cut_off or _THOUGHT_BEGINS.search(after_thoughts.partition("{")[0]):
        raise NoAnswer("the reply was cut off before the model had finished")
    try:
        inside = after_thoughts[after_thoughts.index("{") : after_thoughts.rindex("}") + 1]
        found = json.loads(inside, parse_constant=str)
        answer = {key: found[key] for key in schema["properties"] if key in found}
        jsonschema.validate(answer, schema)
    except jsonschema.ValidationError as fault:
        raise NoAnswer(f"the answer is not allowed ({fault.message[-200:]})") from None
    except (ValueError, RecursionError):
        raise NoAnswer("the reply holds no JSON object") from None
    return answer
