"""The calls of the Python package that `cargo bench --bench everything` times."""

import pickle
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import gigalife
import peers
from gigalife import Simulation, coins

# These are the floors of `benches/everything/`.
BURNING_GENERATIONS = 2000
CELL_UPDATES_OF_A_SOUP = 64 * 64 * 1000

BOARD_SIZES = {"small": (67, 53), "tenth": (1899, 1265), "large": (6007, 4001)}
COUNTS = {"small": 13, "tenth": 50_000, "large": 500_009}
LENGTH = 47


@dataclass
class Call:
    """`work` and `peer` get what `prepare` makes. `floor` has the fields of `Work` in `everything/floor.rs`."""

    work: Callable[[Any], object]
    prepare: Callable[[], object] = lambda: None
    floor: dict[str, object] | None = None
    peer: Callable[[Any], object] | None = None
    peer_name: str = field(default="numpy", kw_only=True)


def board_calls(scale: str, folder: Path) -> dict[str, Call]:
    width, height = BOARD_SIZES[scale]
    cells = width * height
    board_file, picture, film = (str(folder / f"python.{extension}") for extension in ("pbm", "png", "gif"))

    def young() -> Simulation:
        simulation = Simulation.random(width, height, edges="dead")
        simulation.advance(31)
        return simulation

    def ash() -> Simulation:
        simulation = young()
        simulation.settle()
        return simulation

    def saved() -> str:
        young().save(board_file)
        return board_file

    @cache
    def array() -> Any:  # noqa: ANN401
        return young().to_numpy()

    def copying(copied_bytes: int) -> dict[str, object]:
        return {"copied_bytes": copied_bytes}

    def computing(generations: int) -> dict[str, object]:
        """A row takes whole vectors."""
        return {"cell_updates": generations * -(-width // 256) * 256 * height}

    def noisy_roll_step(board: Any) -> object:  # noqa: ANN401
        return peers.roll_step(board) ^ (np.random.default_rng().random(board.shape, np.float32) < 0.003)

    def fill(simulation: Simulation) -> int:
        simulation[: height // 2, :] = 1
        return simulation.population

    def set_one(simulation: Simulation) -> int:
        simulation[5, 7] = 1
        return simulation[5, 7]

    def set_cells(prepared: tuple[Simulation, Any]) -> int:
        prepared[0].set_cells(prepared[1])
        return prepared[0].population

    def census_beside_scipy(work: Callable[[Simulation], object]) -> Call:
        return Call(work, ash, peer=lambda life: peers.cluster_sizes(life.to_numpy()), peer_name="scipy")

    packed = cells // 8
    return {
        "step": Call(gigalife.step, array, peer=peers.roll_step),
        "step of floats": Call(gigalife.step, lambda: np.asarray(array(), float), peer=peers.roll_step),
        "step of a transposed array": Call(gigalife.step, lambda: np.transpose(array()), peer=peers.roll_step),
        "step with noise": Call(lambda board: gigalife.step(board, noise=0.003), array, peer=noisy_roll_step),
        "step under another rule": Call(lambda board: gigalife.step(board, rule="tlife"), array, peer=peers.roll_step),
        "step 203": Call(lambda board: gigalife.step(board, 203), array, computing(203) | copying(cells)),
        "random": Call(lambda _: Simulation.random(width, height).population, floor=copying(packed)),
        "from_numpy": Call(lambda board: Simulation.from_numpy(board).population, array, copying(cells)),
        "from_cells": Call(
            lambda places: Simulation.from_cells(places).population, lambda: young().live_cells(), copying(2 * cells)
        ),
        "from_pattern": Call(lambda _: Simulation.from_pattern("acorn").population, floor={}),
        "from_soup": Call(lambda _: Simulation.from_soup("untuned:5").population, floor={}),
        "open": Call(lambda file: Simulation.open(file).population, saved, {"files_read": [board_file]}),
        "advance 1, 20 times": Call(lambda life: [life.advance() for _ in range(20)], young, computing(20)),
        "advance 203": Call(lambda life: life.advance(203), young, computing(203)),
        "record": Call(lambda life: life.record(203), young, computing(203)),
        "settle": Call(lambda life: life.settle(), young, computing(BURNING_GENERATIONS)),
        "census": census_beside_scipy(lambda life: life.census()),
        "objects": census_beside_scipy(lambda life: life.objects()),
        "identify": Call(gigalife.identify, ash, computing(BURNING_GENERATIONS)),
        "population and bounds": Call(lambda life: (life.population, life.bounds), young, copying(packed)),
        "to_numpy": Call(lambda life: life.to_numpy(), young, copying(cells)),
        "densities": Call(lambda life: life.densities(23), young, copying(packed)),
        "live_cells": Call(lambda life: life.live_cells(), young, peer=lambda life: np.argwhere(life.to_numpy())),
        "one cell": Call(set_one, young, copying(packed)),
        "a slice": Call(fill, young, copying(cells)),
        "set_cells": Call(set_cells, lambda: (young(), young().live_cells()[::7]), copying(2 * cells // 7)),
        "copy": Call(lambda life: life.copy(), young, copying(packed)),
        "diff": Call(lambda pair: pair[0].diff(pair[1]), lambda: (young(), young()), copying(packed)),
        "==": Call(lambda pair: pair[0] == pair[1], lambda: (young(), young()), copying(packed)),
        "pickle": Call(lambda life: pickle.loads(pickle.dumps(life)), young, copying(2 * packed)),
        "save": Call(lambda life: life.save(board_file), young, {"files_written": [board_file]}),
        "render": Call(
            lambda life: life.render(picture),
            young,
            peer=lambda life: peers.draw(life.to_numpy()).save(picture),
            peer_name="pillow",
        ),
        "animate": Call(
            lambda life: life.animate(11, path=film),
            young,
            peer=lambda life: peers.animate(life.to_numpy(), film),
            peer_name="pillow",
        ),
        "run": Call(
            lambda file: gigalife.run(file, generations=203), saved, computing(203) | {"files_read": [board_file]}
        ),
    }


def soup_calls(scale: str) -> dict[str, Call]:
    soups = max(11, COUNTS[scale] // 100)
    return {
        "sweep": Call(
            lambda _: gigalife.sweep(45, seeds=soups, generations=1009), floor={"cell_updates": soups * 45 * 45 * 1009}
        ),
        "search": Call(lambda _: gigalife.search(soups), floor={"cell_updates": soups * CELL_UPDATES_OF_A_SOUP}),
    }


def coin_calls(scale: str) -> dict[str, Call]:
    arrays = COUNTS[scale]

    @cache
    def matrix() -> Any:  # noqa: ANN401
        return np.random.default_rng(7).integers(1, 1778, (arrays, LENGTH))

    @cache
    def lists() -> pl.Series:
        return pl.Series(matrix()).arr.to_list()

    @cache
    def python_lists() -> object:
        return matrix()[: max(13, arrays // 10)].tolist()

    def beside_numba(work: Callable[[Any], object], prepare: Callable[[], object], peer: Any) -> Call:  # noqa: ANN401
        return Call(work, prepare, peer=peer, peer_name="numba")

    says = pl.Series(["first"] * arrays)
    return {
        "coins.solve of an array": beside_numba(coins.solve, matrix, peers.solve_matrix),
        "coins.solve of cents": beside_numba(coins.solve, lambda: matrix() / 100, peers.solve_matrix),
        "coins.solve of a polars column": beside_numba(coins.solve, lists, peers.solve_lists),
        "coins.solve of lists": beside_numba(
            coins.solve, python_lists, lambda rows: peers.solve_matrix(np.array(rows))
        ),
        "coins.grade": beside_numba(
            lambda rows: coins.grade(rows, winner=says), lists, lambda rows: peers.solve_lists(rows)["winner"] == says
        ),
        "coins.play": beside_numba(coins.play, lambda: matrix().ravel(), lambda row: peers.solve_matrix(row[None])),
        "coins.random": Call(
            lambda _: coins.random(arrays, length=LENGTH),
            peer=lambda _: np.random.default_rng(0).integers(1, 1001, (arrays, LENGTH)),
        ),
    }


@cache
def calls(scale: str, folder: Path) -> dict[str, Call]:
    found = board_calls(scale, folder) | soup_calls(scale) | coin_calls(scale)
    return {f"python {name}": call for name, call in found.items()}
