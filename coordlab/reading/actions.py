"""Turns a file's words for actions into our numbers, by the design's labels or by --recode."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from agents.definitions import ACTION, Actions
from coordlab.design import Design
from coordlab.errors import InputError
from coordlab.play.columns import MEANINGS
from coordlab.reading.cells import header_name, refuse
from coordlab.reading.numbers import is_number, numbers
from coordlab.reading.payoffs import allows
from coordlab.reading.stata import LABELS
from coordlab.reading.words import BLANKS, TRUTH_VALUES, words

# A value of the file, spelt by `_key`, with the number of the action that it stands for.
Meanings = dict[str, float]
# The user's --recode options: a value of the file, spelt by `_key`, with a number or a label.
Recoding = dict[str, str]

_MOST_LISTED = 8  # values, in a message


def recoding(pairs: Iterable[tuple[object, object]]) -> Recoding:
    recoded: Recoding = {}
    for theirs, ours in pairs:
        if not str(ours).strip() or not str(theirs).strip() or _key(str(theirs)) in recoded:
            raise InputError(
                f"--recode {theirs}={ours} cannot be read. Give each value of the file once, "
                "followed by the action that it stands for, as in --recode Stag=1."
            )
        recoded[_key(str(theirs))] = str(ours).strip()
    return recoded


@dataclass(frozen=True)
class ActionReader:
    """Reads the columns of one file that hold actions."""

    recode: Recoding
    arms: tuple[Design, ...]  # of the design that the user stated
    design_of: Callable[[pd.DataFrame], Design | None]  # of some cells of one design and treatment
    note: Callable[[str], None]

    def is_blank(self, cells: pd.Series) -> pd.Series:
        """A word such as "None" is no blank if it names an action."""
        games = (block.game for arm in self.arms for block in arm.each_block)
        stages = (stage for game in games for stage in game.structure.stages)
        labels = {_key(word) for stage in stages for word in stage.actions.labels}
        return cells.str.lower().isin(set(BLANKS) - labels - self.recode.keys())

    def read(self, cells: pd.DataFrame, column: str, blank_ok: bool = True) -> pd.Series:
        values = np.full(len(cells), np.nan)
        for rows in _rows_by(cells, "design", "treatment"):
            arm = cells.iloc[rows]
            design = self.design_of(arm)
            labels_differ = len({each.labels for each in _lists(design, column)}) > 1
            for some in _rows_by(arm, "block", "seat") if labels_differ else [np.arange(len(arm))]:
                values[rows[some]] = self._by_word(arm.iloc[some], column, design)
        plain = np.isnan(values)
        values[plain] = numbers(cells[plain], column, blank_ok)
        return pd.Series(values, cells.index)

    def _by_word(self, cells: pd.DataFrame, column: str, design: Design | None) -> pd.Series:
        """The action for each cell that is recoded or is a word. The other cells are left empty."""
        place = (cells[key].iloc[0] if key in cells else "" for key in ("block", "seat"))
        labels = _labels(_lists(design, column, *place))
        written = self._values_or_stata_labels(cells, column, labels)
        keys = {text: _key(text) for text in written.unique()}
        found = set(keys.values()) - (set(BLANKS) - labels.keys() - self.recode.keys())
        numeric = {key for key in found if is_number(key)}
        if "design" in cells and design and found == numeric and _are_in(found, design, column):
            return pd.Series(np.nan, cells.index)  # our own table, whatever other files may need
        # A number such as 0 is recoded only in columns that have the action's own values.
        is_like_action = column in MEANINGS or _lists(design, column) == _lists(design, ACTION)
        recodable = (found if is_like_action else found - numeric) & self.recode.keys()
        recoded = {key: _action(self.recode[key], labels) for key in recodable}
        meanings = _by_label(found - recoded.keys(), labels, cells, column) | recoded
        if column == ACTION or column not in MEANINGS:
            _refuse_unknown(cells, column, written, keys, found - numeric - meanings.keys(), labels)
            _refuse_merged(cells, recoded, numeric - meanings.keys())
        truths = {text: float(key) for text, key in keys.items() if text.lower() in TRUTH_VALUES}
        return written.map(truths | {t: meanings[k] for t, k in keys.items() if k in meanings})

    def _values_or_stata_labels(
        self, cells: pd.DataFrame, column: str, labels: Meanings
    ) -> pd.Series:
        """Stata's value labels are read if the design or --recode knows them all."""
        if column + LABELS not in cells:
            return cells[column]
        pairs = cells[[column, column + LABELS]].drop_duplicates().sort_values(column).to_numpy()
        pairs = pairs[pairs[:, 0] != ""]
        known = {_key(label) for _, label in pairs} <= labels.keys() | self.recode.keys()
        if known and not any(_key(value) in self.recode for value, _ in pairs):
            return cells[column + LABELS]
        if column == "action" and labels and not self.recode:
            listed = ", ".join(f"{_key(v)} is {label[:30]}" for v, label in pairs[:_MOST_LISTED])
            self.note(
                f"has value labels that the design does not have ({listed}), so its numbers are "
                "read as the design's actions. If they are in another order, use --recode."
            )
        return cells[column]


