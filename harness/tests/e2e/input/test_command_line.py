"""What users type."""

import json
import re

from support import FAULTY, LAUNCH, POCL, SOURCE, ClleakTest


class BadInput(ClleakTest):
    def test_each_mistake_gets_one_line_with_its_cause(self):
        self.write("empty.icd", "\n")
        for arguments, cause in (
            (["rnu"], "did you mean 'run'"),
            (["run", "--cylces", "5"], "did you mean '--cycles'"),
            (["run", "--cycles"], "needs a value"),
            (["run", "--out", "--cycles", "5"], "needs a value"),
            (["run", "--cycles", "-5"], "whole number"),
            (["run", "--cycles=1e12"], "limit"),
            (["run", "--timeout", "soon"], "duration"),
            (["run", "--profile", "nighly"], "did you mean 'nightly'"),
            (["run", "--tolerance", "haep=1"], "did you mean 'heap'"),
            (["run", "--tolerance", "1,5k"], "ambiguous"),
            (["run", "--env", "NAME"], "NAME=VALUE"),
            (["run", "launch/read-relase"], f"did you mean '{LAUNCH}'"),
            (["run", LAUNCH, "--set", "szie=4k"], "did you mean 'size'"),
            (["run", LAUNCH, "--set", "size=1"], "from 4 to"),
            (["run", LAUNCH, "--set", "size=65,536"], "ambiguous"),
            (["run", LAUNCH, "--icd", "absent/driver.icd"], "absent/driver.icd"),
            (["run", LAUNCH, "--icd", "empty.icd"], "names no driver"),
            (["list", "evnet"], "did you mean 'event'"),
            (["list", "\x1b[2J"], "\\x1b[2J"),
            (["devices", "extra"], "one argument too many"),
            (["report"], "missing"),
            (["report", ".", "--format", "cvs"], "did you mean 'csv'"),
        ):
            with self.subTest(arguments):
                self.assert_one_line(self.clleak(*arguments, status=2), cause)
        self.assertFalse((self.folder / "results").exists())

    def test_no_device_is_never_green(self):
        (self.folder / "vendors").mkdir()
        for command in (["devices"], ["run", LAUNCH]):
            self.assert_one_line(self.clleak(*command, "--env", "OCL_ICD_VENDORS=vendors", status=3), "no OpenCL device")
        self.assert_one_line(self.run_on(POCL, LAUNCH, "--device", "cpu", "--device", "gpu", status=3), "'gpu'")

    def test_a_driver_that_does_not_load_says_why(self):
        self.write("gone.icd", "libgone.so.1\n")
        self.assert_one_line(self.run_on("gone.icd", LAUNCH, status=3), "libgone.so.1: cannot open")

    def test_a_folder_with_results_is_refused_and_kept(self):
        results = self.write("old/results.json", "mine")
        self.assert_one_line(self.clleak("run", LAUNCH, "--icd", POCL, "--out", "old", status=2), "already holds")
        self.assertEqual(results.read_text(), "mine")

    def test_a_folder_that_cannot_be_written_is_named(self):
        self.write("file", "")
        self.assert_one_line(self.clleak("run", LAUNCH, "--icd", POCL, "--out", "file/out", status=3), "Not a directory")


class Listing(ClleakTest):
    def names(self, *patterns):
        return [case["name"] for case in json.loads(self.clleak("list", "--json", *patterns).stdout)["cases"]]

    def jobs(self, *arguments):
        return [line.split("\t")[0] for line in self.clleak("run", "--dry-run", *arguments).stdout.splitlines()]

    def test_help_and_version(self):
        self.assertRegex(self.clleak("--version").stdout, r"^clleak \d+\.\d+\.\d+\n$")
        self.assertIn("devices", self.clleak("--help").stdout)
        self.assertIn("--tolerance", self.clleak("run", "--help").stdout)

    def test_the_manual_has_every_flag(self):
        manual = (SOURCE / "docs/commands.md").read_text()
        for command in re.findall(r"^  (\w+)  ", self.clleak("--help").stdout, re.MULTILINE):
            for flag in re.findall(r"^  (-\S+)", self.clleak(command, "--help").stdout, re.MULTILINE):
                self.assertIn(f"`{flag}", manual)

    def test_every_file_is_a_case_and_every_mistake_has_a_twin_and_a_fix(self):
        cases = {case["name"]: case for case in json.loads(self.clleak("list", "--json").stdout)["cases"]}
        self.assertEqual(set(cases), {f"{file.parent.name}/{file.stem}" for file in SOURCE.glob("cases/*/*.c")})
        for name, case in cases.items():
            self.assertTrue(case["summary"].endswith("."), name)
            if name.startswith("usage/"):
                self.assertTrue(case["fix"] and case["twin"] in cases and not case["twin"].startswith("usage/"), name)

    def test_patterns(self):
        self.assertEqual(self.names("svm"), self.names("svm/*"))
        self.assertIn("svm/enqueue-free", self.names("svm"))
        self.assertEqual(self.names("*/*binary*", LAUNCH, LAUNCH), ["error/bad-binary", LAUNCH, "program/from-binary"])

    def test_slow_cases_run_by_profile_or_by_name(self):
        slow, very_slow = "program/same-source@pocl.0", "program/new-source@pocl.0"
        for arguments, expected in (
            (["program", "--profile", "quick"], set()),
            (["program"], {slow}),
            (["program", "--profile", "nightly"], {slow, very_slow}),
            (["program/new-source", "--profile", "quick"], {very_slow}),
        ):
            self.assertEqual({slow, very_slow} & set(self.jobs("--icd", POCL, *arguments)), expected)
        outcome = self.run_on(POCL, "program/ne*", "--profile", "quick")
        self.assertIn("program/new-source", outcome.document["left_out"])
        self.assertIn("Left out", outcome.stdout)

    def test_devices_are_selected(self):
        both = [LAUNCH, "--icd", POCL, "--icd", FAULTY, "--env", "CLLEAK_FAULTY_GPU=1",
                "--env", "CLLEAK_FAULTY_NAME=RTX 4090"]
        for selector, device in (("0", "pocl"), ("1", "faulty"), ("cpu", "pocl"), ("GPU", "faulty"), ("4090", "faulty"),
                                 ("portable", "pocl")):
            self.assertEqual(self.jobs(*both, "--device", selector), [f"{LAUNCH}@{device}.0"])
        self.assertEqual(len(self.jobs(*both)), 2)

    def test_icd_and_env_govern_the_listing(self):
        for content in (f"{FAULTY}\n".encode(), f"\ufeff# mine\r\n\r\n {FAULTY} \r\n".encode(), FAULTY.encode("utf-16")):
            icd = self.write("mine.icd", content)
            listing = self.clleak("devices", "--json", "--icd", icd, "--env", "CLLEAK_FAULTY_NAME=chosen")
            (device,) = json.loads(listing.stdout)["devices"]
            self.assertEqual((device["name"], device["platform"]), ("chosen", "Faulty"))
            self.assertTrue(device["probes"]["heap"]["available"])
