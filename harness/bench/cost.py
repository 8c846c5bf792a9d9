"""What clleak costs, as ratios of runs that take turns. Usage: cost.py [PART...]"""

import functools
import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Callable, Sequence

from common import (BENCH, BUILD, CLLEAK, POCL, SCRATCH, Word, call, print_table, program, run_case,
                    run_command)
from suites import ENVIRONMENT, SUITES

# One round's ratio can be off by a third, and the targets are a tenth above 1.
ROUNDS = int(os.environ.get("ROUNDS", 21))
OUT = SCRATCH / "out"
LAUNCH = "launch/read-release"
POCL_6 = f"{os.environ.get('CLLEAK_RUNTIMES', '')}/pocl-6.0/etc/OpenCL/vendors"
INTEL = f"{os.environ.get('CLLEAK_RUNTIMES', '')}/intel-2026.2/etc/OpenCL/vendors"
Measure = Callable[[], float]
Rows = list[list[str]]


def seconds(*commands: Sequence[Word]) -> float:
    shutil.rmtree(OUT, ignore_errors=True)
    OUT.mkdir()
    started = time.perf_counter()
    for command in commands:
        process = call(command, ENVIRONMENT)
        if process.returncode not in (0, 1, 4):
            raise RuntimeError(f"{command}: {process.stderr}")
    return time.perf_counter() - started


def watched(*command: Word) -> list[Word]:
    return [CLLEAK, "watch", "--out", OUT, *command]


def under_heaptrack(*command: Word) -> list[Word]:
    return ["heaptrack", "--output", OUT / "trace", *command]


def take_turns(*measures: Measure, rounds: int = ROUNDS) -> list[list[float]]:
    """A first round warms the caches, and is not counted."""
    return [list(column) for column in zip(*[[measure() for measure in measures] for _ in range(rounds + 1)][1:])]


def summary(values: Sequence[float], unit: str) -> str:
    return f"{statistics.median(values):.2f}{unit} ({min(values):.2f} to {max(values):.2f})"


def ratio(values: Sequence[float], bases: Sequence[float]) -> str:
    return summary([value / base for value, base in zip(values, bases)], "x")


def cycle_time() -> Rows:
    few, many = 5_000, 55_000

    def bare(cycles: int) -> Measure:
        return lambda: seconds([program(LAUNCH, "loop"), cycles])

    def run(cycles: int) -> Measure:
        return lambda: float(run_case(LAUNCH, ENVIRONMENT, "--cycles", cycles)["seconds"])

    def further(short: Sequence[float], long: Sequence[float]) -> list[float]:
        return [whole - start for start, whole in zip(short, long)]

    short_bare, short_run, long_bare, long_run = take_turns(bare(few), run(few), bare(many), run(many))
    return [[f"{many:,} cycles under `run` with their set-up, against the bare loop", ratio(long_run, long_bare), ""],
            [f"the last {many - few:,} of them", ratio(further(short_run, long_run), further(short_bare, long_bare)), ""]]


def under_watch(label: str, command: Sequence[Word], *flags: Word) -> Rows:
    bare, watch = take_turns(lambda: seconds(command), lambda: seconds(watched(*flags, *command)))
    # Once, as it can take a minute.
    heaptrack = seconds(under_heaptrack(*command)) / statistics.median(bare)
    return [[f"{label} under `watch`, against bare", ratio(watch, bare), f"heaptrack {heaptrack:.1f}x"]]


def per_test(name: str) -> Rows:
    command = SUITES[name]().command
    bare, watch = take_turns(lambda: seconds(command), lambda: seconds(watched("--per-test", "--", *command)), rounds=3)
    return [[f"the tests of {name} under `--per-test`, from {statistics.median(bare):.0f} s", ratio(watch, bare), ""]]


def heaptrack_with_printer(before: Sequence[Word], command: Sequence[Word]) -> float:
    recording = seconds([*before, *under_heaptrack(*command)])
    (trace,) = OUT.iterdir()
    return recording + seconds(["heaptrack_print", "--print-leaks=1", trace.rename(SCRATCH / trace.name)])


