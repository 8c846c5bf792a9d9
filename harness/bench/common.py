"""What the benchmarks share: the build, a scratch folder, and cases as stand-alone programs."""

import atexit
import functools
import itertools
import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any, Iterable, Mapping, Sequence, Union

BENCH = Path(__file__).resolve().parent
SOURCE = BENCH.parents[1]
BUILD = Path(os.environ.get("CLLEAK_BUILD", SOURCE / "build"))
CLLEAK = BUILD / "bin/clleak"
FAULTY = str(BUILD / "harness/tests/libfaulty.so")
POCL = "libpocl.so.2"
WORKLOAD = str(BUILD / "harness/bench/workload.so")
SCRATCH = Path(tempfile.mkdtemp(prefix="clleak-bench-"))
atexit.register(shutil.rmtree, SCRATCH, ignore_errors=True)

Word = Union[str, int, Path]
Result = dict[str, Any]


def environment_for(driver: str, variables: Mapping[str, str]) -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("OCL_ICD_", "OPENCL_"))}
    return {**inherited, "OCL_ICD_VENDORS": driver, "POCL_CACHE_DIR": str(SCRATCH / "cache"),
            "XDG_CACHE_HOME": str(SCRATCH / "cache"), **variables}


def call(command: Sequence[Word], environment: Mapping[str, str]) -> "subprocess.CompletedProcess[str]":
    return subprocess.run([str(word) for word in command], env=environment, cwd=SCRATCH, capture_output=True, text=True,
                          errors="replace", check=False)


def run_command(case: str, folder: Path, *flags: Word) -> list[Word]:
    """With the same warm kernel cache as the peers have."""
    return [CLLEAK, "run", case, "--no-known", "--out", folder, "--env", f"POCL_CACHE_DIR={SCRATCH / 'cache'}", *flags]


def run_case(case: str, environment: Mapping[str, str], *flags: Word) -> Result:
    with tempfile.TemporaryDirectory(dir=SCRATCH) as folder:
        process = call(run_command(case, Path(folder), *flags), environment)
        if process.returncode == 2:
            raise RuntimeError(process.stderr)
        result: Result = json.loads(Path(folder, "results.json").read_text())["results"][0]
    return result


@functools.lru_cache(maxsize=None)
def program(case: str, main: str, *flags: str) -> Path:
    faults = SOURCE / "harness/tests/faulty_driver"
    sources = [BENCH / "workload.c", faults / "faults.c", faults / "card.c"] if case == WORKLOAD \
        else [SOURCE / f"cases/{case}.c"]
    path = Path(tempfile.mkdtemp(dir=SCRATCH), main)
    subprocess.run([os.environ.get("CC", "cc"), "-O2", "-g", "-D_GNU_SOURCE", "-pthread", *flags,
                    "-I", BUILD / "include", "-I", BUILD / "share/clleak/kernels",
                    *sources, BENCH / "bare.c", BENCH / f"{main}.c", "-lOpenCL", "-o", path], check=True)
    return path


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print()
    for row in itertools.chain([header, ["---"] * len(header)], rows):
        print(f"| {' | '.join(row)} |", flush=True)
