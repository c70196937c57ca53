"""Expressions and conditions over named numbers. Text is parsed, and never run as code."""

from __future__ import annotations

import ast
import contextlib
import decimal
import functools
import math
import re
import warnings
from collections.abc import Callable, Mapping
from typing import Any

import attrs
import numpy as np

from arena.claims.arithmetic import (
    ARRAYS,
    DECIMAL_CONTEXT,
    DECIMAL_ROUNDING,
    DECIMALS,
    INTERVALS,
    NUMBERS,
    Operations,
    as_decimal,
)
from arena.model.errors import Unfit, UsageError, suggestion
from arena.model.numbers import TOLERANCE, Array, Interval, rounding

Values = Mapping[str, Any]

_LONGEST = 1000
_DEEPEST = 100
_ONE_ROUNDING = 1e-13
"""The relative error allowed for one operation on floats: some hundreds of their last place."""
_OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "**"}
_FUNCTIONS = [name for name in NUMBERS if name.isidentifier()]
_SYMBOLS = str.maketrans({"≤": "<=", "≥": ">=", "\N{MINUS SIGN}": "-", "\N{NO-BREAK SPACE}": " "})


class Undefined(Unfit):
    """An expression has no value here, as log(0) has none."""


@attrs.frozen
class Expression:
    """A number, a name, or an operation on expressions."""

    text: str = attrs.field(eq=False)
    head: str | float
    arguments: tuple[Expression, ...] = ()
    error: float = attrs.field(default=0.0, eq=False)
    """For a number that was worked out, how far rounding may have moved it."""
    origin: tuple[Expression, Values] | None = attrs.field(default=None, eq=False, repr=False)
    """For a number that was worked out, from what."""

    @property
    def name(self) -> str | None:
        """The name that the expression is, if it is nothing more."""
        return self.head if isinstance(self.head, str) and not self.arguments else None

    @functools.cached_property
    def names(self) -> frozenset[str]:
        if self.name:
            return frozenset([self.name])
        return frozenset().union(*(argument.names for argument in self.arguments))

    def _evaluate(self, values: Values, operations: Operations, leaf: Callable[[Any], Any]) -> Any:
        if not isinstance(self.head, str):
            return leaf(self.head)
        if not self.arguments:
            return leaf(values[self.head])
        arguments = [argument._evaluate(values, operations, leaf) for argument in self.arguments]
        return operations[self.head](*arguments)

    def value(self, values: Values) -> float:
        """The value. Raises `Undefined` for NaN, and for an infinity that is not among `values`."""
        try:
            result: float = self._evaluate(values, NUMBERS, lambda x: x)
            if isinstance(result, int) or math.isfinite(result):
                return result
            if math.isinf(result) and any(values[n] in (math.inf, -math.inf) for n in self.names):
                return result
            trouble = "is not a finite number"
        except OverflowError:
            trouble = "is too large to compute"
        except (ValueError, ZeroDivisionError):
            trouble = "is undefined"
        at = ", ".join(f"{name}={values[name]}" for name in sorted(self.names))
        raise Undefined(f"{self.text} {trouble}{f' at {at}' if at else ''}.")

    def doubt(self, values: Values, *, measured: bool = True) -> float:
        """How far rounding may have moved the value, if `values` are measures or else parameters.

        A real measure is a sum of unknown terms, so it is in doubt by the tolerance, or by that of
        the loss if it is a difference of losses. Each operation passes on its arguments' doubt,
        scaled as it scales them: the square of a small measure is known far more closely.
        """
        value = self.value(values)
        if not isinstance(value, float) or math.isinf(value):
            return 0.0
        if self.name and measured:
            return rounding(value, values.get("loss", 0))
        total = self.error + _ONE_ROUNDING * abs(value)
        points = [each.value(values) for each in self.arguments]
        for i, each in enumerate(self.arguments):
            shift, moved = each.doubt(values, measured=measured), 0.0
            for sign in (-1, 1) if shift else ():
                with contextlib.suppress(ArithmeticError, ValueError):
                    shifted = *points[:i], points[i] + sign * shift, *points[i + 1 :]
                    moved = max(moved, abs(NUMBERS[str(self.head)](*shifted) - value))
            total += moved
        return total

    def _decimal(self, values: Values) -> decimal.Decimal:
        if self.origin:
            return self.origin[0]._decimal(self.origin[1])
        if not self.arguments:
            return as_decimal(values[self.head] if isinstance(self.head, str) else self.head)
        arguments = (each._decimal(values) for each in self.arguments)
        return decimal.Decimal(DECIMALS[str(self.head)](*arguments))

    def curve(self, values: Values) -> Array:
        """The value at each entry of the arrays in `values`; NaN where it is undefined."""
        with np.errstate(all="ignore"):
            return np.asarray(self._evaluate(values, ARRAYS, _as_float))

    def roughly(self, values: Values) -> float:
        """The value as a float, perhaps infinite or NaN. A part of it may be past all floats."""
        if not math.isfinite(value := float(self.curve(values))):
            with contextlib.suppress(Undefined):
                return float(_as_float(self.value(values)))
        return value

    def bounds(self, values: Values) -> Interval:
        """An interval that holds the value wherever the names lie within their intervals."""
        with np.errstate(all="ignore"):
            return Interval(*self._evaluate(values, INTERVALS, _as_interval))

    def given(self, values: Values) -> Expression:
        """The same expression, with each part that `values` determine worked out."""
        if self.names <= values.keys():
            doubt = self.doubt(values, measured=False)
            return Expression(self.text, self.value(values), (), doubt, (self, values))
        return attrs.evolve(self, arguments=tuple(part.given(values) for part in self.arguments))


