"""Checks single arguments, and turns them into what the native module takes. Each error names its argument."""

import math
import numbers
import operator
import os
import re
from collections.abc import Callable, Sequence
from datetime import timedelta
from typing import Literal, SupportsIndex, TypeAlias, TypeVar

import numpy as np

from . import _native

Whole: TypeAlias = SupportsIndex | float
"""A whole number. `1e6` is one."""
Size: TypeAlias = Whole | tuple[Whole, Whole] | str
"""`(width, height)`, `"640x480"`, or one number for a square."""
Rect: TypeAlias = tuple[Whole, Whole, Whole, Whole]
"""`(x, y, width, height)`."""
Every: TypeAlias = Whole | Literal["log"]
Time: TypeAlias = float | str | timedelta
File: TypeAlias = str | os.PathLike[str]

MOST = 2**64 - 1
_MOST_SECONDS = 1e10
_CHOICES = dict(_native.choices())

_Given = TypeVar("_Given")
_Checked = TypeVar("_Checked")


def optional(check: Callable[[str, _Given], _Checked], name: str, value: _Given | None) -> _Checked | None:
    return None if value is None else check(name, value)


def whole(name: str, value: object, least: int = 0, most: int = MOST) -> int:
    if isinstance(value, int):
        number = value
    elif isinstance(value, float | np.floating):
        if not math.isfinite(value) or value != int(value):
            raise ValueError(f"{name} must be a whole number, not {value}")
        number = int(value)
    else:
        try:
            number = operator.index(value)  # type: ignore[arg-type]
        except TypeError:
            raise _wrong_type(name, "a whole number", value) from None
    if not least <= number <= most:
        raise ValueError(f"{name} must be {f'at least {least}' if number < least else f'at most {most}'}, not {number}")
    return int(number)


def positive(name: str, value: object) -> int:
    return whole(name, value, least=1)


def side(name: str, value: object) -> int:
    """The most pixels on a side of a picture."""
    return whole(name, value, least=1, most=2**32 - 1)


def level(name: str, value: object) -> int:
    """How hard gzip or zstd compresses. The library knows the highest level of each."""
    return whole(name, value, least=1, most=2**32 - 1)


def real(name: str, value: object) -> float:
    if not isinstance(value, numbers.Real):
        raise _wrong_type(name, "a number", value)
    return float(value)


def switch(name: str, value: object) -> bool:
    if not isinstance(value, int | np.bool_ | np.integer) or value not in (0, 1):
        raise _wrong_type(name, "True or False", value)
    return bool(value)


def text(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise _wrong_type(name, "a string", value)
    return value


def symbol(name: str, value: object) -> str:
    if len(text(name, value)) != 1:
        raise ValueError(f"{name} must be one character, not {value!r}")
    return str(value)


def choice(name: str, value: object) -> str:
    if text(name, value) not in _CHOICES[name]:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, _CHOICES[name]))}, not {value!r}")
    return str(value)


def file(name: str, value: object) -> str:
    if not isinstance(value, str | os.PathLike):
        raise _wrong_type(name, "a path", value)
    return os.fsdecode(value)


def size(name: str, value: object) -> tuple[int, int]:
    if isinstance(value, str):
        sides = re.fullmatch(r"(\d+)(?:[xX×](\d+))?", value)
        if not sides:
            raise ValueError(f"{name} must be a size such as (640, 480) or '640x480', not {value!r}")
        value = (int(sides[1]), int(sides[2] or sides[1]))
    elif not isinstance(value, Sequence | np.ndarray):
        value = (value, value)
    width, height = _items(name, "(width, height)", 2, value)
    return positive(f"the width of {name}", width), positive(f"the height of {name}", height)


def point(name: str, value: object) -> tuple[int, int]:
    x, y = _items(name, "(x, y)", 2, value)
    return whole(f"the x of {name}", x, -(2**63), 2**63 - 1), whole(f"the y of {name}", y, -(2**63), 2**63 - 1)


def rect(name: str, value: object) -> tuple[int, int, int, int]:
    x, y, width, height = _items(name, "(x, y, width, height)", 4, value)
    return *point(name, (x, y)), whole(f"the width of {name}", width), whole(f"the height of {name}", height)


def every(name: str, value: object) -> int | None:
    """`None` stands for "log"."""
    if not isinstance(value, str):
        return positive(name, value)
    if value != "log":
        raise ValueError(f"{name} must be a number of generations or 'log', not {value!r}")
    return None


def memory(name: str, value: object) -> int:
    if not isinstance(value, str):
        return whole(name, value, most=2**60)
    try:
        return _native.parse_bytes(value)
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None


def seconds(name: str, value: object) -> float:
    if isinstance(value, str):
        try:
            return _native.parse_seconds(value)
        except ValueError as error:
            raise ValueError(f"{name}: {error}") from None
    time = value.total_seconds() if isinstance(value, timedelta) else real(name, value)
    if not time >= 0:
        raise ValueError(f"{name} must be at least 0 seconds, not {time}")
    return min(time, _MOST_SECONDS)


def _items(name: str, form: str, count: int, value: object) -> list[object]:
    if isinstance(value, str) or not isinstance(value, Sequence | np.ndarray):
        raise _wrong_type(name, form, value)
    if len(value) != count:
        raise ValueError(f"{name} must be {form}, and has {len(value)} items")
    return list(value)


def _wrong_type(name: str, wanted: str, value: object) -> TypeError:
    return TypeError(f"{name} must be {wanted}, not {type(value).__name__}")
