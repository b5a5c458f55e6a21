"""The parameters of a language model's seat. Asking the model is for `coordlab.policies`."""

from dataclasses import MISSING, dataclass

from agents.learner import Learner, LearnerError, Steps, parameter, text_parameter


@dataclass(frozen=True, kw_only=True)
class LanguageModel(Learner):
    name = "llm"
    is_compiled = False
    model: str = text_parameter(MISSING, "The model's name on the server")
    temperature: float = parameter(1.0, 0, 2, "The server's sampling temperature")
    persona: str = text_parameter("", "A text file that opens every prompt")
    chat_turns: int = parameter(2, 0, 10, "How often it may write in a round's chat")

    def steps(self) -> Steps:
        raise LearnerError(
            "A language model plays in live sessions, otree test, simulate and sweep alone. "
            "Name another learner here, such as humanlike."
        )
