"""The groups of keyword arguments that many calls share."""

from collections.abc import Mapping
from typing import TypedDict

from . import _arguments as check
from ._arguments import File, Size, Whole

# A thread is of no use on fewer cells than this.
_CELLS_PER_THREAD = 1 << 16


class Machine(TypedDict, total=False):
    """What a call may use of the machine. No result depends on it."""

    threads: Whole | None
    memory: Whole | str | None
    scratch: File | None
    io: str | None
    kernel: str | None


class Placing(Machine, total=False):
    """The rule of a board, and where its cells lie."""

    rule: str | None
    edges: str | None
    size: Size | None
    at: tuple[Whole, Whole] | None


class Reading(Placing, total=False):
    """How a file is read."""

    from_: str | None
    alive: str | None
    ignore_checksum: bool


def refuse_unknown(call: str, options: Mapping[str, object], known: type) -> None:
    for name in options.keys() - known.__annotations__.keys():
        raise TypeError(f"{call}() got an unexpected keyword argument {name!r}")


def machine(options: Mapping[str, object], useful_threads: int | None = None) -> dict[str, object]:
    return {
        "threads": check.optional(check.positive, "threads", options.get("threads")),
        "useful_threads": useful_threads,
        "memory": check.optional(check.memory, "memory", options.get("memory")),
        "scratch": check.optional(check.file, "scratch", options.get("scratch")),
        "io": check.optional(check.choice, "io", options.get("io")),
        "kernel": check.optional(check.choice, "kernel", options.get("kernel")),
    }


def useful_threads(cells: int, options: Mapping[str, object]) -> int | None:
    """The threads that a raster of so many cells has work for, unless it gets room to grow."""
    if options.get("size") is not None or options.get("edges") == "infinite" or ":" in str(options.get("rule")):
        return None
    return min(cells // _CELLS_PER_THREAD + 1, check.MOST)


def reading(options: Mapping[str, object], crop: object = None) -> dict[str, object]:
    return {
        "from_": check.optional(check.choice, "from_", options.get("from_")),
        "rule": check.optional(check.text, "rule", options.get("rule")),
        "edges": check.optional(check.choice, "edges", options.get("edges")),
        "size": check.optional(check.size, "size", options.get("size")),
        "at": check.optional(check.point, "at", options.get("at")),
        "alive": check.optional(check.symbol, "alive", options.get("alive")),
        "crop": check.optional(check.rect, "crop", crop),
        "ignore_checksum": check.switch("ignore_checksum", options.get("ignore_checksum", False)),
    }
