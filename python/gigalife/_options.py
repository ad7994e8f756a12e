"""The groups of keyword arguments that many calls share."""

from collections.abc import Callable, Mapping
from typing import TypedDict

from . import _arguments as check
from ._arguments import File, Size, Whole

_Checks = Mapping[str, Callable[[str, object], object]]

_MACHINE: _Checks = {
    "threads": check.positive,
    "memory": check.memory,
    "scratch": check.file,
    "io": check.choice,
    "kernel": check.choice,
}
_READING: _Checks = {
    "from_": check.choice,
    "rule": check.text,
    "edges": check.choice,
    "size": check.size,
    "at": check.point,
    "alive": check.symbol,
    "update_rate": check.real,
    "noise": check.real,
    "noise_seed": check.whole,
}
_NO_MACHINE: dict[str, object] = dict.fromkeys(_MACHINE)
_NO_READING: dict[str, object] = {**dict.fromkeys(_READING), "crop": None, "ignore_checksum": False}


class Machine(TypedDict, total=False):
    """What a call may use of the machine. No result depends on it."""

    threads: Whole | None
    memory: Whole | str | None
    scratch: File | None
    io: str | None
    kernel: str | None


class WithChance(Machine, total=False):
    """How likely a cell is to follow the rule, and to be flipped."""

    update_rate: float | None
    noise: float | None
    noise_seed: Whole | None


class Placing(WithChance, total=False):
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
    for name in options:
        if name not in known.__annotations__:
            raise TypeError(f"{call}() got an unexpected keyword argument {name!r}")


def machine(options: Mapping[str, object]) -> dict[str, object]:
    return _checked(options, _MACHINE, _NO_MACHINE)


def reading(options: Mapping[str, object], crop: object = None) -> dict[str, object]:
    fields = _checked(options, _READING, _NO_READING)
    if crop is not None:
        fields["crop"] = check.rect("crop", crop)
    if "ignore_checksum" in options:
        fields["ignore_checksum"] = check.switch("ignore_checksum", options["ignore_checksum"])
    return fields


def _checked(options: Mapping[str, object], checks: _Checks, defaults: dict[str, object]) -> dict[str, object]:
    """The `defaults`, with those of the `options` that are given and have a check."""
    fields = defaults.copy()
    for name, value in options.items():
        if value is not None and name in checks:
            fields[name] = checks[name](name, value)
    return fields
