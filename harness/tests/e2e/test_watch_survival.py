"""clleak watch must neither harm a program nor lose its result."""

import json
import os
import random
import signal
import subprocess
import sys
import time

from support import CLLEAK, LAUNCHER, MISTAKES, POCL, WARM_CACHE, ClleakTest, Outcome


class Survival(ClleakTest):
    def limited(self, limit):
        return ["sh", "-c", f'ulimit {limit} && exec "$@"', "sh"]

    def start(self, name, *arguments):
        self.environment.update([("OCL_ICD_VENDORS", POCL), WARM_CACHE[1].split("=", 1)])
        process = subprocess.Popen([CLLEAK, "watch", "--out", name, *map(str, arguments)], cwd=self.folder,
                                   env=self.environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        self.addCleanup(process.communicate)
        self.addCleanup(process.terminate)
        return process

    def await_result(self, process, name):
        path = self.folder / name / "results.json"
        while not (path.exists() and json.loads(path.read_text())["results"]):
            self.assertIsNone(process.poll())
            time.sleep(0.02)
        return json.loads(path.read_text())["results"][0]

    def test_programs_end_stop_and_are_killed_at_random_moments(self):
        """The moments depend on the machine too, but the outcome must hold at any."""
        generator = random.Random(14)
        for number in range(8):
            habit = generator.choice(["events", "bytes", "list", "forks"])
            script = f'"$0" 1000000 {habit} & echo $!; "$0" {generator.randrange(3000)} {habit} & echo $!; wait'
            process = self.start(f"run{number}", "sh", "-c", script, LAUNCHER)
            endless, finite = int(process.stdout.readline()), int(process.stdout.readline())
            while not any(self.folder.glob(f"run{number}/runs/watch/*-{endless}")):
                time.sleep(0.01)
            for sent in [signal.SIGSTOP, signal.SIGCONT, generator.choice([signal.SIGKILL, signal.SIGTERM])]:
                time.sleep(generator.uniform(0, 0.3))
                os.kill(endless, sent)
            errors = process.communicate()[1]
            self.assertIn(process.returncode, (0, 1, 4), errors)
            results = Outcome(process, self.folder / f"run{number}").results
            self.assertEqual({each["pid"] for each in results}, {endless, finite}, errors)

    def test_stacks_that_come_on_just_before_the_end(self):
        script = "import time\nkept = []\nend = time.time() + {}\nwhile time.time() < end:\n" \
                 "    kept.append(bytes(5000))\n    time.sleep(0.001)"
        for seconds in (1.0, 1.1):
            self.watch(sys.executable, "-c", script.format(seconds), status=4)

    def test_the_folder_can_be_reported_on_while_the_program_runs(self):
        process = self.start("run", LAUNCHER, 10**9)
        self.await_result(process, "run")
        self.assertIn("watch/launcher", self.clleak("report", "run").stdout)
        self.assertNotIn("no plot", self.clleak("report", "run", "--format=html").stdout)

    def test_a_limit_on_file_size_is_named_and_kills_nobody(self):
        outcome = self.watch("sh", "-c", '"$0" 100; echo $?', LAUNCHER, launcher=self.limited("-f 4000"), status=3)
        self.assertEqual(outcome.stdout, "0\n")
        self.assertIn("ulimit -f", outcome.stderr)

    def test_each_process_gets_a_result_under_a_limit_on_fds(self):
        script = 'for n in $(seq 10); do "$0" 50 idles & done; wait'
        results = self.watch("sh", "-c", script, LAUNCHER, launcher=self.limited("-n 50"), status=3).results
        self.assertEqual(len(results), 10)
        self.assertIn("ulimit -n", " ".join(each["reason"] for each in results if each["verdict"] == "error"))

    def test_the_duration_holds_when_nothing_can_be_written(self):
        (self.folder / "run").mkdir()
        # clleak makes the folder again for each new process, so one try can lose the race.
        script = 'until [ -f run/runs ]; do rm -rf run/runs; true > run/runs; done 2>&-; exec "$0" 1000000000'
        self.environment["OCL_ICD_VENDORS"] = POCL
        outcome = self.clleak("watch", "--out", "run", "--duration", 2, "sh", "-c", script, LAUNCHER, status=3)
        self.assertIn("cannot", outcome.stderr)

    def test_a_lost_probe_is_named(self):
        self.assertIn("closed the probe's link", self.watch(LAUNCHER, 400, "closes", "idles").stderr)
        replaced = self.watch("--duration", 3, "env", "LD_PRELOAD=", "sleep", 1000)
        self.assertIn("LD_PRELOAD", replaced.metric("heap")["unavailable"])

    def test_figures_and_lines_outlast_the_main_thread(self):
        outcome = self.watch(MISTAKES, "main_thread_ends", status=1)
        self.assertIn("mistakes.c:", outcome.result["findings"][0]["line"])
        self.assertEqual([outcome.metric(name)["verdict"] for name in ("fds", "mapped")], ["pass", "pass"])
        self.assertIn("per_cycle", outcome.metric("rss"))

    def test_a_failing_program_still_shows_its_memory(self):
        outcome = self.watch(LAUNCHER, 3000, "fails", status=3)
        self.assertEqual((outcome.result["kind"], outcome.result["memory_verdict"]), ("process", "pass"))
        self.assertIn("memory until then: pass after 3,000 cycles, heap <", outcome.stderr)
