"""Ctrl-C, progress, threads and forks."""

import multiprocessing
import os
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

import gigalife
from gigalife import Simulation

# No soup settles under this rule.
CHAOS = "B357/S1348"


def press_ctrl_c_soon():
    """The timer's thread gets to run only if the call has released the GIL."""
    threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()


@pytest.mark.parametrize("edges", ["torus", "infinite"])
@pytest.mark.parametrize("method", ["advance", "settle"])
def test_ctrl_c_leaves_a_simulation_usable(method, edges):
    sim = Simulation.random(200, edges=edges, rule=CHAOS)
    twin = sim.copy()
    with pytest.raises(KeyboardInterrupt):
        press_ctrl_c_soon()
        getattr(sim, method)(1e15)
    sim.advance(5)
    twin.advance(sim.generation)
    assert np.array_equal(sim.live_cells(), twin.live_cells())


def test_ctrl_c_saves_a_run_and_stops_a_sweep_and_coins():
    with pytest.raises(KeyboardInterrupt) as stop:
        press_ctrl_c_soon()
        gigalife.run(random=200, rule=CHAOS, generations=1e15, output="end.pbm", checkpoint_every="1h")
    assert "end.pbm.checkpoint" in stop.value.__notes__[0] and Path("end.pbm.checkpoint").exists()
    with pytest.raises(KeyboardInterrupt):
        press_ctrl_c_soon()
        gigalife.sweep(64, 100, rule=CHAOS, generations=1e15)
    with pytest.raises(KeyboardInterrupt):
        press_ctrl_c_soon()
        gigalife.coins.solve(np.broadcast_to(np.arange(10**5), (10**7, 10**5)))


def test_progress_comes_on_the_callers_thread_and_can_stop_the_call():
    sim = Simulation.random(200, rule=CHAOS)
    seen = []

    def watch(progress):
        assert threading.current_thread() is threading.main_thread()
        with pytest.raises(RuntimeError, match="busy"):
            sim.advance()
        seen.append(progress)
        if len(seen) == 3:
            raise LookupError

    with pytest.raises(LookupError):
        sim.advance(1e15, progress=watch)
    assert seen[0].done <= seen[2].done and (seen[2].total, seen[2].unit) == (1e15, "generations")
    assert sim.population > 0


def test_a_bar_reaches_its_end(capsys):
    gigalife.coins.solve(np.ones((5000, 3)), progress=True, threads=1)
    Simulation.random(300).advance(5000, progress=True)
    bars = capsys.readouterr().err.split("\n")
    assert "100%" in bars[0] and "arrays" in bars[0]
    assert "100%" in bars[1] and "generations" in bars[1]


def in_a_forked_child(work):
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe()
    child = context.Process(target=lambda: theirs.send(work()), daemon=True)
    child.start()
    assert ours.poll(120)
    result = ours.recv()
    child.join()
    return result


@pytest.mark.parametrize("edges", ["torus", "infinite"])
def test_a_child_goes_on_with_an_inherited_simulation(edges):
    sim = Simulation.random(1500, edges=edges, threads=2)
    sim.advance(20)

    def work():
        sim.advance(20)
        return sim.population, sim.copy().population, gigalife.coins.play([1, 2]).first_total

    assert in_a_forked_child(work) == work()


def test_a_child_keeps_out_of_its_parents_scratch():
    sim = Simulation.random(8192, 16384, memory="18M")
    sim.advance(1)
    population = sim.population

    def work():
        try:
            sim.advance(1)
        except OSError as error:
            return str(error)

    assert "forked" in in_a_forked_child(work)
    assert sim.copy().population == population


def test_ctrl_c_stops_a_call_that_waits_for_its_threads():
    sim = Simulation.random(6000, rule=CHAOS, threads=2)
    with pytest.raises(KeyboardInterrupt):
        press_ctrl_c_soon()
        sim.advance(1e15)
    assert sim.population > 0


SMALL_CALLS = """
import os, numpy as np, gigalife
os.path.exists("before-small-calls")
for side, rule in [(64, "tlife"), (256, "B36/S23"), (1024, None)]:
    gigalife.step(np.eye(side), edges="torus", rule=rule)
sim = gigalife.Simulation.random(64)
sim.advance(), sim.settle(), sim.set_cells([(1, 2)]), sim.settle(), sim.census(), sim.copy().to_numpy()
gigalife.Simulation.from_pattern("glider").advance(100)
gigalife.run(random=64, generations=10)
os.path.exists("before-a-large-call")
gigalife.step(np.eye(1024), 100)
"""


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
def test_small_calls_start_no_thread_and_read_no_limits():
    strace = ["strace", "-f", "-o", "trace", "-e", "trace=%file,%process"]
    subprocess.run([*strace, sys.executable, "-c", SMALL_CALLS], check=True)
    small, large = Path("trace").read_text().split("before-small-calls")[-1].split("before-a-large-call")
    assert not any(sign in small for sign in [" clone", '"/proc/', '"/sys/']), small
    assert " clone" in large and "/proc/self/cgroup" in large
