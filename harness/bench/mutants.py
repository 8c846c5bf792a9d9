"""Measures the gate by mutation: would it turn red if the driver forgot one of its calls of free or delete?"""

import argparse
import bisect
import collections
import functools
import json
import os
import random
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Iterable, NamedTuple, Sequence

from common import BUILD, CLLEAK, SCRATCH, Word, call, print_table

SHIM = BUILD / "harness/bench/dropped_free.so"
CALL_OF_FREE = re.compile(r"\t(?:call|bl)\s.*<(free|_Zd[la]Pv\w*|\w*__rust_dealloc)[@>]")
# PoCL's functions for tensors, and for built-in kernels and their attributes, which OpenCL does not specify.
OUT_OF_SCOPE = re.compile(r"tensor|builtin|built_in|dbk|onnx|jpeg|_attrs$", re.I)
# The rows that compile a new source in each cycle, which are the slowest by far.
OF_NEW_SOURCE = re.compile(r"-(new|fresh)-(source|binary)")


class Site(NamedTuple):
    library: str
    return_address: int

    def __str__(self) -> str:
        return f"{Path(self.library).name}+{self.return_address:#x}"


class Disassembly(NamedTuple):
    starts: list[int]
    functions: list[str]
    callees: dict[int, str]  # by return address


@functools.lru_cache(maxsize=None)
def disassemble(library: str) -> Disassembly:
    found, callee = Disassembly([0], ["?"], {}), None
    with subprocess.Popen(["objdump", "--disassemble", "--no-show-raw-insn", library], stdout=subprocess.PIPE,
                          text=True) as objdump:
        for line in objdump.stdout or ():
            address = re.match(r" *([0-9a-f]+)(?::\t| <(.*)>:)", line)
            if not address:
                continue
            if callee:
                found.callees[int(address[1], 16)] = callee[1]
            if address[2]:
                found.starts.append(int(address[1], 16))
                found.functions.append(address[2])
            callee = CALL_OF_FREE.search(line)
    return found


def function_of(site: Site) -> str:
    code = disassemble(site.library)
    return code.functions[bisect.bisect_left(code.starts, site.return_address) - 1]


def is_free_in_c(site: Site) -> bool:
    function = function_of(site)
    return disassemble(site.library).callees[site.return_address] == "free" and \
        not function.startswith(("_Z", "_R")) and not OUT_OF_SCOPE.search(function)


def list_by_function(title: str, sites: Iterable[Site]) -> None:
    grouped = collections.defaultdict(list)
    for site in sorted(sites):
        grouped[function_of(site)].append(str(site))
    names = subprocess.run(["c++filt", "--no-params"], input="\n".join(grouped), capture_output=True, text=True,
                           check=True).stdout.splitlines()
    print(f"\n{title}:" if grouped else f"\n{title}: none")
    for name, places in sorted(zip(names, grouped.values()), key=lambda pair: -len(pair[1])):
        print(f"  {len(places):3}  {name}  {' '.join(places)}")


