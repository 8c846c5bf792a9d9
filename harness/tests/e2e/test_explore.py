"""The search for leaks in sequences of calls, against faults that are planted on one call and one outcome."""

import json
import re
import tarfile

from support import FAULTY, WARM_CACHE, ClleakTest

ROWS = ["clEnqueueFillBuffer*", "clCreateSubBuffer*"]


class Explore(ClleakTest):
    def explore(self, faults, *arguments, folder=None, **options):
        self.run_count += 1
        folder = folder or self.folder / f"run{self.run_count}"
        return self.clleak("explore", "--icd", FAULTY, "--no-known", "--profile", "quick", "--out", folder, *WARM_CACHE,
                           "--env", f"CLLEAK_FAULTY_CALLS={faults}", *arguments, folder=folder, **options)

    def findings(self, outcome):
        return {result["case"]: result for result in outcome.results if result["verdict"] != "pass"}

    def test_each_planted_fault_is_one_small_finding_and_nothing_else_is(self):
        faults = {"clEnqueueFillBuffer": "refused", "clEnqueueCopyImage": "waits",
                  "clEnqueueMarkerWithWaitList": "cancelled", "clCreateSubBuffer": "completes"}
        outcome = self.explore(" ".join(map(":".join, faults.items())), *ROWS, "clEnqueueCopyImage",
                               "clEnqueueCopyImage-wait*", "clEnqueueMarkerWithWaitList",
                               "clEnqueueMarkerWithWaitList-cancelled", status=1)
        # PoCL 3.1 itself aborts when a command without an event is cancelled.
        findings = {name: result for name, result in self.findings(outcome).items()
                    if not (result["verdict"] == "crash" and name.endswith("-cancelled_plain"))}
        self.assertEqual({re.match(r"explore/(cl[A-Za-z]+)", name)[1] for name in findings}, set(faults))
        self.assertEqual(len(findings), len(faults))
        for name, result in findings.items():
            self.assertEqual((result["verdict"], result["cause"]), ("leak", "driver"), name)
            # malloc may hand out a free block that is 16 bytes larger.
            self.assertTrue(39 < result["metrics"]["heap"]["per_cycle"] < 57, result["metrics"]["heap"])
            self.assertLessEqual(len(result["calls"]), 10, name)
            self.assertIn("CLLEAK_CASE(", (outcome.folder / result["source"]).read_text())
        self.assertRegex(outcome.stdout, r"\d+ of \d+ sequences are flat")
        self.assertRegex(outcome.stdout, r"[\d,]+ a second")

    def test_an_entry_that_names_any_sequence_of_a_finding_accepts_it(self):
        row, fault = "clEnqueueFillBuffer", "clEnqueueFillBuffer:completes"
        folder = self.folder / "run"
        known = self.write("known.ini", f"[fills]\ncase = explore/{row}_event\nmetric = heap\nceiling = 100\n")
        outcome = self.clleak("explore", row, "--icd", FAULTY, "--known", known, "--profile", "quick", *WARM_CACHE,
                              "--out", folder, "--env", f"CLLEAK_FAULTY_CALLS={fault}", folder=folder)
        self.assertTrue(self.findings(outcome)[f"explore/{row}_plain"]["expected"])

    def test_a_crash_costs_one_sequence_and_its_report_has_the_backtrace(self):
        outcome = self.explore("clCreateSubBuffer:refused!", *ROWS, status=3)
        (crash,) = self.findings(outcome).values()
        self.assertEqual((crash["verdict"], crash["calls"]), ("crash", ["clCreateSubBuffer"]))
        self.assertIn("explore/clEnqueueFillBuffer", outcome.results[0]["sequences"])
        self.assertEqual((outcome.results[0]["kind"], crash["kind"]), ("screening", "sequence"))
        self.assertIn("3 of 3", self.clleak("bundle", outcome.folder, "-o", "out.tar.gz").stdout)
        with tarfile.open(self.folder / "out.tar.gz") as tar:
            report = tar.extractfile(next(member for member in tar if member.name.endswith("REPORT.md"))).read().decode()
        self.assertRegex(report, r"## Backtrace[^#]*faulty_clCreateSubBuffer")
        self.assertIn("-> did not return", report)

    def test_a_call_that_always_hangs_is_one_finding_and_is_still_tried_with_wrong_arguments(self):
        outcome = self.explore("clCreateSubBuffer:completes?", *ROWS[:1], "clCreateSubBuffer", "clCreateSubBuffer-released",
                               "clCreateSubBuffer-refused-size", status=3)
        (hang,) = self.findings(outcome).values()
        # A fill that is too long is made on a sub-buffer.
        self.assertEqual((hang["verdict"], hang["sequences"]),
                         ("timeout", ["explore/clCreateSubBuffer_plain", "explore/clEnqueueFillBuffer-refused-range_plain"]))
        self.assertIn("explore/clCreateSubBuffer-refused-size", outcome.results[0]["sequences"])

    def test_a_single_stall_in_a_new_worker_makes_no_case_of_a_call_that_fails(self):
        has_hung = self.folder / "has-hung"
        outcome = self.explore("clEnqueueFillBuffer:fails?", "clEnqueueFillBuffer", "clFlush", "--jobs", "1",
                               "--env", f"CLLEAK_FAULTY_HAS_HUNG={has_hung}")
        self.assertTrue(has_hung.exists())
        self.assertEqual(self.findings(outcome), {})
        self.assertRegex(outcome.stdout, r"not covered, \d+: clEnqueueFillBuffer gave CL_INVALID_OPERATION")

    def test_a_hang_while_a_leak_is_confirmed_is_a_finding_unless_a_command_was_cancelled(self):
        for fault, row, hang_at, verdict in (
                ("clEnqueueMarkerWithWaitList:cancelled", "clEnqueueMarkerWithWaitList-cancelled", "context", "skip"),
                ("clEnqueueNDRangeKernel:completes", "clEnqueueNDRangeKernel", "launch", "timeout")):
            with self.subTest(row):
                # Screening never comes to the 3,000th call.
                run = self.explore(fault, row, "--cycles", "9000", "--timeout", "3", "--env",
                                   f"CLLEAK_FAULTS=hang at={hang_at} from=3000", status=(0, 3))
                hung = [result for result in run.results if "no progress" in result.get("reason", "")]
                self.assertEqual([result["verdict"] for result in hung], [verdict])

    def test_a_finding_is_compared_accepted_and_run_like_any_case(self):
        clean = self.explore("", *ROWS)
        leaky = self.explore("clCreateSubBuffer:completes", *ROWS, status=1)
        ((name, result),) = self.findings(leaky).items()
        for old, new, change in ((clean, leaky, "regressed"), (leaky, clean, "fixed")):
            changes = json.loads(self.clleak("compare", old.folder, new.folder, "--format", "json", status=(0, 1)).stdout)
            self.assertIn((name, change), [(entry["case"], entry["change"]) for entry in changes["changes"]])
        self.explore("clCreateSubBuffer:completes", *ROWS, "--baseline", leaky.folder)
        self.clleak("accept", leaky.folder)
        self.assertIn(f"case = {name}", (self.folder / "clleak-known.ini").read_text())
        self.run_on(FAULTY, leaky.folder / result["source"], "--profile", "quick")

    def test_shards_merge_to_the_whole_and_a_finished_search_is_not_repeated(self):
        whole = self.explore("clCreateSubBuffer:refused", *ROWS, status=1)
        shards = [self.explore("clCreateSubBuffer:refused", *ROWS, "--shard", f"{i}/2", status=(0, 1)) for i in (1, 2)]
        merged = self.clleak("merge", *(shard.folder for shard in shards), "--out", "merged", folder=self.folder / "merged",
                             status=1)
        self.assertEqual(*({name for result in self.findings(outcome).values() for name in result["sequences"]}
                           for outcome in (merged, whole)))
        self.assertEqual(*(sorted(name for result in outcome.results for name in result["sequences"])
                           for outcome in (merged, whole)))
        before = whole.results
        resumed = self.explore("clCreateSubBuffer:refused", *ROWS, "--resume", folder=whole.folder, status=1)
        self.assertEqual(resumed.results, before)

    def test_a_saved_search_that_was_edited_runs_none_of_its_code(self):
        outcome = self.explore("clCreateSubBuffer:refused", "clCreateSubBuffer*", status=1)
        (state,) = outcome.folder.glob("runs/explore/screening*/search.json")
        document = json.loads(state.read_text())
        document["suspects"][0]["source"] += "#error edited\n"
        state.write_text(json.dumps(document))
        self.explore("clCreateSubBuffer:refused", "clCreateSubBuffer*", "--resume", folder=outcome.folder, status=1)
        self.assertNotIn("edited", state.read_text())

    def test_random_sequences_follow_the_matrix_for_their_duration(self):
        # No row cancels a command: PoCL 3.1 now and then aborts when one is cancelled behind another.
        outcome = self.explore("", "clEnqueueFillBuffer", "clEnqueueFillBuffer-refused*", "clCreateSubBuffer*",
                               "--duration", "1", "--seed", "5")
        self.assertRegex(outcome.stdout, r"random sequences of the seed 5 ran up to number [1-9]")

    def test_without_a_compiler_the_matrix_is_skipped_beside_cases_and_fails_alone(self):
        self.environment["CC"] = "absent-compiler"
        case, screening = self.run_faulty("", "--explore", "explore", "--profile", "quick").results
        self.assertEqual((case["verdict"], screening["verdict"]), ("pass", "skip"))
        self.assertIn("needs a C compiler", screening["reason"])
        self.assertIn("needs a C compiler", self.explore("", status=3).stderr)

    def test_a_pattern_that_selects_nothing_gets_the_nearest_name(self):
        self.assert_one_line(self.explore("", "clCreateSubBufer", status=2), "did you mean 'explore/clCreateSubBuffer'")
