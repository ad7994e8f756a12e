"""The library's warnings as Python's."""

import inspect
import warnings


class GigalifeWarning(UserWarning):
    """The call goes on, but you should know this."""


def warn(message: str) -> None:
    """Issues a warning that points at the first line outside this package. The native module calls it."""
    level = 1
    frame = inspect.currentframe()
    while frame and frame.f_globals.get("__package__") == __package__:
        level += 1
        frame = frame.f_back
    warnings.warn(message, GigalifeWarning, stacklevel=level)
