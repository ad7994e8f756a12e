"""The library's messages name the flags of the command. Here they come to name arguments."""

import inspect
import re
import warnings
from collections.abc import Callable

from . import _native


class GigalifeWarning(UserWarning):
    """The call goes on, but you should know this."""


_SHORT_FLAGS = {"-g": "generations", "-o": "output", "--from": "from_"}
_SWITCHES = ["all-columns", "ignore-checksum", "in-place", "resume", "until-settled", "until-stable"]
_OTHERS = [
    *("algorithm", "alive", "at", "census", "checkpoint-every", "crop", "density", "depth", "edges", "frames", "io"),
    *("kernel", "max-period", "max-side", "memory", "random", "rule", "scratch", "seed", "seeds", "size", "stats"),
    *("column", "exclude"),
    *("threads", "time-limit", "to", "until"),
]
_FLAGS = [*_SHORT_FLAGS, *(f"--{name}" for name in _SWITCHES + _OTHERS)]


def _as_tuple(value: str) -> str:
    return f"({', '.join(re.split('[x,]', value))})"


# What the value after a flag looks like, and how Python writes it.
_VALUES: dict[str, tuple[str, Callable[[str], str]]] = {
    **{name: ("|".join(names), repr) for name, names in _native.choices()},
    "alive": (r"'.'", str),
    "at": (r"X,Y", _as_tuple),
    "crop": (r"-?\d+,-?\d+,\d+x\d+", _as_tuple),
    "memory": (r"\d[\d.]*[A-Za-z]*", repr),
    "rule": (r"\S*[\d/]\S*", repr),
    "size": (r"WxH|\d+x\d+", _as_tuple),
    "until": (r"\d+", str),
}

_PHRASES = [
    (r"`gigalife run (.*?) --in-place`", lambda found: f"run({found[1]!r}, in_place=True)"),
    (r"`gigalife run --frames`", "run(frames=...)"),
    (r"`gigalife render`", "Simulation.render"),
    (r"; run on with --until-settled, or look .*", "; go on with settle() or until_settled=True"),
    (r"--keep or (?=--exclude)", ""),
    (r"\bthe rows is\b", "the array is"),
    (r", add --at X,Y$", ", make a Simulation with at=(x, y)"),
    (r": this command writes\b", ": this call writes"),
    (r"with convert --crop$", "with Simulation.open(path, crop=...)"),
    (r"; use save_as$", "; name the format with to=..., or draw a picture with render"),
    (r"; repeat the command\b", "; repeat the call"),
    (r" \(os error \d+\)", ""),
]

# Text in quotes is the user's, and so is a word that only looks like a flag.
_QUOTE_OR_FLAG = re.compile(
    rf"""(?:"(?:[^"\\]|\\.)*"|\brun\('.*?')|(?<![^\s(])(?P<flag>{"|".join(_FLAGS)})(?![\w/-]|\.\w)"""
    r"""(?: (?P<word>[^\s-]\S*?|-\d\S*?)(?=[,;:)]?(?:\s|$)))?"""
)


def reword(message: str) -> str:
    for pattern, replacement in _PHRASES:
        message = re.sub(pattern, replacement, message)  # type: ignore[call-overload]
    return _QUOTE_OR_FLAG.sub(_as_argument, message)


def _as_argument(found: re.Match[str]) -> str:
    flag, word = found["flag"], found["word"]
    if flag is None:
        return found[0]
    name = _SHORT_FLAGS.get(flag, flag.removeprefix("--").replace("-", "_"))
    if word and name in _VALUES:
        pattern, spell = _VALUES[name]
        if re.fullmatch(pattern, word):
            return f"{name}={spell(word)}"
    argument = f"{name}=True" if flag.removeprefix("--") in _SWITCHES else f"`{name}`"
    return f"{argument} {word}" if word else argument


def warn(message: str) -> None:
    warn_plainly(reword(message))


def warn_plainly(message: str) -> None:
    """Blames the first line outside this package."""
    level = 1
    frame = inspect.currentframe()
    while frame and frame.f_globals.get("__package__") == __package__:
        level += 1
        frame = frame.f_back
    warnings.warn(message, GigalifeWarning, stacklevel=level)
