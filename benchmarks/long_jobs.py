"""How long exports, creation and deletion hold up a participant, with 30 full sessions stored.

python -m benchmarks.long_jobs
"""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import aiohttp
import requests

from benchmarks.quiet import refuse_if_busy
from benchmarks.servers import fresh_server
from tests.support.person import Person
from tests.support.server import REST_KEY, Server, Session, until

STORED, SEATS, MANY_SEATS = 30, 20, 1000
CUSTOM = "export_app_custom?app=min_effort&function_name=custom_export"


def main() -> None:
    for database in ("sqlite", "postgres"):
        with fresh_server("coordlab", database) as server:
            sessions = [_played_by_agents(server) for _ in range(STORED)]
            server.restart()  # so that memory starts from rest
            person = Person(server.create("min_effort_solo", 4, decision_seconds=3600).links[0])
            person.go_to("Decision")
            print(f"{database}: job, its seconds, the longest wait for a page, and peak memory")
            for name, job in _jobs(server, sessions).items():
                took, wait, memory = _measure(server, person, job)
                print(f"  {name:32}{took:6.1f} s{wait:7.2f} s{memory / 1e6:6.0f} MB", flush=True)


def _played_by_agents(server: Server) -> Session:
    session = server.create("min_effort", SEATS, agent_seats=SEATS, agent="constant:action=4")
    until(lambda: len(session.export("decisions")) == SEATS * 75)
    return session


def _jobs(server: Server, sessions: list[Session]) -> dict[str, Callable[[], object]]:
    def export(path: str) -> None:
        answer = requests.get(f"{server.url}/api/{path}", headers={"otree-rest-key": REST_KEY})
        answer.raise_for_status()

    def delete(some: list[Session]) -> None:
        asyncio.run(_delete(first, [session.code for session in some]))

    first, large = sessions[0], list[Session]()
    return {
        "nothing": partial(time.sleep, 2),
        "one session's decisions": partial(first.export, "decisions"),
        "one session's Data tab": lambda: [
            first.get(path) for path in ("/SessionData/{code}", "/session_data/{code}")
        ],
        "all decisions": partial(export, CUSTOM),
        "all payments": partial(export, f"{CUSTOM}_payments"),
        "oTree's per-app export": partial(export, "export_app?app=min_effort"),
        "oTree's wide export": partial(export, "export_wide"),
        f"create {SEATS} seats": partial(server.create, "min_effort", SEATS),
        f"delete {STORED} sessions": partial(delete, sessions),
        f"create {MANY_SEATS} seats": lambda: large.append(server.create("min_effort", MANY_SEATS)),
        f"delete {MANY_SEATS} seats": partial(delete, large),
    }


async def _delete(admin: Session, codes: list[str]) -> None:
    async with (
        aiohttp.ClientSession(cookies=admin.admin.cookies.get_dict()) as client,
        client.ws_connect(f"{admin.server.url}/delete_sessions") as socket,
    ):
        await socket.send_json(codes)
        await socket.receive()


def _measure(server: Server, person: Person, job: Callable[[], object]) -> tuple[float, ...]:
    """The person asks for their page again and again while the job runs."""
    waits, memory, began = [0.0], [0], time.perf_counter()
    with ThreadPoolExecutor() as threads:
        running = threads.submit(job)
        sampling = threads.submit(_sample_memory, server, running.done, memory)
        while not running.done():
            asked = time.perf_counter()
            person.client.get(person.screen.url).raise_for_status()
            waits.append(time.perf_counter() - asked)
            time.sleep(0.05)
        running.result(), sampling.result()
    return time.perf_counter() - began, max(waits), max(memory)


def _sample_memory(server: Server, done: Callable[[], bool], samples: list[int]) -> None:
    while not done():
        samples.append(server.process.memory_info().rss)
        time.sleep(0.02)


if __name__ == "__main__":
    refuse_if_busy()
    main()
