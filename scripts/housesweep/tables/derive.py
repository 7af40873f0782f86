"""Columns made by arithmetic on others. A formula is parsed, and never run as code."""

import ast
import re
from collections.abc import Callable, Iterable
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from housesweep.arrays import Floats, as_numbers
from housesweep.errors import UserError, nearest_choice
from housesweep.tables.names import match_column
from housesweep.tables.schema import Column, Schema

OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
}
OF_ONE: dict[str, Callable[..., Any]] = {"log": np.log, "sqrt": np.sqrt, "abs": np.abs}
OF_MANY: dict[str, Callable[..., Any]] = {"min": np.minimum, "max": np.maximum}
# A name between backticks, or a word that is not a number: Python refuses 1stFlrSF and `class`.
NAME = re.compile(r"`([^`]+)`|(?<![\w.])(?!\d+(?:e[+-]?\d+)?\b)(\w+)\b(?!\s*\()", re.IGNORECASE)
LONGEST_FORMULA = 1000
GRAMMAR = (
    "Use numbers, columns, + - * / **, brackets, log, sqrt, abs, min and max, and put a name with "
    "spaces or signs between backticks."
)


def add_derived(
    sales: pd.DataFrame, schema: Schema, formulas: dict[str, str]
) -> tuple[pd.DataFrame, Schema]:
    """The sales with each new column, and a schema that can make them again for any houses."""
    for name, formula in formulas.items():
        if taken := match_column(name, [column.name for column in schema.columns]):
            raise UserError(
                f"data.derive: the sales already have a column '{taken}'. Rename yours."
            )
        for operand in _parsed(name, formula)[1]:
            _check_operand(name, operand, schema)
        column = Column(name=name, type="number", role="feature", reason=f"derived: {formula}")
        update = {"columns": [*schema.columns, column], "derive": schema.derive | {name: formula}}
        schema = schema.model_copy(update=update)
    return with_derived(sales, schema), schema


def with_derived(houses: pd.DataFrame, schema: Schema) -> pd.DataFrame:
    for name, formula in schema.derive.items():
        tree, operands = _parsed(name, formula)
        columns = (match_column(operand, [c.name for c in schema.columns]) for operand in operands)
        values = [as_numbers(houses[str(column)], "years") for column in columns]
        try:
            with np.errstate(all="ignore"):
                made = _value(tree, values) + np.zeros(len(houses))
        except (ValueError, OverflowError, RecursionError):
            raise _unreadable(name, formula) from None
        houses = houses.assign(**{name: np.where(np.isfinite(made), made, np.nan)})
    return houses


def _parsed(name: str, formula: str) -> tuple[ast.expr, list[str]]:
    """The formula with `_0`, `_1` and so on in place of its columns, and those columns."""
    operands: list[str] = []

    def numbered(found: re.Match[str]) -> str:
        operands.append(found[1] or found[2])
        return f"_{len(operands) - 1}"

    if len(formula) > LONGEST_FORMULA:
        raise UserError(f"data.derive.{name} is over the limit of {LONGEST_FORMULA:,} characters.")
    try:
        return ast.parse(NAME.sub(numbered, formula).strip(), mode="eval").body, operands
    except (SyntaxError, ValueError, MemoryError, RecursionError):
        raise _unreadable(name, formula) from None


def _value(node: ast.expr, columns: list[Floats]) -> Any:
    def values(nodes: Iterable[ast.expr]) -> list[Any]:
        return [_value(part, columns) for part in nodes]

    match node:
        case ast.Name(name):
            return columns[int(name[1:])]
        case ast.Constant(int() | float() as number):
            return np.float64(number)
        case ast.BinOp(left, operator, right) if type(operator) in OPERATORS:
            return OPERATORS[type(operator)](*values([left, right]))
        case ast.UnaryOp(sign, operand) if type(sign) in OPERATORS:
            return OPERATORS[type(sign)](*values([operand]))
        case ast.Call(ast.Name(function), [argument], []) if function in OF_ONE:
            return OF_ONE[function](*values([argument]))
        case ast.Call(ast.Name(function), [_, _, *_] as arguments, []) if function in OF_MANY:
            return reduce(OF_MANY[function], values(arguments))
    raise ValueError("not arithmetic")


def _unreadable(name: str, formula: str) -> UserError:
    return UserError(f"data.derive.{name}: '{formula}' is not arithmetic. {GRAMMAR}")


def _check_operand(name: str, operand: str, schema: Schema) -> None:
    by_name = {column.name: column for column in schema.columns}
    found = match_column(operand, by_name)
    if found is None:
        problem = f"there is no column '{operand}'. {nearest_choice(operand, by_name)}"
    elif (column := by_name[found]).role in ("target", "prior"):
        problem = f"'{found}' is the {column.role}, which no feature may be made from."
    elif column not in schema.predictors:
        problem = (
            f"no model may read '{found}' ({column.reason or column.role}). To model only what is "
            "derived from a column, `drop` it in a recipe."
        )
    elif column.type == "category":
        problem = f"'{found}' holds categories. If they are numbers, list it under `numeric`."
    else:
        return
    raise UserError(f"data.derive.{name}: {problem}")
