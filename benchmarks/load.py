"""People on loopback who each decide about every 8 seconds, under `otree prodserver`.

python -m benchmarks.load full       # 100 people through all 75 rounds
python -m benchmarks.load largest    # the most people that hold, beside a stock app
python -m benchmarks.load cost       # the server's CPU time for a round, beside a stock app
"""

import asyncio
import random
import re
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import count
from urllib.parse import urljoin

import aiohttp
import numpy as np
import psutil
from cyclopts import App

from benchmarks.quiet import refuse_if_busy
from benchmarks.servers import fresh_server
from tests.support.person import Screen
from tests.support.visitor import Visitor

SLOWEST_SECONDS, MOST_MEGABYTES = 1.0, 400
# Each waits for the slowest of a group of four, which makes a round of about 8 seconds.
THINKING = {"Decision": (3.0, 6.5), "Outcome": (1.0, 2.5)}
_KEEP_ALIVE_SECONDS = 4  # the server hangs up after 5

app = App()


@dataclass
class Result:
    seconds: dict[int, list[float]] = field(default_factory=lambda: defaultdict(list))  # by round
    round_lengths: list[float] = field(default_factory=list)
    errors: int = 0
    megabytes: float = 0.0
    cpu_per_round: float = 0.0  # the server's seconds for one person, in the middle rounds
    stolen: float = 0.0  # CPU seconds that a virtual machine's host gave to others

    def percentile(self, share: int, rounds: range = range(1, 76)) -> float:
        return float(np.percentile([s for n in rounds for s in self.seconds.get(n, [])], share))

    def holds(self) -> bool:
        within = self.percentile(95) < SLOWEST_SECONDS and self.megabytes < MOST_MEGABYTES
        return within and not self.errors

    def __str__(self) -> str:
        return (
            f"median {self.percentile(50):.3f} s, 95% within {self.percentile(95):.3f} s, "
            f"{self.errors} errors, {self.megabytes:.0f} MB, "
            f"a decision every {np.mean(self.round_lengths):.1f} s"
            + (f". The host took {self.stolen:.0f} s of CPU: run it again" * (self.stolen > 2))
        )


class OurVisitor(Visitor):
    """As in a browser, one socket stays open from page to page."""

    socket = None

    async def stay(self, screen: Screen, seconds: float) -> None:
        if self.socket is None and "data-socket" in screen.html:
            url = urljoin(screen.url, screen.attribute("data-socket"))
            self.socket, self.step = await self.client.ws_connect(url), 0
            self.news = asyncio.Event()
            self.listening = asyncio.ensure_future(self.listen())
        if screen.name != "Waiting":
            return await asyncio.sleep(seconds)
        while self.step <= screen.status["step"]:
            self.news.clear()
            await self.news.wait()
        return None

    async def listen(self) -> None:
        async for message in self.socket:
            await self.socket.send_str("here")
            self.step = message.json()["step"]
            self.news.set()


class StockVisitor(Visitor):
    """Each stock page opens its own socket. On a wait page, its first message ends the wait."""

    async def stay(self, screen: Screen, seconds: float) -> None:
        path = re.search(r"/(wait_page|auto_advance)\?[^\"']+", screen.html)
        assert path
        async with self.client.ws_connect(screen.url.partition("/p/")[0] + path[0]) as socket:
            await (socket.receive() if screen.name == "Wait" else asyncio.sleep(seconds))


async def take_part(visitor: Visitor, rounds: int, chance: random.Random, result: Result) -> None:
    screen, round, decided_at = await visitor.reopen(), 0, 0.0
    while not (round == rounds and screen.name == "Outcome"):
        await visitor.stay(screen, chance.uniform(*THINKING.get(screen.name, (0.5, 2))))
        form = None if screen.name.startswith("Wait") else {"action": chance.randint(1, 7)}
        if screen.name == "Decision":
            result.round_lengths += [time.perf_counter() - decided_at] if round else []
            round, decided_at = round + 1, time.perf_counter()
        elif form and screen.name != "Outcome":
            form = {"consent": "yes", "quiz_1": 11, "quiz_2": 19}
        began = time.perf_counter()
        screen = await visitor.fetch(screen.url, form)
        result.seconds[round].append(time.perf_counter() - began)


