"""clleak watch names the line: sites, causes, phases, extensions and Python's frames."""

import sys
import tarfile

from support import FAULTY, FIXTURES, LAUNCH, LAUNCHER, MISTAKES, POCL, ClleakTest


def marked(mark):
    lines = (FIXTURES / "programs/mistakes.c").read_text().splitlines()
    return f"{FIXTURES}/programs/mistakes.c:{next(n for n, line in enumerate(lines, 1) if f'/* {mark} */' in line)}"


def causes(result):
    return [each["cause"] for each in result["causes"]]


class Sites(ClleakTest):
    def blamed(self, kind, *flags):
        outcome = self.watch(*flags, MISTAKES, kind, status=1)
        self.assertEqual((causes(outcome.result), outcome.result["findings"][0]["line"]), (["usage"], marked(kind)))
        self.assertEqual(self.watch(*flags, MISTAKES, kind, "fixed").result["unreleased"], [])
        return outcome

    def test_few_passes_among_many_launches(self):
        result = self.blamed("few_passes").result
        self.assert_rate(result["metrics"]["objects"], 0.01)
        self.assertEqual([(each["object"], each["count"], each["bytes"], each["call"], each["line"])
                          for each in result["unreleased"]], [("cl_mem", 24, 72000, "clCreateBuffer", marked("few_passes"))])

    def test_the_last_twentieth(self):
        self.assert_rate(self.blamed("late").metric("objects"), 1)

    def test_a_loop_without_launches_gets_a_cycle_of_its_own(self):
        outcome = self.blamed("no_launches")
        self.assertEqual(outcome.result["cycle"], "clCreateUserEvent")
        self.assertIn("a cycle is a call of clCreateUserEvent", outcome.stderr)

    def test_a_retain_of_an_old_object(self):
        self.assertIn("one reference to a cl_command_queue a cycle", self.blamed("retain").stderr)

    def test_the_caller_of_a_helper_that_others_use_rightly(self):
        self.assertEqual(self.blamed("helper").result["findings"][0]["made_at"], marked("made here"))

    def test_only_strict_fails_on_one_buffer(self):
        self.blamed("one_buffer", "--strict", "--metrics", "objects")
        lenient = self.watch("--metrics=objects", MISTAKES, "one_buffer")
        self.assertIn(f"unreleased at the end: one cl_mem (12.1 KiB) from clCreateBuffer at {marked('one_buffer')}",
                      self.clleak("report", lenient.folder).stdout)

    def test_an_extension_is_followed_and_its_blocking_copy_is_a_wait(self):
        self.environment["OCL_ICD_VENDORS"] = FAULTY
        self.assertEqual(self.blamed("unified_memory").result["findings"][0]["missing_call"], "clMemFreeINTEL")
        self.environment["CLLEAK_FAULTS"] = "heap at=create size=100"
        result = self.watch(MISTAKES, "unified_memory", "fixed", status=1).result
        self.assertEqual((causes(result), result["findings"][0]["call"]), (["driver"], "clMemBlockingFreeINTEL"))

    def test_an_unknown_extension_leaves_the_cause_open(self):
        self.environment.update(OCL_ICD_VENDORS=FAULTY, CLLEAK_FAULTS="heap size=100")
        result = self.watch(MISTAKES, "unknown_extension", status=1).result
        self.assertEqual(causes(result), ["unknown"])
        self.assertIn("clReleaseNoveltyEXT", result["cause_reason"])


