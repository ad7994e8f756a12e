"""Update rates and noise, and the measurements that go with them."""

import json
import pickle
from itertools import accumulate

import numpy as np
import pandas as pd
import pytest
import reference

import gigalife
from gigalife import Simulation


def mix(state, index):
    z = (state + (index + 1) * 0x9E3779B97F4A7C15) % 2**64
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
    return z ^ z >> 31


def block_of(seed, p):
    """The manual's definition, with NumPy's own SFC64."""
    whole, rest = divmod(256 * min(p, 1 - p), 1)
    digits = [int(digit) for digit in f"{int(whole):08b}".rstrip("0")]
    marked = np.zeros((16, 16, 64), bool)
    for number in range(16):
        generator = np.random.SFC64()
        state = np.array([mix(seed, number), mix(seed, 16 + number), mix(seed, 32 + number), 1], np.uint64)
        generator.state = {**generator.state, "state": {"state": state}}
        for word in marked[:, number]:
            for digit in reversed(digits):
                word[np.array(list(f"{generator.random_raw():064b}")) == "0"] = digit
    mean = 16384 * rest / (256 - whole - rest / 2)
    weights = list(accumulate(range(1, 257), lambda weight, n: weight * mean / n, initial=1.0))
    tails = list(accumulate(reversed(weights)))[::-1]
    for n in range(1, 257):
        if (mix(seed, 48) >> 11) / 2**53 < tails[n] / tails[0]:
            marked.flat[mix(seed, 48 + n) >> 50] = True
    return marked.ravel() != (p > 0.5)


def events(shape, p, seed, kind, generation):
    height, pitch = shape[0], -(-shape[1] // 64) * 64
    key = mix(mix(seed, kind), generation)
    blocks = [block_of(mix(key, number), p) for number in range(-(-height * pitch // 16384))]
    return np.concatenate(blocks)[: height * pitch].reshape(height, pitch)[:, : shape[1]]


@pytest.mark.parametrize(("update_rate", "noise"), [(0.5, 0), (0.906, 1e-4), (0.3, 0.05), (1, 0.999)])
def test_the_bits_are_those_of_the_manual(update_rate, noise):
    board = expected = reference.soup(150, 70)
    for generation in range(3):
        follows_rule = events(board.shape, update_rate, 7, 1, generation)
        expected = np.where(follows_rule, reference.step(expected), expected)
        expected = expected ^ events(board.shape, noise, 7, 2, generation)
    assert np.array_equal(gigalife.step(board, 3, update_rate=update_rate, noise=noise, noise_seed=7), expected)


def test_a_simulation_keeps_its_chance_and_equals_a_run():
    sim = Simulation.random(90, 50, seed=3, update_rate=0.9, noise=1e-3)
    assert sim.chance == {"update_rate": 0.9, "noise": 1e-3, "noise_seed": 3} and not Simulation.random(9).chance
    sim.advance(5)
    sim = pickle.loads(pickle.dumps(sim.copy()))
    sim.record(15)
    ours = gigalife.run(random=(90, 50), seed=3, update_rate=0.9, noise=1e-3, generations=20, output="end.pbm")
    assert sim == Simulation.open("end.pbm")
    theirs = json.loads(reference.command("run", "end.pbm", "--json"))
    assert ours.keys() == theirs.keys() and (ours["update_rate"], ours["noise"]) == (0.9, 1e-3)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: gigalife.step([[1]], noise=2), "`noise` must lie between 0 and 1"),
        (lambda: Simulation.from_pattern("glider", noise=0.5), "plane does not go with noise=0.5"),
        (lambda: Simulation.random(9, update_rate=0.5).settle(), r"settle\(\) does not go with update_rate=0.5"),
        (lambda: gigalife.sweep(9, 1, generations=1, noise=[]), "noise needs at least one"),
        (lambda: gigalife.sweep(9, 1, generations=1, stats_every=2), "stats_every needs stats"),
        (lambda: Simulation.random(9).densities(0), "block must be at least 1"),
    ],
)
def test_errors_name_the_argument(call, words):
    with pytest.raises(ValueError, match=words):
        call()


@pytest.mark.filterwarnings("ignore:.*unsettled")
@pytest.mark.parametrize("chance", [{}, {"update_rate": [0.5, 1]}])
def test_the_tables_of_a_sweep_are_the_commands(chance):
    flags = "--random 20,30x9 --seeds 3 --seed 5 -g 200 --density 0.2,0.5 --stats-every log"
    files = "-o runs.csv --census census.csv --stats stats.csv"
    reference.command("sweep", *flags.split(), *files.split(), *(["--update-rate", "0.5,1"] if chance else []))
    ours = gigalife.sweep(
        [20, (30, 9)],
        3,
        seed=5,
        generations=200,
        density=[0.2, 0.5],
        census=True,
        stats=True,
        stats_every="log",
        **chance,
    )
    for name, table in [("census", ours.pop("census")), ("stats", ours.pop("stats")), ("runs", ours)]:
        theirs = pd.read_csv(f"{name}.csv").fillna({"name": ""})
        pd.testing.assert_frame_equal(pd.DataFrame(table), theirs, check_dtype=False, rtol=1e-12)


@pytest.mark.parametrize("block", [1, 7, 64, 1000])
def test_densities_are_the_means_of_squares(block):
    sim = Simulation.random(150, 70)
    cells = sim.to_numpy()
    expected = [[cells[y : y + block, x : x + block].mean() for x in range(0, 150, block)] for y in range(0, 70, block)]
    assert np.array_equal(sim.densities(block), expected)
    sim.save("board.pbm")
    reference.command("render", "board.pbm", "--block", str(block), "-o", "counts.npy")
    counts = np.load("counts.npy")
    assert counts.dtype.kind == "u" and counts.shape == np.shape(expected) and counts.sum() == sim.population
    assert sim.densities(5, (3, 4, 5, 5)).tolist() == [[cells[4:9, 3:8].mean()]]
    assert Simulation.from_cells([]).densities(block).shape == (0, 0)
