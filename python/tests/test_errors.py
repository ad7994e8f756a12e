"""Exceptions and warnings."""

import errno
import re
from pathlib import Path

import numpy as np
import pytest

import gigalife
from gigalife import Simulation, run, step, sweep


@pytest.mark.parametrize(
    ("call", "kind", "words"),
    [
        (lambda: step([[0, 1], [1, 2]]), ValueError, "array[1, 1] is 2"),
        (lambda: step([[0, np.nan]]), ValueError, "array[0, 1] is nan"),
        (lambda: step([[0, None]]), ValueError, "array[0, 1] is None"),
        (lambda: step([[0, 1], [1]]), ValueError, "differ in length"),
        (lambda: step([0, 1]), ValueError, "2 dimensions"),
        (lambda: step([["0"]]), TypeError, "must hold 0 and 1"),
        (lambda: step(np.ma.masked_equal([[0, 1]], 1)), ValueError, "masked"),
        (lambda: step([[1]], -1), ValueError, "generations must be at least 0"),
        (lambda: step([[1]], 1.5), ValueError, "generations must be a whole number"),
        (lambda: step([[1]], "3"), TypeError, "generations must be a whole number"),
        (lambda: step([[1]], edges="round"), ValueError, "edges must be one of"),
        (lambda: step([[1]], rule="B9"), ValueError, "B9"),
        (lambda: step([[1]], thread=2), TypeError, "unexpected keyword argument 'thread'"),
        (lambda: step([[1]], memory="lots"), ValueError, "memory: expected a size"),
        (lambda: step([[1]], memory="1M"), MemoryError, "which memory='1MiB' does not leave"),
        (lambda: step([[1]], scratch="nowhere"), OSError, "scratch='nowhere' is not a folder"),
        (lambda: Simulation(), TypeError, "from_numpy"),
        (lambda: Simulation.random(5, density=2), ValueError, "`density` must lie between"),
        (lambda: Simulation.random(5).to_numpy((3, 3, 5, 5)), ValueError, "outside"),
        (lambda: Simulation.random(5).set_cells([(5, 0)]), ValueError, "outside"),
        (lambda: Simulation.random(5).set_cells([(2**63 - 1, 0)]), ValueError, "outside"),
        (lambda: Simulation.random(5).save("board.xyz"), ValueError, "to="),
        (lambda: Simulation.random(5).record(1e18), MemoryError, "raise every"),
        (lambda: Simulation.random(10**6).to_numpy(), MemoryError, "memory="),
        (lambda: Simulation.from_cells([(0.5, 1)]), ValueError, "integers"),
        (lambda: Simulation.from_cells([(2**63 - 1, 0)]), ValueError, "limit"),
        (lambda: Simulation.from_pattern("glider", edges="torus"), ValueError, "edges='torus' needs size=(W, H)"),
        (lambda: Simulation.from_pattern("glider", rule="Life:T0,9").settle(), ValueError, "not supported on a tube"),
        (lambda: Simulation.open("missing.pbm"), FileNotFoundError, "missing.pbm"),
        (lambda: run(), ValueError, "one of input, random, pattern and soup"),
        (lambda: run(np.zeros((2, 2))), TypeError, "use step"),
        (lambda: run(random=5, resume=True), ValueError, "they need `output` with a file, or in_place=True"),
        (lambda: run(random=5, stats_every=2), ValueError, "stats_every needs stats"),
        (lambda: run(random=5, output="no/a.pbm"), FileNotFoundError, "no/a.pbm"),
        (lambda: sweep(8, 3), ValueError, "needs `generations` or until_settled=True"),
        (lambda: sweep((8, 16, 32), 3), ValueError, "(width, height)"),
    ],
)
def test_a_failure_is_of_the_fitting_kind_and_names_the_argument(call, kind, words):
    with pytest.raises(kind) as failure:
        call()
    assert words in str(failure.value) and "--" not in str(failure.value)


def test_too_little_disk_is_an_os_error():
    with pytest.raises(OSError) as failure:
        run(random=(10**6, 10**11), output="huge.pbm")
    assert failure.value.errno == errno.ENOSPC


def test_a_warning_blames_the_callers_line():
    with pytest.warns(gigalife.GigalifeWarning, match="edges='torus'") as caught:
        Simulation.random(5).save("board.npy")
    assert caught[0].filename == __file__


def test_the_users_words_stay_as_they_are():
    for name in ["--size.pbm", "a--size", "my -o.pbm", "--sizes"]:
        with pytest.raises(FileNotFoundError, match=re.escape(name)):
            Simulation.open(Path(name))
    with pytest.raises(ValueError, match="--size 3x3"):
        step([[1]], rule="a --size 3x3")


def test_advice_names_only_what_the_call_has():
    tube = {"pattern": "glider", "rule": "Life:T0,9"}
    with pytest.raises(ValueError, match=r"^until_settled=True is not .*; use until_stable=True with `generations`$"):
        run(**tube, until_settled=True)
    with pytest.raises(ValueError, match=r"^settling is not supported on a tube$"):
        Simulation.from_pattern(**tube).settle()
    with pytest.raises(ValueError, match=r"^the array is a 1x1 board, not 9x9; .* add at=\(x, y\)$"):
        Simulation.from_numpy([[1]], rule="Life:T9,9")
    with pytest.raises(ValueError, match=r"^the array is a 1x1 board, not 9x9$"):
        step([[1]], rule="Life:T9,9")
    with pytest.raises(ValueError, match=r"^until_stable=True does not go with in_place=True$"):
        run("a.pbm", until_stable=True, in_place=True)


def test_a_census_advises_nothing_that_only_the_command_has():
    with pytest.warns(gigalife.GigalifeWarning, match=r"settle\(\)") as caught:
        Simulation.random(64).census()
    assert not re.search("gigalife census|max.period", str(caught[0].message))


def test_an_os_error_gives_its_number_once():
    with pytest.raises(FileNotFoundError) as failure:
        Simulation.open("missing.pbm")
    assert str(failure.value) == "[Errno 2] cannot open missing.pbm: No such file or directory"
