"""--no-execute, with the test driver as one that runs no kernel."""

import csv
import io
import tarfile

from support import CLLEAK, FAULTY, FIXTURES, LAUNCH, POCL, SOURCE, WARM_CACHE, ClleakTest

SHORT = ["--cycles", "1000"]


class NoExecute(ClleakTest):
    def test_it_is_never_a_default_and_every_report_says_so(self):
        self.assertIn("wrong data", self.run_faulty("nothing", status=3).result["reason"])
        outcome = self.run_faulty("nothing", "--no-execute", *SHORT)
        self.assertIs(outcome.result["no_execute"], True)
        self.assertIn("--no-execute", outcome.result["command"])
        self.assertIn("data not checked", outcome.stdout)
        folder = outcome.folder
        for command in [("report", folder, "--format", name) for name in ("text", "html", "markdown", "junit")] + \
                [("compare", folder, folder), ("history", folder)]:
            self.assertIn("data not checked", self.clleak(*command).stdout, command)
        (row,) = csv.DictReader(io.StringIO(self.clleak("report", folder, "--format", "csv").stdout))
        self.assertEqual(row["no_execute"], "true")

    def test_such_results_are_no_baseline_for_real_ones(self):
        dry = self.run_faulty("heap", "--no-execute", *SHORT, status=1).folder
        real = self.run_faulty("heap", *SHORT, status=1).folder
        self.run_faulty("heap", "--no-execute", *SHORT, "--baseline", dry)
        self.assert_one_line(self.run_faulty("heap", *SHORT, "--baseline", dry, status=2), "with --no-execute")
        self.assert_one_line(self.clleak("compare", dry, real, status=2), "with --no-execute")
        resumed = self.clleak("run", LAUNCH, "--icd", FAULTY, *SHORT, *WARM_CACHE, "--env", "CLLEAK_FAULTS=heap",
                              "--resume", "--out", dry, status=2)
        self.assertIn("no-execute", resumed.stderr)

    def test_a_night_without_execution_has_a_baseline_of_its_own(self):
        self.environment["CLLEAK"] = CLLEAK
        for flags in ([], ["--no-execute"], []):
            self.call(SOURCE / "ci/nightly", "--state", "state", LAUNCH, "--icd", POCL, *SHORT, *WARM_CACHE, *flags)
        self.assertNotIn("not checked", self.clleak("report", "state/baseline").stdout)
        self.assertIn("not checked", self.clleak("report", "state/baseline-no-execute").stdout)

    def test_the_reproducer_checks_no_data_either(self):
        run = self.run_faulty("heap; nothing", "--no-execute", *SHORT, status=1)
        self.assertIn("3 of 3", self.clleak("bundle", run.folder, "-o", "bug.tar.gz").stdout)
        with tarfile.open(self.folder / "bug.tar.gz") as archive:
            self.assertIn(b"data was not checked", archive.extractfile(archive.getnames()[0]).read())

    def test_a_module_of_the_released_header_still_runs(self):
        self.call("cc", "-shared", "-fPIC", "-I", FIXTURES / "header-1", "-o", "old.so", SOURCE / "cases/buffer/copy.c")
        self.run_on(POCL, "old.so", *SHORT)
        self.run_on(POCL, "old.so", "--no-execute", *SHORT)
        failed = self.run_on(FAULTY, "old.so", "--no-execute", "--env", "CLLEAK_FAULTS=nothing at=read", status=3)
        self.assertIn("this release's header", failed.result["reason"])

    def test_a_call_that_should_be_refused_and_is_not_is_a_skip(self):
        outcome = self.run_on(FAULTY, "error/bad-enqueue", "--env", "CLLEAK_FAULTS=nothing at=read", status=77)
        self.assertIn("accepts a read past the end", outcome.result["reason"])
