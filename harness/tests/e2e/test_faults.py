"""Drivers that crash, hang or lie, and machines that get in the way."""

import json
import os
import pty
import resource
import signal
import subprocess
import time
from pathlib import Path

from support import BUILD, CLLEAK, FAULTY, LAUNCH, POCL, WARM_CACHE, ClleakTest

NO_KERNEL = "buffer/create-release"


def processes_with(marker):
    found = []
    for entry in Path("/proc").glob("[0-9]*/environ"):
        try:
            if marker.encode() in entry.read_bytes():
                found.append(entry.parent.name)
        except OSError:
            pass
    return found


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        if time.monotonic() > deadline:
            raise AssertionError("the condition did not come true")
        time.sleep(0.02)


class BrokenDrivers(ClleakTest):
    def sample_count(self, outcome, result):
        return len((outcome.folder / result["folder"] / "samples.csv").read_text().splitlines()) - 1

    def test_a_crash_costs_one_result_and_keeps_its_samples(self):
        outcome = self.run_faulty("crash from=101", "queue/create-release", status=3)
        crashed, passed = outcome.results
        self.assertEqual((crashed["verdict"], crashed["signal"], crashed["cycles"]), ("crash", "SIGSEGV", 100))
        self.assertEqual(self.sample_count(outcome, crashed), 100)
        self.assertEqual(passed["verdict"], "pass")

    def test_a_hang_times_out_and_leaves_no_process(self):
        outcome = self.run_faulty("hang from=51", "--timeout", "8", status=3)
        self.assertEqual(outcome.result["verdict"], "timeout")
        self.assertEqual(self.sample_count(outcome, outcome.result), 50)
        self.assertEqual(processes_with(str(self.scratch)), [])

    def test_a_leak_outranks_a_crash_in_the_exit_status(self):
        outcome = self.run_faulty("heap at=read; crash", NO_KERNEL, status=1)
        self.assertEqual([result["verdict"] for result in outcome.results], ["leak", "crash"])

    def test_an_error_code_is_named_with_its_line(self):
        outcome = self.run_faulty("error status=-5 from=10", status=3)
        self.assertEqual(outcome.result["verdict"], "error")
        self.assertRegex(outcome.result["reason"], r"read-release.c:\d+: clEnqueueNDRangeKernel gave CL_OUT_OF_RES")

    def test_a_driver_that_does_nothing_cannot_pass(self):
        for faults in ("nothing", "nothing at=read from=500"):
            self.assertIn("wrong data", self.run_faulty(faults, status=3).result["reason"])

    def test_a_crash_in_teardown_is_no_pass(self):
        outcome = self.run_faulty("crash at=teardown", status=3)
        self.assertEqual(outcome.result["verdict"], "crash")
        self.assertIn("teardown", outcome.result["reason"])

    def test_a_crash_or_hang_while_listing_spares_other_drivers(self):
        for fault, verdict in (("crash", "crash"), ("hang", "timeout")):
            outcome = self.run_faulty(f"{fault} at=listing", "--icd", POCL, "--timeout", 8, status=3)
            self.assertEqual([result["verdict"] for result in outcome.results], [verdict, "pass"])

    def test_a_broken_driver_that_was_not_asked_for_is_only_a_warning(self):
        outcome = self.run_faulty("crash at=listing", "--icd", POCL, "--device", "portable")
        self.assert_one_line(outcome, "SIGSEGV")

    def test_an_index_does_not_slide_past_a_broken_driver(self):
        self.run_faulty("crash at=listing", "--icd", POCL, "--device", "0", status=3)

    def test_a_missing_feature_skips(self):
        outcome = self.run_faulty("", "--env", "CLLEAK_FAULTY_NO_COMPILER=1", status=77)
        self.assertEqual((outcome.result["verdict"], outcome.result["reason"]), ("skip", "needs compiler"))
        self.assertEqual(list(outcome.metric("heap")), ["unavailable"])

    def test_endless_output_is_kept_in_part(self):
        outcome = self.run_faulty("chatter size=1000", "--cycles", 5000)
        log = (outcome.folder / outcome.result["folder"] / "output.log").read_text()
        self.assertLess(len(log), 600000)
        self.assertIn("call 1:", log)
        self.assertIn("call 5000:", log)

    def test_undefined_behaviour_sanitizer_works(self):
        self.assertEqual(self.run_on(BUILD / "harness/tests/libfaulty-ubsan.so", LAUNCH).result["verdict"], "pass")

    def test_a_case_that_needs_more_than_the_ceiling_is_no_leak(self):
        outcome = self.run_on(POCL, NO_KERNEL, "--set", "size=1G", "--memory-limit", "400M", status=3)
        self.assertIn("--memory-limit", outcome.result["reason"])


