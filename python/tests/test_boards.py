"""`step` and `Simulation`."""

import copy
import pickle
from pathlib import Path

import numpy as np
import pytest
import reference

import gigalife
from gigalife import Simulation


@pytest.mark.parametrize("edges", ["dead", "torus"])
@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (9, 1), (3, 64), (17, 65), (70, 513), (1100, 1001)])
def test_step_agrees_with_numpy(shape, edges):
    board = reference.soup(*shape)
    for generations in [0, 1, 13]:
        result = gigalife.step(board, generations, edges=edges)
        assert result.dtype == np.uint8
        assert np.array_equal(result, reference.step(board, generations, edges))
    result = gigalife.step(board, 5, edges=edges, rule="B36/S125")
    assert np.array_equal(result, reference.step(board, 5, edges, (3, 6), (1, 2, 5)))


@pytest.mark.parametrize("dtype", ["?", "i1", "u2", ">i4", "i4", "i8", "f2", "f4", "f8", ">f8", "g", "c16", "O"])
def test_any_dtype_order_and_stride_goes_in(dtype):
    board = reference.soup(21, 37).astype(dtype)
    for view in [board, np.asfortranarray(board), board[::-2, 1::3], board.T, np.broadcast_to(board[0], (5, 37))]:
        before = view.copy()
        assert np.array_equal(gigalife.step(view, 3), reference.step(view == 1, 3))
        assert np.array_equal(view, before)


@pytest.mark.parametrize("dtype", ["u1", "i2", "f8"])
def test_every_slab_of_a_large_array_is_packed_and_checked(dtype):
    board = reference.soup(601, 4203).astype(dtype)
    for view in [board, board.T, board[::-1, 3:], board[:, ::-1], np.asfortranarray(board)[5:, ::2]]:
        assert np.array_equal(gigalife.step(view, 0), view)
        view[-1, -1] = 2
        with pytest.raises(ValueError, match="is 2"):
            gigalife.step(view)
        view[-1, -1] = 0


def test_a_boolean_is_alive_whatever_its_byte():
    board = reference.soup(9, 70)
    assert np.array_equal(gigalife.step((board * 255).view(bool)), reference.step(board))


def test_lists_and_empty_arrays_go_in():
    assert gigalife.step([[0, 1, 0]] * 3).tolist() == [[0, 0, 0], [1, 1, 1], [0, 0, 0]]
    for shape in [(0, 0), (0, 5), (5, 0)]:
        assert gigalife.step(np.zeros(shape)).shape == shape


def test_a_memoryview_goes_in():
    board = reference.soup(9, 14).astype(np.uint8)
    for view in [board.data, board.T.data, memoryview(board.tobytes()).cast("B", board.shape)]:
        assert np.array_equal(gigalife.step(view, 2), reference.step(np.array(view.tolist()), 2))
    places = np.array([[3, 1], [4, 1]])
    assert np.array_equal(Simulation.from_cells(places.data).live_cells(), places)


def test_infinite_edges_give_a_window_on_the_plane():
    board = reference.soup(12, 15)
    expected = reference.step(np.pad(board, 30), 30)[30:-30, 30:-30]
    assert np.array_equal(gigalife.step(board, 30, edges="infinite"), expected)


def test_a_tube_and_a_strip_give_the_same_window():
    board = np.pad(reference.soup(6, 9), [(1, 0), (2, 0)])
    for suffix, edges in [("T0,7", "torus"), ("P0,7", "dead")]:
        expected = reference.step(np.pad(board, [(0, 0), (20, 20)]), 9, edges)[:, 20:-20]
        assert np.array_equal(gigalife.step(board, 9, rule=f"Life:{suffix}"), expected)
        assert np.array_equal(gigalife.step(board.T, 9, rule=f"Life:{suffix[0]}7,0"), expected.T)


def test_a_simulation_reads_as_its_array_does():
    board = np.pad(reference.soup(40, 50), 20)
    sim = Simulation.from_numpy(board, edges="torus")
    for generations in [1, 1, 7]:
        sim.advance(generations)
        board = reference.step(board, generations, "torus")
    assert (sim.generation, sim.population, sim.size) == (9, board.sum(), (90, 80))
    assert (sim.rule, sim.edges) == ("B3/S23", "torus")
    assert np.array_equal(sim.to_numpy(crop=(21, 25, 13, 9)), board[25:34, 21:34])
    places = np.argwhere(board)[:, ::-1]
    assert np.array_equal(sim.live_cells(), places)
    assert sim.bounds == (*places.min(axis=0), *(np.ptp(places, axis=0) + 1))