def _as_float(x: Any) -> Any:
    if isinstance(x, int):
        return float(x) if x.bit_length() < 1000 else math.inf if x > 0 else -math.inf
    return x


def _as_interval(x: Any) -> Interval:
    return x if isinstance(x, Interval) else Interval(_as_float(x), _as_float(x))


@attrs.frozen(slots=False)
class Comparison:
    """small <= large, or small < large."""

    small: Expression
    large: Expression
    strict: bool

    def truth(self, values: Values) -> bool | None:
        """True or False, or None where rounding or an estimate's interval leaves doubt."""
        if any(isinstance(value, Interval) for value in values.values()):
            small, large = self.small.bounds(values), self.large.bounds(values)
            if small.high + rounding(small.high, large.low) < large.low:
                return True
            return False if small.low - rounding(small.low, large.high) > large.high else None
        a, b = self.small.value(values), self.large.value(values)
        if not (isinstance(a, int) and isinstance(b, int)):
            a, b = _as_float(a), _as_float(b)
            doubt = self.small.doubt(values) + self.large.doubt(values)
            if math.isfinite(a - b) and abs(a - b) <= max(doubt, TOLERANCE * max(abs(a), abs(b))):
                read = tuple((n, values[n]) for n in sorted(self.small.names | self.large.names))
                return not self.strict if self._is_tie(read) else None
        return a < b if self.strict else a <= b

    @functools.cached_property
    def _is_tie(self) -> Callable[[tuple[tuple[str, float], ...]], bool]:
        """Are the sides exactly equal? That is known only if the measures are whole numbers."""

        @functools.lru_cache(maxsize=256)
        def is_tie(read: tuple[tuple[str, float], ...]) -> bool:
            if all(value % 1 == 0 for _, value in read):
                with (
                    contextlib.suppress(ArithmeticError, ValueError),
                    decimal.localcontext(DECIMAL_CONTEXT),
                ):
                    a, b = self.small._decimal(dict(read)), self.large._decimal(dict(read))
                    return abs(a - b) <= DECIMAL_ROUNDING * (1 + abs(a))
            return False

        return is_tie

    def blurs(self, values: Values) -> bool:
        """Does the tolerance hide a difference that is large beside the sides themselves?"""
        if any(isinstance(value, Interval) for value in values.values()):
            return False
        return self.truth(values) is None and far_apart(
            self.small.value(values), self.large.value(values)
        )


def far_apart(a: float, b: float) -> bool:
    """0 is left out: beside it, rounding is all that a tiny number can be."""
    return bool(a and b) and not math.isclose(a, b, rel_tol=1e-3)


