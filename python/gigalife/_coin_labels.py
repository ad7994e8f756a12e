"""Passes each kind of collection of labels to the native function that reads it."""

from typing import Any

import numpy as np

from ._coin_rows import exact_items, is_arrow, is_row
from ._native import Labels


def column_of(table: Any, argument: str, name: str) -> object:  # noqa: ANN401
    """The column of a data frame that the `argument` names."""
    names = getattr(table, "column_names", getattr(table, "columns", None))
    if names is None:
        raise TypeError(f"{argument} must have a label for each array; a string names a column, and arrays has none")
    if name not in list(names):
        raise ValueError(f"arrays has no column {name!r} for {argument}")
    return table[name]


def read(argument: str, labels: Any) -> Labels:  # noqa: ANN401
    if not is_row(labels) or hasattr(labels, "columns"):
        raise TypeError(f"{argument} must have a label for each array, and not be a {type(labels).__name__}")
    if hasattr(labels, "iloc"):
        # pandas would turn integers with gaps into floats.
        labels = labels.to_numpy(None if isinstance(labels.dtype, np.dtype) else object)
    if is_arrow(labels) and (found := Labels.of_arrow(labels)) is not None:
        return found
    if type(labels) is np.ndarray and labels.ndim == 1:
        if labels.dtype.kind == "i":
            return Labels.of_integers(labels.astype(np.int64))
        if labels.dtype.kind in "bSU":
            texts = labels.astype(str, copy=False)
            texts = np.require(texts, texts.dtype.newbyteorder("="), ["C", "A"])
            return Labels.of_code_points(texts.view(np.uint32).reshape(len(texts), texts.itemsize // 4))
    items = exact_items(labels)
    # polars would hand out a list of moves as a series, which prints as a table.
    return Labels.of_objects(items.to_list() if hasattr(items, "to_list") else items)
