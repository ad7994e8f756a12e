"""Times Python for `cargo bench --bench everything`. It answers each line of JSON on stdin with one on stdout.

| request | answer |
|---|---|
| `{}` | the names of the package's calls |
| `{"call": NAME, "scale": SCALE, "folder": PATH}` | its `seconds`, and its `floor` or its `peer`'s name and seconds |
| `{"peer": FUNCTION, "input": PATH}` | the seconds of that function of `peers.py` |
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import peers
from python_calls import calls


def best_seconds(work: Callable[[Any], object], prepare: Callable[[], object]) -> float:
    """There are three rounds at least, since the first may compile or import."""
    first_start = time.perf_counter()
    times: list[float] = []
    while len(times) < 3 or (len(times) < 50 and time.perf_counter() - first_start < 0.1):
        prepared = prepare()
        start = time.perf_counter()
        work(prepared)
        times.append(time.perf_counter() - start)
    return min(times)


def answer(request: dict[str, str]) -> object:
    if "peer" in request:
        return best_seconds(getattr(peers, request["peer"]), lambda: Path(request["input"]))
    if "call" not in request:
        return list(calls("small", Path()))
    call = calls(request["scale"], Path(request["folder"]))[request["call"]]
    seconds = best_seconds(call.work, call.prepare)
    peer = call.peer and (call.peer_name, best_seconds(call.peer, call.prepare))
    return {"seconds": seconds, "floor": call.floor, "peer": peer}


if __name__ == "__main__":
    for line in sys.stdin:
        print(json.dumps(answer(json.loads(line))), flush=True)
