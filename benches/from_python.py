"""Times the package beside what a NumPy user would write, and fails if it misses a target."""

import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.signal import convolve2d

import gigalife
from peers import roll_step, solve_matrix

ROUNDS = 5


def best_seconds(work: Callable[[], object], rounds: int = ROUNDS) -> float:
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def convolve_step(board: NDArray[np.uint8]) -> NDArray[np.uint8]:
    block = convolve2d(board, np.ones((3, 3), np.uint8), mode="same", boundary="wrap")
    return np.asarray((block == 3) | (block == 4) & (board == 1), np.uint8)


def step_against_scipy() -> float:
    """Each of SciPy's generations takes the same time, so the best of a few stands for all."""
    board = np.random.default_rng(0).integers(0, 2, (4096, 4096), np.uint8)
    assert (gigalife.step(board, edges="torus") == convolve_step(board)).all()
    theirs = 1000 * best_seconds(lambda: convolve_step(board))
    ours = best_seconds(lambda: gigalife.step(board, 1000, edges="torus"))
    print(f"step, 4096x4096 for 1,000 generations: {ours:.3f} s, against {theirs:.0f} s")
    return theirs / ours


def print_step_beside_numpy(side: int) -> None:
    board = np.random.default_rng(0).integers(0, 2, (side, side), np.uint8)
    assert (gigalife.step(board, edges="torus") == roll_step(board)).all()
    theirs = best_seconds(lambda: roll_step(board), 100)
    ours = best_seconds(lambda: gigalife.step(board, edges="torus"), 100)
    print(f"step, {side}x{side}: {ours * 1e6:.0f} µs, against {theirs * 1e6:.0f} µs")


def microseconds_of_one_step() -> float:
    """Each round takes a fresh soup, which is still burning at its end."""
    steps = 500

    def advance() -> None:
        simulation = gigalife.Simulation.random(256, 256)
        for _ in range(steps):
            simulation.advance(1)

    return best_seconds(advance) / steps * 1e6


def coins_against_numba() -> float:
    table = np.random.default_rng(0).integers(1, 1001, (4_000_000, 51), np.int32)
    results = gigalife.coins.solve(table)
    assert (results["first_total"] == solve_matrix(table)["first_total"].to_numpy()).all()
    theirs = best_seconds(lambda: solve_matrix(table))
    ours = best_seconds(lambda: gigalife.coins.solve(table))
    print(f"coins.solve, 4 million arrays of 51: {ours:.3f} s, against {theirs:.3f} s")
    return theirs / ours


def command_against_polars(folder: Path) -> float:
    """From CSV to CSV. The command's start is timed, and that of Python and numba is not."""
    program = Path(sysconfig.get_path("scripts"), "gigalife")
    arrays, ours_csv, theirs_csv = (folder / name for name in ("arrays.csv", "ours.csv", "theirs.csv"))
    subprocess.run([program, "coins", "random", "--arrays", "1e6", "--length", "51", "-o", arrays], check=True)

    def pipeline() -> None:
        table = pl.read_csv(arrays, has_header=False, schema_overrides=[pl.Int32] * 51)
        solve_matrix(table.to_numpy(order="c")).with_row_index().write_csv(theirs_csv)

    theirs = best_seconds(pipeline)
    ours = best_seconds(lambda: subprocess.run([program, "coins", "solve", arrays, "-o", ours_csv], check=True))
    assert ours_csv.read_bytes() == theirs_csv.read_bytes()
    print(f"gigalife coins solve, a million arrays of 51: {ours:.3f} s, against {theirs:.3f} s")
    return theirs / ours


def main() -> None:
    step = step_against_scipy()
    for side in (64, 256, 1024):
        print_step_beside_numpy(side)
    one_step = microseconds_of_one_step()
    coins = coins_against_numba()
    with tempfile.TemporaryDirectory() as folder:
        command = command_against_polars(Path(folder))
    print(f"the command is {command:.1f} times as fast as polars and numba")
    print(f"step is {step:,.0f} times as fast as convolve2d (target: 2,000)")
    print(f"advance(1) on 256x256 takes {one_step:.1f} microseconds (target: 50)")
    print(f"coins.solve is {coins:.1f} times as fast as numba (target: 2)")
    if step < 2000 or one_step >= 50 or coins < 2:
        sys.exit("a target is missed")


if __name__ == "__main__":
    main()
