"""Scores `clleak watch --per-test` on suites that others wrote, as they are and with planted mistakes.

PYOPENCL_TESTS and BOOST_COMPUTE_TESTS name the folder `test` in the source of the installed version of each.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Callable, Iterator

from common import BENCH, BUILD, CLLEAK, POCL, SCRATCH, Result, Word, call, environment_for, print_table

ENVIRONMENT = environment_for(POCL, {"PYOPENCL_TEST": "portable"})
# Its compiles take most of an hour in the other files.
PYOPENCL_FILES = ["test_wrapper.py", "test_enqueue_copy.py", "test_clmath.py", "test_arrays_in_structs.py"]
PYOPENCL_MISTAKES = {
    "test_enqueue_copy_rect_2d": "KEPT.append(cl.Buffer(ctx_factory(), 0, 64))",
    "test_fmod": "KEPT.append(cl.CommandQueue(ctx_factory()))",
    "test_ldexp": "KEPT.append(np.ones(20_000))",
    "test_modf": "KEPT.append([bytes(1000 + i) for i in range(100)])",
    "test_frexp": "ctypes.CDLL(None).malloc(200)",
    "test_mempool": "ctypes.CDLL(None).malloc(1 << 20)",
    "test_vector_args": "KEPT.append(cl.UserEvent(ctx_factory()))",
    "test_header_dep_handling": "c = ctx_factory(); OPENCL.clRetainContext(ctypes.c_void_p(c.int_ptr))",
    "test_wait_for_events": "KEPT.append(cl.enqueue_marker(cl.CommandQueue(ctx_factory())))",
    "test_sub_buffers": "c = ctx_factory(); OPENCL.clCreateUserEvent(ctypes.c_void_p(c.int_ptr), None)",
}
BOOST_FILES = ["buffer", "command_queue", "context", "copy", "count", "event", "fill", "kernel", "transform", "vector"]
BOOST_MISTAKES = {
    "clone_buffer": "clCreateBuffer(context.get(), CL_MEM_READ_WRITE, 64, 0, 0);",
    "create_subbuffer": "{ void *volatile block = malloc(300); block = 0; }",
    "get_work_group_info": "clCreateUserEvent(context.get(), 0);",
    "kernel_set_args": "new boost::compute::buffer(context, 128);",
    "check_fill_type": "clCreateCommandQueue(context.get(), device.get(), 0, 0);",
    "count_int": "{ boost::compute::buffer buffer(context, 64); clRetainMemObject(buffer.get()); }",
    "count_constant_int_range": "{ cl_event event; clEnqueueMarkerWithWaitList(queue.get(), 0, 0, &event); }",
    "copy_on_device": "new std::vector<int>(1000);",
    "transform_pow4": "clCreateSampler(context.get(), 0, CL_ADDRESS_NONE, CL_FILTER_NEAREST, 0);",
    "push_back": "new boost::compute::vector<int>(16, context);",
}
PLANTED = "is_planted"


@dataclass
class Suite:
    command: list[Word]
    mistakes: dict[str, str] = field(default_factory=dict)


def copy_of(variable: str) -> Path:
    if variable not in os.environ:
        sys.exit(f"set {variable}: {__doc__.splitlines()[-1]}")
    return Path(shutil.copytree(os.environ[variable], Path(tempfile.mkdtemp(dir=SCRATCH), "test")))


def pyopencl() -> Suite:
    folder = copy_of("PYOPENCL_TESTS")
    for file in (folder / name for name in PYOPENCL_FILES):
        text = file.read_text()
        for test, mistake in PYOPENCL_MISTAKES.items():
            text = re.sub(rf"(\ndef {test}\([^)]*\):\n)", rf"\1    if {PLANTED}: {mistake}\n", text)
        file.write_text(f"{text}\nimport ctypes, os\nKEPT, OPENCL = [], ctypes.CDLL('libOpenCL.so.1')\n"
                        f"{PLANTED} = 'PLANT' in os.environ\n")
    # That test spends half a minute in SciPy, which would flatter the cost.
    return Suite(["/usr/bin/python3", "-m", "pytest", "-k", "not test_bessel", *(folder / name for name in PYOPENCL_FILES)],
                 PYOPENCL_MISTAKES)


def piglit() -> Suite:
    return Suite(["piglit", "run", "cl", "-t", "^api", "-t", "^custom", "-t", "^program@build",
                  "-t", "^program@execute@[c-g]", "--no-concurrency", "--overwrite", "-l", "dummy", SCRATCH / "piglit"])


def boost_compute() -> Suite:
    folder = copy_of("BOOST_COMPUTE_TESTS")
    for name in BOOST_FILES:
        file = folder / f"test_{name}.cpp"
        text = file.read_text()
        for test, mistake in BOOST_MISTAKES.items():
            text = re.sub(rf"(BOOST_AUTO_TEST_CASE\({test}\)\n{{)", rf"\1 if ({PLANTED}) {mistake}", text)
        file.write_text(f'#include <cstdlib>\nstatic const bool {PLANTED} = getenv("PLANT");\n{text}\n'
                        f'#include "{BENCH}/programs/boost_test_marks.hpp"\n')
        subprocess.run(["c++", "-g", "-w", "-DBOOST_TEST_DYN_LINK", "-DCL_TARGET_OPENCL_VERSION=120",
                        "-I", BUILD / "include", file, "-lOpenCL", "-lboost_unit_test_framework", "-o", folder / name],
                       check=True, capture_output=True)
    programs = [folder / name for name in BOOST_FILES]
    return Suite(["sh", "-c", 'for suite; do "$suite"; done', "sh", *programs], BOOST_MISTAKES)


SUITES: dict[str, Callable[[], Suite]] = {"pyopencl": pyopencl, "piglit": piglit, "boost": boost_compute}


def tests_of(suite: Suite, **variables: str) -> list[Result]:
    with tempfile.TemporaryDirectory(dir=SCRATCH) as folder:
        call([CLLEAK, "watch", "--per-test", "--no-known", "--out", folder, "--", *suite.command],
             {**ENVIRONMENT, **variables})
        results = json.loads(Path(folder, "results.json").read_text())["results"]
    return [result for result in results if result["kind"] == "test"]


def names_planted_line(result: Result) -> bool:
    places = (finding["line"].rsplit(":", 1) for finding in result["findings"] if "line" in finding)
    return any(PLANTED in Path(file).read_text().splitlines()[int(line) - 1] for file, line in places)


def score(name: str, suite: Suite) -> Iterator[list[str]]:
    clean = tests_of(suite)
    leaks = {result["case"] for result in clean if result["verdict"] == "leak"}
    for result in clean:
        if result["verdict"] not in ("pass", "skip"):
            first = result["findings"][0] if result["findings"] else {}
            print(result["verdict"], result["case"], result.get("cause", ""), *first.get("stack", [])[:2], file=sys.stderr)
    charged: set[str] = set()
    others = 0
    for result in tests_of(suite, PLANT="1") if suite.mistakes else []:
        test = re.split(r"::|/", result["case"].split("[")[0])[-1]
        if result["verdict"] == "leak" and test in suite.mistakes and names_planted_line(result):
            charged.add(test)
        others += result["verdict"] == "leak" and test not in suite.mistakes and result["case"] not in leaks
    if charged != set(suite.mistakes):
        print("missed:", *set(suite.mistakes) - charged, file=sys.stderr)
    decided = sum(result["verdict"] in ("pass", "leak", "skip") for result in clean)
    yield [name, f"{decided} of {len(clean)}", str(len(leaks)), f"{len(charged)} of {len(suite.mistakes)}", str(others)]


if __name__ == "__main__":
    if not set(sys.argv[1:]) <= set(SUITES):
        sys.exit(f"the suites are: {' '.join(SUITES)}")
    print_table(["Suite", "Tests with a verdict", "Leaks as it is", "Planted, at their test and line", "Others blamed"],
                (row for name in sys.argv[1:] or SUITES for row in score(name, SUITES[name]())))
