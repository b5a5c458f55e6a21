"""200 sessions in which people, networks and servers fail, each audited.

python -m benchmarks.faults [small | full]
"""

import sys
from collections import Counter
from itertools import cycle, product

from benchmarks.servers import fresh_server
from tests.support.faults import survive

# Servers, the sessions that each plays side by side, and whether those are the paper's size.
BATCHES = {"small": (19, 10, False), "full": (5, 2, True)}


def main() -> None:
    total: Counter[str] = Counter()
    for name in sys.argv[1:] or BATCHES:
        servers, sessions, full_size = BATCHES[name]
        setups = cycle(product(("devserver", "prodserver"), ("sqlite", "postgres")))
        for seed, (command, database) in zip(range(100, 100 + servers), setups, strict=False):
            with fresh_server("coordlab", database, command) as server:
                total += survive(server, seed, sessions, full_size=full_size)
            print(f"{name}, {command} on {database}: {total['sessions']} passed", flush=True)
    for name, count in sorted(total.items()):
        print(f"{name}: {count:,}")


if __name__ == "__main__":
    main()
