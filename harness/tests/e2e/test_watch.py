"""clleak watch, on a C program that loads the loader itself, and on programs without OpenCL."""

import signal
import subprocess
import sys
import tarfile

from support import CLLEAK, FAULTY, FIXTURES, LAUNCHER, ClleakTest, Outcome

GROWING = "import time\nkept = []\nwhile True:\n    kept.append(b'x' * 500_000)\n    time.sleep(0.01)"


def line_with(text):
    lines = (FIXTURES / "programs/launcher.c").read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)


class Causes(ClleakTest):
    def test_a_clean_loop_passes_and_says_nothing_on_standard_output(self):
        outcome = self.watch("--", LAUNCHER, 5000)
        self.assertEqual((outcome.result["cycles"], outcome.result["ledger"], outcome.stdout), (5000, "layer", ""))
        self.assertIn("pass", outcome.stderr)
        self.assertEqual(len(list(outcome.folder.glob("runs/*/*"))), 1)

    def test_events_count_although_a_clean_up_releases_them(self):
        outcome = self.watch(LAUNCHER, 5000, "events", "tidy", status=1)
        (finding,) = outcome.result["findings"]
        self.assertEqual((outcome.result["cause"], finding["object"]), ("usage", "cl_event"))
        self.assertTrue(finding["line"].endswith(f"launcher.c:{line_with('clEnqueueNDRangeKernel')}"), finding)
        self.assertGreater(outcome.metric("objects")["per_second"], 0)
        self.assertRegex(outcome.stderr, "memory would run out in")

    def test_the_programs_own_growth_must_be_large(self):
        outcome = self.watch(LAUNCHER, 5000, "bytes", status=1)
        self.assertEqual(outcome.result["cause"], "host")
        self.assertTrue(outcome.result["findings"][0]["line"].endswith(f":{line_with('calloc')}"))
        self.assertRegex(self.watch(LAUNCHER, 900, "bytes", status=4).stderr, r"(?s)about 2,000 cycles.*launcher.c:\d+")
        self.assertIn("too little to call a leak: heap +6 B/cycle", self.watch(LAUNCHER, 8000, "crumbs").stderr)

    def test_a_small_list_stays_the_programs_wherever_the_run_ends(self):
        for launches in (4000, 7000, 12000, 20000):
            (finding,) = self.watch(LAUNCHER, launches, "list").result["findings"]
            self.assertTrue(finding["line"].endswith(f":{line_with('realloc')}"), finding)

    def test_the_drivers_growth_need_not_be_and_can_be_bundled(self):
        self.environment.update(OCL_ICD_VENDORS=FAULTY, CLLEAK_FAULTS="heap size=24 every=4")
        outcome = self.watch(LAUNCHER, 8000, "crumbs", status=1)
        self.assertEqual((outcome.result["cause"], outcome.result["device"]["library"]), ("driver", FAULTY))
        self.clleak("bundle", outcome.folder, "-o", "bug.tar.gz")
        with tarfile.open(self.folder / "bug.tar.gz") as archive:
            report = archive.extractfile(archive.getnames()[0]).read().decode()
        for part in ("| clFinish | 8,000 | 1.00 |", "plant_heap_leak"):
            self.assertIn(part, report)

    def test_a_reproducer_gets_the_verdict_of_its_case(self):
        ran = self.run_faulty("heap size=200", "--cycles=1000", status=1)
        self.clleak("bundle", ran.folder, "-o", "bug.tar.gz")
        self.call("tar", "xf", "bug.tar.gz", "--strip-components=1")
        self.call("cc", "repro.c", "-o", "repro", "-lOpenCL", "-pthread")
        self.environment.update(OCL_ICD_VENDORS=FAULTY, CLLEAK_FAULTS="heap size=200")
        watched = self.watch("./repro", status=1)
        self.assertEqual(watched.result["cause"], ran.result["cause"])
        self.assert_rate(watched.metric("heap"), ran.metric("heap")["per_cycle"])

    def test_memory_on_the_card(self):
        root = self.folder / "root"
        self.environment.update(OCL_ICD_VENDORS=FAULTY, CLLEAK_FAULTS="device size=4096", CLLEAK_FAULTY_GPU="1",
                                CLLEAK_SYSTEM_ROOT=str(root), CLLEAK_FAULTY_CARD_FILE=f"{root}/proc/{{pid}}/fdinfo/9",
                                CLLEAK_FAULTY_CARD_TEXT="drm-total-vram: {bytes}\n")
        self.assert_rate(self.watch(LAUNCHER, 8000, status=1).metric("device_memory"), 4096)


