"""explore --allocation-failures, against a call that leaks when one allocation fails and crashes when the next does."""

from bundles import QUICK, BundleTest
from support import FAULTY, WARM_CACHE

ROW = "clEnqueueBarrierWithWaitList-out-of-memory"
CARELESS = "clEnqueueBarrierWithWaitList:careless=200"


class AllocationFailures(BundleTest):
    def explore(self, faults, *arguments, command="explore", **options):
        self.run_count += 1
        folder = self.folder / f"run{self.run_count}"
        return self.clleak(command, "--icd", FAULTY, *QUICK, "--out", folder, *WARM_CACHE,
                           "--env", f"CLLEAK_FAULTY_CALLS={faults}", *arguments, folder=folder, **options)

    def test_they_are_off_by_default(self):
        outcome = self.explore(CARELESS, "clFlush*")
        self.assertEqual(outcome.result["sequences"], ["explore/clFlush"])
        self.assertNotIn("made to fail", outcome.stdout)

    def test_a_leak_is_a_finding_whose_reproducer_stands_alone_and_a_crash_is_only_counted(self):
        outcome = self.explore(CARELESS, "--allocation-failures", ROW, status=1)
        self.assertRegex(outcome.stdout, r"were made to fail, 1 leaked, [1-9]\d* crashed")
        (leak,) = [result for result in outcome.results if result["verdict"] != "pass"]
        self.assertEqual((leak["case"], leak["cause"]), (f"explore/{ROW}_allocation-2", "driver"))
        self.assert_rate(leak["metrics"]["heap"], 200, share=0.1)
        self.assertIn("allocate_carelessly", leak["findings"][0]["stack"][0])

        _, folder = self.bundle(outcome.folder)
        self.assertEqual(self.reproduce(folder, "", CLLEAK_FAULTY_CALLS=CARELESS).returncode, 1)

    def test_the_gate_is_red_only_for_a_leak_that_was_not_accepted(self):
        clean = self.explore("", "--allocation-failures", ROW)
        gate = [f"explore/{ROW}", "--allocation-failures", "--baseline"]
        red = self.explore(CARELESS, *gate, clean.folder, command="run", status=1)
        (red.folder / "accepted").touch()
        self.explore(CARELESS, *gate, red.folder, command="run")

    def test_a_row_ends_after_two_hangs_unless_its_baseline_went_further(self):
        stubborn = "clEnqueueBarrierWithWaitList:stubborn"
        alone = self.explore(stubborn, "--allocation-failures", ROW, status=77)
        self.assertIn("of 2 allocations that were made to fail, 0 leaked, 2 crashed or hung", alone.stdout)
        self.assertIn("not covered: the later allocations of 1 of the calls", alone.stdout)

        earlier = self.explore(CARELESS, "--allocation-failures", ROW, status=1)
        later = self.explore(stubborn, "--allocation-failures", ROW, "--baseline", earlier.folder)
        self.assertRegex(later.stdout, r"made to fail, 0 leaked, [4-9] crashed or hung")

    def test_only_the_row_of_a_compiler_ends_after_eight_crashes(self):
        build = self.explore("clBuildProgram:unchecked", "clBuildProgram-out-of-memory", status=77)
        self.assertIn("of 8 allocations that were made to fail, 0 leaked, 8 crashed or hung", build.stdout)
        self.assertIn("not covered: the later allocations of 1 of the calls", build.stdout)

        barrier = self.explore("clEnqueueBarrierWithWaitList:unchecked", ROW, "clFlush")
        self.assertRegex(barrier.stdout, r"made to fail, 0 leaked, 1[2-9] crashed or hung")
