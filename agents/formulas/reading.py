"""Checks a formula's tree against the names that it may use, and turns it into terms."""

import ast
import math
from collections.abc import Iterator
from dataclasses import replace

from agents.definitions import ACTION
from agents.formulas.names import CHANCES, OF_NUMBERS, OF_SETS, PLACE, SETS, Scope
from agents.formulas.syntax import Text
from agents.formulas.terms import MEMBER, Aggregate, Formula, Scalar, Term
from agents.spelling import nearest

MOST_AGGREGATES = 20

_ARITHMETIC = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "quotient",
    ast.FloorDiv: "whole_quotient", ast.Mod: "remainder", ast.Pow: "power",
}  # fmt: skip
COMPARISONS = {
    ast.Eq: "equal", ast.NotEq: "unequal", ast.Lt: "less", ast.LtE: "at_most",
    ast.Gt: "greater", ast.GtE: "at_least",
}  # fmt: skip


def read_formula(key: str, typed: str, scope: Scope) -> Formula:
    text = Text(key, typed)
    formula = Formula(key, text.text, _Reader(text, scope).number(text.parse()))
    if len(formula.aggregates) > MOST_AGGREGATES:
        raise text.refusal(None, f"a formula has at most {MOST_AGGREGATES} functions of sets.")
    return formula