def measure(study: str, database: str, people: int, rounds: int) -> Result:
    result, visitor = Result(), StockVisitor if study == "stock" else OurVisitor

    async def arrive_and_play(seat: int, link: str) -> None:
        chance = random.Random(seat)
        await asyncio.sleep(chance.uniform(0, people / 10))
        connections = aiohttp.TCPConnector(keepalive_timeout=_KEEP_ALIVE_SECONDS)
        cookies = aiohttp.CookieJar(unsafe=True)
        async with aiohttp.ClientSession(connector=connections, cookie_jar=cookies) as browser:
            await take_part(visitor(browser, link), rounds, chance, result)

    async def time_rounds(process: psutil.Process) -> None:
        while len(result.round_lengths) < people:
            await asyncio.sleep(0.1)
        began, decisions = sum(process.cpu_times()[:2]), len(result.round_lengths)
        while True:
            await asyncio.sleep(0.1)
            if (more := len(result.round_lengths) - decisions) <= people * (rounds - 3):
                result.cpu_per_round = (sum(process.cpu_times()[:2]) - began) / max(more, 1)

    async def everyone(links: list[str]) -> list[BaseException | None]:
        visits = [arrive_and_play(seat, link) for seat, link in enumerate(links)]
        limited = [asyncio.wait_for(visit, 200 + 20 * rounds) for visit in visits]
        timing = asyncio.ensure_future(time_rounds(server.process))
        outcomes = await asyncio.gather(*limited, return_exceptions=True)
        timing.cancel()
        return outcomes

    with fresh_server(study, database) as server:
        stolen = psutil.cpu_times().steal
        outcomes = asyncio.run(everyone(server.create("min_effort", people).links))
        result.stolen = psutil.cpu_times().steal - stolen
        result.errors = sum(map(bool, outcomes)) + server.log.count("Traceback")
        with open(f"/proc/{server.process.pid}/status") as status:
            result.megabytes = int(status.read().split("VmHWM:")[1].split()[0]) / 1024
    return result


@app.command
def full(people: int = 100, rounds: int = 75, database: str = "postgres") -> None:
    result = measure("coordlab", database, people, rounds)
    print(f"{people} people, {rounds} rounds, {database}: {result}")
    early, late = (result.percentile(50, range(n, n + 1)) for n in (min(5, rounds), rounds))
    print(f"Median in round 5: {early:.3f} s. In the last: {late:.3f} s, {late / early:.2f} times.")


@app.command
def largest(first: int = 200, stock: int = 60, step: int = 20, database: str = "postgres") -> None:
    """Add people until the load does not hold. The stock app starts with `stock` people."""
    for study, fewest in (("coordlab", first), ("stock", stock)):
        for people in count(fewest, step):
            result = measure(study, database, people, rounds=5)
            print(f"{study}, {people} people: {result}", flush=True)
            if not result.holds():
                break


@app.command
def cost(people: int = 60, rounds: int = 7, database: str = "postgres") -> None:
    """Run both servers at the same time, so that other work on the machine slows them alike."""
    with ThreadPoolExecutor() as threads:
        runs = [threads.submit(measure, s, database, people, rounds) for s in ("coordlab", "stock")]
    ours, stock = (1000 * run.result().cpu_per_round for run in runs)
    print(f"CPU time for one person's round: {ours:.0f} ms, and {stock:.0f} ms in the stock app.")
    print(f"Ratio: {stock / ours:.1f}. Errors: {sum(run.result().errors for run in runs)}.")


if __name__ == "__main__":
    refuse_if_busy()
    app()
