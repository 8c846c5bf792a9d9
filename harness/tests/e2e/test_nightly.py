"""run --baseline, ci/nightly and ci/bisect, against the test driver."""

import json

from support import CLLEAK, FAULTY, LAUNCH, POCL, SOURCE, WARM_CACHE, ClleakTest

LEAK = "heap size=200"
SHORT = ["--cycles", "1000"]


class Baseline(ClleakTest):
    def test_an_unchanged_leak_is_expected_and_a_worse_one_is_not(self):
        old = self.run_faulty(LEAK, *SHORT, status=1).folder
        self.environment.update(CLLEAK_FAULTY_NAME="renamed", CLLEAK_FAULTY_VERSION="9.0")
        for faults, change, status in [(LEAK, "same", 0), ("heap size=400", "worse", 1), ("", "fixed", 0),
                                       ("crash from=50", "worse", 1)]:
            with self.subTest(faults=faults):
                outcome = self.run_faulty(faults, *SHORT, "--baseline", old, status=status)
                self.assertEqual(outcome.result["baseline"]["change"], change)
                self.assertIn(f"against the baseline: {change} (leak", outcome.stdout)

    def test_a_rate_that_cannot_be_compared_is_not_called_the_same(self):
        old = self.run_faulty(LEAK, *SHORT, status=1)
        document = old.document
        document["results"][0]["metrics"]["heap"].update(per_cycle=66, low=2, high=300)
        (old.folder / "results.json").write_text(json.dumps(document))
        new = self.run_faulty(LEAK, *SHORT, "--baseline", old.folder, status=4)
        self.assertEqual(new.result["baseline"]["change"], "unknown")
        self.assertIn("too uncertain to compare", new.stdout)

    def test_only_the_users_own_entry_excuses_a_regression(self):
        case = "image/over-buffer"
        old = self.run_on(POCL, case)
        document = old.document
        if old.result["verdict"] != "leak":
            self.skipTest("this PoCL has no built-in known leak here")
        document["results"][0]["verdict"] = "pass"
        document["results"][0]["metrics"]["heap"].update(verdict="pass", per_cycle=0, low=0, high=0.1)
        (old.folder / "results.json").write_text(json.dumps(document))
        regressed = self.run_on(POCL, case, "--baseline", old.folder, status=1)
        self.clleak("accept", regressed.folder)
        self.run_on(POCL, case, "--baseline", old.folder)

    def test_a_device_that_has_gone_fails_the_run(self):
        self.environment["CLLEAK_FAULTY_GPU"] = "1"
        old = self.run_faulty("", *SHORT).folder
        gone, passed = self.run_on(POCL, LAUNCH, "--baseline", old, status=3).results
        self.assertIn("has gone", gone["reason"])
        self.assertEqual(passed["baseline"]["change"], "added")
        self.run_on(POCL, LAUNCH, "--baseline", old, "--device", "cpu")
        self.run_on(POCL, LAUNCH, "--baseline", old, "--device", "0", status=3)


class Nightly(ClleakTest):
    def night(self, faults, *flags, status):
        self.environment.update(CLLEAK=CLLEAK, CLLEAK_FAULTS=faults)
        return self.call(SOURCE / "ci/nightly", "--state", "state", "--keep=2", LAUNCH, "--icd", FAULTY, *SHORT,
                         *WARM_CACHE, *flags, status=status)

    def link(self, name):
        return (self.folder / "state" / name).resolve()

    def test_a_regression_stays_red_until_it_is_accepted(self):
        self.night("", status=0)
        green = self.link("baseline")
        self.assertEqual(green, self.link("latest"))

        self.night(LEAK, "--artifacts", "reports", status=1)
        reports = self.folder / "reports"
        self.assertEqual(len(list(reports.glob("bundles/*.tar.gz"))), 1)
        self.assertIn("| regressed | launch/read-release |", (reports / "summary.md").read_text())
        self.assertIn("<failure", (reports / "junit.xml").read_text())
        self.assertEqual((reports / "changes.html").read_text().count("<svg"), 2)
        self.assertIn("LEAK", (reports / "report.html").read_text())

        self.write("file", "")
        self.assertIn("cannot copy the reports", self.night(LEAK, "--artifacts", "file/reports", status=1).stderr)
        self.assertEqual(self.link("baseline"), green)
        self.assertTrue((green / "results.json").exists())

        self.accept()
        self.night(LEAK, status=0)
        self.assertEqual(len(list(self.folder.glob("state/runs/*"))), 2)

    def accept(self):
        self.call(SOURCE / "ci/nightly", "--state", "state", "--accept")

    def test_a_creeping_leak_is_judged_against_the_accepted_rate(self):
        # The reports of a red night take the longest, and other tests cover them.
        first = self.run_faulty("heap size=1000", *SHORT, status=1).folder
        (self.folder / "state").mkdir()
        (self.folder / "state/baseline").symlink_to(first)
        self.night("heap size=1070", status=0)
        red = self.run_faulty("heap size=1150", *SHORT, "--baseline", "state/baseline", status=1).folder
        self.clleak("compare", "state/baseline", red)
        self.clleak("compare", "--accepted", "state/baseline", red, status=1)
        self.accept()
        self.night("heap size=1150", status=0)

    def test_reports_that_cannot_be_copied_are_trouble_and_cost_no_night(self):
        self.write("file", "")
        full = self.folder / "full"
        full.mkdir()
        (full / "bundles").symlink_to("/dev/full")
        for artifacts in ("file/reports", full):
            self.assertIn("cannot copy the reports", self.night("", "--artifacts", artifacts, status=3).stderr)
            self.assertEqual(self.link("baseline"), self.link("latest"))

    def test_a_missing_gpu_is_red_and_no_baseline(self):
        stale = self.write("reports/junit.xml", "green")
        self.night("", "--device", "gpu", "--artifacts", "reports", status=3)
        self.assertFalse(stale.exists())
        self.assertFalse(self.link("baseline").exists())
        self.assertIn("no finished run", self.call(SOURCE / "ci/nightly", "--state", "state", "--accept", status=2).stderr)

    def test_a_night_that_was_cut_short_goes_on(self):
        for _ in range(3):
            self.night("fatal from=9", status=137)
        self.night("fatal from=9", status=3)
        self.assertEqual(len(list(self.folder.glob("state/runs/*"))), 1)

    def test_a_mistyped_flag_leaves_no_night(self):
        self.night("", "--cylces=5", status=2)
        self.assertEqual(list(self.folder.glob("state/runs/*")), [])


class Bisect(ClleakTest):
    def test_maps_the_exit_statuses(self):
        self.environment["CLLEAK"] = CLLEAK
        for own_flags, faults, status in [([], "", 0), ([], LEAK, 1), (["--find-fix"], "", 1), ([], "crash", 125),
                                          (["--build", "false"], "", 125), (["--cylces"], "", 128)]:
            with self.subTest(own_flags=own_flags, faults=faults):
                self.environment["CLLEAK_FAULTS"] = faults
                self.call(SOURCE / "ci/bisect", *own_flags, LAUNCH, "--icd", FAULTY, *SHORT, *WARM_CACHE, status=status)
        self.assertEqual(list(self.folder.iterdir()), [])
