"""`coins.random` and `coins.grade`, against the command and the plain definitions."""

import json
from decimal import Decimal
from itertools import product

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import reference

from gigalife import GigalifeWarning, coins

GAMES = [[3, 2, 2], [1, 20, 4], [5, 5], [8, 15, 3, 7]]


@pytest.mark.parametrize(
    ("arguments", "flags"),
    [
        ({}, ""),
        ({"length": (0, 4), "values": range(-9, 10), "seed": 7}, "--length 0..4 --values -9..9 --seed 7"),
        ({"length": 5, "values": (-(2**63), 2**63 - 1)}, f"--length 5 --values {-(2**63)}..{2**63 - 1}"),
    ],
)
def test_random_arrays_are_those_of_the_command(arguments, flags):
    expected = json.loads(reference.command("coins", "random", "--arrays", "300", "--to", "json", *flags.split()))
    arrays = coins.random(300, **arguments)
    assert [row.tolist() for row in arrays] == expected
    assert coins.solve(arrays)["first_total"].tolist() == coins.solve(expected)["first_total"].tolist()


@pytest.mark.parametrize(("arrays", "length"), [(100_003, 47), (2, 2_500_001)])
def test_random_arrays_that_several_threads_make_are_those_of_the_command(arrays, length, tmp_path):
    path = tmp_path / "a.npy"
    reference.command("coins", "random", "--arrays", str(arrays), "--length", str(length), "-o", str(path))
    assert np.array_equal(coins.random(arrays, length=length), np.load(path))


def test_random_arrays_of_one_length_are_a_matrix():
    assert [coins.random(count, length=length).shape for count, length in [(1e3, 7), (0, 7), (3, 0)]] == [
        (1000, 7),
        (0, 7),
        (3, 0),
    ]
    assert coins.random(0) == []
    for bad in [{"length": (3, 2)}, {"length": -1}, {"values": range(0, 9, 2)}, {"values": (1, 2, 3)}, {"seed": 0.5}]:
        with pytest.raises(ValueError, match=next(iter(bad))):
            coins.random(1, **bad)
    with pytest.raises(MemoryError):
        coins.random(1000, length=1e17)


def is_best(game, moves):
    for move in moves:
        rest = game[1:] if move == "L" else game[:-1]
        if reference.totals(game)[1] != reference.totals(rest)[0]:
            return False
        game = rest
    return True


def test_every_sequence_of_moves_is_judged_as_the_definition_does():
    games = [game.tolist() for game in coins.random(25, length=(0, 6), values=(-1, 3))]
    cases = [(game, "".join(moves)) for game in games for moves in product("LR", repeat=len(game))]
    table = coins.grade([game for game, _ in cases], moves=[moves for _, moves in cases])
    assert list(table) == ["winner", "first_total", "second_total", "correct"]
    assert table["correct"].tolist() == [is_best(*case) for case in cases]


@pytest.mark.parametrize(
    "make", [list, iter, np.array, lambda labels: np.array(labels)[::-1].copy()[::-1], pd.Series, pl.Series, pa.array]
)
def test_labels_come_in_any_collection(make):
    table = coins.grade(
        GAMES,
        winner=make([True, False, True, False]),
        first_total=make([5, 5, 6, 22]),
        second_total=make([2.0, 20.5, 5.0, 11.0]),
        first_move=make(["L", "right", "both", "L"]),
        moves=make(["LRL", "rrr", "L", "RLLL"]),
        draw_wins=True,
    )
    assert {name: column.tolist() for name, column in table.items() if name.startswith("correct")} == {
        "correct_winner": [True, True, True, False],
        "correct_first_total": [True, True, False, True],
        "correct_second_total": [True, False, True, True],
        "correct_first_move": [True, True, True, False],
        "correct_moves": [True, True, False, True],
    }


def test_numbers_are_compared_exactly():
    games = [[0.1, 0.3, 0.2], [2**62 + 1], [2**62 + 1]]
    assert coins.grade(games, first_total=[Decimal("0.30"), 2**62 + 1, 2**62])["correct"].tolist() == [1, 1, 0]
    assert coins.grade(games[:1], first_total=np.array([0.3], np.float32))["correct"].all()
    with pytest.warns(GigalifeWarning, match="row 1 .* no label for first_total"):
        table = coins.grade(games[1:], first_total=pd.Series([2**62 + 1, None], dtype="Int64"))
    assert table["correct"].tolist() == [True, False]


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_string_names_a_column_that_holds_no_coins(make):
    frame = make({"c0": [1, 1], "c1": [2, 2], "total": [2, 1], "play": [["R", "L"], ["L", "L"]]})
    table = coins.grade(frame, first_total="total", moves="play")
    assert table["correct_first_total"].tolist() == table["correct_moves"].tolist() == [True, False]
    with pytest.raises(ValueError, match="no column 'guess' for winner"):
        coins.grade(frame, winner="guess")


def test_a_label_that_cannot_be_read_is_wrong_and_one_warning_quotes_the_first():
    labels = ["first"] * 4321 + ["Second.", None, np.nan] * 2000
    with pytest.warns(GigalifeWarning, match=r'6,000 labels .* row 4321 .* "Second\." for winner') as warned:
        table = coins.grade(np.ones((len(labels), 1)), winner=labels, threads=3)
    assert (len(warned), table["correct"].sum(), set(table["winner"])) == (1, 4321, {"first"})


def test_labels_that_do_not_fit_the_arrays_are_refused():
    with pytest.raises(ValueError, match="moves must have a label for each of the 4 arrays, and has 1"):
        coins.grade(GAMES, moves=["LLL"])
    for labels in ["first", 1, {"first"}]:
        with pytest.raises(TypeError, match="winner must have a label for each array"):
            coins.grade(GAMES, winner=labels)
    with pytest.raises(TypeError, match="at least one"):
        coins.grade(GAMES)
    assert coins.grade([], winner=np.array([], str))["correct"].tolist() == []
