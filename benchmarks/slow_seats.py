"""A person's pages while ten seats of another session think for 5 seconds over each move.

python -m benchmarks.slow_seats
"""

import shutil
import time
from pathlib import Path

import numpy as np

from benchmarks.quiet import refuse_if_busy
from benchmarks.servers import fresh_server
from tests.support.model_server import StandInServer
from tests.support.person import Person

SEATS, THINKING, ROUNDS = 10, 5, 4
SLOW = {"language model": "llm:model=slow", "own class": f"unruly:Unruly:pause={THINKING}"}


def page_seconds(person: Person, seconds: float) -> str:
    waits, end = [], time.perf_counter() + seconds
    while (asked := time.perf_counter()) < end:
        person.reload()
        waits.append(time.perf_counter() - asked)
        time.sleep(0.05)
    median, most = np.percentile(waits, [50, 95]) * 1000
    return f"median {median:.0f} ms, 95% within {most:.0f} ms, longest {max(waits) * 1000:.0f} ms"


def main() -> None:
    refuse_if_busy()
    with StandInServer() as model, fresh_server("coordlab", "sqlite", **model.variables) as server:
        model.taking(THINKING)
        shutil.copy(Path(__file__).parents[1] / "tests/policies/unruly.py", server.folder)
        person = Person(server.create("min_effort_solo", 4, decision_seconds=3600).links[0])
        person.go_to("Decision")
        print(f"nobody thinking: {page_seconds(person, THINKING * ROUNDS)}")
        for name, agent in SLOW.items():
            settings = {"group_size": 5, "blocks": 1, "rounds": ROUNDS, "agent_seats": SEATS}
            session = server.create("min_effort", SEATS, agent=agent, **settings)
            print(f"{name}: {page_seconds(person, THINKING * ROUNDS)}")
            while not session.finished():
                time.sleep(1)
            assert {row["agent"] for row in session.export("decisions")} == {agent}


if __name__ == "__main__":
    main()
