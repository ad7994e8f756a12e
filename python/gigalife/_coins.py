"""The functions of `gigalife.coins`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise
from typing import TYPE_CHECKING, Any, TypeAlias, Unpack, overload

import numpy as np
from numpy.typing import NDArray

from . import _arguments as check
from . import _coin_labels, _coin_rows, _native, _options
from ._arguments import Whole
from ._options import Machine
from ._progress import Show, with_progress
from ._tables import Table

if TYPE_CHECKING:
    from ._native import _Columns

Labels: TypeAlias = Iterable[Any] | str
"""A label for each array, or the name of the data frame's column that has them."""
Span: TypeAlias = tuple[Whole, Whole] | range
"""`(least, most)` with both included, or a `range`."""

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
    asked = {"first_move": check.switch("first_move", first_move), "moves": check.switch("moves", moves)}
    return _play(arrays, _column_options(column, exclude, all_columns), asked, {}, progress, machine)


def grade(
    arrays: object,
    *,
    winner: Labels | None = None,
    first_total: Labels | None = None,
    second_total: Labels | None = None,
    first_move: Labels | None = None,
    moves: Labels | None = None,
    draw_wins: bool = False,
    column: str | int | None = None,
    exclude: str | int | Iterable[str | int] = (),
    all_columns: bool = False,
    progress: Show = False,
    **machine: Unpack[Machine],
) -> Table:
    """Checks answers, and returns the columns of `solve` with a column of booleans for each check.

    That is `correct` if there is one check, and else `correct_winner`, `correct_moves` and so on. Each check takes a
    label for each array, or the name of a data frame's column. A label that is missing or cannot be read is wrong, and
    one warning quotes the first. The other arguments are those of `solve`.

    Args:
        winner: "first", "second" or "draw"; or a truth value, 1 or 0 for a win of the first player.
        first_total, second_total: Numbers, which must be the totals exactly.
        first_move: "L" or "R", which is right if it is one of the best moves; or "both".
        moves: An L or an R for each coin. They are right if each is a best move for the player who makes it.
        draw_wins: A draw counts as true.
    """
    _options.refuse_unknown("grade", machine, Machine)
    given = {
        "winner": winner,
        "first_total": first_total,
        "second_total": second_total,
        "first_move": first_move,
        "moves": moves,
    }
    options = _column_options(column, exclude, all_columns)
    checks = {}
    for result, labels in given.items():
        if isinstance(labels, str):
            checks[result] = _coin_labels.read(result, _coin_labels.column_of(arrays, result, labels))
            options["exclude"].append(labels)
        elif labels is not None:
            checks[result] = _coin_labels.read(result, labels)
    if not checks:
        raise TypeError(f"grade() needs labels for at least one of {', '.join(given)}")
    return _play(arrays, options, {"draw_wins": check.switch("draw_wins", draw_wins)}, checks, progress, machine)


@overload
def random(arrays: Whole, *, length: Whole, values: Whole | Span = ..., seed: Whole = ...) -> NDArray[np.int64]: ...
@overload
def random(
    arrays: Whole, *, length: Span = ..., values: Whole | Span = ..., seed: Whole = ...
) -> list[NDArray[np.int64]]: ...
def random(
    arrays: Whole, *, length: Whole | Span = (2, 100), values: Whole | Span = (1, 1000), seed: Whole = 0
) -> NDArray[np.int64] | list[NDArray[np.int64]]:
    """Makes so many random arrays: the same ones as the command `gigalife coins random`.

    If `length` is one number, they are the rows of a 2-D array, and else a list. `length` and `values` may be a pair
    `(least, most)`, which includes both, or a `range`.
    """
    count = check.whole("arrays", arrays, most=2**60 - 1)
    lengths = _span("length", length, 0, 2**60 - 1)
    coins, ends = _native.random_coins(
        count, lengths, _span("values", values, -(2**63), 2**63 - 1), check.whole("seed", seed)
    )
    if not isinstance(length, tuple | list | range):
        return coins.reshape(count, lengths[0])
    return [coins[start:end] for start, end in pairwise([0, *ends.tolist()])]