@pytest.mark.parametrize(("every", "generations"), [(1, range(3, 15)), (5, [3, 5, 10, 14])])
def test_statistics_agree_with_numpy(every, generations):
    boards = [reference.step(reference.soup(33, 70), generation) for generation in range(15)]
    sim = Simulation.from_numpy(boards[0])
    sim.advance(3)
    table = sim.record(11, every=every)
    assert table["generation"].tolist() == list(generations)
    assert table["population"].tolist() == [boards[at].sum() for at in generations]
    assert table["density"].tolist() == [boards[at].mean() for at in generations]
    assert table["births"][1:].tolist() == [(boards[at] > boards[at - 1]).sum() for at in generations[1:]]
    assert table["deaths"][1:].tolist() == [(boards[at] < boards[at - 1]).sum() for at in generations[1:]]
    assert np.isnan(table["births"][0])


def test_a_long_record_has_every_row():
    table = Simulation.from_pattern("glider").record(10_000)
    assert table["generation"].tolist() == list(range(10_001))
    assert (table["population"] == 5).all() and np.isnan(table["density"]).all()


def test_the_plane_takes_cells_anywhere():
    far = 10**15
    sim = Simulation.from_cells({(far - 1, -3), (far, -3)})
    sim.set_cells(zip([far + 1], [-3], strict=True))
    sim.advance(1e12 + 1)
    assert sim.live_cells().tolist() == [[far, -4], [far, -3], [far, -2]]
    assert sim.size is None and sim.to_numpy().tolist() == [[1], [1], [1]]
    sim.set_cells(sim.live_cells(), alive=False)
    assert sim.bounds is None and sim.to_numpy().shape == (0, 0)


def pickled(sim):
    return pickle.loads(pickle.dumps(sim))


@pytest.mark.parametrize("duplicate", [Simulation.copy, copy.copy, copy.deepcopy, pickled])
@pytest.mark.parametrize("edges", ["dead", "torus", "infinite"])
def test_a_copy_goes_its_own_way(duplicate, edges):
    sim = Simulation.random(45, 31, seed=3, edges=edges, rule="HighLife")
    sim.advance(5)
    before = sim.live_cells()
    twin = duplicate(sim)
    twin.advance(20)
    assert np.array_equal(sim.live_cells(), before)
    sim.advance(20)
    assert repr(twin) == repr(sim) and np.array_equal(twin.live_cells(), sim.live_cells())


def test_a_stored_pickle_opens():
    sim = pickle.loads((reference.PROJECT / "tests/stored/simulation-1.pickle").read_bytes())
    expected = Simulation.random(20, 10, seed=1)
    expected.advance(3)
    assert repr(sim) == repr(expected) and np.array_equal(sim.to_numpy(), expected.to_numpy())


def test_a_saved_board_is_the_commands():
    sim = Simulation.random(100, 60, seed=5, density=0.3)
    sim.advance(10)
    sim.save(Path("ours.pbm"))
    reference.command("run", "--random", "100x60", "--seed", "5", "--density", "0.3", "-g", "10", "-o", "theirs.pbm")
    assert Path("ours.pbm").read_bytes() == Path("theirs.pbm").read_bytes()
    sim.save("board", to="npy")
    assert np.array_equal(np.load("board"), Simulation.open("ours.pbm").to_numpy())
    assert np.array_equal(Simulation.open("ours.pbm", crop=(3, 4, 5, 6)).to_numpy(), sim.to_numpy()[4:10, 3:8])


def test_a_notebook_gets_the_commands_picture():
    reference.command("render", "--pattern", "glider", "--max-side", "512", "-o", "glider.png")
    assert Simulation.from_pattern("glider")._repr_png_() == Path("glider.png").read_bytes()
    assert Simulation.from_cells([])._repr_png_().startswith(b"\x89PNG")


def test_settling_gives_the_first_generation_that_recurs():
    board = reference.soup(12, 12)
    sim = Simulation.from_numpy(board)
    assert sim.copy().settle(1) is None
    seen = {}
    while board.tobytes() not in seen:
        seen[board.tobytes()] = len(seen)
        board = reference.step(board)
    first = seen[board.tobytes()]
    assert sim.settle() == gigalife.Repeat(stable_from=first, period=len(seen) - first)
    assert Simulation.from_pattern("2o5b2o5b3o$2o5b2o!").census() == {"xs4_33": 2, "xp2_7": 1}
