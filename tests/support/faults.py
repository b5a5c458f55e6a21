"""Whole sessions in which people leave, networks fail and the server is killed, by a seed."""

import asyncio
import json
import random
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import urljoin

import requests

from coordlab.engine.attendance import WITHDREW
from tests.support import formula_games
from tests.support.design_text import as_toml
from tests.support.recount import FEE, audit
from tests.support.visitor import OUTAGE, Network, Visitor, http_client

DEADLINES = {"decision_seconds": 2, "reading_seconds": 8, "lobby_seconds": 6, "chat_seconds": 1}
HABITS = {
    "steady": 8, "previews": 2, "late": 1, "declines": 1, "leaves": 2, "returns": 4, "withdraws": 2,
}  # fmt: skip
PAPER = "min_effort", 20, {"agent_seats": 0, "cash_unit": 0.1, "points_per_unit": 25000}


@dataclass
class Diary:
    """What one person did and saw."""

    label: str
    habit: str
    rounds: int | None = None  # in a block, where pages count from the start of each
    page: str = ""  # the one that is on the screen
    consented: bool = False
    declined: bool = False
    sent: dict = field(default_factory=dict)  # by round and stage, answers that may have arrived
    acknowledged: set = field(default_factory=set)  # rounds and stages
    said: list = field(default_factory=list)  # chat lines that the server confirmed
    earnings: str | None = None
    counts: Counter = field(default_factory=Counter)


def draw_design(chance):
    """A config, its number of seats, and the settings that are changed."""
    settings = {
        "blocks": chance.choice([1, 2]),
        "rounds": chance.choice([3, 4]),
        "matching": chance.choice(["block", "block", "round"]),
        "agent_seats": chance.choice([0, 0, 1]),
        "agent_placement": chance.choice(["pack", "spread"]),
        "messages": chance.choice(["none", "none", "intent", "leader", "chat"]),
        "beliefs": chance.random() < 0.3,
        "belief_prize": 3,
        "pay": chance.choice(["all", "all", "random_round"]),
        "absent": chance.choice(["agent", "agent", "end_group"]),
        "cash_unit": chance.choice([0.01, 0.1, 0.25]),
        "points_per_unit": 7,
    }
    if settings["absent"] == "end_group":
        settings["lost_round_points"] = 11
    if not settings["beliefs"]:
        del settings["belief_prize"]
    if chance.random() < 0.5:
        config = chance.choice(["battle_of_sexes", "chicken"])
        return config, chance.choice([2, 4, 6]), settings
    size = chance.choice([2, 3, 4])
    return "min_effort", 2 * size, settings | {"group_size": size, "points_per_unit": 3000}


def draw_formula_design(chance, study):
    """The same for a formula game, whose design file is written into the study."""
    _, _, usual = draw_design(chance)
    design = formula_games.draw_study(chance) | {"participation_fee": FEE}
    design |= {key: usual[key] for key in ("agent_seats", "pay", "absent", "cash_unit")}
    design |= {"points_per_unit": 7} | (
        {} if usual["absent"] == "agent" else {"lost_round_points": 11}
    )
    if chance.random() < 0.3:
        design["wording"] = formula_games.OWN_WORDING
    config = f"formula_{chance.randrange(10**6)}"
    (study / f"{config}.toml").write_text(as_toml(design))
    return config, design["participants"], design


async def take_part(link, network, diary, chance, most_pages):
    async with http_client() as browser:
        visitor = Visitor(browser, f"{link}?participant_label={diary.label}", network)
        await asyncio.sleep(14 if diary.habit == "late" else chance.random())
        screen = await visitor.reopen()
        if diary.habit == "previews":
            return
        fickle = diary.habit in ("leaves", "returns", "withdraws")
        pages_left = chance.randrange(most_pages) if fickle else -1
        while screen.name not in ("Earnings", "NoSeat") and not diary.declined:
            diary.page = screen.name
            try:
                if (pages_left := pages_left - 1) != -1:
                    screen = await next_page(visitor, diary, chance, screen)
                elif diary.habit == "withdraws" and screen.name != "Consent":
                    diary.counts["withdrawals"] += 1
                    stop = re.search(r"/p/\w+", screen.url)[0] + "/stop"
                    screen = await visitor.fetch(urljoin(screen.url, stop), {"stop": "yes"})
                else:
                    diary.counts["departures"] += 1
                    diary.page = ""
                    if diary.habit != "returns":
                        return
                    await asyncio.sleep(chance.uniform(1, 9))
                    screen, pages_left = await visitor.reopen(), chance.randrange(most_pages)
            except OUTAGE:
                screen = await visitor.reopen()
            diary.consented |= "/p/" in screen.url
        diary.page = ""
        if screen.name == "Earnings":
            diary.earnings = screen.element("amount")


async def next_page(visitor, diary, chance, screen):
    if diary.habit == "declines":
        answer = await visitor.fetch(screen.url, {"consent": "no"})
        diary.declined = "chosen not to" in answer.text
        return answer
    if screen.name == "Chat":
        line = {"text": f"{diary.label} says {chance.random()}", "number": 1}
        _, answer = await visitor.request(urljoin(screen.url, screen.attribute("data-url")), line)
        diary.said += [] if json.loads(answer)["refusal"] else [line["text"]]
    await visitor.stay(screen, chance.uniform(0, 0.4))
    if screen.name in ("Waiting", "Chat"):
        return await visitor.fetch(screen.url)
    if screen.field:
        return await answer_stage(visitor, diary, chance, screen)
    return await visitor.fetch(screen.url, screen.usual_form())


