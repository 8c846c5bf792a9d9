"""Takes leaking programs from `watch --record` through `bundle` to a reproducer. Usage: reduction.py [NAME...]"""

import os
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Optional

from common import BENCH, BUILD, CLLEAK, FAULTY, POCL, SCRATCH, SOURCE, Word, call, environment_for, print_table
from programs import PROGRAMS

RUNTIMES = os.environ.get("CLLEAK_RUNTIMES", "")


def environment_of(runtime: str) -> dict[str, str]:
    drivers = {"pocl-3.1": POCL, "faulty": FAULTY, "rusticl-22.3": "libRusticlOpenCL.so.1"}
    return environment_for(drivers.get(runtime, f"{RUNTIMES}/{runtime}/etc/OpenCL/vendors"), {
        "RUSTICL_ENABLE": "llvmpipe", "LP_CL": "1", "CLLEAK_FAULTS": "heap size=100", "OPENCV_OPENCL_DEVICE": ":CPU:"})


@dataclass
class Scenario:
    name: str
    command: Callable[[], list[Word]]
    leaks_on: str
    clean_on: Optional[str]


def buried(case: str, passes: int, leaks_on: str, clean_on: Optional[str]) -> Scenario:
    def command() -> list[Word]:
        path = SCRATCH / case.replace("/", "-")
        subprocess.run(["cc", "-g", "-O1", "-pthread", f'-DBURIED_CASE="{SOURCE}/cases/{case}.c"', "-I", BUILD / "include",
                        "-I", BUILD / "share/clleak/kernels", BENCH / "buried.c", BENCH / "bare.c", "-lOpenCL", "-o", path],
                       check=True)
        return [path, passes]
    return Scenario(case, command, leaks_on, clean_on)


def with_planted_leak(name: str) -> Scenario:
    (program,) = (program for program in PROGRAMS if program.name == name)
    return Scenario(name, lambda: program.command(program.passes), "faulty", "pocl-3.1")


SCENARIOS = [
    buried("image/over-buffer", 3000, "pocl-6.0", "pocl-7.1"),
    buried("svm/enqueue-free", 3000, "pocl-6.0", "pocl-7.1"),
    buried("event/chain", 3000, "rusticl-22.3", "pocl-3.1"),
    buried("thread/short-lived", 3000, "intel-2026.2", "pocl-3.1"),
    buried("program/same-source", 1500, "rusticl-22.3", None),
    buried("program/same-source", 1500, "pocl-7.1", None),
    buried("program/new-source-launch", 2400, "pocl-3.1", None),
    buried("event/cancelled-callback", 3000, "pocl-7.1", "pocl-6.0"),
    buried("usm/migrate", 3000, "pocl-7.1", "intel-2026.2"),
    buried("usm/launch-free", 3000, "pocl-6.0", "pocl-7.1"),
    buried("command-buffer/record-release", 3000, "intel-2026.2", "pocl-7.1"),
    buried("error/bad-wait-list", 3000, "intel-2026.2", "pocl-7.1"),
    *map(with_planted_leak, ["ffmpeg", "OpenCV", "CLBlast"]),
]


def reduce(scenario: Scenario) -> list[str]:
    folder = Path(tempfile.mkdtemp(dir=SCRATCH))
    environment = environment_of(scenario.leaks_on)
    watch = call([CLLEAK, "watch", "--record", "--no-known", "--out", folder / "run", "--", *scenario.command()],
                 environment)
    started = time.perf_counter()
    bundle = call([CLLEAK, "bundle", folder / "run", "-o", folder / "out.tar.gz"], environment)
    seconds = time.perf_counter() - started
    sizes = re.search(r"loop of ([\d,]+) calls was reduced to (\d+)", bundle.stdout)
    if not sizes:
        print(watch.stderr, bundle.stdout, bundle.stderr, file=sys.stderr)
        return [scenario.name, scenario.leaks_on, "not reduced", f"{seconds:.0f} s", "", ""]
    subprocess.run(["tar", "xzf", "out.tar.gz", "--strip-components=1"], cwd=folder, check=True)
    subprocess.run(["cc", "repro.c", "-o", "repro", "-lOpenCL", "-pthread"], cwd=folder, check=True)
    statuses = [f"{call([folder / 'repro'], environment_of(runtime)).returncode} on {runtime}"
                for runtime in (scenario.leaks_on, scenario.clean_on) if runtime]
    return [scenario.name, scenario.leaks_on, f"{sizes[1]} to {sizes[2]}", f"{seconds:.0f} s",
            str(len((folder / "repro.c").read_text().splitlines())), ", ".join(statuses)]


if __name__ == "__main__":
    print_table(["Program", "Runtime", "Calls a cycle", "`bundle` takes", "Lines of `repro.c`", "Its exit status"],
                (reduce(scenario) for scenario in SCENARIOS if scenario.name in sys.argv[1:] or not sys.argv[1:]))
