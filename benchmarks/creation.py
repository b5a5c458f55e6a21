"""How long the 20-seat session takes to create, against a bare app of 75 rounds.

python -m benchmarks.creation
"""

import time
from statistics import median

from benchmarks.quiet import refuse_if_busy
from benchmarks.servers import fresh_server
from tests.support.person import Person
from tests.support.server import Server

REPEATS = 7


def main() -> None:
    for database in ("sqlite", "postgres"):
        seconds: dict[str, list[float]] = {"stock": [], "created": [], "start": []}
        with fresh_server("stock", database) as stock, fresh_server("coordlab", database) as ours:
            for _ in range(REPEATS):
                for name, server in (("stock", stock), ("created", ours)):
                    began = time.perf_counter()
                    server.request_session("min_effort", 20).raise_for_status()
                    seconds[name].append(time.perf_counter() - began)
                seconds["start"].append(_drawing_groups(ours))
        bare, created, start = map(median, seconds.values())
        print(
            f"{database}: bare {bare:.2f} s; coordlab {created:.2f} s, {created / bare:.1f} times; "
            f"with the groups drawn at the start, {(created + start) / bare:.1f} times"
        )


def _drawing_groups(server: Server) -> float:
    session = server.create("min_effort", 20)
    for link in session.links:  # or agents would play the session out
        Person(link).submit(consent="yes")
    began = time.perf_counter()
    session.command("start")
    return time.perf_counter() - began


if __name__ == "__main__":
    refuse_if_busy()
    main()
