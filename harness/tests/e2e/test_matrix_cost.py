"""What keeps the matrix quick must not change what it finds: two workers at once, and cases that are too slow to run."""

from support import BUILD, FAULTY, ClleakTest

ACCEPTING = BUILD / "harness/tests/libaccepting-gpu.so"
NEW_LAUNCH = "clEnqueueNDRangeKernel-of-new-source"
NEW_BINARY = "clBuildProgram-from-fresh-binary"


class MatrixCost(ClleakTest):
    def explore(self, leaking_call, *arguments, holds=True, **options):
        if holds:
            arguments += ("--env", "CLLEAK_ACCEPTING_HOLDS_LEAK=1")
        self.run_count += 1
        folder = self.folder / f"run{self.run_count}"
        return self.clleak("explore", "--icd", ACCEPTING, "--no-execute", "--cycles", "1000", "--out", folder,
                           "--env", "CLLEAK_ACCEPTING_CPU=1", "--env", f"CLLEAK_ACCEPTING_LEAK={leaking_call}",
                           *arguments, folder=folder, **options)

    def findings(self, outcome):
        return {result["case"]: result["verdict"] for result in outcome.results if result["kind"] == "sequence"}

    def test_any_number_of_workers_screens_the_same_sequences_and_finds_the_same(self):
        outcomes = [self.explore("clEnqueueCopyImage", "clEnqueueCopy*", "--jobs", jobs, status=1) for jobs in (1, 3)]
        one, three = ([(result["case"], result["verdict"], sorted(result["sequences"])) for result in outcome.results]
                      for outcome in outcomes)
        self.assertEqual(one, three)
        self.assertIn("explore/clEnqueueCopyImage_plain", self.findings(outcomes[1]))

    def test_growth_with_new_code_in_each_cycle_is_stated_and_judged_only_at_the_nightly_profile(self):
        for row, builds in ((NEW_LAUNCH, 1), (NEW_BINARY, 2)):
            with self.subTest(row):
                default = self.explore("clBuildProgram", row, "clFlush")
                self.assertEqual(self.findings(default), {f"explore/{row}_plain": "skip"})
                self.assertRegex(default.stdout, rf"it grew by {2 * builds}\d\d B a cycle.*--profile nightly")
                nightly = self.explore("clBuildProgram", row, "--profile", "nightly", status=1)
                self.assertEqual(self.findings(nightly), {f"explore/{row}_plain": "leak"})

    def test_blocks_that_are_lost_with_new_code_in_each_cycle_are_judged_at_any_profile(self):
        for row in (NEW_LAUNCH, NEW_BINARY):
            with self.subTest(row):
                outcome = self.explore("clBuildProgram", row, "--profile", "quick", holds=False, status=1)
                self.assertEqual(self.findings(outcome), {f"explore/{row}_plain": "leak"})

    def test_a_loss_is_no_reason_to_judge_growth_that_the_baseline_has_left_unjudged(self):
        held = self.explore("clCreateKernel", NEW_LAUNCH, "clFlush")
        lost = self.explore("clCreateKernel", NEW_LAUNCH, "clFlush", "--baseline", held.folder, holds=False)
        self.assertEqual(self.findings(lost), {f"explore/{NEW_LAUNCH}_plain": "skip"})

    def test_a_real_cache_of_kernels_is_not_waited_for_and_much_faster_growth_is(self):
        folder = self.folder / "pocl"
        cache = self.clleak("explore", NEW_LAUNCH, "clFlush", "--icd", FAULTY, "--out", folder, folder=folder)
        self.assertEqual(self.findings(cache), {f"explore/{NEW_LAUNCH}_plain": "skip"})
        fast = self.explore("clCreateKernel", NEW_LAUNCH, "--env", "CLLEAK_ACCEPTING_LEAK_BYTES=10000", status=1)
        self.assertEqual(self.findings(fast), {f"explore/{NEW_LAUNCH}_plain": "leak"})

    def test_such_growth_is_judged_at_any_profile_if_the_baseline_lacks_it(self):
        clean = self.explore("", NEW_LAUNCH)
        red = self.explore("clCreateKernel", NEW_LAUNCH, "--baseline", clean.folder, status=1)
        self.assertEqual(self.findings(red), {f"explore/{NEW_LAUNCH}_plain": "leak"})

        grown = self.explore("clCreateKernel", NEW_LAUNCH, "clFlush")
        same = self.explore("clCreateKernel", NEW_LAUNCH, "clFlush", "--baseline", grown.folder)
        self.assertEqual(self.findings(same), {f"explore/{NEW_LAUNCH}_plain": "skip"})

    def test_growth_that_was_not_judged_is_not_accepted_and_what_was_judged_is_judged_again(self):
        arguments = ["clCreateKernel", NEW_LAUNCH, "clFlush", "--baseline"]
        first = self.explore(*arguments[:-1])
        second = self.explore(*arguments, first.folder)
        red = self.explore(*arguments, second.folder, f"{NEW_LAUNCH}_plain", status=1)
        self.assertIn("the baseline did not judge its growth", red.stdout)
        (red.folder / "accepted").touch()
        self.assertEqual(self.findings(self.explore(*arguments, red.folder)), {f"explore/{NEW_LAUNCH}_plain": "leak"})

    def test_it_fails_no_first_matrix_beside_a_baseline_of_cases(self):
        cases = self.run_on(ACCEPTING, "queue/create-release", "--no-execute", "--env", "CLLEAK_ACCEPTING_CPU=1")
        self.explore("clCreateKernel", NEW_LAUNCH, "clFlush", "--baseline", cases.folder)

    def test_a_case_that_is_not_run_stands_for_no_quicker_sequence(self):
        outcome = self.explore("clCreateKernel", NEW_LAUNCH, "clEnqueueNDRangeKernel-with-global-variable", status=1)
        self.assertEqual(self.findings(outcome)["explore/clEnqueueNDRangeKernel-with-global-variable_plain"], "leak")
