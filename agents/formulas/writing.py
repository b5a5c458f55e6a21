"""Writes checked formulas as the source of kernels.

Nothing that a user typed gets into that source. It holds only our own words, and numbers: a
parameter, a role and a column are all written as an index.

A formula is worked out in two halves. The first gathers the seat's situation from the round. The
second gives the value for any own action, and reads nothing but that situation.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from agents.definitions import ACTION
from agents.formulas.names import Scope
from agents.formulas.terms import MEMBER, Aggregate, Formula, Scalar, Term

Lines = list[str]

_FIGURE_BOUNDS = 2  # the first entries of a situation
_SIZES = {"min": 2, "max": 2, "sum": 2, "median": 5}  # a figure and a count; see `note_middle`
_NEUTRAL = {"min": "np.inf", "max": "-np.inf", "sum": "0.0"}
_COMBINED = {"min": "lesser({}, {})", "max": "larger({}, {})", "sum": "{} + {}"}
_LEAVES = {
    "own": "own",
    "plays": "1.0 if plays else 0.0",
    "seat": "float(game.seat)",
    "round": "float(game.round)",
    "block": "float(game.block)",
    "size": "float(game.structure.players)",
    "member": "x",
}


class Summary(NamedTuple):
    """What a situation holds of one set. Where the set is of actions, one's own is left out."""

    kind: str  # min, max, sum, median, or list
    set: str
    column: str
    body: Term

    @classmethod
    def behind(cls, term: Aggregate) -> "Summary":
        members = "others" if (term.set, term.column) == ("group", ACTION) else term.set
        if not term.is_figure:
            return cls("list", members, term.column, MEMBER)
        return cls(_kind(term), members, term.column, term.body)


def _kind(term: Aggregate) -> str:
    return "sum" if term.function in ("mean", "count") else term.function


def figure_among(aggregates: Iterable[Aggregate]) -> Aggregate | None:
    """The one figure of the others' actions that these use, if there is just one."""
    of_actions = [term for term in aggregates if term.column == ACTION]
    if len(set(map(Summary.behind, of_actions))) != 1 or not of_actions[0].is_figure:
        return None
    return min(of_actions, key=lambda term: {"mean": 1, "count": 2}.get(term.function, 0))


def indented(lines: Iterable[str]) -> Lines:
    return [f"    {line}" for line in lines]


