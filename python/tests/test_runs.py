"""`run` and `sweep`, against the command."""

import io
import json
from datetime import timedelta
from pathlib import Path

import pandas as pd
import polars as pl
import pytest
import reference

import gigalife


@pytest.mark.parametrize(
    ("flags", "arguments"),
    [
        ("--random 70x50 --seed 2 -g 9", dict(random=(70, 50), seed=2, generations=9)),
        ("--random 20 --density 0.3 --until-stable", dict(random=20, density=0.3, until_stable=True)),
        ("--random 9x9 --until-stable -g 2", dict(random="9x9", until_stable=True, generations=2)),
        ("--pattern r-pentomino --until-settled", dict(pattern="r-pentomino", until_settled=True)),
        ("--pattern acorn --size 40 --at 3,4 --until 30", dict(pattern="acorn", size=40, at=(3, 4), until=30)),
        ("--pattern o! --edges torus --size 5", dict(pattern="o!", edges="torus", size=5)),
    ],
)
def test_the_summary_and_files_are_the_commands(flags, arguments):
    files = "-o theirs.rle --stats theirs.csv --frames theirs.gif --frames-every 500 --max-side 30"
    theirs = json.loads(reference.command("run", "--json", *flags.split(), *files.split()))
    ours = gigalife.run(**arguments, output="ours.rle", stats=True, frames="ours.gif", frames_every=500, max_side=30)
    pd.testing.assert_frame_equal(pd.DataFrame(ours.pop("stats")), pd.read_csv("theirs.csv"), rtol=1e-12)
    assert ours.keys() == theirs.keys()
    for key in ours.keys() - {"seconds", "cell_updates_per_second", "algorithm", "threads", "depth"}:
        assert ours[key] == theirs[key], key
    for ending in ["rle", "gif"]:
        assert Path(f"ours.{ending}").read_bytes() == Path(f"theirs.{ending}").read_bytes()


def test_a_time_limit_saves_the_run():
    endless = dict(random=300, rule="B357/S1348", output="end.pbm", resume=True)
    with pytest.raises(TimeoutError, match="end.pbm.checkpoint"):
        gigalife.run(**endless, until=1e15, time_limit=timedelta(seconds=2))
    saved = gigalife.Simulation.open("end.pbm.checkpoint")
    saved.advance(3)
    assert gigalife.run(**endless, until=saved.generation)["population"] == saved.population


def test_a_sweep_is_the_commands():
    flags = "--random 8,12x9 --seeds 5 --seed 3 --density 0.2,0.5 --rule Life --rule B36/S23 --until-settled -g 20"
    theirs = pd.read_csv(io.StringIO(reference.command("sweep", *flags.split())))
    rules = ["Life", "B36/S23"]
    with pytest.warns(gigalife.GigalifeWarning, match="met their limit"):
        table = gigalife.sweep(
            [8, (12, 9)], 5, seed=3, density=[0.2, 0.5], rule=rules, until_settled=True, generations=20
        )
    assert theirs["period"].hasnans
    pd.testing.assert_frame_equal(pd.DataFrame(table), theirs)
    assert pl.DataFrame(table)["rule"].to_list() == theirs["rule"].to_list()


def test_a_resumed_sweep_returns_all_rows():
    arguments = dict(random=16, seeds=30, generations=50, output="runs.csv", census="ash.csv")
    with pytest.warns(gigalife.GigalifeWarning, match="unsettled|repeat"):
        whole = pd.DataFrame(gigalife.sweep(**arguments))
    Path("runs.csv").write_text("".join(Path("runs.csv").read_text().splitlines(keepends=True)[:11]))
    with pytest.warns(gigalife.GigalifeWarning):
        pd.testing.assert_frame_equal(pd.DataFrame(gigalife.sweep(**arguments, resume=True)), whole)


def test_the_level_of_compression_is_the_commands():
    reference.command("run", "--random", "300", "-g", "50", "-o", "theirs.rle.gz", "--level", "9")
    gigalife.run(random=300, generations=50, output="ours.rle.gz", level=9)
    sim = gigalife.Simulation.open("ours.rle.gz")
    sim.save("saved.rle.gz", level=9)
    sim.save("usual.rle.gz")
    theirs, ours, saved, usual = (Path(f"{name}.rle.gz").read_bytes() for name in ["theirs", "ours", "saved", "usual"])
    assert theirs == ours == saved and len(usual) > len(ours)
    with pytest.raises(ValueError, match="level=10 does not suit"):
        sim.save("a.rle.gz", level=10)
