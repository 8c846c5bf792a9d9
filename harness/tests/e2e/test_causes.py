"""Whose leak it is, and where."""

import re
import subprocess

from support import FAULTY, FIXTURES, LAUNCH, POCL, SOURCE, ClleakTest

QUICK = ["--profile", "quick"]
WITHOUT_LAYER = ["--env", "CLLEAK_NO_LAYER=1"]


def findings(result, kind):
    return [finding for finding in result["findings"] if finding["kind"] == kind]


def source_line(place):
    file, line = place.rsplit(":", 1)
    return (SOURCE / file).read_text().splitlines()[int(line) - 1]


class Usage(ClleakTest):
    def check_each_mistake(self, *arguments):
        mistakes = {
            "buffer-unreleased": ("clCreateBuffer", "clReleaseMemObject"),
            "commands-pile-up": ("clEnqueueWriteBuffer", "clFinish"),
            "context-unreleased": ("clCreateContext", "clReleaseContext"),
            "event-holds-buffer": ("clEnqueueReadBuffer", "clReleaseEvent"),
            "event-unreleased": ("clEnqueueNDRangeKernel", "clReleaseEvent"),
            "extra-retain": ("clCreateBuffer", "clReleaseMemObject"),
            "kernel-unreleased": ("clCreateKernel", "clReleaseKernel"),
            "map-without-unmap": ("clEnqueueMapBuffer", "clEnqueueUnmapMemObject"),
            "program-unreleased": ("clCreateProgramWithSource", "clReleaseProgram"),
            "queue-unreleased": ("clCreateCommandQueue", "clReleaseCommandQueue"),
            "sub-buffer-unreleased": ("clCreateSubBuffer", "clReleaseMemObject"),
            "svm-unfreed": ("clSVMAlloc", "clSVMFree"),
        }
        outcome = self.run_on(POCL, "usage", "usage/event-unreleased", *QUICK, *arguments)
        for result in outcome.results:
            with self.subTest(result["case"]):
                (finding,) = result["findings"]
                self.assertEqual(result["kind"], "case")
                self.assertEqual([each["cause"] for each in result["causes"]], ["usage"])
                self.assertEqual((finding["call"], finding["missing_call"]), mistakes[result["case"].split("/")[1]])
                self.assertAlmostEqual(finding["per_cycle"], 1)
                self.assertIn(finding["call"], source_line(finding["line"]))
                self.assertEqual(finding["stack"][0], f"cycle ({finding['line']})")
                if result["case"] == "usage/extra-retain":
                    self.assertIn("clRetainMemObject", source_line(finding["retained_at"]))
        self.assertRegex(outcome.stdout, r"one cl_event a cycle from clEnqueueNDRangeKernel at "
                                         r"cases/usage/event-unreleased.c:\d+, never released")
        self.assertRegex(outcome.stdout, r"on this driver each costs \d+ B")
        return {result["ledger"] for result in outcome.results}

    def test_through_the_layer(self):
        if self.check_each_mistake() != {"layer"}:
            self.assertNotIn("OPENCL_LAYERS", self.loader_text())
            self.skipTest("this loader has no layers")

    def loader_text(self):
        with open(self.run_on(POCL, "svm/alloc-free").result["device"]["loader"], "rb") as loader:
            return loader.read().decode("latin-1")

    def test_through_interposition(self):
        self.assertEqual(self.check_each_mistake(*WITHOUT_LAYER), {"interposition"})

    def test_other_references_balance_or_are_named(self):
        for ledger in ([], WITHOUT_LAYER):
            outcome = self.run_on(POCL, FIXTURES / "every_object.c", "--set", "release=1, 0", *QUICK, *ledger, status=1)
            balanced, leaking = outcome.results
            self.assertEqual(balanced["verdict"], "pass")
            self.assertEqual({(item["object"], item["call"], item["per_cycle"]) for item in leaking["findings"]}, {
                ("cl_sampler", "clCreateSampler", 1), ("cl_kernel", "clCreateKernelsInProgram", 1),
                ("cl_event", "clCreateUserEvent", 1), ("cl_mem", "clCreateBuffer", 1)})

    def test_enqueuing_without_waiting(self):
        result = self.run_on(POCL, FIXTURES / "never_waits.c", *QUICK, status=1).result
        self.assertEqual(result["cause"], "usage")
        self.assertEqual([finding["call"] for finding in findings(result, "command")], ["clEnqueueWriteBuffer"])


