"""`sim[y, x]`, with numbers or slices.

A bounded board is indexed as an array is. On the plane an index is a coordinate, negative ones too, and the open end of
a slice is that of the live cells.
"""

import operator
from typing import NamedTuple, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _cells, _native

Index: TypeAlias = SupportsIndex | slice

_COORDINATE_LIMIT = 2**62


class _Picked(NamedTuple):
    rows: range
    columns: range
    shape: tuple[int, ...]
    """It has no axis for an index that is a number."""


def read(board: _native.Simulation, key: object) -> int | NDArray[np.uint8]:
    rows, columns, shape = _picked(board, key)
    if not rows or not columns:
        return np.empty(shape, np.uint8)
    (top, height), (left, width) = _span(rows), _span(columns)
    packed = board.rows((left, top, width, height))
    if not shape:
        return int(packed[0]) >> 7
    picked_rows = np.ascontiguousarray(packed.reshape(height, -1)[:: rows.step])
    cells = _cells.unpacked(picked_rows.ravel(), width, len(rows))
    return np.ascontiguousarray(cells[:, :: columns.step]).reshape(shape)


def write(board: _native.Simulation, key: object, value: ArrayLike) -> None:
    rows, columns, shape = _picked(board, key)
    given = _cells.as_array("the value", value)
    if given.dtype.kind not in "biufcO":
        raise TypeError(f"a cell is 0 or 1, not {given.dtype}")
    is_cell = (given == 0) | (given == 1)
    if not is_cell.all():
        raise ValueError(f"a cell is 0 or 1, not {given[~is_cell][0]}")
    if not shape and not given.ndim:
        board.set_cells(np.array([[columns[0], rows[0]]], np.int64), bool(given))
        return
    try:
        alive = np.broadcast_to(given == 1, shape).reshape(len(rows), len(columns))
    except ValueError:
        raise ValueError(f"a value of the shape {given.shape} does not fit cells of the shape {shape}") from None
    if rows.step == columns.step == 1:
        if rows and columns:
            # To pack a broadcast array as it is would take ten times as long as to copy it first.
            packed = np.packbits(np.ascontiguousarray(alive), axis=1)
            board.set_rows((columns.start, rows.start, len(columns), len(rows)), packed.ravel())
        return
    for state in (True, False):
        down, along = np.nonzero(alive == state)
        places = np.stack([columns.start + along * columns.step, rows.start + down * rows.step], axis=1)
        board.set_cells(places.astype(np.int64), state)


def _picked(board: _native.Simulation, key: object) -> _Picked:
    if not isinstance(key, tuple) or len(key) != 2:
        raise TypeError("index a Simulation with a row and a column, as in sim[y, x] or sim[:10, 5:20]")
    y, x = key
    try:
        if board.size:
            rows, columns = _on_board("row", y, board.size[1]), _on_board("column", x, board.size[0])
        else:
            has_slice = isinstance(y, slice) or isinstance(x, slice)
            left, top, width, height = (has_slice and board.bounds()) or (0, 0, 0, 0)
            rows, columns = _on_plane(y, range(top, top + height)), _on_plane(x, range(left, left + width))
    except TypeError:
        raise TypeError("an index must be an integer or a slice; for others, index np.asarray(sim)") from None
    shape = tuple(len(places) for index, places in ((y, rows), (x, columns)) if isinstance(index, slice))
    return _Picked(rows, columns, shape)


def _on_board(axis: str, index: Index, length: int) -> range:
    if isinstance(index, slice):
        return range(length)[index]
    place = operator.index(index)
    if not -length <= place < length:
        raise IndexError(f"{axis} {place} is outside the board, which has {length} {axis}s")
    return range(place % length, place % length + 1)


def _on_plane(index: Index, live: range) -> range:
    if isinstance(index, slice):
        step = 1 if index.step is None else index.step
        ends = live if step > 0 else live[::-1]
        start = ends.start if index.start is None else index.start
        places = range(start, ends.stop if index.stop is None else index.stop, step)
    else:
        places = range(index, operator.index(index) + 1)
    if places and max(abs(places[0]), abs(places[-1])) > _COORDINATE_LIMIT:
        raise IndexError("the index passes the limit of ±2^62 on coordinates")
    return places


def _span(places: range) -> tuple[int, int]:
    """The least of the places, and how many lie from there to the greatest."""
    return min(places[0], places[-1]), abs(places[-1] - places[0]) + 1
