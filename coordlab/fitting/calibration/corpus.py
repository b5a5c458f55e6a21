"""Reads a corpus as cases: designs, each with the figures of the people who played it."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from coordlab.analysis import published
from coordlab.fitting.calibration.figures import SCORED, Layout, code_of
from coordlab.fitting.evidence import design_of

MYUNG_ROMERO, VAN_HUYCK = "Myung and Romero 2010", "Van Huyck et al. 1990"
AVOYAN_RAMOS, _ZHU = "Avoyan and Ramos 2023", "Zhu et al. 2024, one-shot"

# These files do not number their supergames, so each person is taken to have played this many.
_SUPERGAMES = 8
_DILEMMAS = {
    "nay_dal_bo": "Dal Bo 2005",
    "nay_bereby_meyer_roth_2006": "Bereby-Meyer and Roth 2006",
}
_GAMES_OF_A_KIND = 20  # of the one-shot games, evenly spread through the file


class Case(NamedTuple):
    study: str
    name: str
    settings: dict[str, Any]
    outcome: str  # see `Layout`
    people: dict[str, dict[Any, float]]  # by figure; a distribution's keys are codes
    noise: float = np.nan  # people's sampling error; the corpus gives it for the cases it scores


def read_cases(corpus: Path, data: Path) -> list[Case]:
    """The cases that the corpus scores, and then further ones from its files and from `data`."""
    scored = [_scored(entry) for entry in json.loads((corpus / "cases.json").read_text())]
    talk = decisions_in(data / "avoyan_ramos_2023_cheap_talk.csv")
    for case in scored:
        if case.study == AVOYAN_RAMOS and "messages" in case.settings:
            case.people.update(_figures(talk, case.settings, "min", ("messages", "kept word")))
    played_once = [case.settings["payoffs"] for case in scored if "late" not in case.people]
    further = *_myung_romero(), _van_huyck(data), *_dilemmas(corpus)
    return [*scored, *further, *_one_shot(corpus, played_once)]


def decisions_in(path: Path) -> pd.DataFrame:
    return pd.read_csv(path).rename(columns={"subject": "participant"})


def van_huyck_decisions(data: Path) -> pd.DataFrame:
    """The file only counts each group's efforts, so the seats are numbered by effort."""
    counts = pd.read_csv(data / "van_huyck_1990_counts.csv")
    table = counts.loc[counts.index.repeat(counts["count"])].drop(columns="count")
    seats = table.groupby(["group", "round"]).cumcount() + 1
    table = table.assign(session=table["group"], block=1, group=1, seat=seats, participant=seats)
    return table.reset_index(drop=True)


def _scored(entry: Mapping[str, Any]) -> Case:
    people = {
        name: {code_of(key): share for key, share in shares.items()}
        for name, shares in entry["people"].items()
    }
    return Case(
        entry["study"], entry["name"], entry["design"], entry["outcome"], people, entry["noise"]
    )


def _figures(
    table: pd.DataFrame, settings: Mapping[str, Any], outcome: str, names: tuple[str, ...]
) -> dict[str, dict[Any, float]]:
    layout = Layout(table, design_of(settings), outcome)
    columns = {name: table[name].to_numpy() for name in ("action", "message") if name in table}
    return {name: layout.distribution(name, columns) for name in names}


def _myung_romero() -> Iterator[Case]:
    """The paper's means. Agents carry nothing from one cost to another, so one block serves."""
    for place, cost in enumerate(published.COSTS):
        settings = {"preset": "min_effort", "blocks": 1, "costs": cost}
        game, means = design_of(settings).rules, published.MEANS
        worst, best = game.payoffs.range_of(game)
        effort = (means["effort"][place] - game.lowest) / (game.highest - game.lowest)
        payoffs = {
            f"1-{published.ROUNDS[name]}": (means[name][place] - worst) / (best - worst)
            for name in ("early_payoff", "payoff")
        }
        late = f"{game.rounds - published.LATE_ROUNDS + 1}-{game.rounds}"
        people = {"action": {late: effort}, "payoff": payoffs}
        yield Case(MYUNG_ROMERO, f"cost {cost:g}", settings, "min", people)


def _van_huyck(data: Path) -> Case:
    table, settings = van_huyck_decisions(data), {"preset": "van_huyck"}
    layout, actions = Layout(table, design_of(settings), "min"), {"action": table["action"]}
    rounds = [f"{round}-{round}" for round in table["round"].unique()]
    people = _figures(table, settings, "min", ("opening", "late"))
    people["action"] = {each: layout.mean("action", each, actions) for each in rounds}  # type: ignore[arg-type]
    return Case(VAN_HUYCK, "large groups", settings, "min", people)


def _dilemmas(corpus: Path) -> Iterator[Case]:
    """The only studies in the corpus of a prisoner's dilemma whose length is known."""
    listed = json.loads((corpus / "index.json").read_text())["datasets"].values()
    entries = {entry["file"].partition(".")[0]: entry for entry in listed}
    for stem, study in _DILEMMAS.items():
        table = decisions_in(corpus / entries[stem]["file"])
        for name, treatment in entries[stem]["treatments"].items():
            settings = {
                "game": "matrix", "participants": 12, "blocks": _SUPERGAMES,
                "payoffs": treatment["payoffs"], "rounds": treatment.get("known_length", 1),
                "continuation": treatment.get("continuation_probability", 0),
            }  # fmt: skip
            if not treatment["stochastic_payoffs"]:
                people = _figures(table[table["treatment"] == name], settings, "pair", SCORED)
                yield Case(study, name, settings, "pair", people)


def _one_shot(corpus: Path, scored: list[object]) -> Iterator[Case]:
    """A matrix that is scored is left out here, since other studies used it again."""
    table, columns = pd.read_csv(corpus / "one_shot_games.csv"), ["payoffs", "payoffs_2", "counts"]
    table[columns] = table[columns].map(json.loads)
    games = [game for game in table.to_dict("records") if game["payoffs"] not in scored]
    older = [game for game in games if game["collection"] == "polomsca"]
    zhu = [game for game in games if game["collection"] == "zhu_2024"]
    kinds = [
        ("Earlier studies, one-shot", older),
        (_ZHU, [game for game in zhu if _has_two_equilibria(game)]),
        (_ZHU, [game for game in zhu if _has_two_equilibria(game, ranked=True)]),
        (_ZHU, [game for game in zhu if not _has_two_equilibria(game)]),
    ]
    for study, own in kinds:
        for place in np.unique(np.linspace(0, len(own) - 1, _GAMES_OF_A_KIND).astype(int)):
            game, counts = own[place], own[place]["counts"]
            settings = {"game": "matrix", "participants": 50, "blocks": 1, "rounds": 1}
            settings |= {key: game[key] for key in ("payoffs", "payoffs_2")}
            opening = {action: count / sum(counts) for action, count in enumerate(counts, 1)}
            name = f"{game['study']} {game['game']}"
            yield Case(study, name, settings, "row", {"opening": opening})


def _has_two_equilibria(game: Mapping[Any, Any], ranked: bool = False) -> bool:
    """With `ranked`, both players must prefer the same one, as in a stag hunt."""
    own, theirs = np.array(game["payoffs"]), np.array(game["payoffs_2"]).T
    stable = (own == own.max(axis=0)) & (theirs == theirs.max(axis=1, keepdims=True))
    return stable.sum() == 2 and (not ranked or np.diff(own[stable]) @ np.diff(theirs[stable]) > 0)