class Driver(ClleakTest):
    def blamed(self, faults, *arguments, **options):
        outcome = self.run_faulty(faults, *arguments, status=1, **options)
        self.assertEqual(outcome.result["cause"], "driver", outcome.stdout)
        return outcome

    def assert_traced_to(self, outcome, function):
        finding = findings(outcome.result, "heap")[0]
        self.assertRegex(finding["stack"][0], rf"^{function} \(.*faults.c:\d+\)$")
        self.assertEqual((finding["library"], finding["owner"]), ("libfaulty.so", "driver"))
        self.assertGreaterEqual(finding["per_cycle"], 0.9 * outcome.metric("heap")["per_cycle"])
        return finding

    def test_a_planted_leak_is_traced_and_bounded_growth_stays_out(self):
        outcome = self.blamed("heap size=200; cache at=read size=500 period=3000; step at=read size=99999 from=50")
        finding = self.assert_traced_to(outcome, "plant_heap_leak")
        self.assertEqual(outcome.result["findings"], [finding])
        self.assertEqual((finding["call"], finding["blocks_per_cycle"]), ("clEnqueueNDRangeKernel", 1))
        (folded,) = (outcome.folder / outcome.result["folder"] / "heap.folded").read_text().splitlines()
        self.assertRegex(folded, r"^cycle [^;]*;clEnqueueNDRangeKernel;.*;plant_heap_leak [^;]* \d+$")

    def test_a_late_and_rare_leak_is_traced(self):
        self.assert_traced_to(self.blamed("heap every=32 from=3000"), "plant_heap_leak")

    def test_an_array_that_realloc_grows_is_traced(self):
        self.assert_traced_to(self.blamed("doubling size=8", *QUICK), "grow_array")

    def test_a_leak_on_a_thread_of_the_driver_is_its_own_in_a_users_case_too(self):
        outcome = self.run_on(FAULTY, FIXTURES / "reads.c", "--env", "CLLEAK_FAULTS=thread_heap at=read", *QUICK, status=1)
        self.assertEqual(outcome.result["cause"], "driver")
        self.assertNotIn("call", self.assert_traced_to(outcome, "plant_heap_leak"))

    def test_a_stripped_driver_gets_module_offset_and_build_id(self):
        stripped = self.folder / "libbare.so"
        subprocess.run(["strip", FAULTY, "-o", stripped], check=True)
        result = self.run_on(stripped, LAUNCH, "--env", "CLLEAK_FAULTS=heap", *QUICK, status=1).result
        frame = re.fullmatch(r"libbare.so\+(0x\w+) \(build ID (\w+)\)", result["findings"][0]["stack"][0])
        self.assertEqual(frame[2], result["device"]["build_id"])
        self.assertIn("plant_heap_leak", subprocess.check_output(["addr2line", "-f", "-e", FAULTY, frame[1]], text=True))

    def test_a_buffer_that_the_runtime_keeps(self):
        outcome = self.blamed("keep at=read", *QUICK)
        kept = [(finding["object"], finding.get("call")) for finding in findings(outcome.result, "kept")]
        self.assertIn(("cl_mem", "clCreateBuffer"), kept)
        self.assertIn("released but not freed", outcome.stdout)
        self.assertIn("reference count stays up after clEnqueueReadBuffer", outcome.stdout)
        self.assertEqual(outcome.stdout.count("stays up after"), 1)

    def test_a_driver_without_the_table_of_address_ranges_gets_its_lines_as_clang_builds_it(self):
        driver = self.folder / "libclang-built.so"
        subprocess.run(["objcopy", "--remove-section=.debug_aranges", FAULTY, driver], check=True)
        result = self.run_on(driver, LAUNCH, "--env", "CLLEAK_FAULTS=heap", *QUICK, status=1).result
        self.assertRegex(result["findings"][0]["stack"][0], r"plant_heap_leak \(.*faults\.c:\d+\)")

    def test_raw_mappings_fds_and_threads_are_named(self):
        (mapping,) = self.blamed("mmap size=4096", *QUICK).result["findings"]
        self.assertEqual((mapping["kind"], mapping["target"]), ("mapping", "anonymous memory"))
        self.assertAlmostEqual(mapping["bytes_per_cycle"], 4096, delta=400)
        result = self.blamed("fd every=50; thread every=200; mapping every=10").result
        self.assertEqual([finding["target"] for finding in findings(result, "fd")], ["/dev/null"])
        self.assertEqual([finding["target"] for finding in findings(result, "thread")], ["planted"])
        self.assertIn("/dev/zero (deleted)", [finding["target"] for finding in findings(result, "mapping")])

    def test_slower_cycles_are_a_warning_and_no_verdict(self):
        outcome = self.run_faulty("slower period=4", "--cycles", 1000)
        self.assertIn("warning: cycles got slower", outcome.stdout)


