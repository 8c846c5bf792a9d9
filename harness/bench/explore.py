"""Scores `clleak explore`. Usage: explore.py planted [SEED...] | repeats RUNTIME... | against EARLIER_CLLEAK"""

import json
import os
import random
import re
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Sequence

from common import CLLEAK, FAULTY, SCRATCH, SOURCE, Result, call, environment_for, print_table

PLANTED = 20
REPEATS = 5
ROUNDS = int(os.environ.get("ROUNDS", 3))
# The specification does not say what becomes of these when they are cancelled.
NEVER_CANCELLED = ("clEnqueueMapBuffer", "clEnqueueMapImage", "clEnqueueUnmapMemObject", "clEnqueueSVMMap")


def explore(driver: str, program: Path = CLLEAK, /, **variables: str) -> list[Result]:
    folder = Path(tempfile.mkdtemp(dir=SCRATCH))
    call([program, "explore", "--no-known", "--out", folder], environment_for(driver, variables))
    results: list[Result] = json.loads((folder / "results.json").read_text())["results"]
    return results


def findings(results: Sequence[Result]) -> dict[str, Result]:
    return {result["case"]: result for result in results if result["verdict"] not in ("pass", "skip")}


def choose_faults(seed: int) -> dict[str, str]:
    generator = random.Random(seed)
    functions = re.findall(r"X\((cl\w+)\)", (SOURCE / "harness/tests/faulty_driver/calls.c").read_text())
    # Builds leak in PoCL itself, which would stand in for the planted leak.
    functions.remove("clBuildProgram")
    faults = {}
    for function in generator.sample(functions, PLANTED):
        outcomes = ["completes", "refused"]
        outcomes += ["waits"] if function.startswith("clEnqueue") else []
        outcomes += ["cancelled"] if function.startswith("clEnqueue") and function not in NEVER_CANCELLED else []
        faults[function] = generator.choice(outcomes)
    return faults


def planted(seeds: Sequence[str]) -> None:
    """PoCL, which is under the faulty driver, has leaks and crashes of its own. Those are not counted as others."""
    own = findings(explore(FAULTY))
    own_sequences = {name for result in own.values() for name in result["sequences"]}
    rows = []
    for seed in seeds or ["1"]:
        faults = choose_faults(int(seed))
        found, others = set(), []
        for name, result in findings(explore(FAULTY, CLLEAK_FAULTY_CALLS=" ".join(map(":".join, faults.items())))).items():
            named = set(re.findall(r"faulty_(cl\w+)", json.dumps([finding["stack"][:1] for finding in result["findings"]
                                                                  if "stack" in finding])))
            found |= named if result.get("cause") == "driver" else set()
            others += [name] if not named and name not in own_sequences else []
        missed = [f"{function} {outcome}" for function, outcome in faults.items() if function not in found]
        rows.append([seed, f"{len(found)} of {PLANTED}", ", ".join(missed), ", ".join(others) or "none"])
    print_table(["Seed", "Found", "Missed", "Other findings"], rows)


def repeats(runtimes: Sequence[str]) -> None:
    rows = []
    for runtime in runtimes:
        seconds, found, coverage = [], [], ""
        for _ in range(REPEATS):
            started = time.perf_counter()
            results = explore(f"{os.environ['CLLEAK_RUNTIMES']}/{runtime}/etc/OpenCL/vendors")
            seconds.append(time.perf_counter() - started)
            found.append({f"{result['verdict']} {name}" for name, result in findings(results).items()})
            coverage = "; ".join(results[0]["coverage"][:2])
        always, ever = set.intersection(*found), set.union(*found)
        rows.append([runtime, f"{statistics.median(seconds):.0f} s ({min(seconds):.0f} to {max(seconds):.0f})", coverage,
                     str(len(always)), ", ".join(sorted(ever - always)) or "none"])
    print_table(["Runtime", "Time", "Last run", f"Findings in all {REPEATS} runs", "Only in some"], rows)


def against(earlier: Sequence[str]) -> None:
    """The two programs take turns on PoCL 7.1."""
    def seconds_of(program: Path) -> float:
        started = time.perf_counter()
        explore(f"{os.environ['CLLEAK_RUNTIMES']}/pocl-7.1/etc/OpenCL/vendors", program)
        return time.perf_counter() - started

    rounds = [(seconds_of(Path(earlier[0]).resolve()), seconds_of(CLLEAK)) for _ in range(ROUNDS)]
    print_table(["Earlier", "This build", "Ratio"],
                [[f"{before:.0f} s", f"{now:.0f} s", f"{now / before:.2f}x"] for before, now in rounds])


if __name__ == "__main__":
    if sys.argv[1:2] not in (["planted"], ["repeats"], ["against"]) or sys.argv[1:] == ["against"]:
        sys.exit(__doc__)
    {"planted": planted, "repeats": repeats, "against": against}[sys.argv[1]](sys.argv[2:])