class _Reader:
    def __init__(self, text: Text, scope: Scope) -> None:
        self._text, self._scope, self._refusal = text, scope, text.refusal
        self._member = ""  # the name after `for`, while its body is read

    def number(self, node: ast.expr) -> Term:
        term, depth = self._value(node)
        if depth:
            written = self._text.of(node)
            raise self._refusal(node, f"{written} is a list. Pick an item, as in {written}[1].")
        return term

    def _value(self, node: ast.expr) -> tuple[Term, int]:
        """A number, or a list with the depth to which it nests."""
        if (
            isinstance(node, ast.Name)
            and node.id in self._scope.parameters
            and node.id != self._member
        ):
            return Term("parameter", (), node.id, node.id), self._scope.parameters[node.id][1]
        if not isinstance(node, ast.Subscript):
            return replace(self._term(node), text=self._text.of(node)), 0
        if self._names_a_set(node.value):
            raise self._refusal(node, "a set has no order. Use a function, as in max(others).")
        listed, depth = self._value(node.value)
        if not depth or isinstance(node.slice, ast.Tuple | ast.Slice):
            raise self._refusal(
                node,
                "only a list among the parameters has items, and they are picked one at a time, as "
                "in table[own][min(group)].",
            )
        return Term("item", (listed, self.number(node.slice)), text=self._text.of(node)), depth - 1

    def _term(self, node: ast.expr) -> Term:
        match node:
            case ast.Constant(value=int() | float() as number) if abs(number) < math.inf:
                if abs(number) > 1e15:
                    raise self._refusal(node, "a number is at most 1e15.")
                return _number(float(number))
            case ast.Constant(value=str()):
                raise self._refusal(
                    node, "write an action's number, not its label, as in own == 1."
                )
            case ast.Name(id=name):
                return self._name(node, name)
            case ast.Attribute(value=ast.Name(id=whose), attr=name):
                return self._answer_of(node, whose, name)
            case ast.BinOp(op=ast.BitXor()):
                raise self._refusal(node, "write a power with **, as in own ** 2.")
            case ast.BinOp(left, sign, right) if type(sign) in _ARITHMETIC:
                first, second = self.number(left), self.number(right)
                if isinstance(sign, ast.Pow) and second == _number(2.0):
                    return Term("*", (first, first))  # much quicker than a power
                return Term(_ARITHMETIC[type(sign)], (first, second))
            case ast.UnaryOp(ast.UAdd(), operand):
                return self.number(operand)
            case ast.UnaryOp(ast.USub(), operand):
                return Term("-", (_number(0.0), self.number(operand)))
            case ast.UnaryOp(ast.Not(), operand):
                return Term("either", (self.number(operand), _number(0.0), _number(1.0)))
            case ast.IfExp(test, body, orelse):
                return Term("either", tuple(map(self.number, (test, body, orelse))))
            case ast.BoolOp(sign, values):
                return _joined(list(map(self.number, values)), isinstance(sign, ast.And))
            case ast.Compare(left, signs, rest) if all(type(sign) in COMPARISONS for sign in signs):
                sides, text = list(map(self.number, [left, *rest])), self._text.of(node)
                tests = zip(signs, sides, sides[1:], strict=False)
                return _joined(
                    [Term(COMPARISONS[type(s)], (a, b), text=text) for s, a, b in tests], True
                )
            case ast.Call(ast.Name(id=name), arguments, []):
                return self._call(node, name, arguments)
            case ast.Tuple():
                raise self._refusal(node, "a comma stands outside a function. Write 0.5, not 0,5.")
            case ast.List():
                raise self._refusal(node, "put a list among the parameters, and use its name here.")
        raise self._refusal(
            node,
            f"{self._text.of(node)[:100]} is not allowed. A formula has numbers, names, "
            "+ - * / // % **, comparisons, and, or, not, if-else, [ ] and the listed functions.",
        )

    def _name(self, node: ast.expr, name: str) -> Term:
        scope = self._scope
        if name == self._member:
            return MEMBER
        self._check_usable(node, name)
        if name in (*PLACE, "own", "plays"):
            return Term(name)
        if name == "other":
            return _only_one("others", ACTION)
        if name == ACTION:
            return _only_one("group", ACTION) if name in scope.only_seat else Term("own")
        if name in scope.columns:
            return Scalar("scalar", value=name, seat=scope.only_seat.get(name))
        if scope.seats.count(name) == 1:
            self._check_usable(node, ACTION)
            return _only_one(name, ACTION)
        if name in (*SETS, *scope.roles):
            raise self._refusal(node, f"{name} is a set. Use a function of it, as in min({name}).")
        raise self._refusal(node, f"{name} is a function. Give it a value, as in {name}(own).")

    def _answer_of(self, node: ast.expr, whose: str, name: str) -> Term:
        """`own.NAME`, `other.NAME`, or the same of a role that has one seat."""
        self._check_column(node, name)
        if whose == "own":
            return Term("own") if name == ACTION else Scalar("scalar", value=name)
        self._check_usable(node, whose)
        if whose == "other" or self._scope.seats.count(whose) == 1:
            return _only_one("others" if whose == "other" else whose, name)
        if whose in (*SETS, *self._scope.roles):
            written = self._text.of(node)
            raise self._refusal(node, f"{written} is a set. Use a function, as in sum({written}).")
        raise self._refusal(node, f"only a set has answers by name, as in sum(group.{name}).")

    def _call(self, node: ast.expr, name: str, arguments: list[ast.expr]) -> Term:
        if name not in (functions := (*OF_SETS, *OF_NUMBERS, *CHANCES)):
            usable = [each for each in functions if each not in self._scope.barred]
            raise self._refusal(node, f"there is no function {name}. {nearest(name, usable)}")
        self._check_usable(node, name)
        if name in OF_SETS and len(arguments) == 1:
            return self._aggregate(name, arguments[0])
        if name == "pick" and len(arguments) == 1:
            listed, depth = self._value(arguments[0])
            if depth == 1:
                return Term("draw_item", (listed,), self._draw_place(node))
        terms = tuple(map(self.number, arguments))
        if name in ("min", "max") and terms:
            result, *rest = terms
            for term in rest:
                result = Term("lesser" if name == "min" else "larger", (result, term))
            return result
        if name in OF_NUMBERS and len(terms) == 1:
            return Term(name, terms)
        if name in CHANCES and (len(terms) == 2 or (name == "pick" and terms)):
            return Term(f"draw_{name}", terms, self._draw_place(node))
        examples = {"uniform": "0, 10", "normal": "0, 1", "pick": "1, 2, 3"}
        example = examples.get(name, "own" if name in OF_NUMBERS else "group")
        raise self._refusal(node, f"{name} takes other values. Try {name}({example}).")

    @staticmethod
    def _draw_place(node: ast.expr) -> float:
        """Two draws that are written alike are still two draws."""
        return float(node.col_offset)

    def _aggregate(self, function: str, argument: ast.expr) -> Term:
        if not isinstance(argument, ast.GeneratorExp | ast.ListComp):
            return Aggregate(
                "aggregate", (MEMBER,), "", "", function, *self._set(function, argument)
            )
        loop, *more = argument.generators
        if function == "count":
            raise self._refusal(
                argument,
                "count is a set's size, and takes no test. Try sum(x == 1 for x in group).",
            )
        if more or self._member or loop.is_async or not isinstance(loop.target, ast.Name):
            raise self._refusal(argument, "a formula has one level of for, with one name after it.")
        if loop.ifs:
            raise self._refusal(
                loop.ifs[0], "for takes no if after it. Try sum(x if x > 1 else 0 for x in group)."
            )
        members, self._member = self._set(function, loop.iter), loop.target.id
        body = self.number(argument.elt)
        self._member = ""
        return Aggregate("aggregate", (body,), "", "", function, *members)

    def _set(self, function: str, node: ast.expr) -> tuple[str, str]:
        """Whose answers, and to which stage."""
        if not self._names_a_set(node):
            if isinstance(node, ast.Name):
                self._check_usable(node, node.id)
            example = f"{function}(group)"
            if isinstance(node, ast.Name) and node.id in self._scope.columns:
                example = f"{function}(group.{node.id})"
            elif isinstance(node, ast.Compare):
                example = "sum(x == 1 for x in group)"
            raise self._refusal(node, f"{function} needs a set here. Try {example}.")
        column = node.attr if isinstance(node, ast.Attribute) else ACTION
        name = next(_names_in(node))
        self._check_usable(node, name)
        self._check_column(node, column)
        return name, column

    def _names_a_set(self, node: ast.expr) -> bool:
        named = node.value if isinstance(node, ast.Attribute) else node
        sets = {*SETS, *self._scope.roles} - {self._member}
        return isinstance(named, ast.Name) and named.id in sets

    def _check_column(self, node: ast.expr, name: str) -> None:
        if name not in self._scope.columns:
            known = nearest(name, self._scope.columns)
            raise self._refusal(node, f"there is no stage or draw {name}. {known}")
        self._check_usable(node, name)

    def _check_usable(self, node: ast.expr, name: str) -> None:
        if reason := self._scope.why_not(name):
            raise self._refusal(node, reason)
        if name not in self._scope.usable:
            usable = [each for each in self._scope.usable if not self._scope.why_not(each)]
            same = [each for each in usable if each.lower() == name.lower()]
            hint = f"Did you mean {same[0]}?" if same else nearest(name, usable)
            raise self._refusal(
                node,
                f"the name {name} is unknown. {hint} To define it, write parameters.{name} = 1.",
            )


def _number(value: float) -> Term:
    return Term("number", (), value)


def _only_one(members: str, column: str) -> Aggregate:
    """The answer of the one seat in a set that gives one."""
    return Aggregate("aggregate", (MEMBER,), "", "", "max", members, column)


def _joined(terms: list[Term], all_must_hold: bool) -> Term:
    """As in Python, `and` and `or` give the value of the term that decides."""
    *earlier, result = terms
    for term in reversed(earlier):
        result = Term("either", (term, result, term) if all_must_hold else (term, term, result))
    return result


def _names_in(node: ast.expr) -> Iterator[str]:
    return (each.id for each in ast.walk(node) if isinstance(each, ast.Name))
