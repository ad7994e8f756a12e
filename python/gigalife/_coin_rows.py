"""Passes each kind of collection of coins to the native function that reads it."""

import numbers
import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Set
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _native

if TYPE_CHECKING:
    from ._native import _Columns

# Their items are not in the order of a row, or are no numbers.
_NO_ROWS = (str, bytes, Mapping, Set)


def play(arrays: Any, options: Mapping[str, object], arguments: Mapping[str, object]) -> "_Columns":  # noqa: ANN401
    if isinstance(arrays, str | os.PathLike):
        raise TypeError("arrays must be in memory; read the file first, or use the command `gigalife coins solve`")
    if hasattr(arrays, "iloc") and arrays.ndim == 2:
        arrays = _coins_of_pandas(arrays, options)
        options = {**options, "column": None, "exclude": []}
    if hasattr(arrays, "iloc") and not hasattr(arrays.dtype, "pyarrow_dtype"):
        arrays = arrays.to_numpy()
    if is_arrow(arrays):
        return _native.play_arrow(arrays, options, arguments)
    if options["column"] is not None or options["exclude"]:
        raise TypeError("`column` and `exclude` are for a table, and arrays has no named columns")
    if (hasattr(arrays, "__array__") or isinstance(arrays, memoryview)) and not np.ma.is_masked(arrays):
        arrays = np.asarray(arrays)
        if arrays.dtype.names:
            raise TypeError("arrays holds records; make it a table first, with pandas.DataFrame(arrays)")
        if arrays.dtype.kind in "iuf" and arrays.ndim != 2:
            raise ValueError(f"arrays must have 2 dimensions, not {arrays.ndim}; for one game, use coins.play")
        if arrays.dtype.kind in "iuf" and arrays.itemsize <= 8:
            return _native.play_matrix(_readable(arrays), arguments)
    if isinstance(arrays, _NO_ROWS) or not isinstance(arrays, Iterable):
        raise TypeError(f"arrays must be a 2-D array, lists or an Arrow column, not {type(arrays).__name__}")
    return _native.play_lists(_rows(arrays), arguments)


def one_row(coins: Any) -> object:  # noqa: ANN401
    """A collection that has these coins as its only row."""
    if not is_row(coins):
        raise TypeError(f"coins must be a list of numbers, not {type(coins).__name__}")
    if not isinstance(coins, np.ndarray | memoryview):
        return [coins]
    if coins.ndim != 1:
        raise ValueError(f"coins must have 1 dimension, not {coins.ndim}; for many games, use coins.solve")
    return np.asanyarray(coins)[np.newaxis]


def is_row(row: object) -> bool:
    return isinstance(row, Iterable) and not isinstance(row, _NO_ROWS)


def is_arrow(source: object) -> bool:
    return hasattr(source, "__arrow_c_stream__") or hasattr(source, "__arrow_c_array__")


def _coins_of_pandas(frame: Any, options: Mapping[str, object]) -> object:  # noqa: ANN401
    """pandas would export its index too, and would turn large integers into floats to give its columns one type."""
    columns = [
        (str(name), dtype.kind == "O" and _has_lists(frame.iloc[:, place]))
        for place, (name, dtype) in enumerate(frame.dtypes.items())
    ]
    data = frame.iloc[:, _native.coin_columns(columns, options)]
    if data.ndim == 1:
        return data
    dtypes = set(data.dtypes)
    if len(dtypes) <= 1 and all(isinstance(dtype, np.dtype) for dtype in dtypes):
        return data.to_numpy()
    return zip(*(exact_items(column) for _, column in data.items()), strict=True)


def _has_lists(column: Any) -> bool:  # noqa: ANN401
    """Whether the first item of a column's lists is a number, or there are only empty lists."""
    rows = column.dropna()
    if rows.empty or not is_row(rows.iloc[0]):
        return False
    first = next((item for row in rows if isinstance(row, Collection) for item in row if item is not None), 0)
    return isinstance(first, numbers.Number) and not isinstance(first, bool)


def _readable(matrix: NDArray[np.generic]) -> NDArray[np.generic]:
    """The same array, unless its items are byte-swapped or unaligned, as a field of a record is."""
    is_even = all(stride % matrix.itemsize == 0 for stride in matrix.strides)
    if matrix.dtype.isnative and matrix.flags.aligned and is_even:
        return matrix
    return matrix.astype(matrix.dtype.newbyteorder("="), order="C")


def _rows(arrays: Iterable[Any]) -> Iterator[object]:
    for index, row in enumerate(arrays):
        if type(row) is list or type(row) is np.ndarray and row.dtype == np.int64 and row.ndim == 1:
            yield row
        elif not is_row(row):
            advice = "for one game, use coins.play" if np.isscalar(row) and np.isreal(row) else "give a list of numbers"
            raise TypeError(f"row {index} (counted from 0) is a {type(row).__name__}; {advice}")
        elif isinstance(row, tuple) and getattr(row, "_fields", ())[:1] == ("Index",):
            raise TypeError(f"row {index} (counted from 0) starts with pandas' index; give the data frame itself")
        elif isinstance(row, np.ma.MaskedArray):
            yield [None if coin is np.ma.masked else coin for coin in row]
        elif isinstance(row, np.ndarray) and row.dtype.kind in "iu":
            yield row.tolist()
        else:
            yield exact_items(row)


def exact_items(column: Any) -> Any:  # noqa: ANN401
    """Most libraries hand out a short float as a long one, whose shortest decimal is another. NumPy does not."""
    if hasattr(column, "__array__") and (array := np.asarray(column)).dtype.kind == "f" and array.itemsize < 8:
        return array
    return column.to_pylist() if hasattr(column, "to_pylist") else column
