"""A small crowd from a stand-in for Prolific. `benchmarks/online.py` has the large one."""

import asyncio

import pytest

from tests.support import prolific as site
from tests.support.crowd import Study, conduct, write_design
from tests.support.crowd_audit import Audit
from tests.support.server import Server
from tests.support.visitor import http_client

FIRST, SECOND, STRANGER = "a" * 24, "b" * 24, "c" * 24


def test_a_crowd_is_grouped_counted_and_paid_through_two_kills(own_study):
    study = Study("agent", places=14, seconds=12, seed=1, share_leaving=0.3)
    write_design(own_study, study)
    with Server(own_study) as server:
        conduct(server, study)
    audit = Audit(study, lag=5)  # other tests may keep the machine busy
    assert audit.faults() == []
    assert len(study.diaries) > study.places and len(audit.groups_by_arm()) == 2


@pytest.mark.parametrize(
    "lines",
    [
        [f"{STRANGER},1.00"],
        [f"{FIRST}@email.prolific.com,1.00"],
        [f"{FIRST},1.5"],
        ["participant_id,amount"],
        [f"{FIRST},1.00"] * site.MOST_LINES,
    ],
)
def test_the_stand_in_replaces_people_and_refuses_a_bad_batch_whole(lines):
    async def try_out(prolific):
        async with prolific.serving(), http_client() as client:

            async def start(id):
                return await client.get(f"{prolific.url}/start/{id}", allow_redirects=False)

            async def pay(*lines):
                return (await client.post(f"{prolific.url}/bonuses", data="\n".join(lines))).ok

            prolific.study_url = f"/study?id={site.PLACEHOLDER}"
            assert (await start(FIRST)).headers["location"] == f"/study?id={FIRST}"
            assert not (await start(SECOND)).ok
            await client.get(prolific.link_for(site.RETURN_CODE))
            assert (await start(SECOND)).ok
            assert not await pay(f"{SECOND},2.00", *lines) and not prolific.received
            assert await pay(f"{SECOND},2.00") and prolific.received == {SECOND: 2}

    asyncio.run(try_out(site.Prolific(places=1, reward=3, seconds_allowed=600)))
