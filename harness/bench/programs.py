"""Scores `clleak watch` on other people's programs and libraries, clean and with planted mistakes."""

import argparse
import functools
import json
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Callable, Optional, Sequence

from common import BENCH, BUILD, CLLEAK, FAULTY, POCL, SCRATCH, Result, Word, call, environment_for, print_table

SOURCES = BENCH / "programs"
JNA = "/usr/share/java/jna.jar"
LONG_RUN = 10
# A long run leaks if the floor of its heap or its RSS rises by so much into both its eighth and its ninth tenth.
LEAST_RISES = (64 * 1024, 2 * 1024 * 1024)
NO_RELEASE, DRIVER = "no release", "driver"


@dataclass
class Program:
    name: str
    passes: int
    command: Callable[[int], list[Word]]
    source: str = ""
    mistakes: dict[str, str] = field(default_factory=dict)  # with the cause of each


@functools.lru_cache(maxsize=None)
def compiled(source: str, *libraries: str) -> Path:
    path = SCRATCH / Path(source).stem
    subprocess.run(["c++", "-g", "-O1", "-w", "-pthread", SOURCES / source, *libraries, "-lOpenCL", "-o", path], check=True)
    return path


def native(name: str, passes: int, source: str, libraries: Sequence[str], **mistakes: str) -> Program:
    return Program(name, passes, lambda count: [compiled(source, *libraries), count], source, mistakes)


def script(name: str, passes: int, source: str, start: Sequence[Word] = ("/usr/bin/python3",), **mistakes: str) -> Program:
    return Program(name, passes, lambda count: [*start, SOURCES / source, count], source, mistakes)


def ffmpeg(frames: int) -> list[Word]:
    filters = "format=yuv420p,hwupload,unsharp_opencl,sobel_opencl,hwdownload,format=yuv420p"
    return ["ffmpeg", "-nostdin", "-v", "error", "-init_hw_device", "opencl=cl:0.0", "-filter_hw_device", "cl",
            "-f", "lavfi", "-i", "testsrc=size=96x64", "-vf", filters, "-frames:v", frames, "-f", "null", "-"]


def hashcat(seconds: int) -> list[Word]:
    """It ends with status 4 when its time is up."""
    return ["sh", "-c", 'hashcat "$@"; [ $? = 4 ]', "sh", "--force", "--quiet", "--potfile-disable", "--restore-disable",
            "--session", Path(tempfile.mkdtemp(dir=SCRATCH)).name, "-D1", "-m0", "-a3", "-w1", "--runtime", seconds,
            "0" * 32, "?a" * 9]


PROGRAMS = [
    Program("ffmpeg", 1500, ffmpeg, mistakes={NO_RELEASE: "usage"}),
    Program("hashcat", 8, hashcat),
    Program("clFFT-client", 20000, lambda count: ["clFFT-client", "--cpu", "-x", 256, "-p", count],
            mistakes={NO_RELEASE: "usage"}),
    native("CLBlast", 4000, "clblast.cpp", ["-lclblast"], event="usage", result="usage"),
    native("clFFT", 4000, "clfft.cpp", ["-lclFFT"], plan="usage"),
    native("Boost.Compute", 4000, "boost_compute.cpp", [], vector="usage", wait_list="usage"),
    native("ViennaCL", 10000, "viennacl.cpp", [], history="usage", copy="host"),
    native("Khronos' C++ bindings", 4000, "khronos_bindings.cpp", [], wrapped="usage", map="usage"),
    script("OpenCV", 2000, "opencv_edges.py", thumbnails="usage", results="host"),
    script("PyOpenCL", 2000, "pyopencl_arrays.py", late="usage", events="usage"),
    script("silx", 3000, "silx_filter.py", outputs="usage"),
    script("pygpu", 4000, "pygpu_sums.py", cache="host"),
    script("OpenMM", 1500, "openmm_argon.py", [Path(os.environ.get("CLLEAK_RUNTIMES", "")) / "openmm/bin/python"],
           states="host"),
    script("Open MPI", 3000, "mpi_halo.py",
           ["mpirun", "--allow-run-as-root", "--oversubscribe", "-n", 2, "/usr/bin/python3"], one_rank="usage"),
    script("JNA", 100000, "Launches.java", ["java", "-Xmx64m", "-cp", JNA], event="usage"),
]

