"""watch --per-test on suites in C and C++, and on those that run a process for each test."""

import os

from suites import SUITES, PerTest
from support import BUILD, FAULTY, SOURCE

MARKED = str(BUILD / "harness/tests/marked")


def variants(name, count):
    return [f"{name}/{number}" for number in range(count)]


class MarkedTests(PerTest):
    def test_one_loss_is_a_leak_of_its_test_and_a_first_build_is_none(self):
        losers = ["loses_buffer", "loses_event", "loses_block", "loses_in_thread"]
        self.environment["POCL_KERNEL_CACHE"] = "0"
        outcome = self.watch_tests(MARKED, "builds", "clean/1", *losers, "clean/2", status=1)
        self.assert_blames_marked_lines(outcome, SUITES / "marked.c", losers)
        self.assertEqual([(result["cause"], result["findings"][0]["state"], result["decided_by"])
                          for result in outcome.results[:3]], [("usage", "lost", "lost")] * 2 + [("host", "lost", "lost")])
        self.assertIn("unavailable", outcome.results[-1]["metrics"]["rss"])
        self.assertIn("  pass   3 tests are clean\n", outcome.stderr)
        self.assertNotIn("clean/1", outcome.stderr)
        self.assertEqual(self.clleak("report", outcome.folder, "--format", "junit").stdout.count("<testcase "), 7)
        self.assertIn("watch/clean/2", self.clleak("report", outcome.folder, "--format", "html").stdout)

    def test_the_trend_of_a_line_tells_a_leak_from_a_pool(self):
        keepers = [*variants("keeps", 5), *variants("retains", 5), *variants("keeps_block", 5)]
        outcome = self.watch_tests(MARKED, *keepers, *variants("pools", 24), status=1)
        self.assert_blames_marked_lines(outcome, SUITES / "marked.c", keepers)
        self.assertIn("the variable kept", outcome.results[0]["findings"][0]["held_by"])

    def test_what_is_kept_once_is_listed_and_is_a_leak_if_each_run_keeps_more(self):
        once = self.watch_tests(MARKED, "keeps", "clean")
        self.assertEqual([(left["object"], left["count"]) for left in once.results[0]["unreleased"]], [("cl_mem", 1)])
        self.assertEqual(self.verdicts(self.watch_tests("--strict", MARKED, "keeps", "clean", status=1)),
                         {"keeps": "leak", "clean": "pass"})
        outcome = self.watch_tests(MARKED, *["keeps", "pools"] * 7, status=1)
        self.assertEqual(self.verdicts(outcome), {"keeps": "leak", "pools": "pass"})
        self.assertEqual(outcome.results[0]["metrics"]["objects"]["per_cycle"], 1)

    def test_a_driver_that_loses_in_every_test_is_to_blame(self):
        self.environment.update(OCL_ICD_VENDORS=FAULTY, CLLEAK_FAULTY_CALLS="clEnqueueCopyBuffer:completes")
        self.assertEqual(self.watch_tests(MARKED, "clean").result["verdict"], "pass")
        outcome = self.watch_tests(MARKED, *variants("clean", 20), "pools", status=1)
        leaks = self.leaks(outcome)
        # A block at an address that the driver has used before may have a stale pointer to it.
        self.assertGreaterEqual(len(leaks), 10)
        self.assertEqual({(name[:5], result["cause"]) for name, result in leaks.items()}, {("clean", "driver")})
        self.assertIn("clleak-watch-program", self.clleak("bundle", outcome.folder, outcome.results[0]["case"]).stdout)

    def test_sites_are_used_again_so_that_a_long_suite_fits(self):
        outcome = self.watch_tests(MARKED, *variants("clean", 8000), "loses_block", status=1)
        self.assertEqual(list(self.verdicts(outcome).values()), ["leak"] + ["pass"] * 8000)

    def test_a_killed_test_keeps_the_results_before_it(self):
        outcome = self.watch_tests(MARKED, "clean", "loses_buffer", "crashes", "keeps", status=1)
        self.assertEqual(self.verdicts(outcome), {"clean": "pass", "loses_buffer": "leak", "crashes": "crash"})
        self.assertIn("SIGKILL", outcome.stderr)

    def test_bad_use_is_an_error_that_names_its_cause(self):
        for name, words in [("-ends", "ended without having begun"), ("nests", "not ended at the start of watch/inner"),
                            ("exits", "began and never ended")]:
            outcome = self.watch_tests(MARKED, "clean", name, status=3)
            self.assertIn(words, outcome.stderr)
            self.assertEqual(self.verdicts(outcome)["clean"], "pass")
        self.assert_one_line(self.watch_tests("--pid", os.getpid(), status=2), "--per-test needs the probe")
        self.assertIn("no test was seen", self.watch_tests("true", status=4).result["reason"])

    def test_marks_do_nothing_without_the_flag(self):
        self.environment["OCL_ICD_VENDORS"] = "libpocl.so.2"
        self.assertEqual(self.call(MARKED, "clean", "-ends").stdout, "clean\n")
        self.assertEqual(self.watch(MARKED, "clean", "-ends", status=4).result["kind"], "process")

    def test_an_accepted_test_excuses_no_other_and_compare_sees_the_new_one(self):
        first = self.watch_tests(MARKED, "loses_buffer/[a]", "loses_block/1", "clean", status=1)
        self.clleak("accept", first.folder, "watch/loses_buffer/[a]")
        self.watch_tests(MARKED, "loses_buffer/[a]", "clean")
        self.watch_tests(MARKED, "loses_buffer/[a]", "loses_buffer/b", status=1)
        self.clleak("compare", first.folder, self.watch_tests(MARKED, "loses_buffer/[a]", "loses_block/1", "clean",
                                                              status=1).folder)
        quiet = self.watch_tests("--metrics", "objects", MARKED, "loses_block/1", "clean")
        self.assertEqual(set(self.verdicts(quiet).values()), {"pass"})
        more = self.watch_tests(MARKED, "loses_buffer/[a]", "loses_block/1", "clean", "loses_event", status=1)
        self.assertRegex(self.clleak("compare", first.folder, more.folder, status=1).stdout, "added +watch/loses_event")


