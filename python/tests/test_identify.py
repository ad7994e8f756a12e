"""`identify`."""

import numpy as np
import pytest

import gigalife


def test_a_pattern_is_the_same_however_it_is_given(tmp_path):
    glider = gigalife.identify("glider")
    assert (glider["kind"], glider["period"], glider["speed"]) == ("spaceship", 4, "c/4 diagonal")
    path = tmp_path / "glider.rle"
    gigalife.run(pattern="glider", generations=0, output=path)
    sim = gigalife.Simulation.open(path)
    for same in [path, str(path), sim, np.asarray(sim), np.asarray(sim).tolist(), "xq4_153"]:
        assert gigalife.identify(same) == glider


def test_the_rule_and_the_longest_period_count():
    assert gigalife.identify("2o!", rule="B2/S")["kind"] != gigalife.identify("2o!")["kind"] == "dies"
    assert gigalife.identify("pentadecathlon", max_period=14)["kind"] == "unknown"
    with pytest.raises(ValueError, match="max_period"):
        gigalife.identify("glider", max_period=0)
