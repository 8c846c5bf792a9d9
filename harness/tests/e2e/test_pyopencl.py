"""clleak watch on PyOpenCL. CLLEAK_PYOPENCL names another interpreter than Debian's."""

import os

from support import SOURCE, SYSTEM_PYTHON, ClleakTest

PYTHON = os.environ.get("CLLEAK_PYOPENCL", SYSTEM_PYTHON)
LOOP = """import multiprocessing, sys, time
import numpy as np
import pyopencl as cl

def loop(habit, launches):
    context = cl.create_some_context(interactive=False)
    queue = cl.CommandQueue(context)
    fill = cl.Program(context, "kernel void fill(global float *out) { out[get_global_id(0)] = 1; }").build().fill
    buffer = cl.Buffer(context, cl.mem_flags.WRITE_ONLY, 4096)
    kept = []
    for _ in range(launches):
        fill(queue, (1024,), None, buffer)
        event = fill(queue, (1024,), None, buffer)
        values = np.empty(1024, np.float32)
        cl.enqueue_copy(queue, values, buffer)
        kept += {"events": [event], "results": [values], "timings": [time.time()], "nothing": []}[habit]

if sys.argv[1] == "pool":
    with multiprocessing.get_context("fork").Pool(2, maxtasksperchild=1) as pool:
        pool.starmap(loop, [("events", 1500), ("nothing", 1500)], chunksize=1)
else:
    loop(sys.argv[1], int(sys.argv[2]) // 2)
"""
RETAINS = """import ctypes, sys
import pyopencl as cl
queue = cl.CommandQueue(cl.create_some_context(interactive=False))
program = cl.Program(queue.context, "kernel void idle() {}").build()
for _ in range(100):
    kernel = program.all_kernels()[0] if sys.argv[1] == "binding" else cl.Kernel(program, "idle")
    if sys.argv[1] == "script":
        ctypes.CDLL("libOpenCL.so.1").clRetainKernel(ctypes.c_void_p(kernel.int_ptr))
    references = kernel.reference_count
    cl.enqueue_nd_range_kernel(queue, kernel, (1,), None).wait()
print(references)
"""
CYCLES = """import pyopencl as cl
queue = cl.CommandQueue(cl.create_some_context(interactive=False))
zeros = bytes(1 << 19)
for _ in range(2500):
    node = [cl.Buffer(queue.context, 0, len(zeros))]
    node.append(node)
    cl.enqueue_copy(queue, node[0], zeros)
"""


class PyOpenCL(ClleakTest):
    def loop(self, *arguments, status):
        return self.watch("--", PYTHON, self.write("loop.py", LOOP), *arguments, status=status)

    def test_kept_events_are_named_with_the_line_that_is_kept(self):
        result = self.loop("events", 4000, status=1).result
        (finding,) = result["findings"]
        self.assertEqual((result["case"], result["cause"], finding["object"]), ("watch/loop", "usage", "cl_event"))
        self.assertEqual(finding["line"], f"{self.folder}/loop.py:13")

    def test_the_example_and_its_fix(self):
        example = SOURCE / "examples/growing.py"
        outcome = self.watch("--", PYTHON, example, status=1)
        self.assertEqual((outcome.result["cause"], outcome.result["findings"][0]["object"]), ("usage", "cl_mem"))
        self.assert_rate(outcome.metric("rss"), 1.5e6)
        self.assertRegex(outcome.stderr, r"warning: .* leaks at \S+growing.py:21: objects")
        self.assertEqual(self.watch("--", PYTHON, example, "--fixed").stdout, f"{sum(range(3000))}.0\n")

    def test_an_extra_reference_is_blamed_on_whoever_took_it(self):
        script = self.write("retains.py", RETAINS)
        (finding,) = self.watch("--", PYTHON, script, "script", status=1).result["findings"]
        self.assertEqual((finding.get("target"), finding["missing_call"]), (None, "clReleaseKernel"))
        outcome = self.watch("--", PYTHON, script, "binding", status=(1, 4))
        if outcome.stdout == "1\n":
            self.skipTest("this PyOpenCL does not retain its kernels too often")
        (finding,) = outcome.result["findings"]
        self.assertEqual((finding["target"], finding["target_function"], finding["state"]),
                         ("pyopencl", "all_kernels", "lost"))
        self.assertNotIn("clRelease", outcome.stderr)

    def test_what_only_the_collector_frees_is_no_leak(self):
        self.assertNotIn("leaks", self.watch("--", PYTHON, self.write("cycles.py", CYCLES), status=(0, 4)).stderr)

    def test_kept_results_are_the_programs(self):
        self.assertEqual(self.loop("results", 6000, status=1).result["cause"], "host")

    def test_a_clean_loop_passes_and_is_no_leak_however_early_it_is_cut(self):
        self.loop("nothing", 8000, status=0)
        self.loop("timings", 12000, status=0)
        for launches in (40, 200, 400, 750, 2100):
            with self.subTest(launches=launches):
                self.assertNotIn("leaks", self.loop("nothing", launches, status=(0, 4)).stderr)

    def test_forked_workers_get_a_result_each(self):
        self.assertEqual(sorted(each["verdict"] for each in self.loop("pool", status=1).results), ["leak", "pass"])
