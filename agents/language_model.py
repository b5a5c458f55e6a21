"""The parameters of a language model's seat. `coordlab.policies` asks the model for its moves."""

import math
from dataclasses import MISSING, dataclass, replace

from agents.learner import Learner, LearnerError, Steps, parameter, text_parameter

# As a temperature, it means that none is sent, so that the server uses its own.
NOT_GIVEN = math.inf


@dataclass(frozen=True, kw_only=True)
class LanguageModel(Learner):
    name = "llm"
    is_compiled = False
    model: str = text_parameter(MISSING, "The model's name on the server")
    temperature: float = parameter(NOT_GIVEN, 0, 2, "The sampling temperature")
    persona: str = text_parameter("", "A text file that opens every prompt")
    chat_turns: int = parameter(2, 0, 10, "How often it may write in a round's chat")

    def __post_init__(self) -> None:
        if self.temperature == NOT_GIVEN:
            replace(self, temperature=1.0)  # which checks the other parameters
        elif 0 <= self.temperature <= 2:
            super().__post_init__()
        else:
            raise LearnerError(
                f"llm: temperature={self.temperature} is outside 0 to 2. Try temperature=1, or "
                "leave it out."
            )

    def steps(self) -> Steps:
        raise LearnerError(
            "A language model can play only in live sessions, otree test, simulate and sweep. "
            "Name another learner here, such as humanlike."
        )