@attrs.frozen
class Condition:
    """Comparisons that must all hold."""

    text: str = attrs.field(eq=False)
    comparisons: tuple[Comparison, ...]

    @property
    def names(self) -> frozenset[str]:
        return frozenset().union(*(c.small.names | c.large.names for c in self.comparisons))

    def truth(self, values: Values) -> bool | None:
        truths = [comparison.truth(values) for comparison in self.comparisons]
        return False if False in truths else None if None in truths else True

    def admits(self, values: Values) -> bool:
        """As a precondition: numbers that differ only by rounding are equal."""
        truths = ((c.truth({}), c.strict) for c in self.given(values).comparisons)
        return all(not strict if truth is None else truth for truth, strict in truths)

    def given(self, values: Values) -> Condition:
        comparisons = (
            Comparison(c.small.given(values), c.large.given(values), c.strict)
            for c in self.comparisons
        )
        return Condition(self.text, tuple(comparisons))


def syntax(text: str) -> ast.expr:
    if len(text) > _LONGEST:
        raise UsageError(f"An expression may have {_LONGEST} characters; this has {len(text):,}.")
    if "^" in text:
        raise UsageError(f"Cannot read {text!r}: write a power with **, not ^.")
    if re.search(r"(?<![<>=!])=(?!=)", text):
        raise UsageError(f"Cannot read {text!r}: compare with <=, >= or ==.")
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(" ".join(text.translate(_SYMBOLS).split()), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise UsageError(
            f"Cannot read {text!r}. Check its brackets, and write every product with *, "
            "as in 2 * log(d)."
        ) from None


def expression(node: ast.expr, depth: int = 0) -> Expression:
    if sum(1 for _ in ast.walk(node)) > 4 * _DEEPEST or depth > _DEEPEST:
        raise UsageError("The expression has too many parts.")
    text = ast.unparse(node)

    def apply(head: str, *parts: ast.expr) -> Expression:
        return Expression(text, head, tuple(expression(part, depth + 1) for part in parts))

    match node:
        case ast.Constant(int() | float() as number) if not isinstance(number, bool):
            return Expression(text, number)
        case ast.Name(name):
            return Expression(text, name)
        case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand):
            return apply("-" if isinstance(sign, ast.USub) else "+", ast.Constant(0), operand)
        case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
            return apply(_OPERATORS[type(operator)], left, right)
        case ast.Call(ast.Name(name), arguments, []):
            _check_call(name, len(arguments))
            return apply(name, *arguments)
        case ast.Subscript(ast.Name("E" | "P")):
            raise UsageError(f"{text} must stand alone on one side of the claim, and only once.")
    raise UsageError(
        f"{text} is not allowed here. Use numbers, names, + - * / ** and {', '.join(_FUNCTIONS)}."
    )


def _check_call(name: str, count: int) -> None:
    if name not in _FUNCTIONS:
        usual = {"ln": "log", "lg": "log2"}.get(name, name)
        raise UsageError(f"There is no function {name!r}. {suggestion(usual, _FUNCTIONS)}")
    if name in ("min", "max"):
        if count < 2:
            raise UsageError(f"{name} takes two or more arguments.")
    elif count != (2 if name == "comb" else 1):
        raise UsageError(f"{name} takes {'two arguments' if name == 'comb' else 'one argument'}.")


def condition(node: ast.expr) -> Condition:
    comparisons: list[Comparison] = []
    match node:
        case ast.BoolOp(ast.And(), parts):
            comparisons = [each for part in parts for each in condition(part).comparisons]
        case ast.Compare(first, operators, rest):
            sides = [expression(side) for side in (first, *rest)]
            for left, operator, right in zip(sides, operators, sides[1:], strict=False):
                if isinstance(operator, ast.LtE | ast.Lt | ast.Eq):
                    comparisons.append(Comparison(left, right, isinstance(operator, ast.Lt)))
                if isinstance(operator, ast.GtE | ast.Gt | ast.Eq):
                    comparisons.append(Comparison(right, left, isinstance(operator, ast.Gt)))
                if isinstance(operator, ast.NotEq | ast.In | ast.NotIn | ast.Is | ast.IsNot):
                    raise UsageError("Compare with <=, <, >=, > or ==.")
        case _:
            text = expression(node).text
            raise UsageError(f"{text} is not a comparison, such as mistakes <= d.")
    return Condition(ast.unparse(node), tuple(comparisons))
