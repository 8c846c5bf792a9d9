"""No wrong call may harm a GPU whose driver runs it. The stand-in accepts every call, and logs each overrun."""

import json
import re

from support import BUILD, SOURCE, ClleakTest

ACCEPTING = BUILD / "harness/tests/libaccepting-gpu.so"
DMA_HEAP = BUILD / "harness/tests/libdma-heap.so"
ONLY_ON_CPUS = "a wrong call that could fault a GPU is tried only on CPU devices"


class WrongCalls(ClleakTest):
    def on_stand_in(self, command, *arguments, **options):
        self.run_count += 1
        folder = self.folder / f"run{self.run_count}"
        self.log = self.write(f"overruns{self.run_count}", "")
        return self.clleak(command, "--icd", ACCEPTING, "--no-execute", "--profile", "quick", "--out", folder,
                           "--env", f"CLLEAK_ACCEPTING_LOG={self.log}", *arguments, folder=folder, **options)

    def overruns(self):
        return set(self.log.read_text().splitlines())

    def test_the_whole_matrix_and_random_sequences_stay_in_their_own_memory(self):
        outcome = self.on_stand_in("explore", "--matrix-time", "1h", "--duration", "2")
        self.assertEqual(self.overruns(), set())
        self.assertIn(ONLY_ON_CPUS, outcome.stdout)
        self.assertNotIn("the device lacks", outcome.stdout)
        # No sequence stopped short of its wrong call.
        measurements = outcome.result["screened"]["measurements"]
        self.assertEqual({each["outcome"] for each in measurements}, {"not refused", "not tried"})
        accepted = {name.removesuffix("_plain") for each in measurements if each["outcome"] == "not refused"
                    for name in each["sequences"]}
        for row in ("clEnqueueNDRangeKernel-refused-offset", "clEnqueueFillBuffer-refused-range"):
            self.assertIn(f"explore/{row}", accepted)

    def test_the_other_wrong_calls_reach_a_cpu_where_the_stand_in_sees_their_overruns(self):
        outcome = self.on_stand_in("explore", "*-refused-*", "clFlush", "--env", "CLLEAK_ACCEPTING_CPU=1")
        self.assertNotIn(ONLY_ON_CPUS, outcome.stdout)
        self.assertLessEqual({"clEnqueueFillImage: it reaches past the edge of an image",
                              "clEnqueueSVMMigrateMem: it reaches past the end of a buffer",
                              "clEnqueueCopyBuffer: the memory is another context's",
                              "clEnqueueNDRangeKernel: no compute unit can hold the group"}, self.overruns())

    def test_the_whole_catalogue_stays_in_its_own_memory(self):
        cases = [case["name"] for case in json.loads(self.clleak("list", "--json").stdout)["cases"]]
        outcome = self.on_stand_in("run", *cases, "--cycles", "64", "--metrics", "objects,heap",
                                   "--env", f"LD_PRELOAD={DMA_HEAP}", status=(0, 3, 4))
        self.assertEqual(self.overruns(), set())
        # A build that succeeds is an error to the case that wants it to fail.
        stopped = {result["case"] for result in outcome.results
                   if result["cycles"] == 0 and "should refuse" not in result["reason"]}
        self.assertEqual(stopped, {"program/failing-build"})

    def test_the_wrong_calls_behind_a_cases_first_one_stay_there_too(self):
        # A case is skipped at the first call that is accepted, so here it is made to go on.
        files = [self.write(f"{case.parent.name}-{case.name}",
                            f'#include <clleak/case.h>\n#undef EXPECT_REFUSED\n'
                            f'#define EXPECT_REFUSED(status, call) (void)(status)\n#include "{case}"\n')
                 for case in SOURCE.glob("cases/*/*.c") if "EXPECT_REFUSED" in case.read_text()]
        self.environment["CFLAGS"] = "-I" + str(self.folder.joinpath("kernels").relative_to(self.folder))
        self.folder.joinpath("kernels").symlink_to(BUILD / "share/clleak/kernels")
        outcome = self.on_stand_in("run", *files, "--cycles", "8", status=(1, 3, 4))
        self.assertEqual(self.overruns(), set())
        cycled = {result["case"] for result in outcome.results if result["cycles"] > 0}
        self.assertLessEqual({"own/error-bad-arguments", "own/error-bad-enqueue"}, cycled)

    def test_the_stand_in_sees_a_launch_and_a_fill_that_overrun(self):
        case = self.write("overruns.c", r"""#include <clleak/case.h>
static void cycle(const struct clleak_env *env)
{
    cl_mem buffer = clleak_create_buffer(env->context);
    cl_kernel kernel = clleak_build_kernel(env, "kernel void k(global uint *to, uint v) { to[get_global_id(0)] = v; }", "k");
    clleak_set_arguments(kernel, buffer, 0);
    clEnqueueNDRangeKernel(env->queue, kernel, 1, &(size_t){-1}, &(size_t){16}, NULL, 0, NULL, NULL);
    clEnqueueFillBuffer(env->queue, buffer, &env->cycle, 4, 4, CLLEAK_BYTES, 0, NULL, NULL);
    clleak_skip("done");
}
CLLEAK_CASE(.cycle = cycle);
""")
        self.on_stand_in("run", case, status=77)
        self.assertEqual(self.overruns(), {"clEnqueueNDRangeKernel: the kernel reaches past the end of a buffer",
                                           "clEnqueueFillBuffer: it reaches past the end of a buffer"})

    def test_the_functions_of_opencl_2_2_are_not_tried_on_2_1(self):
        outcome = self.on_stand_in("explore", "clSetProgram*", "clFlush", "--env", "CLLEAK_ACCEPTING_VERSION=OpenCL 2.1 ")
        self.assertEqual(re.findall(r"not covered, \d+: (.*)", outcome.stdout), ["the device lacks OpenCL 2.2"])
        self.assertEqual(outcome.result["sequences"], ["explore/clFlush"])
