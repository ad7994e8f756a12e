"""The calls that make a Simulation at home in a notebook."""

import base64
import csv
import io
import json
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
import reference

import gigalife
from gigalife import Simulation

INDICES = [0, 5, -1, np.int16(-7), slice(None), slice(3, 11), slice(-9, None, 4), slice(None, 2, -3), slice(5, 5)]


def test_a_simulation_is_an_array_to_numpy():
    board = reference.soup(13, 70)
    sim = Simulation.from_numpy(board)
    assert np.asarray(sim).dtype == np.uint8 and np.array_equal(sim, board)
    assert np.asarray(sim, bool).dtype == bool and (sim == board).all()
    assert np.array_equal(gigalife.step(sim), reference.step(board))
    assert np.asarray(Simulation.from_cells([(-5, -5), (-3, -4)])).tolist() == [[1, 0, 0], [0, 0, 1]]
    with pytest.raises(ValueError, match="copy"):
        sim.__array__(copy=False)


@pytest.mark.parametrize("y", INDICES)
def test_a_board_is_read_and_set_as_an_array_is(y):
    board = reference.soup(13, 70)
    sim = Simulation.from_numpy(board)
    for x in INDICES:
        assert np.shape(sim[y, x]) == board[y, x].shape and np.array_equal(sim[y, x], board[y, x])
        for value in (1 - board[y, x], True, 0, reference.soup(13, 70, seed=1)[y, x]):
            board[y, x] = sim[y, x] = value
            assert np.array_equal(sim, board) and sim.population == board.sum()


def test_on_the_plane_an_index_is_a_coordinate():
    sim = Simulation.from_cells([(-2, -1)])
    sim[1, 0] = 1
    assert (sim[-1, -2], sim[-2, -1], sim[2**62, 0]) == (1, 0, 0)
    assert sim[:, :].tolist() == [[1, 0, 0], [0, 0, 0], [0, 0, 1]]
    assert sim[::-1, -2].tolist() == [0, 0, 1] and sim[-1, -3:0].tolist() == [0, 1, 0]
    sim[-1:1, -2:0] = [[0, 1], [1, 0]]
    assert sim.live_cells().tolist() == [[-1, -1], [-2, 0], [0, 1]]


@pytest.mark.parametrize(
    ("key", "value", "error"),
    [
        ((3, 0), 1, IndexError),
        ((0, -5), 1, IndexError),
        (0, 1, TypeError),
        ((0.5, 0), 1, TypeError),
        (([0, 1], 0), 1, TypeError),
        ((0, 0), 2, ValueError),
        ((0, 0), "1", TypeError),
        ((0, slice(None)), [1, 1, 1, 0.5], ValueError),
        ((0, slice(None)), [1, 1], ValueError),
    ],
)
def test_a_bad_index_or_value_changes_nothing(key, value, error):
    sim = Simulation.from_numpy(np.zeros((3, 4)))
    with pytest.raises(error):
        sim[key] = value
    assert sim.population == 0


def test_equal_simulations_have_one_size_and_the_same_cells():
    sim = Simulation.random(70, 13)
    twin = sim.copy()
    assert sim == sim == twin == Simulation.from_numpy(sim, rule="B36/S23")
    twin[0, :] = np.roll(twin[0, :], 1)
    assert sim != twin and sim != "a board"
    on_plane, blinker = Simulation.from_cells([(0, 1), (1, 1), (2, 1)]), Simulation.from_pattern("$3o!")
    assert on_plane == blinker != Simulation.from_cells(on_plane.live_cells(), size=(3, 3))
    blinker.advance()
    assert on_plane != blinker
    blinker.advance()
    assert on_plane == blinker


@pytest.mark.parametrize("edges", ["torus", "infinite"])
def test_a_diff_is_that_of_the_command(edges):
    sim = Simulation.random(70, 13, edges=edges)
    later = sim.copy()
    assert sim.diff(later) == sim.diff(sim) == {"differences": 0, "only_a": 0, "only_b": 0, "bounds": None}
    later.advance(3)
    sim.save("a.rle")
    later.save("b.rle")
    with pytest.raises(subprocess.CalledProcessError) as differ:
        reference.command("diff", "a.rle", "b.rle", "--json")
    assert sim.diff(later) == json.loads(differ.value.stdout)
    with pytest.raises(TypeError, match="other"):
        sim.diff(sim.to_numpy())


def test_a_board_and_the_plane_are_compared_place_by_place():
    board = Simulation.from_cells([(1, 1), (2, 2)], size=(9, 9))
    difference = board.diff(Simulation.from_cells([(1, 1), (-1, 0)]))
    assert difference["differences"] == 2 and difference["bounds"] == {"x": -1, "y": 0, "width": 4, "height": 3}


def test_the_objects_are_the_census_of_the_command():
    sim = Simulation.random(200, seed=3)
    sim.settle()
    sim.save("ash.pbm")
    table = sim.objects()
    rows = list(csv.DictReader(io.StringIO(reference.command("census", "ash.pbm"))))
    assert list(table) == list(rows[0]) and len(pl.DataFrame(table)) == len(rows) > 5
    assert pd.DataFrame(table).astype({"period": int}).astype(str).to_dict("records") == rows
    assert all(len(column) == 0 for column in Simulation.from_cells([]).objects().values())


def test_objects_of_longer_periods_than_asked_are_unsettled():
    sim = Simulation.from_pattern("pentadecathlon")
    assert sim.objects(15)["name"].tolist() == ["pentadecathlon"]
    with pytest.warns(gigalife.GigalifeWarning, match="within 14 generations"):
        table = sim.objects(max_period=14)
    assert table["apgcode"].tolist() == ["unsettled"] and np.isnan(table["period"][0])


@pytest.mark.parametrize("edges", ["torus", "infinite"])
def test_an_animation_is_the_gif_of_the_command_and_advances_nothing(edges):
    sim = Simulation.random(40, 30, edges=edges)
    animation = sim.animate(25, 10, "ours.gif", fps=8)
    assert sim.generation == 0 and sim == Simulation.random(40, 30, edges=edges)
    flags = f"run --random 40x30 --edges {edges} -g 25 --frames theirs.gif --frames-every 10 --fps 8"
    reference.command(*flags.split())
    gigalife.run(random=(40, 30), edges=edges, generations=25, frames="run.gif", frames_every=10, fps=8)
    assert {Path(name).read_bytes() for name in ("ours.gif", "theirs.gif", "run.gif")} == {animation.gif}
    assert base64.b64encode(animation.gif).decode() in sim.animate(25, every=10, fps=8)._repr_html_()


@pytest.mark.parametrize("arguments", [{"path": "movie.mp4"}, {"fps": 0}, {"fps": 51}, {"every": 0}])
def test_a_bad_animation_names_its_argument(arguments):
    with pytest.raises(ValueError, match=next(iter(arguments))):
        Simulation.from_pattern("glider").animate(4, **arguments)
    assert not list(Path().iterdir())


@pytest.mark.parametrize("edges", ["torus", "infinite"])
def test_a_large_slice_is_set_as_in_numpy(edges):
    board = np.random.default_rng(1).integers(0, 2, (403, 517), np.uint8)
    sim = gigalife.Simulation.from_numpy(board, edges=edges)
    for value in (1, np.random.default_rng(2).integers(0, 2, (390, 500)), np.arange(500) % 2):
        board[7:397, 11:511] = sim[7:397, 11:511] = value
        assert np.array_equal(sim[0:403, 0:517], board) and sim.population == board.sum()
