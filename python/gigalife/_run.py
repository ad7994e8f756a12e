"""One job, from a file, a soup or a pattern to its summary."""

import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Literal, Unpack

from . import _arguments as check
from . import _native, _options, _tables
from ._arguments import Every, File, Rect, Size, Time, Whole
from ._options import Reading
from ._progress import Show, with_progress
from ._search import board_of_soup


def run(
    input: File | None = None,
    *,
    random: Size | None = None,
    seed: Whole | None = None,
    density: float | None = None,
    pattern: str | None = None,
    soup: str | None = None,
    symmetry: str | None = None,
    generations: Whole | None = None,
    until: Whole | None = None,
    until_stable: bool = False,
    max_period: Whole | None = None,
    until_settled: bool = False,
    output: File | None = None,
    to: str | None = None,
    in_place: bool = False,
    checkpoint_every: Time | None = None,
    resume: bool = False,
    time_limit: Time | None = None,
    stats: File | Literal[True] | None = None,
    stats_every: Every | None = None,
    frames: File | None = None,
    frames_every: Every | None = None,
    crop: Rect | None = None,
    max_side: Whole | None = None,
    fps: float | None = None,
    census: File | None = None,
    level: Whole | None = None,
    algorithm: str = "auto",
    depth: Whole | None = None,
    progress: Show = False,
    **options: Unpack[Reading],
) -> dict[str, Any]:
    """Does what `gigalife run` does, and returns what its `--json` prints. Each flag is the argument of its name.

    Args:
        input: The board's file. Give it, `random`, `pattern` or `soup`.
        random, seed, density: A soup: (width, height), or one number for a square. By default seed 0 and density 0.5.
        pattern: A name, an apgcode or RLE.
        soup, symmetry: A soup of a `search`, such as "gigalife:17253".
        generations, until: Advances by so many, by default 1; or to this generation.
        until_stable, max_period: Stops early once the whole board repeats, with any period or at most this.
        until_settled: Stops once it repeats with any period or, on the plane, once its objects will never meet.
        output, to: The file for the final board, and its format if the extension does not tell.
        in_place: Updates a raw PBM file where it lies. After any stop, the same call finishes the run.
        checkpoint_every, resume: Saves the board beside `output` about this often, and goes on from there.
        time_limit: Saves the run and raises TimeoutError within about this time. A time is seconds, a timedelta, or
            text such as "10m".
        stats, stats_every: A CSV file for the statistics, or True to get them as a table under the key "stats". There
            is a row at every multiple of so many generations, or about 20 a decade with "log".
        frames, frames_every, crop, max_side: Boards or PNGs named like "frame{:06}.png", or one GIF; and what
            they show. A GIF is at most 800 pixels a side by default, and a PNG 2048.
        fps: The frames that a GIF shows in a second.
        census: A CSV file for the objects of the final board.
        level: How hard a file is compressed whose name ends in .gz or .zst.
        algorithm, depth: How it is computed. No result depends on them.
        progress: True for a bar, or a function that takes a `Progress`.
        **options: Those of `Simulation.open`.
    """
    _options.refuse_unknown("run", options, Reading)
    until_stable = check.switch("until_stable", until_stable)
    stats = None if stats is False else stats  # type: ignore[comparison-overlap]
    _refuse_without("random", random is not None, seed=seed, density=density)
    _refuse_without("soup", soup is not None, symmetry=symmetry)
    _refuse_without("stats", stats is not None, stats_every=stats_every)
    _refuse_without("frames", frames is not None, frames_every=frames_every, crop=crop, max_side=max_side, fps=fps)
    _refuse_without("until_stable=True", until_stable, max_period=max_period)
    if generations is not None and until is not None:
        raise ValueError("give generations or until, and not both")
    if until_stable and max_period is None:
        max_period = check.MOST

    if sum(source is not None for source in (input, random, pattern, soup)) != 1:
        raise ValueError("give one of input, random, pattern and soup")
    if soup is None:
        board = _board(input, random, seed, density, pattern)
    else:
        board = board_of_soup(soup, "C1" if symmetry is None else symmetry)
    arguments = {
        "generations": check.optional(check.whole, "generations", generations),
        "until": check.optional(check.whole, "until", until),
        "max_period": check.optional(check.positive, "max_period", max_period),
        "until_settled": check.switch("until_settled", until_settled),
        "output": check.optional(check.file, "output", output),
        "to": check.optional(check.choice, "to", to),
        "in_place": check.switch("in_place", in_place),
        "checkpoint_every": check.optional(check.seconds, "checkpoint_every", checkpoint_every),
        "resume": check.switch("resume", resume),
        "time_limit": check.optional(check.seconds, "time_limit", time_limit),
        "stats_every": check.every("stats_every", 1 if stats_every is None else stats_every),
        "frames": check.optional(check.file, "frames", frames),
        "frames_every": check.every("frames_every", 1 if frames_every is None else frames_every),
        "crop": check.optional(check.rect, "crop", crop),
        "max_side": check.optional(check.side, "max_side", max_side),
        "fps": check.optional(check.real, "fps", fps),
        "census": check.optional(check.file, "census", census),
        "level": check.optional(check.level, "level", level),
        "algorithm": check.choice("algorithm", algorithm),
        "depth": check.optional(check.positive, "depth", depth),
    }
    reading = _options.reading(options)
    machine = _options.machine(options)
    with ExitStack() as cleanup:
        own_stats = Path(cleanup.enter_context(tempfile.TemporaryDirectory()), "stats.csv") if stats is True else None
        arguments["stats"] = check.optional(check.file, "stats", own_stats or stats)
        summary: dict[str, Any] = with_progress(
            progress, lambda on_progress: _native.run(board, reading, arguments, machine, on_progress)
        )
        if own_stats:
            cells = summary["width"] and summary["width"] * summary["height"]
            summary["stats"] = _tables.read_statistics(own_stats, cells)
    return summary


def _board(input: object, random: object, seed: object, density: object, pattern: object) -> _native.Board:
    if pattern is not None:
        return _native.Board.pattern(check.text("pattern", pattern))
    if input is not None:
        if hasattr(input, "__array__"):
            raise TypeError("input must be a path; for an array, use step or Simulation.from_numpy")
        return _native.Board.file(check.file("input", input))
    return _native.Board.soup(
        check.size("random", random),
        check.whole("seed", 0 if seed is None else seed),
        check.real("density", 0.5 if density is None else density),
    )


def _refuse_without(needed: str, is_there: bool, **dependants: object) -> None:
    for name, value in dependants.items():
        if value is not None and not is_there:
            raise ValueError(f"{name} needs {needed}")
