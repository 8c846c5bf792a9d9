"""An installation that has been moved, used by a person and by another project."""

import os
import shutil
import subprocess
from pathlib import Path

from support import BUILD, FIXTURES, LAUNCHER, MISTAKES, POCL, SOURCE, ClleakTest

CTEST = Path(os.environ["CLLEAK_CTEST"])
CMAKE = CTEST.with_name("cmake")

PROJECT = f"""cmake_minimum_required(VERSION 3.21)
project(user C)
find_package(clleak 0.1 REQUIRED)
enable_testing()
clleak_add_case(nothing.c ARGS --icd {POCL})
clleak_add_case(linked nothing.c LIBRARIES m ARGS --icd {POCL})
clleak_add_case(NAME leaky SOURCES leaky.c ARGS --icd {POCL})
clleak_add_watch_test(watched COMMAND "{LAUNCHER}" 3000 events)
clleak_add_watch_test(lenient COMMAND "{MISTAKES}" one_buffer ARGS --metrics objects)
clleak_add_watch_test(strict COMMAND "{MISTAKES}" one_buffer STRICT ARGS --metrics objects)
clleak_add_watch_test(per_test COMMAND "{MISTAKES}" one_buffer PER_TEST)
"""


class Install(ClleakTest):
    def setUp(self):
        super().setUp()
        self.call(CMAKE, "--install", BUILD, "--prefix", self.folder / "first")
        self.prefix = (self.folder / "first").rename(self.folder / "moved")
        self.program = self.prefix / "bin/clleak"

    def test_runs_and_bundles_without_the_trees_that_it_came_from(self):
        self.call(self.program, "run", "usage/buffer-unreleased", "--icd", POCL, "--out", "run")
        packed = self.call(self.program, "bundle", "run", "usage/buffer-unreleased", "--force")
        self.assertIn("of 3 fresh runs", packed.stdout)
        for path in self.prefix.rglob("*"):
            if path.is_file() and not path.read_bytes().startswith(b"\x7fELF"):
                self.assertNotIn(f"{SOURCE}/".encode(), path.read_bytes(), path)
        for path in (self.program, self.prefix / "lib/clleak/clleak-worker"):
            self.assertNotIn(str(BUILD), subprocess.check_output(["ldd", path], text=True))

    def test_the_man_page_and_the_completion_follow_the_program(self):
        self.assertIn(r".B \-\-shard I/N", (self.prefix / "share/man/man1/clleak.1").read_text())
        script = 'source "$1"; COMP_WORDS=("${@:2}"); COMP_CWORD=$(($# - 2)); _clleak "$2" "${@: -1}" "${@: -2:1}"; ' \
                 'echo "${COMPREPLY[*]}"'
        for words, expected in [(["co"], "compare"), (["run", "--sh"], "--shard"), (["run", "svm/enq"], "svm/enqueue-free"),
                                (["report", "--format", "ju"], "junit"), (["run", "--profile", "n"], "nightly")]:
            completion = self.prefix / "share/bash-completion/completions/clleak"
            self.assertEqual(self.call("bash", "-c", script, "-", completion, self.program, *words).stdout.strip(), expected)

    def test_another_project_adds_its_own_cases(self):
        self.write("user/CMakeLists.txt", PROJECT)
        shutil.copy(FIXTURES / "nothing.c", self.folder / "user")
        self.write("user/leaky.c", "#include <clleak/case.h>\n"
                                   "static void cycle(const struct clleak_env *env) { (void)malloc(64); }\n"
                                   'CLLEAK_CASE(.summary = "Leaks.", .cycle = cycle);\n')
        self.call(CMAKE, "-S", "user", "-B", "build", f"-DCMAKE_PREFIX_PATH={self.prefix}")
        self.call(CMAKE, "--build", "build")
        self.environment["OCL_ICD_VENDORS"] = POCL
        output = self.call(CTEST, "--test-dir", "build", "--output-on-failure", status=8).stdout
        self.assertRegex(output, r"nothing \.+ +Passed(.|\n)*linked \.+ +Passed(.|\n)*leaky \.+\*+Failed(.|\n)*LEAK")
        self.assertRegex(output, r"watched \.+\*+Failed(.|\n)*cl_event")
        self.assertRegex(output, r"lenient \.+ +Passed(.|\n)*strict \.+\*+Failed(.|\n)*one cl_mem")
        self.assertRegex(output, r"per_test \.+\*+Failed(.|\n)*the test loses")