class Program:
    """Formulas that share one situation."""

    def __init__(self, formulas: Sequence[Formula], scope: Scope, noting: bool = False) -> None:
        """With `noting`, each term's value passes through `note`, which finds a failure."""
        self._scope, self._noting = scope, noting
        self.terms = list(dict.fromkeys(part for each in formulas for part in each.root.parts))
        self._names = {term: f"term_{number}" for number, term in enumerate(self.terms)}
        self.aggregates = [term for term in self.terms if isinstance(term, Aggregate)]
        self.scalars = [term for term in self.terms if isinstance(term, Scalar)]
        self.summaries = list(dict.fromkeys(map(Summary.behind, self.aggregates)))
        self.lists = [summary for summary in self.summaries if summary.kind == "list"]
        self._starts: dict[Summary | Scalar, str] = {}
        self.fixed_size = _FIGURE_BOUNDS
        sizes: dict[Summary | Scalar, int] = dict.fromkeys(self.scalars, 1)
        sizes |= {each: _SIZES[each.kind] for each in self.summaries if each.kind != "list"}
        for held, size in sizes.items():
            self._starts[held] = str(self.fixed_size)
            self.fixed_size += size
        # The length of a list is read when it runs, so that another group size compiles nothing.
        for number, summary in enumerate(self.lists):
            self._starts[summary] = f"{self.fixed_size} + {number} * game.payoffs.list_size"

    def size(self, list_size: int) -> int:
        """Of a situation."""
        return self.fixed_size + len(self.lists) * list_size

    def start_of(self, summary: Summary) -> int:
        """Where a summary that is not a list starts in a situation."""
        return int(self._starts[summary])

    @property
    def figure(self) -> Aggregate | None:
        return figure_among(self.aggregates)

    # The first half.

    def gathering(self, leaving_out: Collection[Summary] = ()) -> Lines:
        lines = [f"situation[{self._starts[each]}] = {self._shown(each)}" for each in self.scalars]
        for summary in self.summaries:
            lines += [] if summary in leaving_out else self._summing_up(summary)
        return lines

    def figure_bounds(self, formula: Formula) -> Lines:
        if not (figure := figure_among(formula.aggregates)):
            return ["situation[0] = situation[1] = np.nan"]
        start = int(self._starts[Summary.behind(figure)])
        first, second, third = (f"situation[{start + offset}]" for offset in range(3))
        if figure.function == "median":
            return [f"situation[0], situation[1] = finite({second}), finite({third})"]
        bound = {"mean": f"quotient({first}, {second})", "count": second}
        return [f"situation[0] = situation[1] = {bound.get(figure.function, f'finite({first})')}"]

    def recovering(self, told: Aggregate, column: int) -> Lines:
        """Fill in a hidden summary from the result in `column`, which is the aggregate `told`.

        A seat that is shown its group's minimum, maximum or median takes it for the others'.
        """
        summary = Summary.behind(told)
        start = int(self._starts[summary])
        lines = [f"told, count = known(game, {column}, index), 0"]
        functions = {each.function for each in self.aggregates if Summary.behind(each) == summary}
        if {told.function, *functions} & {"mean", "count", "median"}:
            is_asked = f"step_of(game, {self._scope.columns[summary.column]}, member) >= 0"
            lines += self._for_members(summary, [f"count += int({is_asked})"])
        if summary.kind == "median":
            entries = ["count", *["told"] * 4]
            return lines + [f"situation[{start + n}] = {entry}" for n, entry in enumerate(entries)]
        if told.function == "mean":
            lines.append(f"told *= count + int({self._joins(told)})")
        if summary.kind == "sum":
            lines += ["x = own", *self._of_member(summary.body)]
            lines.append(f"told -= {self._names[summary.body]} if {self._joins(told)} else 0.0")
        return [*lines, f"situation[{start}], situation[{start + 1}] = told, count"]

    def _shown(self, scalar: Scalar) -> str:
        index = "index" if scalar.seat is None else scalar.seat - 1
        return f"known(game, {self._scope.columns[str(scalar.value)]}, {index})"

    def _summing_up(self, summary: Summary) -> Lines:
        start, kind = self._starts[summary], summary.kind
        if kind == "list":
            each, finish = [f"situation[{start} + 1 + count] = x"], f"situation[{start}] = count"
        elif kind == "median":
            each = [
                *self._of_member(summary.body),
                f"game.space.row[count] = {self._names[summary.body]}",
            ]
            finish = f"note_middle(game.space.row, count, situation, {start})"
        else:
            combined = _COMBINED[kind].format("figure", self._names[summary.body])
            each = [*self._of_member(summary.body), f"figure = {combined}"]
            finish = f"situation[{start}], situation[{start} + 1] = figure, count"
        reading = f"x = known(game, {self._scope.columns[summary.column]}, member)"
        if_answered = [reading, "if not math.isnan(x):", *indented([*each, "count += 1"])]
        opening = f"figure, count = {_NEUTRAL.get(kind, '0.0')}, 0"
        return [opening, *self._for_members(summary, if_answered), finish]

    def _for_members(self, summary: Summary, lines: Lines) -> Lines:
        if summary.set == "neighbours":
            return [
                "place = game.structure.place_at[unsigned(index)]",
                "for link in range(place.first_link, place.end_link):",
                *indented(["member = game.structure.seats[unsigned(link)]", *lines]),
            ]
        tests = [self._belongs(summary.set, "member")]
        tests += ["member != index"] if summary.column == ACTION else []
        loop = "for member in range(game.structure.players):"
        return [loop, *indented([f"if {' and '.join(tests)}:", *indented(lines)])]

    def _belongs(self, members: str, seat: str) -> str:
        if members in self._scope.roles:
            return f"role_of(game, {seat}) == {self._scope.roles.index(members)}"
        return {
            "group": "True",
            "others": f"{seat} != index",
            "team": f"role_of(game, {seat}) == role_of(game, index)",
            "rivals": f"role_of(game, {seat}) != role_of(game, index)",
        }[members]

    def _joins(self, term: Aggregate) -> str:
        """Whether one's own action is a further member of the set."""
        if term.column != ACTION or term.set in ("others", "neighbours", "rivals"):
            return "False"
        return (
            "plays"
            if term.set in ("group", "team")
            else f"(plays and {self._belongs(term.set, 'index')})"
        )

    # The second half.

    def valuing(self, root: Term, use: str = "return {}") -> Lines:
        """Lines that work out one of the formulas, and last the line that uses its value."""
        outside = (part for part in root.parts if not part.varies_by_member)
        lines = [line for part in outside for line in self._lines(part)]
        return [*lines, use.format(self._names[root])]

    def _of_member(self, body: Term) -> Lines:
        """Lines that work out a figure's body for the member `x`."""
        return [line for part in body.parts for line in self._lines(part)]

    def _lines(self, term: Term) -> Lines:
        *before, value = (
            self._aggregated(term) if isinstance(term, Aggregate) else [self._value(term)]
        )
        if self._noting:
            value = f"note({self.terms.index(term)}, {value})"
        return [*before, f"{self._names[term]} = {value}"]

    def _value(self, term: Term) -> str:
        operation, given = term.operation, [self._names[each] for each in term.arguments]
        if isinstance(term, Scalar):
            return f"now_or({self._shown(term)}, situation[{self._starts[term]}])"
        if operation == "number":
            return repr(float(term.value))
        if operation == "shared":
            return f"shared_{term.value:g}"
        if operation == "parameter":
            return f"game.payoffs.numbers[{self._scope.parameters[str(term.value)][0]}]"
        if operation in _LEAVES:
            return _LEAVES[operation]
        if operation in ("+", "-", "*"):
            return f" {operation} ".join(given)
        if operation == "draw_pick":
            return f"({', '.join(given)},)[integer(game.space.stream, {len(given)})]"
        given = ["game.payoffs.lists", *given] if operation.endswith("item") else given
        given = ["game.space.stream", *given] if operation.startswith("draw_") else given
        return f"{operation}({', '.join(given)})"

    def _aggregated(self, term: Aggregate) -> Iterator[str]:
        """Lines that prepare an aggregate, and last its value."""
        start, kind, body = self._starts[Summary.behind(term)], _kind(term), self._names[term.body]
        inner = [
            line for part in term.body.parts if part.varies_by_member for line in self._lines(part)
        ]
        yield f"joins = {self._joins(term)}"
        if term.is_figure:
            if self._joins(term) == "False":
                body = "0.0"
            else:
                yield from ["x = own", *inner]
            if kind == "median":
                yield f"median_with(situation, {start}, joins, {body})"
                return
            held = f"situation[{start}]"
            yield f"figure = {_COMBINED[kind].format(held, body)} if joins else {held}"
            yield f"members = situation[{start} + 1] + int(joins)"
        else:
            noted = f"game.space.row[listed] = {body}"
            each = (
                noted if kind == "median" else f"figure = {_COMBINED[kind].format('figure', body)}"
            )
            yield f"figure, count = {_NEUTRAL.get(kind, '0.0')}, int(situation[{start}])"
            yield "for listed in range(count + int(joins)):"
            yield from indented(
                [f"x = situation[{start} + 1 + listed] if listed < count else own", *inner, each]
            )
            yield "members = float(count + int(joins))"
        yield {
            "median": "median_of(game.space.row, count + int(joins))",
            "mean": "quotient(figure, members)",
            "count": "members",
            "sum": "figure",
        }.get(term.function, "finite(figure)")
