"""--resume, --jobs, --shard and merge."""

import json
import random
import shutil
import signal
import subprocess
import tarfile
import time

from support import CLLEAK, FAULTY, FIXTURES, LAUNCH, POCL, WARM_CACHE, ClleakTest

CASES = ["buffer/create-release", "buffer/retain-release", "event/user-complete", "image/over-buffer", LAUNCH,
         "usage/event-unreleased", "--profile", "quick"]


def verdicts(outcome):
    return [(each["case"], each["verdict"], each.get("cause")) for each in outcome.results]


class LongRunTest(ClleakTest):
    def into(self, name, *arguments, driver=POCL, **options):
        return self.clleak("run", "--icd", driver, "--out", name, *WARM_CACHE, *arguments, folder=self.folder / name,
                           **options)

    def start(self, name, *arguments, driver=POCL):
        process = subprocess.Popen([CLLEAK, "run", "--icd", driver, "--out", name, *WARM_CACHE, *arguments],
                                   cwd=self.folder, env=self.environment, stdout=subprocess.DEVNULL)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process

    def await_file(self, process, pattern):
        while process.poll() is None and not any(self.folder.glob(pattern)):
            time.sleep(0.01)
        self.assertTrue(any(self.folder.glob(pattern)))

    def close_gate(self):
        """The fault `wait` holds a worker until this file exists, or until a second worker enters its card."""
        gate = self.folder / "gate"
        gate.unlink(missing_ok=True)
        self.environment["CLLEAK_FAULTY_GATE"] = str(gate)
        return gate


class Resume(LongRunTest):
    def test_killed_in_or_after_each_case_it_ends_like_an_unbroken_run(self):
        unbroken = self.into("whole", *CASES)
        generator = random.Random(20)
        for kill, result in enumerate(unbroken.results):
            process = self.start("broken", *CASES, "--resume", "--jobs", str(1 + kill % 2))
            self.await_file(process, f"broken/{result['folder']}/{generator.choice(['samples.csv', 'output.log'])}")
            process.kill()
            process.wait()
        resumed = self.into("broken", *CASES, "--resume")
        self.assertEqual(verdicts(resumed), verdicts(unbroken))
        self.assertTrue(resumed.document["complete"])
        stored = resumed.results
        self.assertEqual(self.into("broken", *CASES, "--resume").results, stored)

    def test_an_interrupted_case_runs_again(self):
        flags = [LAUNCH, "--cycles=1000", "--env", "CLLEAK_FAULTS=wait from=9"]
        for jobs in ("1", "2"):
            gate = self.close_gate()
            process = self.start(jobs, *flags, "--jobs", jobs, driver=FAULTY)
            self.await_file(process, f"{jobs}/runs/*/*/samples.csv")
            process.terminate()
            self.assertEqual(process.wait(), -signal.SIGTERM)
            gate.touch()
            self.assertEqual(self.into(jobs, *flags, "--resume", driver=FAULTY).result["verdict"], "pass")

    def test_a_case_that_takes_the_machine_down_is_recorded(self):
        self.environment["CLLEAK_SYSTEM_ROOT"] = str(self.folder)
        flags = [LAUNCH, "buffer/create-release", "--resume", "--env", "CLLEAK_FAULTS=fatal"]
        for boot in "ab":
            self.write("proc/sys/kernel/random/boot_id", boot)
            self.assertEqual(len(self.into("run", *flags, driver=FAULTY, status=-signal.SIGKILL).results), 1)
        self.write("proc/sys/kernel/random/boot_id", "c")
        passed, fatal = self.into("run", *flags, driver=FAULTY, status=3).results
        self.assertEqual((passed["verdict"], fatal["verdict"]), ("pass", "crash"))
        self.assertIn("the machine went down 2 times", fatal["reason"])

    def test_so_is_one_that_gets_the_run_killed(self):
        flags = [LAUNCH, "--resume", "--env", "CLLEAK_FAULTS=fatal from=9"]
        for _ in range(3):
            self.into("run", *flags, driver=FAULTY, status=-signal.SIGKILL)
        recorded = self.into("run", *flags, driver=FAULTY, status=3).result
        self.assertIn("killed 3 times soon after cycle 8", recorded["reason"])

    def test_another_driver_or_other_settings_are_refused(self):
        case = "buffer/create-release"
        stored = self.into("run", case).document
        for flags, driver, fact in [([], FAULTY, "devices"), (["--cycles=9k"], POCL, "cycles: none; now: 9000"),
                                    (["--tolerance=9"], POCL, "tolerances"), ([LAUNCH], POCL, "cases"),
                                    (["--set=size=64"], POCL, "cases"), (["--env", "A=1"], POCL, "environment"),
                                    (["--shard=1/2"], POCL, "shard"), (["--no-known"], POCL, "known")]:
            with self.subTest(fact=fact):
                outcome = self.into("run", case, "--resume", *flags, driver=driver, status=2)
                self.assert_one_line(outcome, "cannot resume", fact)
                self.assertEqual(outcome.document, stored)

    def test_an_edit_of_letter_case_alone_is_noticed(self):
        source = (FIXTURES / "nothing.c").read_text()
        self.into("run", self.write("own.c", f"/* size */\n{source}"))
        self.into("run", "own.c", "--resume")
        self.write("own.c", f"/* Size */\n{source}")
        self.assert_one_line(self.into("run", "own.c", "--resume", status=2), "cannot resume", "cases")

    def test_a_second_run_into_the_same_folder_is_refused(self):
        flags = [LAUNCH, "--env", "CLLEAK_FAULTS=wait"]
        self.close_gate()
        first = self.start("run", *flags, driver=FAULTY)
        self.await_file(first, "run/results.json")
        self.assert_one_line(self.into("run", *flags, "--resume", driver=FAULTY, status=2), "another run")
        self.assertIsNone(first.poll())
        first.terminate()

    def test_without_a_folder_it_takes_the_latest(self):
        for _ in range(2):
            self.clleak("run", "--icd", POCL, "buffer/create-release", "--resume")
        self.assertEqual(len(list(self.folder.glob("results/2*"))), 1)


