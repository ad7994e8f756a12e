"""What a user of NumPy, SciPy, Pillow, polars and numba would write in place of gigalife."""

from pathlib import Path
from typing import Any

import numba
import numpy as np
import polars as pl
from matplotlib.figure import Figure
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage


def roll_step(board: NDArray[np.uint8]) -> NDArray[np.uint8]:
    rows = board + np.roll(board, 1, 0) + np.roll(board, -1, 0)
    block = rows + np.roll(rows, 1, 1) + np.roll(rows, -1, 1)
    return np.asarray((block == 3) | (block == 4) & (board == 1)).view(np.uint8)


def cluster_sizes(board: NDArray[np.uint8]) -> NDArray[np.intp]:
    """A rough census: how many clusters there are of each population. It knows neither shapes nor periods."""
    labels, _ = ndimage.label(board, np.ones((3, 3)))
    return np.bincount(np.bincount(labels.ravel())[1:])


def read_board(path: Path) -> NDArray[np.uint8]:
    with path.open("rb") as file:
        width, height = map(int, file.read(4096).splitlines()[-1].split())
        rows = np.fromfile(file, np.uint8).reshape(height, -1)
    return np.unpackbits(rows, axis=1, count=width)


def scipy_label(path: Path) -> None:
    cluster_sizes(read_board(path))


def draw(board: NDArray[np.uint8], max_side: int = 2048) -> Image.Image:
    """A picture of the size that gigalife's has."""
    picture = Image.fromarray(255 - 255 * board)
    zoom = min(16, max_side // max(board.shape))
    if zoom:
        return picture.resize((zoom * picture.width, zoom * picture.height), Image.Resampling.NEAREST)
    return picture.reduce(-(-max(board.shape) // max_side))


def animate(board: NDArray[np.uint8], output: str | Path) -> None:
    """A GIF of the next 11 generations."""
    frames = [draw(board, 800)]
    for _ in range(11):
        board = roll_step(board)
        frames.append(draw(board, 800))
    frames[0].save(output, save_all=True, append_images=frames[1:])


def pillow_render(path: Path) -> None:
    draw(read_board(path)).save(path.with_name("out.png"))


def pillow_animate(path: Path) -> None:
    animate(read_board(path), path.with_name("out.gif"))


def matplotlib_plot(path: Path) -> None:
    table = pl.read_csv(path)
    if "seed" in table.columns:
        x, table = "density", table.group_by("density").agg(pl.col("population").mean())
    else:
        x = "generation"
    figure = Figure()
    figure.subplots().plot(table[x], table["population"])
    figure.savefig(path.with_name("out.svg"))


@numba.njit(parallel=True)  # type: ignore[untyped-decorator]
def totals_by_fusion(coins: NDArray[Any], starts: NDArray[np.int64], totals: NDArray[Any]) -> None:
    """Fuses each coin that is no less than both neighbours with them, and then takes the larger end in turn.

    Row i is `coins[starts[i] : starts[i + 1]]`. It puts each row's margin and sum into the two rows of `totals`.
    """
    rows, block_rows = len(starts) - 1, 4096
    longest = np.diff(starts).max()
    for block in numba.prange(rows // block_rows + 1):
        kept = np.empty(longest, totals.dtype)
        for row in range(block * block_rows, min((block + 1) * block_rows, rows)):
            count = 0
            for coin in coins[starts[row] : starts[row + 1]]:
                totals[1, row] += coin
                kept[count] = coin
                count += 1
                while count > 2 and kept[count - 3] <= kept[count - 2] >= kept[count - 1]:
                    kept[count - 3] += kept[count - 1] - kept[count - 2]
                    count -= 2
            left = 0
            for turn in range(count):
                right = left + count - 1 - turn
                taken = max(kept[left], kept[right])
                left += kept[left] == taken
                totals[0, row] += -taken if turn % 2 else taken


def solve_rows(coins: NDArray[Any], lengths: NDArray[Any]) -> pl.DataFrame:
    """Unlike gigalife it rounds floats, and overflows past 64 bits."""
    starts = np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])
    totals = np.zeros((2, len(lengths)), np.float64 if coins.dtype.kind == "f" else np.int64)
    totals_by_fusion(coins, starts, totals)
    margins, sums = pl.Series(totals[0]), pl.Series(totals[1])
    first_totals = (sums + margins) / 2 if coins.dtype.kind == "f" else (sums + margins) // 2
    winners = margins.sign().cast(pl.Int8).replace_strict({1: "first", -1: "second", 0: "draw"})
    return pl.DataFrame({"winner": winners, "first_total": first_totals, "second_total": sums - first_totals})


def solve_matrix(matrix: NDArray[Any]) -> pl.DataFrame:
    return solve_rows(matrix.ravel(), np.full(len(matrix), matrix.shape[1]))


def solve_lists(lists: pl.Series) -> pl.DataFrame:
    return solve_rows(lists.explode().to_numpy(), lists.list.len().to_numpy())


def solve_file(path: Path) -> pl.DataFrame:
    if path.suffix == ".npy":
        return solve_matrix(np.atleast_2d(np.load(path, mmap_mode="r")))
    if path.name == "judge.txt":
        return solve_matrix(pl.read_csv(path, has_header=False, separator=" ")[:, 1:].to_numpy(order="c"))
    readers = {".parquet": pl.read_parquet, ".jsonl": pl.read_ndjson, ".json": pl.read_json}
    table = readers.get(path.suffix, pl.read_csv)(path)
    if "coins" not in table.columns:
        return solve_matrix(table.to_numpy(order="c"))
    lists = table["coins"]
    return solve_lists(lists.str.json_decode(pl.List(pl.Int64)) if lists.dtype == pl.String else lists)


def polars_solve(path: Path) -> None:
    solve_file(path).with_row_index().write_csv(path.with_name("out.csv"))