def _span(name: str, value: object, least: int, most: int) -> tuple[int, int]:
    if isinstance(value, range) and value.step == 1:
        value = (value.start, value.stop - 1)
    ends = value if isinstance(value, tuple | list) else (value, value)
    if len(ends) != 2 or isinstance(value, range):
        raise ValueError(f"{name} must be a number, (least, most) or a range without a step, not {value!r}")
    low, high = (check.whole(name, end, least, most) for end in ends)
    if low > high:
        raise ValueError(f"{name} must have its least value first")
    return low, high


def _column_options(column: object, exclude: str | int | Iterable[str | int], all_columns: object) -> dict[str, Any]:
    return {
        "column": None if column is None else str(column),
        "exclude": [str(exclude)] if isinstance(exclude, str | int) else [str(name) for name in exclude],
        "all_columns": check.switch("all_columns", all_columns),
    }


def _play(
    arrays: object,
    options: Mapping[str, object],
    switches: Mapping[str, bool],
    checks: Mapping[str, _native.Labels],
    progress: Show,
    machine: Machine,
) -> Table:
    switches = {"first_move": False, "moves": False, "draw_wins": False, **switches}
    arguments = {**switches, "checks": list(checks.items()), "machine": _options.machine(machine)}
    columns = with_progress(
        progress, lambda on_progress: _coin_rows.play(arrays, options, arguments | {"on_progress": on_progress})
    )
    table: Table = {"winner": _WINNERS.take(columns["winners"])}
    table["first_total"], table["second_total"] = _totals(columns)
    if switches["first_move"]:
        table["first_move"] = _FIRST_MOVES.take(columns["first_moves"])
    if switches["moves"]:
        table["moves"] = np.full(len(columns["winners"]), "", object)
        for index, line in columns["moves"]:
            table["moves"][index] = line
    for place, result in enumerate(checks):
        name = "correct" if len(checks) == 1 else f"correct_{result}"
        table[name] = np.ascontiguousarray(columns["correct"][place :: len(checks)])
    return table


def _totals(columns: "_Columns") -> list[NDArray[Any]]:
    totals: list[NDArray[Any]] = [columns["first_totals"], columns["second_totals"]]
    places = columns["places"]
    if not columns["wide"] and not places.any():
        return totals
    units = np.stack(totals)
    # Totals recur, and to make a Decimal takes far longer than to look one up.
    numbers: list[int | Decimal] = []
    choices = np.empty(units.shape, np.intp)
    for own_places in np.flatnonzero(np.bincount(places)).tolist():
        rows = places == own_places
        distinct, which = _distinct(units[:, rows].ravel())
        choices[:, rows] = len(numbers) + which.reshape(2, -1)
        numbers += [_number(total, own_places) for total in distinct.tolist()]
    for index, *wide_units in columns["wide"]:
        choices[:, index] = len(numbers), len(numbers) + 1
        numbers += [_number(total, int(places[index])) for total in wide_units]
    if any(type(number) is Decimal for number in numbers):
        return list(np.fromiter(map(Decimal, numbers), object, len(numbers))[choices])
    try:
        return list(np.array(numbers, np.int64)[choices])
    except OverflowError:
        return list(np.array(numbers, object)[choices])


def _distinct(values: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.intp]]:
    """Some values and, for each of these, its index among them. Where they lie far apart, they are left as they are."""
    least = int(values.min())
    if int(values.max()) - least > 4 * len(values):
        return values, np.arange(len(values))
    is_there = np.bincount(values - least) > 0
    return np.flatnonzero(is_there) + least, (np.cumsum(is_there) - 1)[values - least]


def _number(units: int, places: int) -> int | Decimal:
    while places and units % 10 == 0:
        units //= 10
        places -= 1
    # Unlike arithmetic, this is exact whatever precision the context has.
    return Decimal(f"{units}E-{places}") if places else units
