"""How a long call shows how far it has come."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NoReturn, TypeAlias, TypeVar

if TYPE_CHECKING:
    from tqdm import tqdm

    from ._native import _OnProgress

_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Progress:
    """What a function that is given as `progress` gets, up to 20 times a second."""

    done: float
    """The work so far."""
    total: float | None
    """All the work, if that is known."""
    unit: str
    """What the work is counted in, such as "generations"."""
    generation: int | None
    """The generation that a board has come to."""
    population: int | None
    """Its live cells, where they are known at no cost."""


Show: TypeAlias = bool | Callable[[Progress], object]
"""`True` draws a bar on stderr. A function is called on the caller's thread, and stops the job if it raises."""


def with_progress(progress: Show, call: Callable[["_OnProgress"], _Result]) -> _Result:
    """Makes a native `call`, with the listener that `progress` asks for."""
    if progress is False:
        return call(None)
    if callable(progress):

        def on_progress(
            done: float, total: float | None, unit: str, generation: int | None, population: int | None
        ) -> None:
            progress(Progress(done, total, unit, generation, population))

        return call(on_progress)
    if progress is not True:
        raise TypeError(f"progress must be True, False or a function, not {type(progress).__name__}")
    bar = _Bar()
    try:
        return with_progress(bar.draw, call)
    finally:
        bar.close()


class _Bar:
    def __init__(self) -> None:
        self._bar: tqdm[NoReturn] | None = None

    def draw(self, progress: Progress) -> None:
        if self._bar is None:
            # It is slow to import, and most programs never need it.
            from tqdm import tqdm

            self._bar = tqdm(total=progress.total, unit=f" {progress.unit}", unit_scale=True, miniters=0)
        self._bar.total = progress.total
        self._bar.unit = f" {progress.unit}"
        self._bar.update(progress.done - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
