"""The record of every call to a language model. An answered question is never asked again."""

import hashlib
import json
import threading
from collections import deque
from dataclasses import asdict, dataclass
from pathlib import Path

from coordlab.errors import InputError

CALLS_FILE, MAX_CALLS = "llm_calls.jsonl", 2000  # the defaults for a simulation


@dataclass(frozen=True)
class ModelCall:
    """One attempt at one question. `session` is the run, and a quiz has block and round 0."""

    session: int
    seed: int
    participant: int
    block: int
    round: int
    stage: str
    turn: int
    agent: str
    question: str  # a checksum, which is the same for all attempts at one question
    attempt: int
    prompt: str  # the messages, as JSON
    reply: str = ""
    answer: str = ""  # as JSON, if the reply was accepted
    error: str = ""
    quiz_score: float | None = None  # the share of right answers
    model: str = ""
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    seconds: float = 0.0


class CallLog:
    """The calls of a live session. Those in `unsaved` are yet to be written to the database."""

    def __init__(self) -> None:
        self.answers: dict[str, str] = {}  # by question
        self.unsaved: deque[ModelCall] = deque()

    def question(self, place: object, prompt: str) -> str:
        """The prompt is ignored: after a restart, the same question may show more chat lines."""
        return _digest(place)

    def keep(self, call: ModelCall) -> None:
        if call.answer:
            self.answers.setdefault(call.question, call.answer)
        self._store(call)

    def _store(self, call: ModelCall) -> None:
        self.unsaved.append(call)


class CallFile(CallLog):
    """The calls of simulations, in a file that gains one line of JSON for each."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.path, self._writing = path, threading.Lock()
        self.seed: int | None = None  # of the first simulation in the file
        self._cut_short = False
        if path.exists():
            self._read()

    def question(self, place: object, prompt: str) -> str:
        """If the rules, the wording or the history have changed, it is a new question."""
        return _digest([place, prompt])

    def _store(self, call: ModelCall) -> None:
        line = json.dumps(asdict(call), ensure_ascii=False)
        with self._writing, self.path.open("a", encoding="utf-8", newline="\n") as file:
            file.write("\n" * self._cut_short + line + "\n")
            self._cut_short = False

    def _read(self) -> None:
        with self.path.open("rb") as file:
            for number, line in enumerate(file, 1):
                self._cut_short = not line.endswith(b"\n")
                try:
                    call = json.loads(line)
                    self.seed = call["seed"] if self.seed is None else self.seed
                    if call["answer"]:
                        self.answers.setdefault(call["question"], call["answer"])
                except (ValueError, LookupError, TypeError):
                    # A process that is killed may leave the start of a line.
                    if line.strip() and not _FIRST_BYTES.startswith(line.strip()[:11]):
                        raise InputError(
                            f"Line {number} of {self.path} is not a call to a language model. "
                            "Name another file for the calls."
                        ) from None


_FIRST_BYTES = b'{"session":'


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:24]
