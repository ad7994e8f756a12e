"""The plain definitions, and the installed command."""

import subprocess
import sysconfig
from fractions import Fraction
from functools import cache
from pathlib import Path

import numpy as np

PROJECT = Path(__file__).parents[2]


def step(board, generations=1, edges="dead", births=(3,), survivals=(2, 3)):
    board = np.asarray(board, np.uint8)
    height, width = board.shape
    for _ in range(generations):
        padded = np.pad(board, 1, "wrap" if edges == "torus" else "constant")
        neighbours = sum(padded[y : y + height, x : x + width] for y in range(3) for x in range(3)) - board
        board = np.where(board, np.isin(neighbours, survivals), np.isin(neighbours, births)).astype(np.uint8)
    return board


def soup(height, width, seed=0):
    return np.random.default_rng(seed).integers(0, 2, (height, width), np.uint8)


def totals(coins):
    coins = [Fraction(str(coin)) for coin in coins]

    @cache
    def margin(left, end):
        if left == end:
            return 0
        return max(coins[left] - margin(left + 1, end), coins[end - 1] - margin(left, end - 1))

    first = Fraction(sum(coins) + margin(0, len(coins)), 2)
    return first, sum(coins) - first


def command(*words):
    program = Path(sysconfig.get_path("scripts"), "gigalife")
    return subprocess.run([program, *words], check=True, capture_output=True, text=True).stdout
