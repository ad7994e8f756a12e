"""Coins in a line: two players take turns to take the coin at either end, and the larger total wins.

Coins are integers, floats or Decimals. A float counts as the shortest decimal that reads back as it, so 0.1 + 0.2 ties
with 0.3. None and NaN may pad the end of a row. Totals are exact, and never floats.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
from numpy.typing import NDArray

from . import _arguments as check
from . import _coin_rows, _options
from ._options import Machine
from ._progress import Show, with_progress
from ._tables import Table

if TYPE_CHECKING:
    from ._native import _Columns

__all__ = ["Outcome", "play", "solve"]

_WINNERS = np.array(["first", "second", "draw"])
_FIRST_MOVES = np.array(["", "L", "R", "both"])


@dataclass(frozen=True)
class Outcome:
    """How a game ends when both players do their best."""

    winner: str
    """It is "first", "second" or "draw"."""
    first_total: int | Decimal
    """The sum of the first player's coins."""
    second_total: int | Decimal
    """The sum of the second player's coins."""
    first_move: str
    """The ends at which the first player loses nothing: "L", "R" or "both"; "" if there are no coins."""
    moves: str | None = None
    """If it was asked for, one best line for both players, with an L or an R for each coin."""


def play(coins: Iterable[Any], *, moves: bool = False) -> Outcome:
    """Plays one row of coins out, in linear time."""
    table = solve(_coin_rows.one_row(coins), first_move=True, moves=moves, threads=1)
    fields: dict[str, Any] = {name: column.item() for name, column in table.items()}
    return Outcome(**fields)


def solve(
    arrays: object,
    *,
    first_move: bool = False,
    moves: bool = False,
    column: str | int | None = None,
    exclude: str | int | Iterable[str | int] = (),
    all_columns: bool = False,
    progress: Show = False,
    **machine: Unpack[Machine],
) -> Table:
    """Plays many rows of coins out on all cores, and returns the columns winner, first_total and second_total.

    The totals are int64. If one does not fit that, all are Python ints; and if one has a fraction, all are Decimals.

    Args:
        arrays: A 2-D array or a data frame with a game a row; lists of any lengths; or a column of lists from polars,
            pandas or pyarrow. NumPy arrays and Arrow columns are read where they lie. A data frame is read as
            the command reads a file: it has a column of lists, or coin columns whose names form one series, such as
            c0, c1, c2 or a, b, c. Its id and its index do not count.
        first_move, moves: Add those columns, which are as in an `Outcome`.
        column: The column of a data frame that has the lists, where several could.
        exclude: Columns of a data frame that hold no coins.
        all_columns: Read columns whose names form no series as coins, from left to right.
        progress: True for a bar, or a function that takes a `Progress`.
        **machine: `threads` and `kernel`. No result depends on them.
    """
    _options.refuse_unknown("solve", machine, Machine)
    arguments = {
        "first_move": check.switch("first_move", first_move),
        "moves": check.switch("moves", moves),
        "machine": _options.machine(machine),
    }
    options = {
        "column": None if column is None else str(column),
        "exclude": [str(exclude)] if isinstance(exclude, str | int) else [str(name) for name in exclude],
        "all_columns": check.switch("all_columns", all_columns),
    }
    columns = with_progress(
        progress, lambda on_progress: _coin_rows.play(arrays, options, arguments | {"on_progress": on_progress})
    )
    table: Table = {"winner": _WINNERS.take(columns["winners"])}
    table["first_total"], table["second_total"] = _totals(columns)
    if first_move:
        table["first_move"] = _FIRST_MOVES.take(columns["first_moves"])
    if moves:
        table["moves"] = np.full(len(columns["winners"]), "", object)
        for index, line in columns["moves"]:
            table["moves"][index] = line
    return table


def _totals(columns: "_Columns") -> list[NDArray[Any]]:
    totals: list[NDArray[Any]] = [columns["first_totals"], columns["second_totals"]]
    if not columns["exact"]:
        return totals
    first, second = (column.astype(object) for column in totals)
    has_fraction = False
    for index, first_units, second_units, places in columns["exact"]:
        first[index] = _number(first_units, places)
        second[index] = _number(second_units, places)
        has_fraction = has_fraction or type(first[index]) is Decimal or type(second[index]) is Decimal
    if has_fraction:
        return [np.frompyfunc(Decimal, 1, 1)(column) for column in (first, second)]
    try:
        return [first.astype(np.int64), second.astype(np.int64)]
    except OverflowError:
        return [first, second]


def _number(units: int, places: int) -> int | Decimal:
    while places and units % 10 == 0:
        units //= 10
        places -= 1
    # Unlike arithmetic, this is exact whatever precision the context has.
    return Decimal(f"{units}E-{places}") if places else units
