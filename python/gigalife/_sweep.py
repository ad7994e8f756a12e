"""Many soups, as one table."""

from collections.abc import Iterable
from typing import Any, Unpack

import numpy as np

from . import _arguments as check
from . import _native, _options, _tables
from ._arguments import Every, File, Size, Whole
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
    update_rate: float | Iterable[float] | None = None,
    noise: float | Iterable[float] | None = None,
    noise_seed: Whole | None = None,
    edges: str = "torus",
    generations: Whole | None = None,
    until_settled: bool = False,
    output: File | None = None,
    census: File | bool | None = None,
    stats: File | bool | None = None,
    stats_every: Every | None = None,
    level: Whole | None = None,
    resume: bool = False,
    progress: Show = False,
    **machine: Unpack[Machine],
) -> dict[str, Any]:
    """Runs every seed at every density, under every rule, at every size, and returns a row for each run.

    The columns are width, height, rule, density, seed, generation, population, stable_from and period. The last two are
    NaN where a run has not settled. With `update_rate` or `noise`, columns of both those names follow the density.

    Args:
        random: A size or a list of sizes. A size is the tuple (width, height), or one number for a square.
        seeds, seed: The number of seeds, and the first.
        density, rule, update_rate, noise: One, or a list. The last two are as for a `Simulation`.
        noise_seed: The seed of those two in all runs. By default each has that of its soup.
        edges: What lies beyond each soup.
        generations: How far each soup advances; with `until_settled`, its limit.
        until_settled: Advances each soup until it has settled.
        output: A CSV file that grows by a row for each run, so that Ctrl-C loses nothing.
        census: A CSV file for one census of all final boards, or True to get it as a table under the key "census".
        stats, stats_every: The same for each group's mean density against time, under the key "stats". There is a row
            at every multiple of so many generations, or about 20 a decade with "log".
        level: How hard those files are compressed as .gz or .zst.
        resume: Keeps the rows that `output` has, and goes on after them. The result has all rows.
        progress: True for a bar, or a function that takes a `Progress`.
        **machine: `threads`, `memory`, `scratch`, `io` and `kernel`. No result depends on them.
    """
    _options.refuse_unknown("sweep", machine, Machine)
    sizes = [check.size("random", size) for size in ([random] if isinstance(random, tuple) else _listed(random))]
    densities = [check.real("density", each) for each in _listed(density)]
    chances = {"update_rate": _probabilities("update_rate", update_rate), "noise": _probabilities("noise", noise)}
    if stats_every is not None and not stats:
        raise ValueError("stats_every needs stats")
    seeds = check.positive("seeds", seeds)
    first_seed = check.whole("seed", seed)
    arguments = {
        "sizes": sizes,
        "rules": [check.text("rule", each) for each in _listed(rule)],
        "densities": densities,
        "update_rates": chances["update_rate"],
        "noises": chances["noise"],
        "noise_seed": check.optional(check.whole, "noise_seed", noise_seed),
        "seeds": seeds,
        "first_seed": first_seed,
        "edges": check.choice("edges", edges),
        "generations": check.optional(check.whole, "generations", generations),
        "until_settled": check.switch("until_settled", until_settled),
        "output": check.optional(check.file, "output", output),
        "census": None if isinstance(census, bool) else check.optional(check.file, "census", census),
        "takes_census": census is True,
        "stats": None if isinstance(stats, bool) else check.optional(check.file, "stats", stats),
        "takes_stats": stats is True,
        "stats_every": check.every("stats_every", 1 if stats_every is None else stats_every),
        "level": check.optional(check.level, "level", level),
        "resume": check.switch("resume", resume),
    }
    found = with_progress(
        progress, lambda on_progress: _native.sweep(arguments, _options.machine(machine), on_progress)
    )

    factors: dict[str, list[Any]] = {"rule": found["rules"], "density": densities}
    if any(chances.values()):
        factors |= {"update_rate": chances["update_rate"] or [1.0], "noise": chances["noise"] or [0.0]}
    groups = _groups(sizes, factors)
    generation, population, stable_from, period = found["runs"].reshape(-1, 4).T
    all_seeds = np.arange(seeds, dtype=np.uint64) + np.uint64(first_seed)
    tables: dict[str, Any] = {
        **{name: column.repeat(seeds) for name, column in groups.items()},
        "seed": _tables.counts(np.tile(all_seeds, len(groups["rule"]))),
        "generation": _tables.counts(generation),
        "population": _tables.counts(population),
        "stable_from": _tables.where_known(stable_from, period > 0),
        "period": _tables.where_known(period, period > 0),
    }
    if census is True:
        objects = _tables.objects([(*kind[:-1], 0, 0) for kind in found["kinds"]])
        del objects["x"], objects["y"]
        first_seeds = np.array([kind[-1] for kind in found["kinds"]], np.uint64)
        tables["census"] = {**objects, "seed": _tables.counts(first_seeds)}
    if stats is True:
        group, generation, runs = found["stats_counts"].reshape(-1, 3).T
        mean, error = found["stats_means"].reshape(-1, 2).T.copy()
        tables["stats"] = {
            **{name: column[group] for name, column in groups.items()},
            "generation": _tables.counts(generation),
            "runs": _tables.counts(runs),
            "mean_density": mean,
            "mean_density_error": error,
        }
    return tables


def _groups(sizes: list[tuple[int, int]], factors: dict[str, list[Any]]) -> Table:
    """A row for each size with each value of every other factor. The last changes fastest."""
    size_at, *others_at = np.indices([len(sizes), *map(len, factors.values())]).reshape(1 + len(factors), -1)
    width, height = np.array(sizes, np.int64)[size_at].T
    others = {name: np.array(values)[at] for (name, values), at in zip(factors.items(), others_at, strict=True)}
    return {"width": width, "height": height, **others}


def _probabilities(name: str, value: object) -> list[float]:
    if value is None:
        return []
    listed = [check.real(name, each) for each in _listed(value)]
    if not listed:
        raise ValueError(f"{name} needs at least one value")
    return listed


def _listed(value: object) -> list[object]:
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
