"""What a whole pattern is."""

import os
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from . import _arguments as check
from . import _cells, _native, _options
from ._arguments import File, Whole
from ._options import Reading
from ._simulation import Simulation


def identify(
    pattern: File | Simulation | ArrayLike, *, max_period: Whole | None = None, **options: Unpack[Reading]
) -> dict[str, Any]:
    """Does what `gigalife identify` does, and returns what its `--json` prints.

    Args:
        pattern: A name, an apgcode or RLE; the path of a file, as a `Path` or as text with an extension; or a 2-D array
            or a `Simulation`, whose live cells are then put on the infinite plane.
        max_period: The longest period of an oscillator or a ship to look for. By default 10,000.
        **options: Those of `Simulation.open`.
    """
    _options.refuse_unknown("identify", options, Reading)
    if isinstance(pattern, str) and ("!" in pattern or not os.path.splitext(pattern)[1]):
        board = _native.Board.pattern(pattern)
    elif isinstance(pattern, str | os.PathLike):
        board = _native.Board.file(check.file("pattern", pattern))
    elif isinstance(pattern, Simulation):
        board = _native.Board.cells(pattern.live_cells())
        options["rule"] = options.get("rule") or pattern.rule
    else:
        board = _cells.board_of("pattern", np.asarray(pattern))
        options["edges"] = options.get("edges") or "infinite"
    max_period = check.optional(check.positive, "max_period", max_period)
    return _native.identify(board, _options.reading(options), max_period, _options.machine(options))
