"""Boards that a program holds."""

import tempfile
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self, SupportsIndex, Unpack, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _arguments as check
from . import _cells, _indexing, _native, _options, _tables
from ._animation import Animation
from ._arguments import Every, File, Rect, Whole
from ._indexing import Index
from ._options import Placing, Reading, WithChance
from ._progress import Show, with_progress
from ._search import board_of_soup
from ._tables import Table

_NOTEBOOK_SIDE = 512
# A board with more cells than these, in all and for each live one, is pickled as a pattern.
_PICKLED_CELLS = 1 << 32
_CELLS_PER_LIVE = 4096
# To compress a board with no more than these would take long, and gain little.
_UNCOMPRESSED_CELLS = 1 << 15
_CROWDED_CELLS_PER_LIVE = 10


def step(
    array: ArrayLike,
    generations: Whole = 1,
    *,
    edges: str | None = None,
    rule: str | None = None,
    progress: Show = False,
    **options: Unpack[WithChance],
) -> NDArray[np.uint8]:
    """Returns a 2-D array of 0 and 1 as it is so many generations later. The array itself stays as it is.

    Args:
        array: The cells, by row and column, in any dtype, order or stride.
        generations: How far to advance.
        edges: What lies beyond the array: "dead" by default, "torus", or another topology. With "infinite" the
            pattern may leave the array and come back, and the result is the same window on the plane.
        rule: "B3/S23" by default.
        progress: True for a bar, or a function that takes a `Progress`.
        **options: `update_rate`, `noise` and `noise_seed`, as for a `Simulation`. Each call starts at generation 0, so
            in a loop give each its own `noise_seed`. Also `threads`, `memory`, `scratch`, `io` and `kernel`, on which
            no result depends.
    """
    _options.refuse_unknown("step", options, WithChance)
    cells = _cells.as_array("array", array)
    all_options = {"edges": edges, "rule": rule, **options}
    simulation = Simulation._start(_cells.board_of("array", cells), all_options, for_step=True)
    height, width = cells.shape
    left, top = 0, 0
    # A tube or a strip centres the array, so the window moves as its live cells have.
    if not simulation.size and (bounds := simulation.bounds):
        left = bounds[0] - int(cells.any(axis=0).argmax())
        top = bounds[1] - int(cells.any(axis=1).argmax())
    simulation.advance(generations, progress=progress)
    return simulation.to_numpy(None if simulation.size else (left, top, width, height))


class Repeat(NamedTuple):
    """How a board repeats. On the infinite plane, where ships fly off, it is the population that does."""

    stable_from: int
    """The first generation that recurs."""
    period: int
    """The least period. On the plane, the least common multiple of the objects' periods."""


