"""Checks the promises in many generated sessions, and counts where each is broken.

python -m tests.promises 100 300
python -m tests.promises 0 100 --programs OTHER/.venv/bin --without block_seconds agent_seconds
python -m tests.promises 7 8 --story
"""

import argparse
import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests.promises.checks import PROMISES
from tests.promises.trial import serving, verdicts
from tests.support.design_text import as_toml
from tests.support.stepped_server import OWN_PROGRAMS

_SEEDS_PER_SERVER = 25


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("first", type=int, help="the first seed")
    parser.add_argument("stop", type=int, help="the seed after the last")
    parser.add_argument(
        "--programs", default=OWN_PROGRAMS, help="the folder with otree and coordlab"
    )
    parser.add_argument("--without", nargs="+", default=(), help="settings that this release lacks")
    parser.add_argument("--story", action="store_true", help="print what happened in each session")
    options = parser.parse_args()
    cases, checked_in, broken_in = Counter(), Counter(), Counter()
    for seed, record in _records(options):
        if options.story:
            _print_story(record)
        for name, (count, broken) in verdicts(record).items():
            cases[name] += count
            checked_in[name] += bool(count)
            broken_in[name] += bool(broken)
            if broken:
                print(f"Seed {seed}, {name}: {broken[0]}", flush=True)
    print(f"\n{'Broken in':>9} {'Checked in':>10} {'Cases':>7}  Promise")
    for name in PROMISES:
        print(f"{broken_in[name]:9} {checked_in[name]:10} {cases[name]:7}  {name}")
    return bool(broken_in.total())


def _records(options):
    for first in range(options.first, options.stop, _SEEDS_PER_SERVER):
        seeds = range(first, min(first + _SEEDS_PER_SERVER, options.stop))
        with (
            tempfile.TemporaryDirectory() as folder,
            serving(Path(folder), seeds, options.programs, options.without) as (_, play_seed),
        ):
            yield from ((seed, play_seed(seed)) for seed in seeds)


def _print_story(record):
    print(f"{as_toml(record.design)}\nThe experimenter: {record.commands}")
    for diary in record.diaries:
        slips = [(slip.visit.page.name, slip.visit.opened_at, slip.back_at) for slip in diary.slips]
        print(f"\nP{diary.number}, {diary.habit}: {slips}")
        print(
            *(f"{visit.opened_at} {visit.page.url.split('/')[-2]}" for visit in diary.visits),
            sep=", ",
        )
        print(
            *(
                f"{row.place} {row.how} in {row['group'] or 'no group'}"
                for row in record.rounds_of(diary.number)
            ),
            sep=", ",
        )


if __name__ == "__main__":
    sys.exit(main())
