"""Finds the known word that a user has probably mistyped."""

from collections.abc import Iterable
from difflib import get_close_matches

# One or two wrong letters pass this likeness. Another word that starts in the same way does not.
_LIKENESS = 0.8


def meant(word: str, known: Iterable[str]) -> str | None:
    """The known word that differs from `word` only by a slip of the keys, or by letter case."""
    typed, by_lower_case = word.strip().lower(), {name.lower(): name for name in known}
    close = get_close_matches(typed, by_lower_case, n=1, cutoff=_LIKENESS)
    close += [name for name in by_lower_case if _is_one_slip(typed, name)]
    return by_lower_case[close[0]] if close else None


def nearest(word: str, known: Iterable[str]) -> str:
    """The sentence that follows "unknown ...": the word that was meant, or all known words."""
    words = list(dict.fromkeys(known))
    if close := meant(word, words):
        return f"Did you mean {close}?"
    return f"Choose from: {', '.join(words)}." if words else "There are none."


def _is_one_slip(typed: str, name: str) -> bool:
    """One wrong letter, or two that changed places. In a short word, that leaves little alike."""
    if len(typed) != len(name) or len(name) < 3:
        return False
    wrong = sum(letter != right for letter, right in zip(typed, name, strict=True))
    return wrong == 1 or (wrong == 2 and sorted(typed) == sorted(name))