async def answer_stage(visitor, diary, chance, screen):
    first, second = chance.sample(screen.actions(), 2)
    block = re.search(r"Block (\d+) of", screen.text)
    earlier = (int(block[1]) - 1) * diary.rounds if block and diary.rounds else 0
    question = earlier + screen.round, screen.field
    assert question not in diary.acknowledged, "An answer was asked for again."
    twice = chance.choices(["no", "at once", "afterwards"], [7, 1, 2])[0]
    values = [first, second] if twice == "at once" else [first]
    diary.sent.setdefault(question, set()).update(map(float, values))
    posts = [visitor.fetch(screen.url, {screen.field: value}) for value in values]
    answers = await asyncio.gather(*posts, return_exceptions=True)
    for answer in answers:
        if isinstance(answer, Exception):
            raise answer
    if (
        twice != "at once"
        and "came too late" not in answers[0].text
        and answers[0].name not in ("NoSeat", "RoundsLost")
    ):
        diary.acknowledged.add(question)
    diary.counts["double submits"] += twice != "no"
    if twice == "afterwards":
        return await visitor.fetch(screen.url, {screen.field: second})
    return answers[0]


def export_despite_kills(session, name):
    while True:
        with suppress(requests.RequestException):
            return session.export(name)


async def disturb(session, network, chance, counts):
    """Export during play, and cut everyone's network. No person's round may be played meanwhile."""
    await asyncio.sleep(chance.uniform(3, 12))
    await asyncio.to_thread(export_despite_kills, session, chance.choice(["payments", "survey"]))
    counts["exports in mid-play"] += 1
    if chance.random() < 0.5:
        async with network.failing():
            before, after = None, []
            while before != after:  # what was due when the network failed is finished first
                await asyncio.sleep(1.5)
                before, after = (
                    after,
                    await asyncio.to_thread(export_despite_kills, session, "decisions"),
                )
            await asyncio.sleep(3 * DEADLINES["decision_seconds"])
            after = await asyncio.to_thread(export_despite_kills, session, "decisions")
            # A lobby's wait may just have ended, and then groups with nobody left in them play.
            seats = await asyncio.to_thread(export_despite_kills, session, "payments")
            gone = {row["participant"] for row in seats if row["attendance"] == WITHDREW}
            played = [row for row in after if row not in before and row["source"] != "agent"]
            played = [row for row in played if row["participant"] not in gone]
            assert not played, played
        counts["outages for everyone"] += 1


async def _play(server, sessions, chance, counts):
    async def crash():
        people = [
            diary for _, design, diaries in sessions if "rules" in design for diary in diaries
        ]
        stages = (s for _, d, _ in sessions if "rules" in d for s in d["rules"].stages)
        has_stages = any(stage.name != "action" for stage in stages)
        for _ in range(counts["kills"]):
            await asyncio.sleep(chance.uniform(2, 6))
            # The kill waits a little for a formula game's question, so that it falls in mid-round.
            wanted = chance.choice(["Stage", "Stage", "Decision"]) if has_stages else "Decision"
            for _ in range(160 if people else 0):
                if any(diary.page == wanted for diary in people):
                    break
                await asyncio.sleep(0.05)
            pages = (diary.page for diary in people if diary.page in ("Stage", "Decision"))
            counts.update(f"{page} pages of formula games open at a kill" for page in pages)
            await asyncio.to_thread(server.restart)

    jobs = [crash()]
    for session, design, diaries in sessions:
        network, most_pages = Network(), 14 if "rounds" in design else 200
        jobs.append(disturb(session, network, random.Random(chance.random()), counts))
        for diary in diaries:
            own = random.Random(chance.random())
            jobs.append(take_part(session.shared_link, network, diary, own, most_pages))
    await asyncio.gather(*jobs)


def survive(server, seed, sessions=4, kills=2, full_size=False):
    """Play sessions side by side on a running server, audit each, and count what happened."""
    chance, created = random.Random(seed), []
    formulas = 0 if full_size else sessions // 2
    drawn = [PAPER if full_size else draw_design(chance) for _ in range(sessions - formulas)]
    drawn += [draw_formula_design(chance, server.folder) for _ in range(formulas)]
    formula_games.write_wording(server.folder)
    server.restart()  # it reads the design files as it starts
    for config, seats, settings in drawn:
        seed = {"seed": chance.randrange(10**6)}
        times = DEADLINES | ({"decision_seconds": 4, "reading_seconds": 30} if full_size else {})
        changes = {} if "rules" in settings else settings
        session = formula_games.create_session(server, config, seats, **changes, **seed, **times)
        habits = chance.choices(list(HABITS), HABITS.values(), k=seats + chance.choice([0, 2]))
        rounds = settings["rounds"] if "rules" in settings else None
        diaries = [Diary(f"{session.code}-{n}", habit, rounds) for n, habit in enumerate(habits)]
        preset = "formula" if "rules" in settings else config
        created.append(
            (session, {"preset": preset, "participants": seats} | settings | seed, diaries)
        )
    counts = Counter({"sessions": sessions, "sessions of formula games": formulas, "kills": kills})
    asyncio.run(
        asyncio.wait_for(_play(server, created, chance, counts), 1800 if full_size else 300)
    )
    for session, design, diaries in created:
        if not session.finished():  # it waits for people who left while nobody needed them
            session.command("end")
            counts["ended by the experimenter"] += 1
        counts.update(f"moves: {row['source']}" for row in audit(session, design, diaries))
        for diary in diaries:
            counts += diary.counts + Counter(
                {
                    "people": 1,
                    "previews": diary.habit == "previews",
                    "decliners": diary.declined,
                    "acknowledged answers": len(diary.acknowledged),
                    "chat lines": len(diary.said),
                }
            )
    assert "Traceback" not in server.log, server.log
    return counts