def time_to_verdict(case: str, driver: str, with_valgrind: bool) -> Rows:
    """At default settings. The peers get as many cycles, and a warm kernel cache."""
    with_driver: list[Word] = ["env", f"OCL_ICD_VENDORS={driver}"]
    command: list[Word] = [*with_driver, CLLEAK, "run", case, "--out", OUT]
    seconds(command)
    (result,) = json.loads((OUT / "results.json").read_text())["results"]
    if not any(finding.get("line") for finding in result["findings"]):
        raise RuntimeError(f"{case} got no line")
    loop: list[Word] = [program(case, "loop"), result["cycles"]]
    valgrind = [lambda: seconds([*with_driver, "valgrind", "--leak-check=full", "--show-leak-kinds=all", *loop])]
    own, *peers = take_turns(lambda: seconds(command), lambda: heaptrack_with_printer(with_driver, loop),
                             *(valgrind if with_valgrind else []), rounds=7)
    return [[f"a verdict with its line for `{case}`, at {result['cycles']:,} cycles", summary(own, " s"),
             ", ".join(f"{name} {ratio(peer, own)}" for name, peer in zip(["heaptrack", "Valgrind"], peers))]]


def under_ctest() -> Rows:
    flags = ["--icd", POCL]
    run, ctest = take_turns(
        lambda: seconds([CLLEAK, "run", *flags, "--jobs", 2, "--out", OUT]),
        lambda: seconds(["env", f"CLLEAK_ARGS={' '.join(flags)}", "ctest", "--test-dir", BUILD, "-L", "driver", "-j", 2]),
        rounds=2)
    return [["the driver tests under ctest, against `clleak run`", ratio(ctest, run), ""]]


def resident_mib(command: Sequence[Word]) -> float:
    shutil.rmtree(OUT, ignore_errors=True)
    OUT.mkdir()
    return next(int(line) for line in call(command, ENVIRONMENT).stdout.splitlines() if line.isdigit()) / 1024


def added_rss() -> Rows:
    loop: list[Word] = [program(LAUNCH, "loop"), 4000]
    bare, *tools = take_turns(lambda: resident_mib(loop), lambda: resident_mib(watched(*loop)),
                              lambda: resident_mib(under_heaptrack(*loop)), rounds=7)
    watch, heaptrack = (summary([value - base for value, base in zip(tool, bare)], " MiB") for tool in tools)
    return [["the probe's added RSS", watch, f"heaptrack {heaptrack}"]]


def added_rss_at_ten_times() -> Rows:
    def added(launches: int) -> Measure:
        loop: list[Word] = [program(LAUNCH, "loop"), launches]
        return lambda: resident_mib(watched(*loop)) - resident_mib(loop)

    usual, long = take_turns(added(5_000), added(50_000), rounds=5)
    return [["the probe's added RSS after 50,000 launches, against 5,000", ratio(long, usual), ""]]


def builds_on_intel() -> Rows:
    with_driver: list[Word] = ["env", f"OCL_ICD_VENDORS={INTEL}"]
    loop: list[Word] = [program("program/same-source", "loop"), 60]
    bare, watch = take_turns(lambda: seconds([*with_driver, *loop]), lambda: seconds([*with_driver, *watched(*loop)]),
                             rounds=5)
    return [["60 builds on Intel 2026.2 under `watch`, against bare", ratio(watch, bare), ""]]


def against_earlier_release() -> Rows:
    """EARLIER_CLLEAK names that release's program."""
    earlier = os.environ.get("EARLIER_CLLEAK")
    rows = []
    for case, driver in [("thread/short-lived", INTEL), ("program/same-source", "rusticl.icd")] if earlier else []:
        def run(clleak: Word) -> Measure:
            return lambda: seconds(["env", f"OCL_ICD_VENDORS={driver}", "RUSTICL_ENABLE=llvmpipe", "LP_CL=1",
                                    clleak, "run", case, "--out", OUT])

        now, then = take_turns(run(CLLEAK), run(str(earlier)), rounds=3)
        rows.append([f"how much sooner `{case}` has its verdict and stack than in that release", ratio(then, now), ""])
    return rows


def million_buffers() -> Rows:
    command: list[Word] = [program(LAUNCH, "large"), 0, 1_000_000, 0]
    each = (resident_mib(watched(*command)) - resident_mib(command)) * 2**20 / 1_000_000
    return [*under_watch("a million buffers", command), ["the probe's peak memory for each of them", f"{each:.0f} B", ""]]