def _rows_by(cells: pd.DataFrame, *columns: str) -> list[np.ndarray]:
    """The positions of each set of rows that agree in the columns."""
    keys = [words(cells, name).cat.codes.to_numpy() for name in columns]
    return [np.asarray(rows) for rows in cells.groupby(keys).indices.values()]


def _key(text: str) -> str:
    """One spelling for 1, 1.0 and TRUE, and for a word in any letter case."""
    word = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    word = TRUTH_VALUES.get(word, word)
    try:
        return f"{float(word.replace(',', '.')):.15g}" if is_number(word) else word
    except ValueError:  # it has a thousands separator or a currency sign
        return word


def _lists(design: Design | None, column: str, block: str = "", seat: str = "") -> set[Actions]:
    """The possible answers in a column: in one block and for one seat, or else in any."""
    blocks = design.each_block if design else ()
    own = [each for each in blocks if str(each.number) == _key(block)] or blocks
    stages = [stage for each in own for stage in each.game.structure.stages]
    named = [stage for stage in stages if header_name(stage.name) == column]
    # A group's minimum holds actions, and so may a column of messages that the design lacks.
    named = named or [stage for stage in stages if stage.name == ACTION]
    asked = [stage for stage in named if not stage.who or _key(seat) in map(str, stage.who)]
    return {stage.actions for stage in asked or named}


def _labels(lists: set[Actions]) -> Meanings:
    """The labels that stand for the same number in all the lists that have them."""
    pairs = {
        (value, _key(label))
        for actions in lists
        for value, label in zip(actions.values, actions.labels, strict=False)
    }
    uses = Counter(label for _, label in pairs)
    return {label: value for value, label in sorted(pairs) if uses[label] == 1}


def _are_in(keys: Iterable[str], design: Design, column: str) -> bool:
    values = pd.to_numeric(pd.Series(list(keys), dtype=object), errors="coerce").dropna()
    return bool(np.any([allows(each, values) for each in _lists(design, column)], axis=0).all())


def _action(ours: str, labels: Mapping[str, float]) -> float:
    try:
        return float(_key(ours))
    except ValueError:
        if _key(ours) in labels:
            return labels[_key(ours)]
        raise InputError(
            f"--recode: {ours!r} is neither a number nor a label of the design's actions. "
            "The file's value comes first, as in --recode Stag=1."
        ) from None


def _by_label(found: set[str], labels: Meanings, cells: pd.DataFrame, column: str) -> Meanings:
    """Labels that are themselves numbers count only if every value is a label."""
    if not found <= labels.keys():
        return {key: labels[key] for key in found & labels.keys() if not is_number(key)}
    places = {f"{number:g}": number for number in labels.values()}
    if found <= places.keys() and any(labels[key] != places[key] for key in found):
        key = min(key for key in found if labels[key] != places[key])
        refuse(
            cells,
            cells.index[0],
            f"{column} {key} may be the label of the design's action {labels[key]:g}, or the "
            f"number of its action {key}. Say which, as in --recode {key}={labels[key]:g}.",
        )
    return {key: labels[key] for key in found}


def _refuse_unknown(
    cells: pd.DataFrame,
    column: str,
    written: pd.Series,
    keys: dict[str, str],
    unknown: set[str],
    labels: Meanings,
) -> None:
    if not unknown:
        return
    texts = sorted({keys[text]: text for text in keys if keys[text] in unknown}.values())
    first = int(np.argmax(written.map(keys).isin(unknown)))
    known = f" or one of the design's labels ({', '.join(labels)})" if labels else ""
    options = " ".join(f'--recode "{text[:30]}=NUMBER"' for text in texts[:_MOST_LISTED])
    refuse(
        cells,
        cells.index[first],
        f"{column} is {written.iloc[first][:40]!r}, where a number{known} should be. If it stands "
        f"for an action, say for which: {options}.",
    )


def _refuse_merged(cells: pd.DataFrame, recoded: Meanings, kept: set[str]) -> None:
    """With the values 0 and 1, --recode 0=1 alone would turn every move into action 1."""
    for theirs, ours in recoded.items():
        if is_number(theirs) and (target := f"{ours:.15g}") in kept:
            raise InputError(
                f"{cells.attrs['path']}: --recode {theirs}={target} would merge two values, since "
                f"the file also has {target}. Recode that too. If both mean the same action, add "
                f"--recode {target}={target}."
            )
