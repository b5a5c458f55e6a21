"""Reads a formula's text into a tree. A formula is data: it is parsed, and is never run."""

import ast
import warnings

from agents.definitions import GameError

MOST_CHARACTERS, MOST_DEPTH, MOST_TERMS = 2000, 60, 600

_AS_TYPED = str.maketrans(
    {"×": "*", "·": "*", "÷": "/", "−": "-", "–": "-", "≤": "<=", "≥": ">=", "≠": "!="}
)


class Text:
    """A formula as the design gives it, under its key."""

    def __init__(self, key: str, typed: str) -> None:
        self.key, self.text = key, " ".join(typed.translate(_AS_TYPED).split())

    def of(self, node: ast.AST) -> str:
        return ast.get_source_segment(self.text, node) or self.text

    def refusal(self, node: ast.AST | None, problem: str) -> GameError:
        before = self.text.encode()[: getattr(node, "col_offset", 0)].decode(errors="ignore")
        return self.refusal_at(len(before) + 1, problem)

    def refusal_at(self, character: int, problem: str) -> GameError:
        shortened = self.text if len(self.text) <= 200 else f"{self.text[:200]}..."
        return GameError(f'{self.key} = "{shortened}", at character {character}: {problem}')

    def parse(self) -> ast.expr:
        if len(self.text) > MOST_CHARACTERS:
            raise GameError(
                f"{self.key} has {len(self.text):,} characters, and a formula has at most "
                f"{MOST_CHARACTERS:,}. Put long lists of numbers in parameters."
            )
        if "#" in self.text:  # Python would drop the rest of the formula as a comment
            raise self.refusal_at(self.text.index("#") + 1, "a formula cannot hold a # sign.")
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(self.text, mode="eval").body
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            place = getattr(error, "offset", None) or len(self.text)
            raise self.refusal_at(place, _advice(self.text)) from None
        self._check_size(tree)
        return tree

    def _check_size(self, tree: ast.expr) -> None:
        level: list[ast.AST] = [tree]
        terms = 0
        for _ in range(MOST_DEPTH):
            terms += sum(isinstance(node, ast.expr) for node in level)
            level = [child for node in level for child in ast.iter_child_nodes(node)]
        if level or terms > MOST_TERMS:
            raise GameError(
                f"{self.key} is too large: a formula has at most {MOST_TERMS} terms, nested at "
                f"most {MOST_DEPTH} deep. Put a long series of cases in a list in parameters."
            )


def _advice(text: str) -> str:
    if not text:
        return 'the formula is empty. Try "min(group) - 0.5 * own".'
    if text.count("(") != text.count(")") or text.count("[") != text.count("]"):
        return "its brackets do not match."
    if "=" in text.replace("==", "").replace("<=", "").replace(">=", "").replace("!=", ""):
        return "write == to compare two numbers, as in own == 1."
    if " if " in text and " else " not in text:
        return "each if needs an else, as in 10 if own == 1 else 0."
    return (
        "it cannot be read. Write every product with *, as in 2 * own, and decimals with a point."
    )
