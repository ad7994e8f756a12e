"""Tables as dicts of NumPy arrays, which pandas and polars take as they are."""

from itertools import chain
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Table: TypeAlias = dict[str, NDArray[Any]]


def counts(values: NDArray[np.uint64]) -> NDArray[np.int64] | NDArray[np.uint64]:
    """Signed if all fit, since differences of unsigned numbers wrap around."""
    return values.astype(np.int64) if values.max(initial=0) < 2**63 else values.copy()


def where_known(values: NDArray[np.uint64], is_known: NDArray[np.bool_]) -> NDArray[np.float64]:
    """A column that has gaps, as pandas would read it."""
    return np.where(is_known, values, np.nan)


def statistics(rows: NDArray[np.uint64], cells: int | None) -> Table:
    """Each row has a generation, its population, births and deaths. The first is the start, which has no before."""
    generation, population, births, deaths = rows.T
    has_before = np.arange(len(rows)) > 0
    return {
        "generation": counts(generation),
        "population": counts(population),
        "density": population / float(cells or np.nan),
        "births": where_known(births, has_before),
        "deaths": where_known(deaths, has_before),
    }


def read_statistics(path: Path, cells: int | None) -> Table:
    with path.open() as lines:
        _header, start = next(lines), next(lines)
        filled_start = start.replace(",,\n", ",0,0\n")
        rows = np.loadtxt(chain([filled_start], lines), np.uint64, delimiter=",", usecols=(0, 1, 3, 4), ndmin=2)
    return statistics(rows, cells)


def kinds(rows: list[tuple[str, str | None, int | None, int]]) -> Table:
    """The columns that every census has. A kind without a name has an empty one."""
    apgcodes, names, periods, numbers = zip(*rows, strict=True) if rows else [()] * 4
    return {
        "apgcode": np.array(apgcodes, str),
        "name": np.array([name or "" for name in names], str),
        "period": np.array(periods, np.float64),
        "count": counts(np.array(numbers, np.uint64)),
    }


def objects(rows: list[tuple[str, str | None, int | None, int, int, int]]) -> Table:
    """The columns of `gigalife census`."""
    return {
        **kinds([row[:4] for row in rows]),
        "x": np.array([row[4] for row in rows], np.int64),
        "y": np.array([row[5] for row in rows], np.int64),
    }
