"""A request to a language model, and the simpler ways to put it that some servers need."""

import re
from dataclasses import dataclass
from enum import Flag, auto
from typing import Any, TypedDict

from agents.language_model import NOT_GIVEN, LanguageModel

Json = dict[str, Any]

_LIMITS = ("maxLength", "minimum", "maximum")


class Message(TypedDict):
    role: str
    content: str


class Omitted(Flag):
    """What is left out of a request because the server refuses it.

    The model loses nothing by this. The prompt itself states the schema with its limits, and each
    reply is checked against the whole schema.
    """

    NOTHING = 0
    SYSTEM_MESSAGE = auto()  # the instructions then open the user's message
    LIMITS = auto()  # of numbers and texts, in the schema
    SCHEMA = auto()  # the server is then asked for any JSON object
    RESPONSE_FORMAT = auto()
    TEMPERATURE_OF_ONE = auto()  # a model that takes no temperature samples at 1


# In the order in which they are tried, with the words by which a server's refusal points to each.
_WORDS = {
    Omitted.TEMPERATURE_OF_ONE: "temperature",
    Omitted.SYSTEM_MESSAGE: r"\bsystem\b|\broles?\b|developer instruction",
    Omitted.LIMITS: r"maxLength|\b(minimum|maximum)\b(?! context)",
    Omitted.SCHEMA: r"schema|response.format|\bjson",
    Omitted.RESPONSE_FORMAT: r"response.format|\bjson",
}


@dataclass(frozen=True)
class Request:
    learner: LanguageModel
    instructions: str
    pages: str
    fields: dict[str, Json]  # the JSON schema of each key of the reply

    @property
    def characters(self) -> int:
        return len(self.instructions) + len(self.pages)

    def schema(self, omitted: Omitted = Omitted.NOTHING) -> Json:
        left_out = _LIMITS if Omitted.LIMITS in omitted else ()
        properties = {
            name: {key: value for key, value in field.items() if key not in left_out}
            for name, field in self.fields.items()
        }
        return {
            "type": "object",
            "properties": properties,
            "required": list(properties),
            "additionalProperties": False,
        }

    def messages(self, omitted: Omitted = Omitted.NOTHING) -> list[Message]:
        if Omitted.SYSTEM_MESSAGE in omitted:
            return [Message(role="user", content=f"{self.instructions}\n\n{self.pages}")]
        return [
            Message(role="system", content=self.instructions),
            Message(role="user", content=self.pages),
        ]

    def body(self, omitted: Omitted) -> Json:
        """As the chat-completions protocol has it."""
        body: Json = {"model": self.learner.model, "messages": self.messages(omitted)}
        temperature = self.learner.temperature
        if temperature not in (NOT_GIVEN, 1 if Omitted.TEMPERATURE_OF_ONE in omitted else None):
            body["temperature"] = temperature
        if Omitted.RESPONSE_FORMAT in omitted:
            return body
        if Omitted.SCHEMA in omitted:
            return body | {"response_format": {"type": "json_object"}}
        schema = {"name": "answer", "strict": True, "schema": self.schema(omitted)}
        return body | {"response_format": {"type": "json_schema", "json_schema": schema}}

    def after_refusal(self, omitted: Omitted, refusal: str) -> Omitted | None:
        """What to omit in the next try, given the server's words. None if nothing would help."""
        named = [each for each, words in _WORDS.items() if re.search(words, refusal, re.IGNORECASE)]
        tries = named or [each for each in _WORDS if each is not Omitted.TEMPERATURE_OF_ONE]
        simpler = (omitted | each for each in tries)
        return next((each for each in simpler if self.body(each) != self.body(omitted)), None)
