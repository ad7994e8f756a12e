"""Game of Life boards of any size, and the coins-in-a-line game in bulk.

- `step` advances a NumPy array.
- A `Simulation` holds a board that you advance, read and edit.
- `run` takes a board from file to file, and `sweep` runs many soups, as the commands of those names do.
- `search` runs small soups to their ends on the plane, and counts their objects.
- `identify` says what a pattern is.
- `coins.play` plays one game, and `coins.solve` plays millions. `coins.random` makes them, and `coins.grade` checks
  answers to them.
"""

from . import coins
from ._animation import Animation
from ._identify import identify
from ._native import VERSION as _VERSION
from ._progress import Progress
from ._run import run
from ._search import SearchTable, search
from ._simulation import Repeat, Simulation, step
from ._sweep import sweep
from ._warnings import GigalifeWarning

__all__ = [
    "Animation",
    "GigalifeWarning",
    "Progress",
    "Repeat",
    "SearchTable",
    "Simulation",
    "coins",
    "identify",
    "run",
    "search",
    "step",
    "sweep",
]
__version__ = _VERSION