# These played no part in choosing the rules, and are scored apart.
UNSEEN = [
    Program("clpeak", 1, lambda count: ["clpeak", "--kernel-latency"]),
    script("erlang-cl", 4000, "launches.escript", ["escript"]),
    native("VkFFT", 4000, "vkfft.cpp", [], skipped="host"),
    script("gpyfft", 3000, "gpyfft_spectra.py", spectra="host"),
    script("pyFAI", 1500, "pyfai_rings.py", medians="usage"),
    script("Compyle", 2000, "compyle_steps.py", snapshots="usage"),
]


@dataclass
class Scenario:
    program: Program
    mistake: str
    driver: str

    @property
    def cause(self) -> Optional[str]:
        return DRIVER if self.mistake == DRIVER else self.program.mistakes.get(self.mistake)

    @property
    def has_source(self) -> bool:
        return self.mistake not in ("", NO_RELEASE, DRIVER)

    def run(self, before: Sequence[Word], passes: int, *preloaded: str, **variables: str) -> None:
        libraries = [*preloaded, *([f"{BUILD}/harness/bench/no_release.so"] if self.mistake == NO_RELEASE else [])]
        variables.update(LD_PRELOAD=":".join(libraries), PYOPENCL_CTX="0",
                         OPENCV_OPENCL_DEVICE=":CPU:", XDG_DATA_HOME=str(SCRATCH), CLLEAK_FAULTS="heap size=100")
        command = [*before, *self.program.command(passes), *([self.mistake] if self.has_source else [])]
        process = call(command, environment_for(FAULTY if self.mistake == DRIVER else self.driver, variables))
        if process.returncode not in ((0, 1, 4) if before else (0,)):
            raise RuntimeError(f"{command}: {process.stdout}{process.stderr}")
        self.report = process.stderr

    def watch(self) -> Result:
        """Of several processes, the one with the worst verdict."""
        folder = Path(tempfile.mkdtemp(dir=SCRATCH))
        self.run([CLLEAK, "watch", "--no-known", "--out", folder, "--"], self.program.passes)
        results: list[Result] = json.loads((folder / "results.json").read_text())["results"]
        return max(results, key=lambda result: ["pass", "inconclusive", "leak"].index(result["verdict"]))

    def leaks_in_a_long_run(self) -> bool:
        folder = tempfile.mkdtemp(dir=SCRATCH)
        self.run([], LONG_RUN * self.program.passes, f"{BUILD}/harness/bench/memory_log.so", MEMORY_LOG_FOLDER=folder)
        return any(log_grows(log) for log in Path(folder).iterdir())

    def under_leak_sanitizer(self) -> str:
        """Any report counts, whichever block it names. It is preloaded, so the programs are the same."""
        folder = Path(tempfile.mkdtemp(dir=SCRATCH))
        try:
            self.run([], self.program.passes, "liblsan.so.0", LSAN_OPTIONS=f"exitcode=0:log_path={folder}/log")
        except RuntimeError:
            return "fails"
        logs = [log.read_text(errors="replace") for log in folder.iterdir()]
        return "leak" if any("detected memory leaks" in log for log in logs) else "pass"

    def names_the_place(self, result: Result) -> bool:
        if self.mistake == DRIVER:
            return any(each.get("library") == "libfaulty.so" for each in result["findings"])
        if self.mistake == NO_RELEASE:
            return any(each.get("missing_call") == "clReleaseEvent" and each.get("stack") for each in result["findings"])
        lines = (SOURCES / self.program.source).read_text().splitlines()
        number = next(number for number, line in enumerate(lines, 1) if re.search(f"(#|//) {self.mistake}$", line))
        return f"{SOURCES / self.program.source}:{number}" in [each.get("line") for each in result["findings"]]


