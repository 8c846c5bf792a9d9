"""watch --per-test on a pytest suite that knows nothing of clleak."""

import shutil

from suites import SUITES, PerTest
from support import SYSTEM_PYTHON

SUITE = SUITES / "in_pytest.py"
PYTEST = [SYSTEM_PYTHON, "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider", SUITE.name]
GUILTY = [f"{SUITE.name}::test_{name}" for name in
          ["keeps[1]", r"keeps[\xe9 <b>]", "keeps_bytes", "loses_block", "retains", "keeps_in_fixture"]]


class Pytest(PerTest):
    def setUp(self):
        super().setUp()
        shutil.copy(SUITE, self.folder)

    def test_each_leak_is_charged_to_its_test_and_the_suite_notices_nothing(self):
        # As a Makefile may do.
        outcome = self.watch_tests("env", "PYTHONPATH=src", *PYTEST, "--junitxml=own.xml", status=1)
        self.assert_blames_marked_lines(outcome, SUITE, GUILTY)
        self.assertRegex(outcome.stdout, r"\n17 passed, 2 skipped in")
        self.assertEqual((self.folder / "own.xml").read_text().count("<testcase "), 19)
        self.assertEqual(list(self.verdicts(outcome).values()).count("skip"), 3)
        self.assertEqual(len(outcome.results), 19)
        lost = self.leaks(outcome)[f"{SUITE.name}::test_loses_block"]
        self.assertEqual(lost["findings"][0]["blocks_per_cycle"], 1)
        runs = {result["case"].split("::")[-1]: result["cycles"] for result in outcome.results}
        self.assertEqual([runs[f"test_{name}"] for name in ["clean[0]", "garbage", "imports", "caches", "keeps[1]"]],
                         [1, 1, 1, 2, 32])

    def test_under_xdist(self):
        self.assert_blames_marked_lines(self.watch_tests(*PYTEST, "-n", 2, status=1), SUITE, GUILTY)

    def test_selected_clean_tests_are_green(self):
        outcome = self.watch_tests(*PYTEST, "-k", "clean or caches")
        self.assertEqual(list(self.verdicts(outcome).values()), ["pass"] * 4)

    def test_a_failure_ends_the_suite_under_x_and_is_no_green(self):
        self.environment["ENDING"] = "failure"
        outcome = self.watch_tests(*PYTEST, "-x", "-k", "clean or told or in_fixture", status=3)
        self.assertEqual(list(self.verdicts(outcome).values()), ["pass"] * 4)
        self.assertIn("exited with status 1", outcome.results[0]["reason"])

    def test_an_error_in_a_shared_fixtures_teardown_stays_with_the_last_test(self):
        self.environment["ENDING"] = "teardown"
        outcome = self.watch_tests(*PYTEST, "-n", 1, "-k", "loses_block or caches or in_fixture", status=1)
        self.assertRegex(outcome.stdout, r"ERROR \S+::test_keeps_in_fixture (.|\n)*\n3 passed, 1 error in")
        self.assertIn("a repeat may have changed what other tests rely on", outcome.stderr)

    def test_doctests_are_repeated_and_small_amounts_add_up(self):
        self.environment["LITTLE"] = "25"
        outcome = self.watch_tests(*PYTEST, "--doctest-modules", "-k", "little or doctested", status=1)
        self.assertEqual(list(self.verdicts(outcome).values()), ["leak"] * 26)

    def test_a_crash_keeps_the_results_before_it(self):
        self.environment["ENDING"] = "crash"
        outcome = self.watch_tests(*PYTEST, "-k", "keeps_bytes or clean or told", status=1)
        self.assertEqual(list(self.verdicts(outcome).values()), ["leak", "crash", "pass", "pass", "pass"])
