"""Runs the built clleak as a user would. Tests name their driver, so other installed ones do not matter."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

BUILD = Path(os.environ["CLLEAK_BUILD"])
SOURCE = Path(__file__).resolve().parents[3]
FIXTURES = SOURCE / "harness/tests/fixtures"
CLLEAK = str(BUILD / "bin/clleak")
POCL = "libpocl.so.2"
FAULTY = str(BUILD / "harness/tests/libfaulty.so")
LAUNCHER = str(BUILD / "harness/tests/launcher")
MISTAKES = str(BUILD / "harness/tests/mistakes")
LAUNCH = "launch/read-release"
# The one that sees Debian's modules.
SYSTEM_PYTHON = "/usr/bin/python3"
# Shared by all tests, which saves a second of compiling in each.
WARM_CACHE = ["--env", f"POCL_CACHE_DIR={BUILD}/harness/tests/kernel-cache"]


class Outcome:
    def __init__(self, process, folder):
        self.status = process.returncode
        self.stdout = process.stdout
        self.stderr = process.stderr
        self.folder = folder

    @property
    def document(self):
        return json.loads((self.folder / "results.json").read_text(encoding="utf-8"))

    @property
    def results(self):
        return self.document["results"]

    @property
    def result(self):
        (only,) = self.results
        return only

    def metric(self, name):
        return self.result["metrics"][name]


class ClleakTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="clleak test ")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.scratch = Path(scratch.name)
        steers_drivers = ("OCL_ICD_", "OPENCL_", "POCL_", "CLLEAK_")
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith(steers_drivers)}
        self.environment["TMPDIR"] = str(self.scratch)
        self.environment["XDG_CACHE_HOME"] = f"{BUILD}/harness/tests/cache"
        self.run_count = 0

    def clleak(self, *arguments, launcher=(), **options):
        return self.call(*launcher, CLLEAK, *arguments, **options)

    def call(self, *command, status=0, folder=None, **options):
        process = subprocess.run(
            list(map(str, command)), cwd=self.folder, env=self.environment, capture_output=True,
            encoding="utf-8", timeout=600, check=False, **options)
        allowed = status if isinstance(status, tuple) else (status,)
        self.assertIn(process.returncode, allowed, process.stdout + process.stderr)
        return Outcome(process, folder)

    def run_on(self, driver, *arguments, **options):
        self.run_count += 1
        folder = self.folder / f"run{self.run_count}"
        return self.clleak("run", "--icd", driver, "--out", folder, *WARM_CACHE, *arguments, folder=folder, **options)

    def watch(self, *arguments, **options):
        self.run_count += 1
        folder = self.folder / f"run{self.run_count}"
        for name, value in [("OCL_ICD_VENDORS", POCL), WARM_CACHE[1].split("=", 1), ("XDG_CACHE_HOME", self.scratch)]:
            self.environment.setdefault(name, str(value))
        return self.clleak("watch", "--out", folder, *arguments, folder=folder, **options)

    def run_faulty(self, faults, *arguments, **options):
        return self.run_on(FAULTY, LAUNCH, "--env", f"CLLEAK_FAULTS={faults}", *arguments, **options)

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def assert_one_line(self, outcome, *parts):
        self.assertEqual(outcome.stderr.count("\n"), 1, outcome.stderr)
        for part in parts:
            self.assertIn(part, outcome.stderr)

    def assert_rate(self, metric, rate, share=0.05):
        self.assertEqual(metric["verdict"], "leak", metric)
        self.assertAlmostEqual(metric["per_cycle"], rate, delta=rate * share)
