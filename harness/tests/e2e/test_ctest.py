"""The driver tests, as ctest finds and runs them."""

import json
import os
import shlex
import subprocess

from support import BUILD, FAULTY, LAUNCH, POCL, SOURCE, WARM_CACHE, ClleakTest


class DriverTests(ClleakTest):
    def ctest(self, flags, *arguments):
        self.write("CTestTestfile.cmake", f"""
            include([==[{SOURCE}/cmake/DiscoverDriverTests.cmake]==])
            clleak_discover_tests([==[{BUILD}/bin/clleak]==] [==[{self.folder}]==] [==[{self.scratch}]==] "")""")
        environment = {**self.environment, "CLLEAK_ARGS": shlex.join([*WARM_CACHE, *flags])}
        return subprocess.run([os.environ["CLLEAK_CTEST"], "--output-on-failure", *arguments], cwd=self.folder,
                              env=environment, capture_output=True, text=True, check=False)

    def test_each_case_and_device_gets_labels_and_a_gpu_gets_a_lock(self):
        flags = [LAUNCH, "svm/fill", "--icd", POCL, "--icd", FAULTY, "--env", "CLLEAK_FAULTY_GPU=1"]
        listing = json.loads(self.ctest(flags, "--show-only=json-v1").stdout)
        tests = {test["name"]: {item["name"]: item["value"] for item in test["properties"]} for test in listing["tests"]}
        self.assertEqual(len(tests), 4)
        self.assertEqual(set(tests[f"{LAUNCH}@pocl.0"]["LABELS"]), {"driver", "launch", "cpu"})
        self.assertEqual(set(tests["svm/fill@faulty.0"]["LABELS"]), {"driver", "svm", "gpu"})
        self.assertEqual(tests["svm/fill@faulty.0"]["RESOURCE_LOCK"], tests[f"{LAUNCH}@faulty.0"]["RESOURCE_LOCK"])
        self.assertNotIn("RESOURCE_LOCK", tests["svm/fill@pocl.0"])

    def test_a_leak_fails_with_its_rate_and_folder_until_it_is_accepted(self):
        flags = [LAUNCH, "--icd", FAULTY, "--env", "CLLEAK_FAULTS=heap size=64", "--profile", "quick"]
        failed = self.ctest(flags)
        self.assertNotEqual(failed.returncode, 0)
        self.assertRegex(failed.stdout, r"heap \+7\d(\.\d)? B/cycle")
        self.assertIn(f"Results: {self.folder}/test-results/{LAUNCH}@faulty.0", failed.stdout)
        self.clleak("accept", "test-results")
        self.assertIn("100% tests passed", self.ctest(flags).stdout)

    def test_skipped_and_inconclusive_show_as_skips(self):
        for extra in (["--env", "CLLEAK_FAULTY_NO_COMPILER=1"],
                      ["--env", "CLLEAK_FAULTS=fd every=100", "--tolerance", "fds=0.01", "--cycles", "200"]):
            outcome = self.ctest([LAUNCH, "--icd", FAULTY, *extra])
            self.assertEqual(outcome.returncode, 0, outcome.stdout)
            self.assertIn("Skipped", outcome.stdout)

    def test_a_missing_gpu_or_a_broken_driver_fails(self):
        for flags, cause in ((["--icd", POCL, "--device", "gpu"], "no device matches 'gpu'"),
                             (["--icd", POCL, "--icd", FAULTY, "--env", "CLLEAK_FAULTS=crash at=listing"], "SIGSEGV")):
            outcome = self.ctest([LAUNCH, *flags], "-L", "gpu")
            self.assertNotEqual(outcome.returncode, 0)
            self.assertIn(cause, outcome.stdout)
