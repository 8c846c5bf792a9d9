"""Users' own cases, and parameters."""

import os
import subprocess
import unittest

from support import BUILD, FIXTURES, POCL, ClleakTest

LEAKING = FIXTURES / "own_malloc.c"


class OwnCases(ClleakTest):
    def build_module(self, include_folder):
        module = self.folder / "ready.so"
        subprocess.run(["cc", "-shared", "-fPIC", "-I", include_folder, FIXTURES / "nothing.c", "-o", module], check=True)
        return module

    def test_a_file_is_compiled_run_and_saved(self):
        saved_on_windows = LEAKING.read_text().replace("\n", "\r\n").encode("utf-16")
        file = self.write("my case; $(x).c", saved_on_windows)
        outcome = self.run_on(POCL, file.name, status=1)
        self.assertEqual(outcome.result["case"], "own/my-case-x")
        self.assert_rate(outcome.metric("heap"), 1000)
        self.assertNotEqual(outcome.result["cause"], "driver")
        self.assertEqual((outcome.folder / outcome.result["source"]).read_bytes(), saved_on_windows)

    def test_a_case_can_ask_for_a_process_without_a_context(self):
        case = self.write("alone.c", """#include <clleak/case.h>
static void cycle(const struct clleak_env *env) { EXPECT(env->device && !env->context && !env->queue); }
CLLEAK_CASE(.needs = CLLEAK_NO_CONTEXT, .cycle = cycle);
""")
        self.assertEqual(self.run_on(POCL, case, "--profile", "quick").metric("objects")["verdict"], "pass")

    def keep_busy(self, core, rivals):
        for _ in range(rivals):
            rival = subprocess.Popen(["timeout", "60", "sh", "-c", "while :; do :; done"],
                                     preexec_fn=lambda: os.sched_setaffinity(0, {core}))
            self.addCleanup(rival.wait)
            self.addCleanup(rival.terminate)

    @unittest.skipUnless(os.path.exists("/proc/self/schedstat"), "the kernel does not say how long a thread waits")
    def test_a_cycle_that_waits_for_a_core_is_not_hung(self):
        core = min(os.sched_getaffinity(0))
        case = self.write("starved.c", """#define _GNU_SOURCE
#include <clleak/case.h>
#include <sched.h>
#include <time.h>
static void cycle(const struct clleak_env *env)
{
    cpu_set_t one = {0};
    CPU_SET(CORE, &one);
    EXPECT(sched_setaffinity(0, sizeof one, &one) == 0);
    for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 2;)
        continue;
    clleak_skip("finished");
}
CLLEAK_CASE(.cycle = cycle);
""".replace("CORE", str(core)))
        self.keep_busy(core, rivals=6)
        self.assertEqual(self.run_on(POCL, case, "--timeout", "2", status=77).result["reason"], "finished")

    def test_a_worker_whose_last_thread_waits_for_a_core_to_exit_is_not_hung(self):
        """Mesa's disk cache has such a thread of the lowest priority."""
        core = min(os.sched_getaffinity(0))
        case = self.write("exiting.c", """#define _GNU_SOURCE
#include <clleak/case.h>
#include <pthread.h>
#include <sched.h>
#include <unistd.h>
static void *spin(void *unused)
{
    cpu_set_t one = {0};
    CPU_SET(CORE, &one);
    sched_setaffinity(0, sizeof one, &one);
    sched_setscheduler(0, SCHED_IDLE, &(struct sched_param){0});
    for (;;)
        continue;
}
static void cycle(const struct clleak_env *env)
{
    pthread_t thread;
    EXPECT(pthread_create(&thread, NULL, spin, NULL) == 0);
    usleep(200000);
    clleak_skip("finished");
}
CLLEAK_CASE(.cycle = cycle);
""".replace("CORE", str(core)))
        self.keep_busy(core, rivals=2)
        self.assertEqual(self.run_on(POCL, case, "--timeout", "2", status=77).result["reason"], "finished")

    def test_a_compile_error_shows_the_compilers_message(self):
        self.write("broken.c", "#include <clleak/case.h>\n\nint x = undeclared_name;\n")
        outcome = self.run_on(POCL, "broken.c", status=2)
        self.assertRegex(outcome.stderr, r"broken.c:3:\d+: error: .*undeclared_name")
        self.assertFalse(outcome.folder.exists())

    def test_a_file_without_a_case_is_refused(self):
        self.write("plain.c", "int main(void) { return 0; }\n")
        self.assert_one_line(self.run_on(POCL, "plain.c", status=2), "plain.c", "CLLEAK_CASE")

    def test_a_missing_file_or_compiler_is_named(self):
        self.assert_one_line(self.run_on(POCL, "absent.c", status=2), "absent.c")
        self.environment["CC"] = "no-such-compiler"
        self.assert_one_line(self.run_on(POCL, LEAKING, status=3), "no-such-compiler")

    def test_a_ready_module_runs(self):
        self.assertEqual(self.run_on(POCL, self.build_module(BUILD / "include")).result["verdict"], "pass")

    def test_a_module_for_another_header_is_refused_by_name(self):
        header = (BUILD / "include/clleak/case.h").read_text()
        self.write("other/clleak/case.h", header.replace("CLLEAK_CASE_VERSION 1", "CLLEAK_CASE_VERSION 99"))
        outcome = self.run_on(POCL, self.build_module(self.folder / "other"), status=2)
        self.assert_one_line(outcome, "ready.so", "version 99")


class Parameters(ClleakTest):
    def test_a_list_shows_that_a_leak_scales(self):
        outcome = self.run_on(POCL, LEAKING, "--set", "size=1k,4 KiB,2kB", "--cycles", 200, status=1)
        for result, size in zip(outcome.results, (1024, 4096, 2000)):
            self.assertEqual(result["parameters"][0], {"name": "size", "value": size, "set": True})
            self.assert_rate(result["metrics"]["heap"], size)
        self.assertIn("the leak scales with size", outcome.stdout)

    def test_a_list_shows_that_a_leak_does_not_scale(self):
        outcome = self.run_on(POCL, LEAKING, "--set", "unused=1, 50", "--cycles", 200, status=1)
        self.assertIn("the leak does not scale with unused", outcome.stdout)