class Causes(ClleakTest):
    def test_a_small_one_does_not_hide_a_large_one(self):
        result = self.watch(MISTAKES, "two_causes", status=1).result
        self.assertEqual((result["cause"], causes(result)), ("host", ["host", "usage"]))
        self.assertAlmostEqual(result["causes"][0]["per_cycle"], 20000, delta=100)
        self.assertTrue(100 < result["causes"][1]["per_cycle"] < 1000, result["causes"])
        self.assertIn(marked("two_causes"), [each["line"] for each in result["findings"]])

    def test_a_stray_retain_does_not_hide_the_driver(self):
        self.environment.update(OCL_ICD_VENDORS=FAULTY, CLLEAK_FAULTS="heap size=200")
        outcome = self.watch(MISTAKES, "stray_retain", status=1)
        self.assertEqual(causes(outcome.result), ["driver", "usage"])
        self.clleak("bundle", outcome.folder, "-o", "bug.tar.gz")
        with tarfile.open(self.folder / "bug.tar.gz") as archive:
            self.assertIn("200 B a cycle has the cause `driver`", archive.extractfile(archive.getnames()[0]).read().decode())

    def test_an_entry_for_a_frame_or_a_library_excuses_only_that(self):
        self.environment.update(OCL_ICD_VENDORS=FAULTY, CLLEAK_FAULTS="heap size=200")
        driver = "[theirs]\nlibrary = libfaulty.so\n"
        self.watch("--known", self.write("a.ini", driver), LAUNCHER, 5000)
        self.watch("--known", "a.ini", MISTAKES, "stray_retain", status=1)
        self.watch("--known", self.write("b.ini", driver + "[ours]\nframe = build\n"), MISTAKES, "stray_retain")
        self.watch("--known", self.write("c.ini", driver + "metric = heap\nceiling = 99\n"), LAUNCHER, 5000, status=1)

    def test_accepting_what_a_program_showed(self):
        for arguments in ([MISTAKES, "late"], ["--strict", "--metrics=objects", MISTAKES, "one_buffer"]):
            self.clleak("accept", self.watch(*arguments, status=1).folder, "--known", f"{arguments[-1]}.ini")
            self.watch("--known", f"{arguments[-1]}.ini", *arguments)
        self.watch("--known", "one_buffer.ini", MISTAKES, "few_passes", status=1)

    def test_only_the_chosen_metrics_decide(self):
        self.assertTrue(self.watch("--metrics", "objects,fds", LAUNCHER, 3000, "bytes").metric("heap")["ignored"])
        self.assertIn("--metrics rss", self.run_faulty("heap size=24", "--metrics", "rss").result["command"])
        self.assert_one_line(self.run_on(POCL, LAUNCH, "--metrics", "hep", status=2), "did you mean 'heap'")


class Phases(ClleakTest):
    def test_loading_is_no_leak_and_gets_no_warning(self):
        outcome = self.watch(MISTAKES, "loading")
        self.assertEqual(outcome.result["unreleased"][0]["count"], 2000)
        self.assertNotIn("leaks", outcome.stderr)

    def test_a_warm_up_is_left_out(self):
        self.watch(MISTAKES, "loading", "briefly", status=1)
        self.assertEqual(self.watch("--warmup", 2000, MISTAKES, "loading", "briefly").result["cycles"], 500)
        self.assertIn("--warmup", self.watch("--warmup", "1h", MISTAKES, "late", status=4).result["reason"])
        self.assert_one_line(self.watch("--warmup", "soon", "true", status=2), "neither a number of cycles")

    def test_batches_that_get_larger_are_no_leak(self):
        self.watch("--metrics=objects", MISTAKES, "batches")

    def test_a_kernel_cache_that_is_filling_is_no_leak(self):
        self.assertIn("cache", self.watch(MISTAKES, "new_kernels", status=4).result["reason"])


SCRIPT = """import ctypes
from ctypes import byref, c_size_t, c_void_p
cl = ctypes.CDLL("libOpenCL.so.1")
cl.clCreateContext.restype = cl.clCreateBuffer.restype = c_void_p
platform, device = c_void_p(), c_void_p()
cl.clGetPlatformIDs(1, byref(platform), None)
cl.clGetDeviceIDs(platform, c_size_t(1), 1, byref(device), None)
context = c_void_p(cl.clCreateContext(None, 1, byref(device), None, None, None))
def gr\u00f6\u00dfe():
    return c_void_p(cl.clCreateBuffer(context, c_size_t(0), c_size_t(64), None, None))
kept = []
for _ in range(3000):
    cl.clReleaseMemObject(gr\u00f6\u00dfe())
    gr\u00f6\u00dfe()
    kept.append(bytes(30000))
"""


class Python(ClleakTest):
    def test_frames_are_read_while_ctypes_has_released_the_lock(self):
        script = self.write("\u6f0f.py", SCRIPT)
        self.environment["PMI_RANK"] = "3"
        outcome = self.watch(self.environment.get("PYTHON_TO_WATCH", sys.executable), script, status=1)
        objects, heap = outcome.result["findings"][:2]
        self.assertEqual(objects["stack"][-2:], [f"gr\u00f6\u00dfe ({script}:10)", f"<module> ({script}:14)"])
        self.assertEqual((objects["line"], heap["line"]), (f"{script}:14", f"{script}:15"))
        self.assertIn("(rank 3, pid", outcome.stderr)