class Gate:
    def __init__(self, flags: Sequence[str], libraries: str, folder: Path):
        self.flags = [*flags, "--env", f"LD_PRELOAD={SHIM}", "--env", f"MUTANT_LIBRARIES={libraries}"]
        self.baseline, self.log = folder / "baseline", folder / "reached.tsv"

    def run(self, *arguments: Word) -> int:
        process = call([CLLEAK, "run", "--explore", *self.flags, *arguments], os.environ)
        if process.returncode == 2:
            sys.exit(process.stderr)
        return process.returncode

    def measure_unchanged(self, patterns: Sequence[str]) -> None:
        if not (self.baseline / "accepted").exists():
            self.log.unlink(missing_ok=True)
            self.run(*patterns, "--matrix-time", "1h", "--env", f"MUTANT_LOG={self.log}", "--out", self.baseline)
            (self.baseline / "accepted").touch()
        if not self.log.exists():
            sys.exit("no library that matches --libraries called free or delete in a loop")

    def logged_loops(self) -> Iterable[tuple[Site, str]]:
        for line in self.log.read_text().splitlines():
            library, address, loop = line.split("\t")
            yield Site(library, int(address, 16)), loop

    def loops_by_site(self) -> dict[Site, list[str]]:
        """For each site that was reached, the patterns of a few cases and rows that reach it."""
        results = json.loads((self.baseline / "results.json").read_text())["results"]
        cases = {result["case"] for result in results if result["kind"] == "case"}
        rows = collections.defaultdict(set)
        for name in (name for result in results for name in result.get("sequences", ())):
            row = name.split("_")[0]
            outcome = re.search("-(refused|out-of-memory)", row)
            rows[row.split("-")[0] + (f":{outcome[1]}" if outcome else ""), bool(OF_NEW_SOURCE.search(row))].add(row)
        found: dict[Site, set[str]] = collections.defaultdict(set)
        shortest: dict[Site, list[str]] = {}
        for site, loop in self.logged_loops():
            case = "/".join(Path(loop).with_suffix("").parts[-2:])
            if case in cases:
                found[site].add(case)
            elif loop.startswith(" "):
                shortest[site] = min(shortest.get(site, loop.split()), loop.split(),
                                     key=lambda steps: ("new-source" in steps, len(steps)))
        by_rows = {site: sorted({row for step in steps for row in rows[f"explore/{step}", "new-source" in steps]})
                   for site, steps in shortest.items()}
        return {**by_rows, **{site: sorted(cases)[:2] for site, cases in found.items()}}

    def status_of_part(self, patterns: Sequence[str], *flags: str) -> int:
        with tempfile.TemporaryDirectory(dir=SCRATCH) as folder:
            return self.run(*patterns, *flags, "--baseline", self.baseline, "--out", folder)

    def status_without(self, site: Site, patterns: Sequence[str]) -> int:
        status = self.status_of_part(patterns, "--env", f"MUTANT_SITE={site}")
        print(f"status {status} without {site} in {function_of(site)}", file=sys.stderr)
        return status

    def survivors(self, mutants: dict[Site, tuple[str, ...]], at_once: int) -> list[Site]:
        """A part of the gate that is red makes the whole red. It counts only if it is green without the mutant."""
        with ThreadPoolExecutor(at_once) as pool:
            unchanged = {patterns: pool.submit(self.status_of_part, patterns) for patterns in set(mutants.values())}
            changed = {site: pool.submit(self.status_without, site, patterns) for site, patterns in mutants.items()}
        for patterns, status in unchanged.items():
            if status.result() != 0:
                print(f"status {status.result()} without any mutant: {' '.join(patterns)}", file=sys.stderr)
        return [site for site, patterns in mutants.items()
                if (unchanged[patterns].result(), changed[site].result()) != (0, 1)]


def main() -> None:
    parser = argparse.ArgumentParser(prog="ci/bench mutants", description=__doc__, allow_abbrev=False,
                                     epilog="Other flags, such as --icd and --env, go to clleak run.")
    parser.add_argument("--libraries", default="*/libpocl*", help="a pattern for the paths of the driver's libraries")
    parser.add_argument("--sample", type=int, default=50, help="how many of the sites that are reached to mutate")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--at-once", type=int, default=1, help="how many mutants to run side by side")
    parser.add_argument("--only", action="append", default=[], help="a pattern that limits the gate")
    parser.add_argument("--keep", type=Path, default=SCRATCH, help="a folder that keeps the baseline for another run")
    options, flags = parser.parse_known_args()
    options.keep.mkdir(parents=True, exist_ok=True)
    gate = Gate(flags, options.libraries, options.keep.resolve())
    gate.measure_unchanged(options.only)

    reached = gate.loops_by_site()
    listed = {Site(library, address) for library in {site.library for site in reached}
              for address in disassemble(library).callees}
    in_c = set(filter(is_free_in_c, listed))
    only_null = {site for site, loop in gate.logged_loops() if loop == "null"} - reached.keys()
    list_by_function("Not reached in a loop", listed - reached.keys() - only_null)
    list_by_function("Run in a loop, but only with a null pointer, so that no mutant could leak", only_null)

    sample = random.Random(options.seed).sample(sorted(reached), min(options.sample, len(reached)))
    survivors = gate.survivors({site: tuple(reached[site]) for site in sample}, options.at_once)
    list_by_function("Survived", survivors)
    print_table(["Calls of free and delete reached", "Of free in C functions", "More of those, only with null",
                 "Mutants killed"],
                [[f"{len(listed & reached.keys())} of {len(listed)}", f"{len(in_c & reached.keys())} of {len(in_c)}",
                  str(len(in_c & only_null)), f"{len(sample) - len(survivors)} of {len(sample)}"]])


if __name__ == "__main__":
    main()