def ten_times(label: str, small: Sequence[Word], large: Sequence[Word]) -> Rows:
    peaks: list[float] = []

    def follow(command: Sequence[Word]) -> float:
        """The kernel's figure at the end would count the workers too."""
        shutil.rmtree(OUT, ignore_errors=True)
        started = time.perf_counter()
        peaks.append(0)
        with subprocess.Popen([str(word) for word in command], env=ENVIRONMENT, stdout=subprocess.DEVNULL) as process:
            while process.poll() is None:
                _, found, rest = Path(f"/proc/{process.pid}/status").read_text().partition("VmHWM:")
                peaks[-1] = float(rest.split()[0]) if found else peaks[-1]
                time.sleep(0.005)
        return time.perf_counter() - started

    short, long = take_turns(lambda: follow(small), lambda: follow(large), rounds=3)
    return [[f"ten times {label}: time, from {statistics.median(short):.2f} s", ratio(long, short), ""],
            [f"ten times {label}: clleak's memory", ratio(peaks[3::2], peaks[2::2]), ""]]


def recorded_ten_times() -> Rows:
    short, long = (watched("--record", program(LAUNCH, "loop"), launches) for launches in (20_000, 200_000))
    sizes = []
    for command in (short, long):
        sizes.append((resident_mib(command), sum(file.stat().st_size for file in OUT.glob("runs/watch/*/calls.txt"))))
    return [*ten_times("20,000 recorded launches", short, long)[1:],
            ["the same: the program's RSS", f"{sizes[1][0] / sizes[0][0]:.2f}x", ""],
            [f"the same: the recording, from {sizes[0][1] / 2**20:.1f} MiB", f"{sizes[1][1] / sizes[0][1]:.2f}x", ""]]


def analyze_command(rows: int) -> list[Word]:
    log = SCRATCH / f"{rows}.log"
    with log.open("w") as file:
        file.write("USER PID %CPU %MEM VSZ RSS TTY STAT START TIME COMMAND\n")
        file.writelines(f"ci {100 + row % 4} 99.0 1.0 900000 {100_000 + row // 8} pts/1 Rl 16:10 0:30 ./solver\n"
                        for row in range(rows))
    return [CLLEAK, "analyze", log, "--out", OUT]


PARTS: dict[str, Callable[[], Rows]] = {
    "run": cycle_time,
    "launches": lambda: under_watch("50,000 launches", [program(LAUNCH, "loop"), 50_000]),
    "queues": lambda: under_watch("four threads of 12,000 launches", [program(LAUNCH, "launch_threads"), 4, 12_000]),
    "record": lambda: [*under_watch("the same with `--record`,", [program(LAUNCH, "loop"), 50_000], "--record"),
                       *recorded_ten_times()],
    "mappings": lambda: under_watch("the same beside 30,000 mappings", [program(LAUNCH, "large"), 30_000, 0, 50_000]),
    "buffers": million_buffers,
    "suite": lambda: under_watch("600 tests in pytest", ["/usr/bin/python3", BENCH / "programs/pytest_suite.py"]),
    "builds": lambda: under_watch("60 builds", [program("program/same-source", "loop"), 60], "--cycle-on", "clBuildProgram"),
    "intel": builds_on_intel,
    "earlier": against_earlier_release,
    "threads": lambda: under_watch("8 threads that only allocate,", [BUILD / "harness/bench/allocate", 5_000_000]),
    "verdict": lambda: time_to_verdict("usage/event-unreleased", POCL, True),
    "svm": lambda: time_to_verdict("svm/enqueue-free", POCL_6, False),
    "ctest": under_ctest,
    "rss": lambda: [*added_rss(), *added_rss_at_ten_times()],
    "cycles": lambda: ten_times("20,000 cycles", run_command(LAUNCH, OUT, "--cycles", 20_000),
                                run_command(LAUNCH, OUT, "--cycles", 200_000)),
    "rows": lambda: ten_times("1,000,000 rows of a log", analyze_command(1_000_000), analyze_command(10_000_000)),
}
# These need what `ci/bench suites` does, and run only when they are named.
NAMED_PARTS: dict[str, Callable[[], Rows]] = {name: functools.partial(per_test, name) for name in SUITES}

if __name__ == "__main__":
    parts = {**PARTS, **NAMED_PARTS}
    if not set(sys.argv[1:]) <= set(parts):
        sys.exit(f"the parts are: {' '.join(parts)}")
    print_table(["Figure", "clleak", "Peers"], (row for name in sys.argv[1:] or PARTS for row in parts[name]()))
