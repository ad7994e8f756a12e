"""Writes a file of coins as polars or NumPy would: `coin_files.py ARRAYS FILE`. The file's name says which kind."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl

LENGTH = 47


def as_text(lists: pl.Expr) -> pl.Expr:
    return "[" + lists.list.eval(pl.element().cast(pl.String)).list.join(", ") + "]"


def write(arrays: int, path: Path) -> None:
    rng = np.random.default_rng(7)
    coins = rng.integers(1, 1778, (arrays, LENGTH))
    columns = pl.DataFrame(coins, schema=[f"c{number}" for number in range(LENGTH)], orient="row")

    def lists_of(length: int) -> pl.DataFrame:
        rows = coins.ravel()[: coins.size // length * length].reshape(-1, length)
        return pl.DataFrame({"coins": rows}).select(pl.col("coins").arr.to_list())

    lists = lists_of(LENGTH)
    match path.name.split("."):
        case ["plain", "csv"]:
            columns.write_csv(path)
        case ["plain", "csv", extension]:
            program = {"gz": "gzip", "zst": "zstd"}[extension]
            path.write_bytes(subprocess.check_output([program, "-1"], input=columns.write_csv().encode()))
        case ["quoted", "csv"]:
            columns.write_csv(path, quote_style="always")
        case ["cents", "csv"]:
            (columns / 100).write_csv(path, float_precision=2)
        case ["lists", "csv"]:
            lists.select(coins=as_text(pl.col("coins"))).with_row_index("id").write_csv(path)
        case ["judge", "txt"]:
            columns.select(pl.lit(LENGTH), pl.all()).write_csv(path, include_header=False, separator=" ")
        case ["objects", "jsonl"]:
            lists.with_row_index("id").write_ndjson(path)
        case ["objects", "json"]:
            lists.with_row_index("id").write_json(path)
        case ["integers", "npy"]:
            np.save(path, coins)
        case ["huge", "npy"]:
            np.save(path, coins << 52)
        case ["floats-64", "npy"]:
            np.save(path, rng.random(coins.shape))
        case ["by-columns", "npy"]:
            np.save(path, np.asfortranarray(coins))
        case ["one", "npy"]:
            np.save(path, coins.ravel())
        case ["columns", "parquet"]:
            columns.write_parquet(path)
        case ["short", "parquet"]:
            lists_of(5).head(4 * arrays).write_parquet(path)
        case ["long", "parquet"]:
            lists_of(min(coins.size, 2003)).write_parquet(path)
        case ["answers", extension]:
            plays = rng.choice(np.frombuffer(b"LR", np.uint8), coins.shape).view(f"S{LENGTH}").ravel().astype(str)
            says = rng.choice(["first", "second"], arrays)
            answers = lists.with_columns(says=pl.Series(says), plays=pl.Series(plays)).with_row_index("id")
            if extension == "csv":
                answers.with_columns(coins=as_text(pl.col("coins"))).write_csv(path)
            elif extension == "jsonl":
                answers.write_ndjson(path)
            else:
                answers.write_parquet(path)
        case [compression, "parquet"]:
            lists.write_parquet(path, compression=compression)


if __name__ == "__main__":
    write(int(sys.argv[1]), Path(sys.argv[2]))