class Jobs(LongRunTest):
    def test_two_workers_share_a_cpu_but_never_a_gpu(self):
        self.environment["CLLEAK_FAULTY_LOCK"] = str(self.folder / "lock")
        flags = [LAUNCH, "event/none", "--jobs=2", "--cycles=1000", "--env", "CLLEAK_FAULTS=wait,slow period=200"]
        self.close_gate()
        self.assertIn("two workers are on one card", self.into("cpu", *flags, driver=FAULTY, status=3).stdout)
        self.environment["CLLEAK_FAULTY_GPU"] = "1"
        self.assertEqual([each["verdict"] for each in self.into("gpu", *flags, driver=FAULTY).results], ["pass"] * 2)

    def test_only_the_catalogue_shares_a_cpu_unasked(self):
        self.environment["CLLEAK_FAULTY_LOCK"] = str(self.folder / "lock")
        self.environment["PATH"] = str(self.folder)  # no clinfo, which would take the lock too
        (self.folder / "ld").symlink_to(shutil.which("ld"))  # with which PoCL links kernels
        flags = ["--profile=quick", "--env", "CLLEAK_FAULTS=wait at=teardown"]
        self.close_gate()
        shared = self.into("unasked", *flags, "--shard=1/40", driver=FAULTY, status=3)
        self.assertIn("two workers are on one card", shared.stdout)
        cases = [each["case"] for each in shared.results]
        for name, more in [("named", cases), ("one", ["--shard=1/40", "--jobs=1"])]:
            with self.subTest(name):
                alone = self.into(name, *flags, *more, driver=FAULTY)
                self.assertEqual([(each["case"], each["verdict"]) for each in alone.results],
                                 [(case, "leak" if case.startswith("usage/") else "pass") for case in cases])


class Merge(LongRunTest):
    def merge(self, *folders, status=0):
        self.run_count += 1
        folder = self.folder / f"merged{self.run_count}"
        return self.clleak("merge", *folders, "--out", folder, folder=folder, status=status)

    def test_three_shards_give_the_whole_and_others_are_named(self):
        whole = self.into("whole", *CASES, "--jobs=2")
        shards = [self.into(f"shards/{number}", *CASES, "--shard", f"{number}/3") for number in (3, 1, 2)]
        self.assertEqual([len(shard.results) for shard in shards], [2, 2, 2])
        merged = self.merge("shards")
        self.assertEqual(verdicts(merged), verdicts(whole))

        missing = self.merge("shards/1", "shards/3", status=3)
        self.assertIn("Missing shard 2/3.", missing.stdout)
        self.assertFalse(missing.document["complete"])

        shutil.copytree(self.folder / "shards/2", self.folder / "again")
        doubled = self.merge("shards", "again")
        self.assertIn("Duplicate shard 2/3: 2, again.", doubled.stdout)
        self.assertEqual(verdicts(doubled), verdicts(whole))

        shutil.rmtree(self.folder / "shards")
        self.assertNotIn("no plot", self.clleak("report", merged.folder, "--format=html").stdout)

    def test_a_merge_that_fails_can_be_tried_again(self):
        for name in ("one", "two"):
            self.into(name, LAUNCH, "--cycles=2000")
        limited = ["sh", "-c", 'trap "" XFSZ; ulimit -f 16; exec "$@"', "sh"]
        self.assertIn("too large", self.clleak("merge", "one", "two", "--out", "both", launcher=limited, status=3).stderr)
        self.assertFalse((self.folder / "both").exists())
        self.clleak("merge", "one", "two", "--out", "both")

    def test_an_empty_shard_is_no_failure(self):
        self.assertEqual(self.into("run", LAUNCH, "--shard=2/2").results, [])

    def test_machines_stay_apart_and_bundle_as_themselves(self):
        self.into("good", LAUNCH, driver=FAULTY)
        self.into("bad", LAUNCH, "--cycles=1000", "--env", "CLLEAK_FAULTS=heap size=200", driver=FAULTY, status=1)
        self.write("bad/notes.txt", "private")
        (self.folder / "bad/runs/link").symlink_to(self.write("secret", "private"))
        merged = self.merge("good", "bad", status=1)
        self.assertEqual([each["device"]["machine"] for each in merged.results], ["good", "bad"])
        self.assertFalse([path for path in merged.folder.rglob("*") if path.name in ("notes.txt", "link")])
        self.assertIn("3 of 3", self.clleak("bundle", merged.folder, "-o", "bug.tar.gz").stdout)
        with tarfile.open(self.folder / "bug.tar.gz") as archive:
            (name,) = [name for name in archive.getnames() if name.endswith("results.json")]
            self.assertIn("CLLEAK_FAULTS", json.load(archive.extractfile(name))["environment"])
        self.assert_one_line(self.clleak("merge", "good", "--out", "bad", status=2), "already holds results")
