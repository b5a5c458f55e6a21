"""100 sessions with no-shows, leavers, returns, double submits and server kills, each audited.

python -m benchmarks.faults
"""

from collections import Counter
from itertools import product

from benchmarks.servers import fresh_server
from tests.support.faults import survive


def main() -> None:
    total: Counter[str] = Counter()
    setups = product(range(5), ("devserver", "prodserver"), ("sqlite", "postgres"))
    for seed, (_, command, database) in enumerate(setups, 100):
        with fresh_server("coordlab", database, command) as server:
            total += survive(server, seed, sessions=5)
        print(f"Seed {seed}, {command} on {database}: {total['sessions']} passed", flush=True)
    for name, count in total.items():
        print(f"{name}: {count:,}")


if __name__ == "__main__":
    main()
