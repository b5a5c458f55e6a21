"""One seat's round: who held the seat, what it answered, and what that paid."""

from dataclasses import dataclass, field

from agents.definitions import ACTION, BELIEF, MESSAGE
from coordlab.play.columns import AGENT, TAKEOVER

# The source of a round that a seat did not play: through no fault of its own, or through absence.
LOST, ABSENT = "lost", "absent"


@dataclass
class Move:
    source: str
    agent: str = ""
    agent_error: str = ""  # why the default agent answered in place of the chosen one
    answers: dict[str, float] = field(default_factory=dict)  # by stage
    draws: dict[str, float] = field(default_factory=dict)  # those that apply to the seat
    # In a takeover, the stages that the person had answered before the agent took over.
    person_answered: tuple[str, ...] = ()
    seconds: float | None = None  # that a person took to choose the action
    points: float | None = None  # None until the round is settled
    belief_points: float | None = None

    @property
    def message(self) -> float | None:
        return self.answers.get(MESSAGE)

    @property
    def belief(self) -> float | None:
        return self.answers.get(BELIEF)

    @property
    def action(self) -> float | None:
        return self.answers.get(ACTION)

    @property
    def played(self) -> bool:
        return self.points is not None and self.source not in (LOST, ABSENT)

    @property
    def by_agent(self) -> bool:
        """Whether the seat is an agent's, or an agent has answered for its person."""
        took_over = self.source == TAKEOVER and len(self.answers) > len(self.person_answered)
        return took_over or self.source == AGENT

    @property
    def own_points(self) -> float:
        """What the seat's person has earned by it, if its round is one that is paid."""
        return (
            0.0 if self.source == TAKEOVER else (self.points or 0.0) + (self.belief_points or 0.0)
        )
