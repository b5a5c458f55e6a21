"""Whole sessions in which everything goes wrong that can, as a seed decides."""

import asyncio
import random
from collections import Counter
from dataclasses import dataclass, field

from tests.support.recount import audit
from tests.support.visitor import OUTAGE, Visitor, http_client

DEADLINES = {"decision_seconds": 2, "reading_seconds": 8, "lobby_seconds": 6}
HABITS = {"steady": 6, "no-show": 2, "late": 1, "declines": 1, "leaves": 2, "returns": 4}


@dataclass
class Diary:
    """What one person did and saw."""

    habit: str
    came: bool = False
    sent: dict = field(default_factory=dict)  # by round, the actions that may have arrived
    acknowledged: set = field(default_factory=set)
    earnings: str | None = None
    double_submits: int = 0
    departures: int = 0


def draw_design(chance):
    shared = {
        "blocks": chance.choice([1, 2]),
        "rounds": chance.choice([3, 4]),
        "matching": chance.choice(["block", "block", "round"]),
        "agent_seats": chance.choice([0, 0, 1]),
        "agent_placement": chance.choice(["pack", "spread"]),
        "cash_unit": chance.choice([0.01, 0.1, 0.25]),
        "seed": chance.randrange(10**6),
    }
    if chance.random() < 0.4:
        return "battle_of_sexes", chance.choice([2, 4, 6]), shared | {"points_per_unit": 7}
    size = chance.choice([2, 3, 4])
    return "min_effort", 2 * size, shared | {"group_size": size, "points_per_unit": 3000}


async def take_part(visitor, diary, chance):
    if diary.habit == "no-show":
        return
    await asyncio.sleep(14 if diary.habit == "late" else chance.random())
    pages_left = chance.randrange(14) if diary.habit in ("leaves", "returns") else -1
    screen = await visitor.reopen()
    diary.came = screen.name != "NoSeat"
    while screen.name not in ("Earnings", "NoSeat"):
        if (pages_left := pages_left - 1) == -1:
            diary.departures += 1
            if diary.habit == "leaves":
                return
            await asyncio.sleep(chance.uniform(1, 9))
            screen, pages_left = await visitor.reopen(), chance.randrange(14)
            continue
        try:
            if diary.habit == "declines":
                await visitor.fetch(screen.url, {"consent": "no"})
                return
            await visitor.stay(screen, chance.uniform(0, 0.4))
            if screen.name == "Waiting":
                screen = await visitor.fetch(screen.url)
            elif screen.name == "Decision":
                screen = await decide(visitor, diary, chance, screen)
            else:
                screen = await visitor.fetch(screen.url, screen.usual_form())
        except OUTAGE:
            screen = await visitor.reopen()
    if screen.name == "Earnings":
        diary.earnings = screen.element("amount")


async def decide(visitor, diary, chance, screen):
    first, second = chance.sample(screen.actions(), 2)
    assert screen.round not in diary.acknowledged, "A decision was asked for again."
    twice = chance.choices(["no", "at once", "afterwards"], [7, 1, 2])[0]
    actions = [first, second] if twice == "at once" else [first]
    diary.sent[screen.round] = set(map(float, actions))
    posts = [visitor.fetch(screen.url, {"action": action}) for action in actions]
    answers = await asyncio.gather(*posts, return_exceptions=True)
    for answer in answers:
        if isinstance(answer, Exception):
            raise answer
    following = answers[0]
    if following.name in ("Outcome", "Waiting") and 'id="missed"' not in following.html:
        diary.acknowledged.add(screen.round)
    diary.double_submits += twice != "no"
    if twice == "afterwards":
        return await visitor.fetch(screen.url, {"action": second})
    return following


async def _play(server, sessions, chance, kills):
    async def crash():
        for _ in range(kills):
            await asyncio.sleep(chance.uniform(2, 9))
            await asyncio.to_thread(server.restart)

    async with http_client() as client:
        people = [
            take_part(Visitor(client, link), diary, random.Random(chance.random()))
            for session, _, diaries in sessions
            for link, diary in zip(session.links, diaries, strict=False)
        ]
        await asyncio.gather(crash(), *people)
    for session, *_ in sessions:
        while not session.finished():
            # With nobody left in the lobby, a session rightly waits for the experimenter.
            session.command("start")
            await asyncio.sleep(0.5)


def survive(server, seed, sessions=4, kills=2):
    """Play sessions side by side on a running server, audit each, and count what happened."""
    chance, created = random.Random(seed), []
    for _ in range(sessions):
        config, seats, settings = draw_design(chance)
        session = server.create(config, seats, **settings, **DEADLINES)
        habits = chance.choices(list(HABITS), HABITS.values(), k=seats - settings["agent_seats"])
        design = {"preset": config, "participants": seats} | settings
        created.append((session, design, [Diary(habit) for habit in habits]))
    asyncio.run(asyncio.wait_for(_play(server, created, chance, kills), 240))
    assert "Traceback" not in server.log, server.log

    counts = Counter(sessions=sessions, kills=kills)
    for session, design, diaries in created:
        counts.update(row["source"] for row in audit(session, design, diaries))
        for diary in diaries:
            counts["seats for people"] += 1
            counts["no-shows and latecomers"] += not diary.came
            counts["departures"] += diary.departures
            counts["double submits"] += diary.double_submits
            counts["acknowledged"] += len(diary.acknowledged)
    return counts
