"""The soup search."""

import csv
from pathlib import Path

import pytest

import gigalife


def test_the_table_is_the_file_and_the_sum_of_the_soups():
    table = gigalife.search(8, root="mine", first=3, symmetry="C2_4", output="a.csv")
    rows = list(csv.DictReader(Path("a.csv").read_text().splitlines()))
    assert list(table) == list(rows[0])
    assert table.counted_soups == 8
    assert [" ".join(map(str, soups)) for soups in table["soups"]] == [row["soups"] for row in rows]
    counts = dict.fromkeys(table["apgcode"], 0)
    for number in range(3, 11):
        sim = gigalife.Simulation.from_soup(f"mine:{number}", symmetry="C2_4")
        sim.settle()
        objects = sim.objects()
        for code, count in zip(objects["apgcode"], objects["count"], strict=True):
            counts[code] += count
    assert list(counts.values()) == table["count"].tolist()
    assert gigalife.run(soup="mine:10", symmetry="C2_4", until_settled=True)["population"] == sim.population


def test_patterns_that_leave_nothing_give_an_empty_table():
    Path("a.rle").write_text("o!\n2o!\n")
    table = gigalife.search(patterns="a.rle")
    assert table.counted_soups == 2
    assert all(len(column) == 0 for column in table.values())


def test_a_time_limit_ends_it_or_saves_it():
    assert gigalife.search(time_limit=0).counted_soups == 0
    with pytest.raises(TimeoutError):
        gigalife.search(1e12, time_limit="50ms", output="a.csv")


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (gigalife.search, "needs `soups`, `time_limit` or `patterns`"),
        (lambda: gigalife.search(1, symmetry="C3"), "symmetry must be one of"),
        (lambda: gigalife.search(1, resume=True), "needs `output` with a file"),
        (lambda: gigalife.search(root="a", patterns="b"), "not both"),
        (lambda: gigalife.Simulation.from_soup("17"), "a root and a number"),
        (lambda: gigalife.run(pattern="o", symmetry="C1"), "symmetry needs soup"),
    ],
)
def test_errors_name_the_arguments(call, words):
    with pytest.raises(ValueError, match=words):
        call()
