"""`coins.play` and `coins.solve`, against the table of all stretches."""

from decimal import Decimal, localcontext
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import reference

from gigalife import coins

RANDOM = np.random.default_rng(0)
MATRIX = RANDOM.integers(0, 100, (70, 9))
RAGGED = [RANDOM.integers(-1000, 1000, RANDOM.integers(0, 14)).tolist() for _ in range(300)]


def padded(rows):
    return pd.DataFrame([row + [np.nan] * (14 - len(row)) for row in rows])


def assert_right(table, rows):
    expected = [reference.totals(row) for row in rows]
    found = zip(table["first_total"].tolist(), table["second_total"].tolist(), strict=True)
    assert [(Fraction(first), Fraction(second)) for first, second in found] == expected
    winners = ["first" if first > second else "second" if first < second else "draw" for first, second in expected]
    assert table["winner"].tolist() == winners


@pytest.mark.parametrize("dtype", ["i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", ">i4", "f2", "f4", "f8", "g", "O"])
def test_any_dtype_order_and_stride_goes_in(dtype):
    matrix = MATRIX.astype(dtype)
    records = np.zeros(matrix.shape, [("flag", "u1"), ("coin", dtype)])
    records["coin"] = matrix
    for view in [matrix, np.asfortranarray(matrix), matrix[::-2, ::-3], records["coin"], matrix[:0], matrix[:, :0]]:
        table = coins.solve(view)
        assert table["first_total"].dtype == np.int64
        assert_right(table, view)


@pytest.mark.parametrize(
    "make",
    [
        list,
        iter,
        lambda rows: [np.array(row, int) for row in rows],
        pa.array,
        lambda rows: pa.array(rows, pa.large_list(pa.int16())),
        lambda rows: pa.array([[7], *rows, [8]]).slice(1, len(rows)),
        lambda rows: pa.chunked_array([rows[:100], [], rows[100:]], pa.list_(pa.float32())),
        lambda rows: pa.array(rows, pa.list_(pa.decimal128(9, 2))),
        lambda rows: pa.array(rows, pa.list_(pa.decimal256(50, 3))),
        lambda rows: pa.array([[*row, None] for row in rows]),
        lambda rows: pl.concat([pl.Series(rows[:9]), pl.Series(rows[9:])], rechunk=False),
        lambda rows: pd.Series(rows, index=range(5, 5 + len(rows))),
        lambda rows: pd.Series(rows, dtype=pd.ArrowDtype(pa.list_(pa.int64()))),
        lambda rows: pa.array(rows, pa.list_view(pa.int32())),
        padded,
        lambda rows: padded(rows).astype("Int64"),
        lambda rows: np.ma.masked_invalid(padded(rows).to_numpy()),
    ],
)
def test_every_kind_of_ragged_collection_goes_in(make):
    assert_right(coins.solve(make(RAGGED), threads=3), RAGGED)


def test_tables_and_lists_of_one_size_go_in():
    fixed = pa.FixedSizeListArray.from_arrays(MATRIX.ravel(), 9)
    for source in [fixed, pl.Series(MATRIX), pl.DataFrame(MATRIX), pa.table(pl.DataFrame(MATRIX))]:
        assert_right(coins.solve(source[3:]), MATRIX[3:])
    assert_right(coins.solve(pa.array([[], []])), [[], []])
    mixed = pd.DataFrame({"c0": [2**60 + 1], "c1": np.float32([0.1])}, index=[99])
    assert_right(coins.solve(mixed), [[2**60 + 1, "0.1"]])


def in_each_library(frame):
    table = pa.Table.from_pandas(frame)
    return [frame, pl.from_pandas(frame), table, table.to_batches()[0]]


@pytest.mark.parametrize("index_name", [None, "game", "c9"])
def test_an_id_and_an_index_are_no_coins(index_name):
    frame = pd.DataFrame({"ID": [100], "Unnamed: 0": [3], "c0": [1], "c1": [4]}, index=pd.Index([70], name=index_name))
    for source in in_each_library(frame):
        assert_right(coins.solve(source), [[1, 4]])


@pytest.mark.parametrize("names", [["c1", "c0", "c2"], ["c2", "c1", "c10"], ["b", "a", "c"], [1, 0, 2]])
def test_a_series_of_columns_is_read_in_its_order(names):
    for source in in_each_library(pd.DataFrame([[20, 1, 4]], columns=names)):
        assert_right(coins.solve(source), [[1, 20, 4]])