class Endings(ClleakTest):
    def test_too_soon(self):
        self.assertIn("too soon", self.watch(LAUNCHER, 100, status=4).result["reason"])

    def test_an_idle_spell_does_not_excuse_what_came_before(self):
        self.watch(LAUNCHER, 450, "events", "idles", status=1)

    def test_ctrl_c_is_no_failure(self):
        self.assertEqual(self.watch(LAUNCHER, 5000, "interrupts").result["verdict"], "pass")

    def test_a_failure_is_reported_and_a_leak_comes_first(self):
        self.assertIn("status 7", self.watch(LAUNCHER, 3000, "fails", status=3).result["reason"])
        self.assertEqual(self.watch(LAUNCHER, 3000, "killed", status=3).result["signal"], "SIGKILL")
        result = self.watch(LAUNCHER, 3000, "events", "killed", status=1).result
        self.assertEqual((result["cycles"], result["teardown"]["signal"]), (3000, "SIGKILL"))
        self.assertIn("launcher.c", result["findings"][0]["line"])

    def test_bad_input(self):
        for arguments, cause in [(["--", "./absent"], "cannot start ./absent"), ([], "name either"),
                                 (["--cycle-on", "clFinnish", "true"], "did you mean 'clFinish'"),
                                 (["--pid", "2147483647"], "no process")]:
            outcome = self.watch(*arguments, status=2)
            self.assert_one_line(outcome, cause)
            self.assertFalse(outcome.folder.exists())


class Processes(ClleakTest):
    def test_each_child_that_uses_opencl_gets_a_result(self):
        script = '"$0" 3000 & ls > /dev/null; "$0" 3000 events; wait; ("$0" 3000 &)'
        results = self.watch("sh", "-c", script, LAUNCHER, status=1).results
        self.assertEqual(sorted(each["verdict"] for each in results), ["leak", "pass", "pass"])
        self.assertEqual(len({each["pid"] for each in results}), 3)

    def test_it_forks_while_its_threads_allocate(self):
        outcome = self.watch(LAUNCHER, 4000, "forks", "bytes", status=1)
        self.assertNotIn("teardown", outcome.result)
        self.assert_rate(outcome.metric("heap"), 1000)

    def test_a_program_that_reuses_the_probes_fds_is_left_alone(self):
        self.assertEqual(self.watch(LAUNCHER, 400, "closes", status=4).stdout, "")

    def test_streams_and_the_users_libraries_pass_through(self):
        self.environment.update(LD_PRELOAD="libm.so.6", OPENCL_LAYERS="mine.so", ASAN_OPTIONS="verify_asan_link_order=0")
        outcome = self.watch("sh", "-c", 'cat; echo "$LD_PRELOAD $OPENCL_LAYERS"; echo own >&2', input="in\n", status=4)
        self.assertRegex(outcome.stdout, r"^in\n\S+:libm.so.6 mine.so:\S+\n$")
        self.assertTrue(outcome.stderr.startswith("own\n"))

    def test_signals_reach_the_program_and_keep_their_dispositions(self):
        ignored = ["grep", "SigIgn", "/proc/self/status"]
        self.assertEqual(self.watch(*ignored, status=4).stdout, self.call(*ignored).stdout)
        script = "import signal, sys\nsignal.signal(15, lambda *_: sys.exit(5))\nprint(flush=True)\nsignal.pause()"
        with subprocess.Popen([CLLEAK, "watch", "--out", "run", sys.executable, "-c", script], cwd=self.folder,
                              env=self.environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            process.stdout.readline()
            process.send_signal(signal.SIGTERM)
            self.assertIn(b"exited with status 5", process.communicate()[1])
        self.assertEqual(process.returncode, 3)


class AgainstTime(ClleakTest):
    def until_warned(self, *arguments):
        """Waits for the warning and not for a time, which a busy machine would stretch."""
        with subprocess.Popen([CLLEAK, "watch", "--out", "run", *arguments], cwd=self.folder, env=self.environment,
                              stderr=subprocess.PIPE, text=True) as process:
            self.assertRegex(process.stderr.readline(), r"warning: .* leaks( at <string>:4)?, unless .*/s")
            process.terminate()
            process.communicate()
        return Outcome(process, self.folder / "run")

    def test_a_program_without_cycles(self):
        outcome = self.until_warned("--duration=60", "--", sys.executable, "-c", GROWING)
        self.assertEqual((outcome.result["cycle"], outcome.result["verdict"]), ("10 ms", "leak"))
        self.assertEqual(outcome.status, 1)

    def test_the_duration_ends_it_and_is_no_failure(self):
        self.assertEqual(self.watch("--duration", "3", "sleep", "1000").result["verdict"], "pass")

    def test_a_launch_script_does_not_pass_for_its_child(self):
        self.assertIn("only the first", self.watch("--duration=3", "sh", "-c", "sleep 1000; :", status=4).result["reason"])

    def test_a_running_process_from_outside(self):
        with subprocess.Popen([sys.executable, "-c", GROWING]) as growing:
            try:
                outcome = self.until_warned("--duration=60", "--pid", str(growing.pid))
                self.assertIsNone(growing.poll())
            finally:
                growing.kill()
        self.assertEqual(outcome.result["pid"], growing.pid)
        self.assertGreater(outcome.metric("rss")["per_second"], 0)
        self.assertIn("outside", outcome.metric("heap")["unavailable"])
        self.assertIn("objects is unavailable", self.clleak("report", "run").stdout)