class NotTheDriver(ClleakTest):
    def test_the_programs_own_malloc(self):
        result = self.run_on(POCL, FIXTURES / "own_malloc.c", *QUICK, status=1).result
        self.assertEqual(result["cause"], "host")
        self.assertIn("malloc(size)", source_line(result["findings"][0]["line"]))

    def test_its_malloc_in_a_callback_that_the_driver_calls(self):
        result = self.run_on(POCL, FIXTURES / "reads.c", "--set", "callback_leaks=100", *QUICK, status=1).result
        self.assertEqual(result["cause"], "host")

    def test_fragmentation(self):
        outcome = self.run_on(POCL, FIXTURES / "fragmenting.c", status=1)
        self.assertEqual((outcome.result["cause"], outcome.metric("heap")["verdict"]), ("allocator", "pass"))
        (finding,) = findings(outcome.result, "allocator")
        self.assertAlmostEqual(finding["per_cycle"], outcome.metric("rss")["per_cycle"], delta=150)
        self.assertIn("malloc_trim gave back", outcome.stdout)

    def test_leaks_of_both_are_not_blamed_on_one(self):
        result = self.run_on(FAULTY, FIXTURES / "reads.c", "--set", "callback_leaks=100", "--env",
                             "CLLEAK_FAULTS=heap at=read size=100", *QUICK, status=1).result
        self.assertEqual({(each["cause"], round(each["per_cycle"])) for each in result["causes"]},
                         {("driver", 104), ("host", 104)})
        self.assertEqual({finding["owner"] for finding in result["findings"]}, {"driver", "host"})

    def test_commands_that_may_not_have_finished_clear_the_driver(self):
        result = self.run_on(FAULTY, FIXTURES / "reads.c", "--set", "in_order=0", "--env", "CLLEAK_FAULTS=heap at=read",
                             *QUICK, status=1).result
        self.assertEqual(result["cause"], "unknown")
        self.assertIn("not known to have finished", result["cause_reason"])

    def test_a_repeat_that_crashes_leaves_the_verdict(self):
        result = self.run_faulty("heap; crash at=watch", *QUICK, status=1).result
        self.assertEqual((result["verdict"], result["cause"]), ("leak", "unknown"))
        self.assertIn("SIGSEGV", result["cause_reason"])


class Misleading(ClleakTest):
    def run_trap(self, trap, *arguments, status=1):
        return self.run_on(POCL, FIXTURES / "misleading.c", "--set", f"trap={trap}", *QUICK, *arguments, status=status)

    def test_a_pool_that_turns_over_is_neither_the_drivers_leak_nor_unreleased(self):
        result = self.run_trap(0).result
        self.assertIn(result["cause"], ("host", "unknown"))
        self.assertEqual(findings(result, "object"), [])

    def test_commands_that_nobody_waits_for_do_not_excuse_the_programs_malloc(self):
        result = self.run_trap(1).result
        self.assertEqual((result["cause"], findings(result, "command")), ("host", []))

    def test_a_small_heap_leak_does_not_decide_for_a_larger_one(self):
        self.assertEqual(self.run_trap(2).result["cause"], "unknown")

    def test_a_peak_over_the_ceiling_is_no_leak(self):
        self.assertIn("--memory-limit", self.run_trap(3, "--memory-limit", "400M", status=4).result["reason"])

    def test_a_steady_leak_that_meets_the_ceiling_is_one(self):
        outcome = self.run_trap(4, "--memory-limit", "440M", "--cycles", 50000)
        self.assert_rate(outcome.metric("rss"), 16384)

    def test_a_raised_tolerance_does_not_make_references_balance(self):
        outcome = self.run_on(POCL, FIXTURES / "every_object.c", "--set", "release=0", "--tolerance", "objects=9", *QUICK,
                              status=1)
        self.assertEqual(outcome.result["cause"], "usage")