class Processes(PerTest):
    def test_a_short_process_is_judged_by_what_it_lost(self):
        script = 'for name in clean keeps loses_buffer loses_block; do "$0" -$name; done; LEAVES_SET_UP=1 "$0" -builds'
        outcome = self.watch_tests("sh", "-c", script, MARKED, status=1)
        self.assertEqual(self.verdicts(outcome), {"marked -loses_buffer": "leak", "marked -loses_block": "leak",
                                                  "marked -clean": "pass", "marked -keeps": "pass",
                                                  "marked -builds": "pass"})
        self.assertIn("growth was not judged", outcome.results[-1]["summary"])
        self.assertIn("growth was not judged in 3", outcome.stderr)

    def test_one_that_is_killed_is_no_pass(self):
        outcome = self.watch_tests("sh", "-c", '"$0" -crashes; true', MARKED, status=4)
        self.assertIn("ended abruptly", outcome.result["reason"])

    def test_ctest_names_them(self):
        self.write("build/CTestTestfile.cmake", f"""
            add_test([=[a loser]=] "{MARKED}" -loses_event)
            add_test(tidy "{MARKED}" -clean)
            add_test(untidy "{MARKED}" -clean)
            set_tests_properties(untidy PROPERTIES ENVIRONMENT LEAVES_SET_UP=1)
            add_test(scripted sh -c [=["$0" -pools; true]=] "{MARKED}")
            add_test(with_marks "{MARKED}" keeps)""")
        outcome = self.watch_tests(os.environ["CLLEAK_CTEST"], "--test-dir", "build", "-j2", status=1)
        self.assertEqual(self.verdicts(outcome),
                         {"a loser": "leak", "tidy": "pass", "untidy": "pass", "scripted": "pass", "keeps": "pass"})
        self.assertEqual({result["case"] for result in outcome.results[1:] if result.get("unreleased")},
                         {"watch/untidy", "watch/scripted", "watch/keeps"})


class Frameworks(PerTest):
    def compiled(self, source, *flags):
        self.call("c++", "-g", "-I", BUILD / "include", source, *flags, "-lOpenCL", "-o", "suite")
        return "./suite"

    def test_google_test(self):
        suite = self.compiled(SUITES / "google_tests.cpp", "-lgtest_main", "-lgtest", "-pthread")
        outcome = self.watch_tests(suite, status=1)
        self.assert_blames_marked_lines(outcome, SUITES / "google_tests.cpp", ["Buffers.Loses"])
        self.assertEqual(list(self.verdicts(outcome).values()), ["leak", "pass", "pass", "pass", "skip", "skip"])
        self.assert_blames_marked_lines(self.watch_tests(suite, "--gtest_repeat=4", status=1),
                                        SUITES / "google_tests.cpp", ["Buffers.Loses", "Buffers.Keeps"])

    def test_the_examples(self):
        for suite in BUILD / "harness/tests/cmocka_tests", self.compiled(SOURCE / "examples/catch2_tests.cpp"):
            outcome = self.watch_tests(suite, status=1)
            self.assertEqual(self.verdicts(outcome), {"forgets": "leak", "releases": "pass"})
            self.assertRegex(outcome.results[0]["findings"][0]["line"], r"examples/c\w+_tests\.c")
