"""An hour of recruitment through a stand-in for Prolific, in four minutes and with two kills.

python -m benchmarks.online [agent | end_group] [--seed 1] [--places 300] [--seats 270]
"""

import argparse
import math
import sys
from collections import Counter

import numpy as np

from benchmarks.quiet import refuse_if_busy
from benchmarks.servers import fresh_server
from tests.support.crowd import Study, conduct, write_design
from tests.support.crowd_audit import Audit

SECONDS_PER_PLACE = 0.8
LAG_SECONDS = 1.5
# The server starts a group shortly before its members hear of it, and they then load a page.
AROUND_A_START = 0.25


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("absent", nargs="*", default=["agent", "end_group"])
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--places", type=int, default=300)
    parser.add_argument("--seats", type=int, default=270)
    options = parser.parse_args()
    refuse_if_busy()
    faults = []
    for absent in options.absent:
        study = Study(absent, options.places, SECONDS_PER_PLACE * options.places, options.seed)
        study.seats_per_place = options.seats / options.places
        with fresh_server("coordlab", "postgres") as server:
            write_design(server.folder, study)
            server.restart()
            conduct(server, study)
        audit = Audit(study, LAG_SECONDS)
        print(f"\nabsent = {absent}")
        print_counts(study, audit)
        print_responses(study, audit)
        faults += audit.faults()
        print(*audit.faults() or ["Every check passed."], sep="\n", flush=True)
    return bool(faults)


def print_counts(study: Study, audit: Audit) -> None:
    leavers = [diary for diary in study.diaries if diary.left_at < math.inf]
    overruns = [audit.overrun(diary) for diary in audit.people if diary.ready_at]
    placed = [f"{diary.way} {seconds:.1f}" for diary, seconds in audit.placed_after_leaving()]
    print(f"People: {len(study.diaries)}, of whom left: {dict(Counter(d.way for d in leavers))}")
    print(f"Submissions: {dict(Counter(study.prolific.submissions.values()))}")
    print(f"Paid: {study.prolific.received.total()}, with {study.batches} bonus batches")
    print(f"Seconds of outage: {[round(up - down, 1) for down, up in study.outages]}")
    print(f"Most seconds past a stated limit, outages apart: {max(overruns):.1f}")
    print(f"Seconds from leaving to being put in a group: {placed}")
    for name in study.exports["flow"][0]:
        print(f"{name:>20}", *(f"{row[name]:>8}" for row in study.exports["flow"]))


def print_responses(study: Study, audit: Audit) -> None:
    """Compare the requests of other people that were under way at a start with all the rest."""
    starts = [(audit.started_at(members), members) for members in audit.groups.values()]
    seconds = {"Around another group's start": [], "At other times": []}
    for diary in study.diaries:
        for sent, took in diary.responses:
            near = [
                members
                for at, members in starts
                if at and sent - AROUND_A_START < at < sent + took + AROUND_A_START
            ]
            is_restart = any(down < sent + took and sent < up + 2 for down, up in study.outages)
            if not is_restart and not any(diary in members for members in near):
                seconds["Around another group's start" if near else "At other times"].append(took)
    for when, times in seconds.items():
        median, high, most = 1000 * np.percentile(times, [50, 95, 100])
        print(
            f"{when}: {len(times)} responses, median {median:.0f} ms, "
            f"95% within {high:.0f} ms, longest {most:.0f} ms"
        )


if __name__ == "__main__":
    sys.exit(main())