def test_other_names_are_refused_with_advice_that_works():
    for source in in_each_library(pd.DataFrame({"c0": [1], "c1": [20], "c2": [4], "label": [0]})):
        with pytest.raises(ValueError, match='"label"; name those .* with `exclude`, or pass all_columns=True'):
            coins.solve(source)
        assert_right(coins.solve(source, exclude="label"), [[1, 20, 4]])
        assert_right(coins.solve(source, exclude=["c0", "label"]), [[20, 4]])
        assert_right(coins.solve(source, all_columns=True), [[1, 20, 4, 0]])
        with pytest.raises(ValueError, match='no column "lable" for `exclude`'):
            coins.solve(source, exclude="lable")
    for source in [MATRIX, RAGGED, pa.array(RAGGED)]:
        with pytest.raises(TypeError, match="for a table"):
            coins.solve(source, exclude=[0])


def test_a_table_may_have_a_column_of_lists():
    frame = pd.DataFrame({"name": ["a", "b"], "tags": [["x"], []], "coins": [[], [1, 20, 4]], "score": [1, 2]})
    for source in [*in_each_library(frame), pa.table(frame).to_pandas(types_mapper=pd.ArrowDtype)]:
        assert_right(coins.solve(source), [[], [1, 20, 4]])
    for source in in_each_library(frame.assign(other=[[5], [6]])):
        with pytest.raises(ValueError, match="say which holds the coins with `column`"):
            coins.solve(source)
        assert_right(coins.solve(source, column="other"), [[5], [6]])
    assert_right(coins.solve(pa.table({"game": [{"n": 1, "coins": [3, 2]}]}), column="game.coins"), [[3, 2]])


def test_booleans_and_periods_are_no_coins_however_they_are_stored():
    flags = pa.array([1], pa.int8()).cast(pa.bool8())
    table = pa.table({"c0": [5], "c1": flags})
    periods = pa.table(pd.DataFrame({"c0": [5], "c1": pd.period_range("2024", periods=1)}))
    for source in [table, periods]:
        with pytest.raises(TypeError, match='"c1" .* no coin; leave it out with `exclude`'):
            coins.solve(source)
        assert_right(coins.solve(source, exclude="c1"), [[5]])
    with pytest.raises(TypeError, match="lists of arrow.bool8"):
        coins.solve(pa.ListArray.from_arrays([0, 1], flags))
    for source in [
        pd.DataFrame({"c0": [True]}),
        table.to_pandas(types_mapper=pd.ArrowDtype),
        np.ones((1, 2), "m8[ns]"),
    ]:
        with pytest.raises(ValueError, match="not a number"):
            coins.solve(source)
    with pytest.raises(ValueError, match="not a number"):
        coins.play(flags)


def test_short_floats_stay_short_in_every_library():
    row = [0.1, 0.3, 0.2, None]
    for dtype in ["float32", "Float32", "float32[pyarrow]"]:
        assert_right(coins.solve(pd.DataFrame([row]).astype("float64").astype(dtype)), [row[:3]])
        assert coins.play(pd.Series(row, dtype=dtype)).winner == "draw"
    for source in [pl.Series(row, dtype=pl.Float32), pa.array(row, pa.float32())]:
        assert coins.play(source).winner == "draw"


def test_an_arrow_column_is_not_kept():
    before = pa.total_allocated_bytes()
    coins.solve(pa.chunked_array([RAGGED]))
    coins.solve(pa.array(RAGGED))
    assert pa.total_allocated_bytes() == before


def test_totals_past_int64_are_ints():
    for source in [np.full((2, 5), 2**64 - 1, np.uint64), np.full((2, 5), -(2**63)), [[1], [10**30, 1, 2]]]:
        table = coins.solve(source)
        assert {type(total) for total in table["first_total"]} == {int}
        assert_right(table, source)


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
def test_floats_are_their_shortest_decimals(dtype):
    matrix = np.random.default_rng(1).random((40, 7)).astype(dtype)
    with localcontext(prec=3):
        table = coins.solve(matrix)
    assert {type(total) for total in table["second_total"]} == {Decimal}
    assert_right(table, matrix)
    assert_right(coins.solve(list(matrix)), matrix)


def test_one_game():
    assert coins.play([3, 2, 2]) == coins.Outcome("first", 5, 2, "L", None)
    assert coins.play([]) == coins.Outcome("draw", 0, 0, "", None)
    assert coins.play([0.1, Decimal("0.3"), np.float32(0.2)]).winner == "draw"
    for source in [np.array([1, 20, 4]), pd.Series([1, 20, 4]), pl.Series([1, 20, 4]), pa.array([1, 20, 4])]:
        outcome = coins.play(source)
        assert (outcome.second_total, type(outcome.second_total)) == (20, int)