class TheMachine(ClleakTest):
    def start_endless_run(self):
        out = self.folder / "out"
        process = subprocess.Popen(
            [CLLEAK, "run", NO_KERNEL, LAUNCH, "--icd", FAULTY, "--env", "CLLEAK_FAULTS=slow period=900", *WARM_CACHE,
             "--cycles", "20000", "--out", out], env=self.environment, stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL, start_new_session=True)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        samples = out / f"runs/{LAUNCH}@faulty.0/samples.csv"
        wait_until(lambda: samples.exists() and samples.stat().st_size > 0)
        return process, out / "results.json"

    def test_ctrl_c_leaves_valid_results_and_nothing_else(self):
        process, results = self.start_endless_run()
        os.killpg(process.pid, signal.SIGINT)
        self.assertEqual(process.wait(), -signal.SIGINT)
        document = json.loads(results.read_text())
        self.assertFalse(document["complete"])
        self.assertEqual([result["verdict"] for result in document["results"]], ["pass", "inconclusive"])
        self.assertEqual(processes_with(str(self.scratch)), [])
        self.assertEqual(list(self.scratch.iterdir()), [])
        self.assertIn("did not finish", self.clleak("report", results.parent).stdout)

    def test_a_killed_run_keeps_finished_results_and_takes_its_worker_along(self):
        process, results = self.start_endless_run()
        process.kill()
        wait_until(lambda: not processes_with(str(self.scratch)))
        self.assertEqual([result["case"] for result in json.loads(results.read_text())["results"]], [NO_KERNEL])

    def test_a_write_that_fails_midway_is_one_line(self):
        limit = 4 << 20
        outcome = self.run_on(POCL, "svm/alloc-free", "error/bad-sizes", "--cycles", "1000000", status=3,
                              preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)))
        self.assert_one_line(outcome, "samples.csv", "File too large")
        self.assertFalse(outcome.document["complete"])

    def test_a_full_disk_is_one_line(self):
        disk = self.folder / "disk"
        disk.mkdir()
        on_small_disk = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=100k none "$0" && exec "$@"', disk]
        if subprocess.run([*on_small_disk, "true"], capture_output=True, check=False).returncode != 0:
            self.skipTest("this machine does not let a test mount a small disk")
        outcome = self.clleak("run", LAUNCH, "--icd", POCL, *WARM_CACHE, "--out", disk / "out", status=3,
                              launcher=on_small_disk)
        self.assert_one_line(outcome, "No space left on device")

    def test_a_terminal_gets_progress_and_colour(self):
        for no_colour, jobs in [("", "--jobs=1"), ("1", "--jobs=2")]:
            reader, terminal = pty.openpty()
            with subprocess.Popen([CLLEAK, "run", LAUNCH, "--icd", POCL, jobs, *WARM_CACHE], cwd=self.folder,
                                  stdout=terminal, stderr=terminal,
                                  env={**self.environment, "TERM": "xterm", "NO_COLOR": no_colour}):
                os.close(terminal)
                screen = b""
                try:
                    while chunk := os.read(reader, 4096):
                        screen += chunk
                except OSError:
                    pass
            os.close(reader)
            self.assertIn(b"of 5,000 cycles", screen)
            self.assertEqual(b"\x1b[32m" in screen, not no_colour)
