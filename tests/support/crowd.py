"""An online study from publication to payment, as docs/prolific.md describes it, with two kills."""

import asyncio
import csv
import random
from dataclasses import dataclass, field
from decimal import Decimal
from time import monotonic

from tests.support import prolific as site
from tests.support.commands import run
from tests.support.design_text import as_toml
from tests.support.recruit import Recruit
from tests.support.visitor import http_client

FIRM = "You work at Acme."  # only one arm's instructions say so
ARMS = {
    "pairs": {"group_size": 2, "rounds": 3},
    "trios": {"group_size": 3, "rounds": 2, "wording": "firm"},
}
DESIGN = {
    "preset": "min_effort",
    "start": "when_full",
    "assign": "matching_group",
    "blocks": 1,
    "costs": [500],
    "participation_fee": 3,
    "points_per_unit": 7000,
    "waiting_pay": 0.9,
    "cash_unit": 0.01,
    "reading_seconds": 60,
    "agent_seconds": 1,
    "treatments": ARMS,
}
LOST_ROUND_POINTS = 1100
_EXPORTS = ("decisions", "absences", "payments", "flow")


@dataclass
class Study:
    """The first seven fields say what is to happen, and the others what did."""

    absent: str
    places: int
    seconds: float  # in which the places are first taken
    seed: int
    lobby_seconds: int = 6
    share_leaving: float = 0.2
    seats_per_place: float = 1.5  # with spare seats, the experimenter has to close the door
    diaries: list = field(default_factory=list)
    outages: list = field(default_factory=list)  # from each kill until the server answered again
    exports: dict = field(default_factory=dict)
    advice: str = ""  # what `coordlab pay` printed
    batches: int = 0
    prolific: site.Prolific | None = None


def write_design(folder, study):
    """Before the server starts."""
    design = DESIGN | {"absent": study.absent, "lobby_seconds": study.lobby_seconds}
    design |= {"participants": _seats(study), "decision_seconds": study.lobby_seconds}
    if study.absent == "end_group":
        design["lost_round_points"] = LOST_ROUND_POINTS
    (folder / "online.toml").write_text(as_toml(design))
    (folder / "wording/firm").mkdir()
    (folder / "wording/firm/instructions.md").write_text(FIRM + "\n\n{{ payoff_table }}")


def conduct(server, study):
    asyncio.run(asyncio.wait_for(_conduct(server, study), 2 * study.seconds + 240))
    assert "Traceback" not in server.log, server.log


def _seats(study):
    return round(study.places * study.seats_per_place)


async def _conduct(server, study):
    reward = Decimal(DESIGN["participation_fee"])
    study.prolific = prolific = site.Prolific(study.places, reward, 12 * study.lobby_seconds)
    async with prolific.serving():
        settings = {
            "completion_url": prolific.link_for(site.COMPLETION_CODE),
            "declined_url": prolific.link_for(site.RETURN_CODE),
            "seed": study.seed,
        }
        session = server.create("online", _seats(study), **settings)
        prolific.study_url = f"{session.shared_link}?participant_label={site.PLACEHOLDER}"
        async with asyncio.TaskGroup() as people:
            kills = people.create_task(_kill_twice(server, study))
            await _recruit(study, people)
            await kills
            await asyncio.sleep(3)  # for the last to answer the consent form
            await asyncio.to_thread(session.command, "close")
        if not session.finished():  # it waits for those who left while nobody needed them
            session.command("end")
        study.exports = {name: session.export(name) for name in _EXPORTS}
        await _pay(server.folder, study)


async def _recruit(study, people):
    """Each place is taken at a random time, and again soon after it has become free."""
    chance = random.Random(study.seed)

    def send_someone():
        own = random.Random(chance.random())
        recruit = Recruit(study.prolific, own, study.share_leaving, 0.8 * study.lobby_seconds)
        study.diaries.append(recruit.diary)
        people.create_task(recruit.take_part())

    async def send_replacements():
        while await study.prolific.freed_places.get():
            await asyncio.sleep(1)
            send_someone()

    replacing, began = people.create_task(send_replacements()), monotonic()
    for moment in sorted(chance.uniform(0, study.seconds) for _ in range(study.places)):
        await asyncio.sleep(began + moment - monotonic())
        send_someone()
    replacing.cancel()


async def _kill_twice(server, study):
    """Each kill comes while somebody is in the lobby, unless nobody is for a long time."""
    for _ in range(2):
        await asyncio.sleep(study.seconds / 3)
        for _ in range(round(study.seconds)):
            if any(d.limits and not d.wait_ended_at and not d.leaves_in for d in study.diaries):
                break
            await asyncio.sleep(0.1)
        killed_at = monotonic()
        await asyncio.to_thread(server.restart)
        study.outages.append((killed_at, monotonic()))


async def _pay(folder, study):
    """Approve the submissions, and move the reward of everyone else into their bonus."""
    prolific, payments = study.prolific, [dict(row) for row in study.exports["payments"]]
    study.advice = _run_pay(folder, payments, "first")
    for row in payments:
        if prolific.submissions.get(row["id"]) != site.SUBMITTED:
            row["reward"] = "0"
        if Decimal(row["reward"] or 0):
            prolific.approve(row["id"])
    _run_pay(folder, payments, "second")
    async with http_client() as researcher:
        for batch in (folder / "second").glob("prolific_bonus*.csv"):
            answer = await researcher.post(f"{prolific.url}/bonuses", data=batch.read_bytes())
            assert answer.ok, await answer.text()
            study.batches += 1


def _run_pay(folder, payments, out):
    with (folder / "payments.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, payments[0])
        writer.writeheader()
        writer.writerows(payments)
    done = run(folder, "coordlab", "pay", "payments.csv", "--out", out)
    return done.stdout + done.stderr
