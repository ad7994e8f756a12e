"""Many soups, as one table."""

from collections.abc import Iterable
from typing import Unpack

import numpy as np

from . import _arguments as check
from . import _native, _options, _tables
from ._arguments import File, Size, Whole
from ._options import Machine
from ._progress import Show, with_progress
from ._tables import Table


def sweep(
    random: Size | Iterable[Size],
    seeds: Whole,
    *,
    seed: Whole = 0,
    density: float | Iterable[float] = 0.5,
    rule: str | Iterable[str] = "B3/S23",
    edges: str = "torus",
    generations: Whole | None = None,
    until_settled: bool = False,
    output: File | None = None,
    census: File | None = None,
    level: Whole | None = None,
    resume: bool = False,
    progress: Show = False,
    **machine: Unpack[Machine],
) -> Table:
    """Runs every seed at every density, under every rule, at every size, and returns a row for each run.

    The columns are width, height, rule, density, seed, generation, population, stable_from and period. The last two are
    NaN where a run has not settled.

    Args:
        random: A size or a list of sizes. A size is the tuple (width, height), or one number for a square.
        seeds, seed: The number of seeds, and the first.
        density, rule: One, or a list.
        edges: What lies beyond each soup.
        generations: How far each soup advances; with `until_settled`, its limit.
        until_settled: Advances each soup until it has settled.
        output: A CSV file that grows by a row for each run, so that Ctrl-C loses nothing.
        census, level: A CSV file for one census of all final boards, and how hard it is compressed as .gz or .zst.
        resume: Keeps the rows that `output` has, and goes on after them. The result has all rows.
        progress: True for a bar, or a function that takes a `Progress`.
        **machine: `threads`, `memory`, `scratch`, `io` and `kernel`. No result depends on them.
    """
    _options.refuse_unknown("sweep", machine, Machine)
    sizes = [check.size("random", size) for size in ([random] if isinstance(random, tuple) else _listed(random))]
    densities = [check.real("density", each) for each in _listed(density)]
    seeds = check.positive("seeds", seeds)
    first_seed = check.whole("seed", seed)
    arguments = {
        "sizes": sizes,
        "rules": [check.text("rule", each) for each in _listed(rule)],
        "densities": densities,
        "seeds": seeds,
        "first_seed": first_seed,
        "edges": check.choice("edges", edges),
        "generations": check.optional(check.whole, "generations", generations),
        "until_settled": check.switch("until_settled", until_settled),
        "output": check.optional(check.file, "output", output),
        "census": check.optional(check.file, "census", census),
        "level": check.optional(check.level, "level", level),
        "resume": check.switch("resume", resume),
    }
    rules, results = with_progress(
        progress, lambda on_progress: _native.sweep(arguments, _options.machine(machine), on_progress)
    )

    generation, population, stable_from, period = results.reshape(-1, 4).T
    size_at, rule_at, density_at, seed_at = np.indices((len(sizes), len(rules), len(densities), seeds)).reshape(4, -1)
    width, height = np.array(sizes, np.int64)[size_at].T.copy()
    return {
        "width": width,
        "height": height,
        "rule": np.array(rules)[rule_at],
        "density": np.array(densities)[density_at],
        "seed": _tables.counts(seed_at.astype(np.uint64) + np.uint64(first_seed)),
        "generation": _tables.counts(generation),
        "population": _tables.counts(population),
        "stable_from": _tables.where_known(stable_from, period > 0),
        "period": _tables.where_known(period, period > 0),
    }


def _listed(value: object) -> list[object]:
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