def log_grows(log: Path) -> bool:
    """The last tenth may be a clean-up."""
    rows = [[int(word) for word in line.split()] for line in log.read_text().splitlines()]
    length = len(rows) // 10
    for column, least in enumerate(LEAST_RISES):
        floors = [min(row[column] for row in rows[tenth * length:(tenth + 1) * length]) for tenth in (6, 7, 8) if length > 2]
        if floors and min(floors[1] - floors[0], floors[2] - floors[1]) > least:
            return True
    return False


def share(answers: Sequence[bool]) -> str:
    return f"{sum(answers)} of {len(answers)}"


def score(scenarios: Sequence[Scenario], has_long_runs: bool) -> None:
    verdicts, decided, causes, sanitizer_verdicts = [], [], [], []
    lines: list[bool] = []
    places: list[bool] = []
    rows = []
    # The first run of each program fills the driver's cache of compiled kernels, as a user's first would.
    results = [scenario.watch() for scenario in scenarios]
    reports = [scenario.report for scenario in scenarios]
    truths = [bool(scenario.cause) for scenario in scenarios]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        sanitized = list(pool.map(Scenario.under_leak_sanitizer, scenarios))
        if has_long_runs:
            truths = list(pool.map(lambda scenario: bool(scenario.cause) or scenario.leaks_in_a_long_run(), scenarios))
    for scenario, result, report, sanitizer, leaks in zip(scenarios, results, reports, sanitized, truths):
        checks = [result["verdict"] == ("leak" if leaks else "pass")]
        decided.append(result["verdict"] != "inconclusive")
        verdicts.append(decided[-1] and not checks[0])
        sanitizer_verdicts.append(sanitizer == ("pass" if leaks else "leak"))
        if scenario.cause:
            causes.append(scenario.cause in [each["cause"] for each in result.get("causes", [])])
            checks += [causes[-1], result["verdict"] == "leak" and scenario.names_the_place(result)]
            (lines if scenario.has_source else places).append(checks[-1])
        states = sorted({each["state"] for each in result["findings"] if "state" in each})
        rows.append([scenario.program.name, scenario.mistake, "leaks" if leaks else "flat", result["verdict"],
                     " and ".join(each["cause"] for each in result.get("causes", [])), " and ".join(states),
                     ("yes" if checks[-1] else "no") if scenario.cause else "", sanitizer])
        if not all(checks) or ("lost" in states and not scenario.cause):
            print(f"{scenario.program.name} {scenario.mistake}\n{report}", file=sys.stderr)
    print_table(["Program", "Planted", "Truth", "Verdict", "Causes", "State", "Place named", "LeakSanitizer"], rows)
    print_table(["Wrong verdicts", "Decided", "The planted cause", "The planted line", "Without source, the place",
                 "LeakSanitizer's wrong verdicts"],
                [[share(answers) for answers in (verdicts, decided, causes, lines, places, sanitizer_verdicts)]])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only these programs")
    parser.add_argument("--icd", default=POCL, help="the driver, as for OCL_ICD_VENDORS")
    parser.add_argument("--no-long-runs", action="store_true", help="presume that only the planted mistakes leak")
    options = parser.parse_args()
    names = [program.name for program in PROGRAMS + UNSEEN]
    if not set(options.names) <= set(names):
        parser.error(f"the programs are: {', '.join(names)}")
    for programs in (PROGRAMS, UNSEEN):
        scenarios = [Scenario(program, mistake, options.icd)
                     for program in programs if program.name in (options.names or names)
                     for mistake in ["", *program.mistakes, *([DRIVER] if options.icd == POCL else [])]]
        if scenarios:
            score(scenarios, not options.no_long_runs)


if __name__ == "__main__":
    main()
