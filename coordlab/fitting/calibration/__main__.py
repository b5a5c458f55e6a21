"""Calibrate `humanlike` on a corpus, and forecast each study by a calibration that left it out."""

from collections.abc import Sequence
from pathlib import Path

import cyclopts

from agents import Learner
from agents.humanlike import Humanlike
from coordlab.fitting.calibration.corpus import Case, read_cases
from coordlab.fitting.calibration.judging import judged
from coordlab.fitting.calibration.people import peoples_outcomes
from coordlab.fitting.calibration.search import Search
from coordlab.fitting.calibration.trials import Trials
from coordlab.fitting.calibration.writing import write_results
from coordlab.fitting.evidence import evidence
from coordlab.fitting.space import Space

_MOVES = 20_000  # for each study, at each point of a search
# A search without one study shares its simulations with others: they all leave out the same third
# of the studies. Its last step takes in the rest of that third, and is allowed to be longer.
_THIRDS, _STEPS, _LAST_REACH = 3, 12, 2.0
_DECIMALS = 3

app = cyclopts.App(name="python -m coordlab.fitting.calibration", help=__doc__)


@app.default
def calibrate(
    corpus: Path, *, data: Path | None = None, seed: int = 1, search: bool = True
) -> None:
    """Write agents/humanlike/calibrated.py, fitting/evidence.json and the manual's tables.

    Parameters
    ----------
    corpus
        The folder with cases.json, index.json and the files that it lists.
    data
        The folder with the studies of effort, the battle, chicken and volunteering. By default it
        is the folder data beside the corpus.
    seed
        The seed of the search.
    search
        With --no-search, the parameters stay as they are, and only the figures are made again.
    """
    data = data or corpus.parent / "data"
    for needed in (corpus / "cases.json", data / "van_huyck_1990_counts.csv"):
        if not needed.is_file():
            raise SystemExit(f"There is no file {needed}. Give the corpus's folder, and --data.")
    cases, people = read_cases(corpus, data), peoples_outcomes(data)
    fitted, left_out = _searched(cases, seed) if search else _stored()
    print("Scoring", flush=True)
    print(write_results(fitted, judged(cases, fitted, left_out) | {"people": people}))


def _searched(cases: Sequence[Case], seed: int) -> tuple[Learner, dict[str, Learner]]:
    """The learner that is fitted to all studies, and the one that is fitted without each."""
    space, trials, left_out = Space(Humanlike()), Trials(cases, _MOVES), {}
    start, studies = Search.uninformed(space), list(dict.fromkeys(case.study for case in cases))
    for third in (studies[first::_THIRDS] for first in range(_THIRDS)):
        print(f"Calibrating without: {'; '.join(third)}", flush=True)
        shared = start.continued(space, trials, third, _STEPS, seed)
        for study in third:
            left_out[study] = space.learner(
                shared.best_point(trials, [study], _LAST_REACH), _DECIMALS
            )
    print("Calibrating on all studies", flush=True)
    whole = start.continued(space, trials, (), _STEPS, seed)
    return space.learner(whole.best_point(trials, (), _LAST_REACH), _DECIMALS), left_out


def _stored() -> tuple[Learner, dict[str, Learner]]:
    studies = evidence()["studies"]
    return Humanlike(), {name: Humanlike(**own["parameters"]) for name, own in studies.items()}


if __name__ == "__main__":
    app()