class Simulation:
    """A board that is ready to advance. Make one with `random`, `open`, or one of the methods that start with `from_`.

    A place is (x, y), with x rightward and y downward, and is `array[y, x]`. A rectangle is (x, y, width, height).
    `sim[y, x]` reads and sets cells, with numbers or slices, and `np.asarray(sim)` is `sim.to_numpy()`. Two simulations
    are equal if they have the same size and the same live cells.

    They all take these keywords:
        rule: A rule in any usual notation, with or without one of Golly's suffixes. By default the file's, else B3/S23.
        edges: "dead", "torus", "infinite" or another topology.
        size: Puts a pattern on a bounded board of (width, height).
        at: With `size`, the place on the board that the input's (0, 0) goes to.
        update_rate: The probability that a cell of a bounded board follows the rule. By default the file's, else 1.
        noise: The probability that it is flipped after that. By default the file's, else 0.
        noise_seed: Picks the random bits of both. By default the file's, else the soup's seed, else 0.
        threads: By default, all cores.
        memory: A bound on what the library holds, in bytes or as "256M". By default 1 GiB.
        scratch: The folder in which a larger board waits. By default the system's.
        io, kernel: How files are read, and the instruction set.

    After Ctrl-C or an error it is whole at some generation, and can go on. It can be copied and pickled, and works in
    the child of a fork.
    """

    _board: _native.Simulation
    _machine: dict[str, object]

    def __init__(self) -> None:
        raise TypeError("make a Simulation with its random, open, from_numpy, from_cells, from_pattern or from_soup")

    @classmethod
    def random(
        cls,
        width: Whole,
        height: Whole | None = None,
        *,
        seed: Whole = 0,
        density: float = 0.5,
        **options: Unpack[Placing],
    ) -> Self:
        """A soup, by default on a torus. The same size, seed and density give the same cells in every release."""
        _options.refuse_unknown("random", options, Placing)
        width = check.positive("width", width)
        height = width if height is None else check.positive("height", height)
        board = _native.Board.soup((width, height), check.whole("seed", seed), check.real("density", density))
        return cls._start(board, options)

    @classmethod
    def open(cls, path: File, *, crop: Rect | None = None, **options: Unpack[Reading]) -> Self:
        """The board in a file of any format, or only the `crop` of it.

        `from_` names the format, `alive` is the symbol of a live cell in a text grid, and `ignore_checksum` accepts a
        board that another program has edited.
        """
        _options.refuse_unknown("open", options, Reading)
        return cls._start(_native.Board.file(check.file("path", path)), options, crop=crop)

    @classmethod
    def from_numpy(cls, array: ArrayLike, **options: Unpack[Placing]) -> Self:
        """A copy of a 2-D array of 0 and 1, by default with dead edges."""
        _options.refuse_unknown("from_numpy", options, Placing)
        cells = _cells.as_array("array", array)
        return cls._start(_cells.board_of("array", cells), options)

    @classmethod
    def from_cells(cls, cells: ArrayLike | Iterable[tuple[int, int]], **options: Unpack[Placing]) -> Self:
        """The (x, y) of live cells, by default on the infinite plane."""
        _options.refuse_unknown("from_cells", options, Placing)
        return cls._start(_native.Board.cells(_cells.places_of("cells", cells)), options)

    @classmethod
    def from_pattern(cls, pattern: str, **options: Unpack[Placing]) -> Self:
        """A name ("glider"), an apgcode ("xq4_153") or RLE ("bo$2bo$3o!"), by default on the infinite plane."""
        _options.refuse_unknown("from_pattern", options, Placing)
        return cls._start(_native.Board.pattern(check.text("pattern", pattern)), options)

    @classmethod
    def from_soup(cls, soup: str, *, symmetry: str = "C1", **options: Unpack[Placing]) -> Self:
        """A soup of a `search`, by its root and its number ("gigalife:17253"), by default on the infinite plane."""
        _options.refuse_unknown("from_soup", options, Placing)
        return cls._start(board_of_soup(soup, symmetry), options)

    @classmethod
    def _start(
        cls,
        board: _native.Board,
        options: Mapping[str, object],
        *,
        crop: Rect | None = None,
        for_step: bool = False,
    ) -> Self:
        machine = _options.machine(options)
        return cls._of(_native.Simulation(board, _options.reading(options, crop), machine, for_step), machine)

    @classmethod
    def _of(cls, native: _native.Simulation, machine: dict[str, object]) -> Self:
        simulation = cls.__new__(cls)
        simulation._board = native
        simulation._machine = machine
        return simulation

    @property
    def generation(self) -> int:
        """It counts on from the one that a file records, else from 0."""
        return self._board.generation()

    @property
    def population(self) -> int:
        """The number of live cells."""
        return self._board.population()

    @property
    def size(self) -> tuple[int, int] | None:
        """(width, height), or None on the infinite plane, a tube or a strip."""
        return self._board.size

    @property
    def bounds(self) -> tuple[int, int, int, int] | None:
        """The rectangle around the live cells, if there are any."""
        return self._board.bounds()

    @property
    def rule(self) -> str:
        """The rule that it runs under."""
        return self._board.rule

    @property
    def edges(self) -> str:
        """What lies beyond the board."""
        return self._board.edges

    @property
    def chance(self) -> dict[str, float]:
        """The `update_rate`, `noise` and `noise_seed` that it runs under, or nothing if it has no chance."""
        return dict(zip(("update_rate", "noise", "noise_seed"), self._board.chance() or (), strict=False))

    def advance(self, generations: Whole = 1, *, progress: Show = False) -> None:
        """Advances by so many generations. `progress` is True for a bar, or a function that takes a `Progress`."""
        count = check.whole("generations", generations)
        with_progress(progress, lambda on_progress: self._board.advance(count, on_progress))

    def record(self, generations: Whole, *, every: Every = 1, progress: Show = False) -> Table:
        """Advances, and returns the columns generation, population, density, births and deaths.

        The rows are the start, each multiple of `every` ("log" gives about 20 a decade), and the end. Births and deaths
        are against the generation just before, and NaN at the start. Density is NaN on the infinite plane.
        """
        count = check.whole("generations", generations)
        interval = check.every("every", every)
        start = np.array([self.generation, self.population, 0, 0], np.uint64)
        rows = with_progress(progress, lambda on_progress: self._board.record(count, interval, on_progress))
        cells = self.size[0] * self.size[1] if self.size else None
        return _tables.statistics(np.concatenate([start, rows]).reshape(-1, 4), cells)

    def settle(self, limit: Whole | None = None, *, progress: Show = False) -> Repeat | None:
        """Advances until the board repeats or, on the plane, until its objects will never meet.

        Returns None if that takes more generations than the `limit`, which on the plane is 100,000 by default.
        """
        most = check.optional(check.whole, "limit", limit)
        repeat = with_progress(progress, lambda on_progress: self._board.settle(most, on_progress))
        return Repeat(*repeat) if repeat else None

    def census(self, *, progress: Show = False) -> dict[str, int]:
        """Counts the still lifes, oscillators and ships by their apgcodes, the commonest first."""
        return dict(with_progress(progress, self._board.census))

    def objects(self, max_period: Whole = 256, *, progress: Show = False) -> Table:
        """The census as a table of apgcode, name, period, count, and the x and y of the first object of each kind.

        Clusters that do not repeat within `max_period` are the kind "unsettled", whose period is NaN.
        """
        most = check.positive("max_period", max_period)
        return _tables.objects(with_progress(progress, lambda on_progress: self._board.objects(most, on_progress)))

    def diff(self, other: "Simulation") -> dict[str, Any]:
        """Compares the live cells place by place, and returns what `gigalife diff --json` prints.

        Of the `differences`, `only_a` are alive here and `only_b` in `other`. The box around them is `bounds`.
        """
        if not isinstance(other, Simulation):
            raise TypeError(f"other must be a Simulation, not {type(other).__name__}")
        only_a, only_b, rect = self._board.diff(other._board)
        bounds = rect and dict(zip(("x", "y", "width", "height"), rect, strict=True))
        return {"differences": only_a + only_b, "only_a": only_a, "only_b": only_b, "bounds": bounds}

    def to_numpy(self, crop: Rect | None = None) -> NDArray[np.uint8]:
        """The cells of a rectangle, by row and column. By default it is the board or, on the plane, its `bounds`."""
        if crop is not None:
            rect = check.rect("crop", crop)
        elif self.size:
            rect = (0, 0, *self.size)
        else:
            rect = self.bounds or (0, 0, 0, 0)
        return _cells.unpacked(self._board.rows(rect), *rect[2:])

    def densities(self, block: Whole, crop: Rect | None = None) -> NDArray[np.float64]:
        """The share of live cells in each square of `block` cells a side, by row and column.

        The squares cover what `to_numpy(crop)` would give. Those at the right and the bottom may be cut.
        """
        rect = check.optional(check.rect, "crop", crop)
        densities, (columns, rows) = self._board.densities(check.positive("block", block), rect)
        return densities.reshape(rows, columns)

    def live_cells(self) -> NDArray[np.int64]:
        """The (x, y) of the live cells, in reading order, as an array of two columns."""
        return self._board.live_cells().reshape(-1, 2)

    def set_cells(self, cells: ArrayLike | Iterable[tuple[int, int]], alive: bool = True) -> None:
        """Makes each (x, y) live or dead. One outside the board is an error, and those before it stay set."""
        self._board.set_cells(_cells.places_of("cells", cells), check.switch("alive", alive))

    def copy(self) -> Self:
        """A copy that goes its own way. The two share their threads and their bound on memory."""
        return self._of(self._board.copy(), self._machine)

    def save(self, path: File, *, to: str | None = None, level: Whole | None = None) -> None:
        """Writes the board in the format `to`, or that of the extension. The file appears whole or not at all.

        A name that ends in .gz or .zst is compressed, as hard as `level` says.
        """
        to = check.optional(check.choice, "to", to)
        self._board.save(check.file("path", path), to, check.optional(check.level, "level", level))

    def render(self, output: File, *, crop: Rect | None = None, max_side: Whole = 2048) -> None:
        """Draws a PNG: dark cells on white, shaded by density if the board is large, and enlarged if it is small."""
        rect = check.optional(check.rect, "crop", crop)
        self._board.render(check.file("output", output), rect, check.side("max_side", max_side))

    def animate(
        self,
        generations: Whole,
        every: Every = 1,
        path: File | None = None,
        *,
        crop: Rect | None = None,
        max_side: Whole | None = None,
        fps: float | None = None,
        progress: Show = False,
    ) -> Animation:
        """A GIF of the next generations, which plays in a notebook's cell. The simulation itself does not advance.

        There is a frame at the start, at each multiple of `every`, and at the end. It is saved to `path`, if that is
        given. By default it has at most 800 pixels a side, and about 17 frames a second.
        """
        arguments = {
            "generations": check.whole("generations", generations),
            "every": check.every("every", every),
            "crop": check.optional(check.rect, "crop", crop),
            "max_side": check.optional(check.side, "max_side", max_side),
            "fps": check.optional(check.real, "fps", fps),
        }

        def write(gif: File) -> None:
            with_progress(progress, lambda on_progress: self._board.animate({**arguments, "path": gif}, on_progress))

        if path is None:
            return Animation(self._bytes_of("board.gif", write))
        path = check.file("path", path)
        if not path.lower().endswith(".gif"):
            raise ValueError(f"path must end in .gif, and is {path!r}")
        write(path)
        return Animation(Path(path).read_bytes())

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a Simulation keeps a bit for each cell, so its array is always a copy")
        return np.asarray(self.to_numpy(), dtype)

    @overload
    def __getitem__(self, key: tuple[SupportsIndex, SupportsIndex]) -> int: ...
    @overload
    def __getitem__(self, key: tuple[slice, Index] | tuple[Index, slice]) -> NDArray[np.uint8]: ...
    def __getitem__(self, key: tuple[Index, Index]) -> int | NDArray[np.uint8]:
        return _indexing.read(self._board, key)

    def __setitem__(self, key: tuple[Index, Index], value: ArrayLike) -> None:
        _indexing.write(self._board, key, value)

    # Python would otherwise iterate by sim[0], sim[1] and so on.
    __iter__ = None

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Simulation):
            return NotImplemented
        return self.size == other.size and self.population == other.population and not self.diff(other)["differences"]

    def __repr__(self) -> str:
        board = f"{self.size[0]}x{self.size[1]}, " if self.size else ""
        try:
            state = f"generation {self.generation}"
        except RuntimeError:
            state = "busy"
        return f"<Simulation: {board}{self.edges} edges, {self.rule}, {state}>"

    def _repr_png_(self) -> bytes:
        """A notebook shows this."""
        return self._bytes_of("board.png", lambda path: self.render(path, max_side=_NOTEBOOK_SIDE))

    def __copy__(self) -> Self:
        return self.copy()

    def __deepcopy__(self, memo: object) -> Self:
        return self.copy()

    def __getstate__(self) -> tuple[bytes, dict[str, object]]:
        """A pickle holds a board file, so it opens in every later release."""
        cells, population = (self.size[0] * self.size[1], self.population) if self.size else (0, 0)
        if cells and cells <= max(_UNCOMPRESSED_CELLS, _CROWDED_CELLS_PER_LIVE * population):
            name = "board.pbm"
        elif self.chance or (cells and cells <= max(_PICKLED_CELLS, _CELLS_PER_LIVE * population)):
            name = "board.pbm.zst"
        else:
            name = "board.mc.zst"
        return self._board.to_bytes(name), self._machine

    def __setstate__(self, state: tuple[bytes, dict[str, object]]) -> None:
        contents, self._machine = state
        board = _native.Board.file_contents(contents)
        self._board = _native.Simulation(board, _options.reading({}), self._machine, for_step=False)

    @staticmethod
    def _bytes_of(name: str, write: Callable[[Path], None]) -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, name)
            write(path)
            return path.read_bytes()
