"""Cells between NumPy's arrays and the library's rows of bits."""

from collections.abc import Iterable, Iterator, Set

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native

# An array is packed in slabs of about so many cells, so that a mapped one need not fit in memory.
_SLAB_CELLS = 1 << 20


def as_array(name: str, value: ArrayLike) -> NDArray[np.generic]:
    # The first use of np.ma imports it, which takes milliseconds.
    if type(value) not in (np.ndarray, list, tuple) and np.ma.is_masked(value):
        raise ValueError(f"{name} has masked values; fill them first")
    try:
        return np.asarray(value)
    except ValueError:
        raise ValueError(f"the rows of {name} differ in length") from None


def board_of(name: str, cells: NDArray[np.generic]) -> _native.Board:
    return _native.Board.array(cells) or _board_by_numpy(name, cells)


def _board_by_numpy(name: str, cells: NDArray[np.generic]) -> _native.Board:
    """Packs the rare dtypes, and says what is wrong with an array that is no board."""
    if cells.dtype.kind not in "biufcO":
        raise TypeError(f"{name} must hold 0 and 1, not {cells.dtype}")
    if cells.ndim != 2:
        raise ValueError(f"{name} must have 2 dimensions, not {cells.ndim}")
    height, width = cells.shape
    rows = np.empty((height, (width + 7) // 8), np.uint8)
    slab_rows = _SLAB_CELLS // max(width, 1) + 1
    for top in range(0, height if width else 0, slab_rows):
        slab = cells[top : top + slab_rows]
        alive = slab == 1
        is_cell = alive | (slab == 0)
        if not is_cell.all():
            y, x = np.argwhere(~is_cell)[0]
            raise ValueError(f"{name}[{top + y}, {x}] is {slab[y, x]}, and a cell is 0 or 1; try {name} > 0")
        rows[top : top + slab_rows] = np.packbits(alive, axis=1)
    return _native.Board.rows((width, height), rows.ravel())


def unpacked(rows: NDArray[np.uint8], width: int, height: int) -> NDArray[np.uint8]:
    cells = np.empty((height, width), np.uint8)
    _native.unpack(rows, cells)
    return cells


def places_of(name: str, value: ArrayLike | Iterable[tuple[int, int]]) -> NDArray[np.int64]:
    """A list of (x, y) as an array of two columns."""
    if not isinstance(value, list) and isinstance(value, Set | Iterator):
        value = list(value)
    places = as_array(name, value)  # type: ignore[arg-type]
    if not places.size:
        return np.empty((0, 2), np.int64)
    if places.ndim != 2 or places.shape[1] != 2:
        raise ValueError(f"{name} must be a list of (x, y), and has the shape {places.shape}")
    if places.dtype.kind != "i" and (places.dtype.kind != "u" or places.max() >= 2**63):
        raise ValueError(f"{name} must hold integers that fit int64")
    return places.astype(np.int64, copy=not places.flags.aligned)