def test_the_moves_reach_the_totals():
    table = coins.solve(RAGGED, first_move=True, moves=True)
    for row, total, first_move, moves in zip(
        RAGGED, table["first_total"], table["first_move"], table["moves"], strict=True
    ):
        left = list(row)
        taken = [left.pop(0 if move == "L" else -1) for move in moves]
        assert not left and sum(taken[::2]) == total
        if row:
            best = (row[0] + reference.totals(row[1:])[1] == total, row[-1] + reference.totals(row[:-1])[1] == total)
            assert first_move == {(True, False): "L", (False, True): "R", (True, True): "both"}[best]


@pytest.mark.parametrize(
    ("source", "kind", "words"),
    [
        ([[1], [1, None, 2]], ValueError, "row 1 .* may only pad"),
        (np.array([[1.0], [np.inf]]), ValueError, "row 1 .* infinite"),
        ([[1, "x"]], ValueError, "row 0 .* not a number"),
        ([[2**126, 2**126]], ValueError, "2\\^126"),
        (pa.chunked_array([[[1]], [[2], None]]), ValueError, "row 2 .* null"),
        (["322"], TypeError, "row 0 .* str"),
        ([3, 2, 2], TypeError, "coins.play"),
        (np.arange(3), ValueError, "coins.play"),
        (pl.Series([1, 2]), TypeError, "coins.play"),
        (pl.Series([["a"]]), TypeError, "no coins"),
        (pl.DataFrame({"name": ["a"]}), TypeError, '"name"'),
        (pl.Series([[1]], dtype=pl.List(pl.Int128)), TypeError, "cast"),
        (pa.table({"coins": [[1], None]}), ValueError, "row 1 .* null"),
        (pa.table({"features": [{"size": 5, "indices": [1], "values": [4.0]}]}), ValueError, "sparse"),
        (pd.DataFrame({"id": [1]}), ValueError, "no column left"),
        (np.zeros(1, [("c0", int)]), TypeError, "pandas.DataFrame"),
        ("arrays.csv", TypeError, "coins solve"),
        (np.broadcast_to(1, (2**50, 1)), MemoryError, "allocate"),
    ],
)
def test_bad_coins_are_named(source, kind, words):
    with pytest.raises(kind, match=words):
        coins.solve(source)


def test_a_memoryview_is_read_as_its_array():
    assert np.array_equal(coins.solve(MATRIX.data)["first_total"], coins.solve(MATRIX)["first_total"])
    assert coins.play(MATRIX[0].data) == coins.play(MATRIX[0])
    with pytest.raises(ValueError, match="1 dimension"):
        coins.play(MATRIX.data)


def test_a_tensor_is_a_game_only_if_it_has_one_dimension() -> None:
    flat, square = (pa.FixedShapeTensorArray.from_numpy_ndarray(np.ones(shape, int)) for shape in [(1, 4), (1, 2, 2)])
    assert list(coins.solve(flat)["first_total"]) == [2]
    for arrays in [square, pa.chunked_array([square]), pa.table({"coins": square})]:
        with pytest.raises(ValueError, match=r"tensors of shape \[2,2\]"):
            coins.solve(arrays)


def test_the_index_of_itertuples_is_no_coin() -> None:
    frame = pd.DataFrame({"c0": [3], "c1": [2]}, index=[9])
    assert list(coins.solve(frame.itertuples(index=False))["first_total"]) == [3]
    with pytest.raises(TypeError, match="pandas' index"):
        coins.solve(frame.itertuples())


def test_totals_that_recur_in_other_places_and_widths_stay_apart():
    rows = [[15], [1.5], [0.15], [1.5], [2**70, 0.5], [Decimal("1.50")], [7, "1.5", 2], []]
    table = coins.solve(rows)
    firsts = [15, Decimal("1.5"), Decimal("0.15"), Decimal("1.5"), 2**70, Decimal("1.5"), Decimal("8.5"), 0]
    assert table["first_total"].tolist() == firsts
    assert table["second_total"].tolist() == [0, 0, 0, 0, Decimal("0.5"), 0, 2, 0]
    assert coins.solve([[0.5, 1, 0.5], [2, 3]])["first_total"].dtype == np.int64
