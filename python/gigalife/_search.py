"""The soup search."""

from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from . import _arguments as check
from . import _native, _options, _tables
from ._arguments import File, Time, Whole
from ._options import Machine
from ._progress import Show, with_progress


class SearchTable(dict[str, NDArray[Any]]):
    """The census of a search: a dict of columns, like every table."""

    counted_soups: int
    """How many soups it is of."""


def search(
    soups: Whole | None = None,
    *,
    root: str | None = None,
    first: Whole = 0,
    symmetry: str = "C1",
    patterns: File | None = None,
    rule: str | None = None,
    output: File | None = None,
    level: Whole | None = None,
    checkpoint_every: Time | None = None,
    resume: bool = False,
    time_limit: Time | None = None,
    progress: Show = False,
    **machine: Unpack[Machine],
) -> SearchTable:
    """Runs soups to their ends on the plane, and returns a row for each kind of object that they leave.

    The columns are apgcode, name, period, count and soups. The last has a list of the ten lowest numbers of soups that
    have the object, which `Simulation.from_soup` takes.

    Args:
        soups: How many to run. Without it, the search ends with its `patterns` or at its `time_limit`.
        root, first: The text that each soup is made from, by default "gigalife", and the number of the first.
        symmetry: One of Catagolue's 20, such as "D8_1".
        patterns: A file of soups to take instead: RLE patterns one after another, or an apgcode a line.
        rule: By default that of the `patterns`, else B3/S23.
        output, level: A CSV file for the census, and how hard it is compressed as .gz or .zst. Beside it the search
            keeps a checkpoint, from which the same call goes on after any stop.
        checkpoint_every: The time between checkpoints, by default 10 seconds.
        resume: Refuses to start without an `output` to keep a checkpoint for.
        time_limit: With `soups`, saves the search and raises TimeoutError after this time. Without, returns the soups
            that are finished by then.
        progress: True for a bar, or a function that takes a `Progress`.
        **machine: `threads`, `memory`, `scratch`, `io` and `kernel`. No result depends on them.
    """
    _options.refuse_unknown("search", machine, Machine)
    if root is not None and patterns is not None:
        raise ValueError("give root or patterns, and not both")
    arguments = {
        "soups": check.optional(check.positive, "soups", soups),
        "root": check.optional(check.text, "root", root),
        "first": check.whole("first", first),
        "symmetry": check.choice("symmetry", symmetry),
        "patterns": check.optional(check.file, "patterns", patterns),
        "rule": check.optional(check.text, "rule", rule),
        "output": check.optional(check.file, "output", output),
        "level": check.optional(check.level, "level", level),
        "checkpoint_every": check.optional(check.seconds, "checkpoint_every", checkpoint_every),
        "resume": check.switch("resume", resume),
        "time_limit": check.optional(check.seconds, "time_limit", time_limit),
    }
    counted_soups, kinds = with_progress(
        progress, lambda on_progress: _native.search(arguments, _options.machine(machine), on_progress)
    )
    table = SearchTable(_tables.kinds([kind[:4] for kind in kinds]))
    table["soups"] = np.fromiter((kind[4] for kind in kinds), object, len(kinds))
    table.counted_soups = counted_soups
    return table


def board_of_soup(soup: object, symmetry: object) -> _native.Board:
    """The soup with a name such as "gigalife:17253"."""
    root, colon, number = check.text("soup", soup).rpartition(":")
    if not (colon and number.isascii() and number.isdigit()):
        raise ValueError(f"soup must be a root and a number, such as 'gigalife:17253', not {soup!r}")
    return _native.Board.search_soup(
        root, check.whole("the number of soup", int(number)), check.choice("symmetry", symmetry)
    )
