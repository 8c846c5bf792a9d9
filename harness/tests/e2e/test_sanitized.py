"""Programs and drivers that were built with AddressSanitizer."""

import shutil
import subprocess

from suites import SUITES, PerTest
from support import BUILD, LAUNCH

DRIVER = BUILD / "harness/tests/libfaulty-asan.so"
LOOP = ["-clean"] * 600


def has_sanitizer(compiler):
    return shutil.which(compiler) and subprocess.run(
        [compiler, "-fsanitize=address", "-x", "c", "-", "-o", "/dev/null"], input=b"int main(void) {}",
        capture_output=True).returncode == 0


class Programs(PerTest):
    def compiled(self, compiler, *flags):
        self.call(compiler, "-g", "-I", BUILD / "include", SUITES / "marked.c", *flags, "-lOpenCL", "-o", "marked")
        return "./marked"

    def findings(self, program):
        outcome = self.watch(program, *["-loses_buffer", "-loses_block", *LOOP[:20]] * 30, status=1)
        return [{key: finding.get(key) for key in ("call", "line", "state", "owner")}
                for finding in outcome.result["findings"]]

    def check(self, compiler):
        if not has_sanitizer(compiler):
            self.skipTest(f"{compiler} or its sanitizer is not installed")
        usual = self.findings(self.compiled(compiler))
        program = self.compiled(compiler, "-fsanitize=address")
        self.environment["ASAN_OPTIONS"] = "detect_leaks=0"
        self.assertEqual(self.findings(program), usual)
        self.assertEqual(usual[0]["state"], "lost")
        clean = self.watch(program, *LOOP)
        self.assertEqual(clean.metric("heap")["verdict"], "pass")
        self.assertIn("quarantine", clean.metric("rss")["unavailable"])
        self.assert_blames_marked_lines(self.watch_tests(program, "loses_block", "clean", "loses_buffer", status=1),
                                        SUITES / "marked.c", ["loses_block", "loses_buffer"])

        del self.environment["ASAN_OPTIONS"]
        self.assertIn("AddressSanitizer's own leak check failed it",
                      self.watch(program, *["-loses_block"] * 2, status=3).result["reason"])

    def test_from_gcc(self):
        self.check("gcc")

    def test_from_clang(self):
        self.check("clang")


class Drivers(PerTest):
    def test_run_finds_its_leak_and_passes_it_without(self):
        self.assertIn("quarantine", self.run_on(DRIVER, LAUNCH, "--profile", "quick").metric("rss")["unavailable"])
        outcome = self.run_on(DRIVER, LAUNCH, "--profile", "quick", "--env", "CLLEAK_FAULTS=heap size=24", status=1)
        self.assert_rate(outcome.metric("heap"), 24)
        self.assertIn("plant_heap_leak", outcome.result["findings"][0]["stack"][0])

    def test_explore_finds_its_leak(self):
        outcome = self.run_on(DRIVER, "explore/clEnqueueCopyBuffer-cancelled", "--profile", "quick",
                              "--env", "CLLEAK_FAULTY_CALLS=clEnqueueCopyBuffer:cancelled", status=1)
        self.assert_rate(outcome.results[-1]["metrics"]["heap"], 40)
