"""However a case of your own is laid out or saved, its reproducer holds it whole and shows its leak."""

from bundles import QUICK, BundleTest
from support import FAULTY

PLAIN = """#include <clleak/case.h>
static cl_kernel kernel;
static cl_mem buffer;
static const char source[] = "kernel void k(global uint *values, uint first) {}";
static void setup(const struct clleak_env *env)
{
    kernel = clleak_build_kernel(env, source, "k");
    buffer = clleak_create_buffer(env->context);
}
static void cycle(const struct clleak_env *env)
{
    clleak_launch(env->queue, kernel, buffer, 0);
    CHECK(clFinish(env->queue));
}
CLLEAK_CASE(.summary = "Mine.", .setup = setup, .cycle = cycle);
"""

STRING_AT_COLUMN_0 = PLAIN.replace('"kernel void k(global uint *values, uint first) {}"', r""""\
kernel void k(global uint *values, uint first)\n\
{\n\
}" """)

ODD_BRACES_AND_COMMENTS = """/* To begin:
#include <clleak/case.h>
static void cycle(const struct clleak_env *env)
{
}
*/
#  include "clleak/case.h" /* and the kernel:
*/
#include "fill.cl.h" // fill_cl
  static cl_kernel kernel; static cl_mem
buffer;
static void
setup(const struct clleak_env *env) {
kernel = clleak_build_kernel(env, fill_cl, "fill");

buffer = clleak_create_buffer(env->context); }
// static void teardown(const struct clleak_env *env)
static void teardown(const struct clleak_env *env)
{
    if (kernel)
{
CHECK(clReleaseKernel(kernel));
}
  }
static void cycle(const struct clleak_env *env)
{
    clleak_launch(env->queue, kernel, buffer, 0);
goto wait;
wait:
    CHECK(clFinish(env->queue));
      }
CLLEAK_CASE(.summary = "Mine.", .setup = setup, .cycle = cycle, .teardown = teardown); // no line end"""

MACROS = """#define _GNU_SOURCE 1
#define CL_TARGET_OPENCL_VERSION 220
#if 0
#include <clleak/case.h>
#endif
#include <clleak/case.h>
#include "fill.cl.h"
#define STEP(name) \\
static void name(const struct clleak_env *env)
#define HELP(verb, ...) clleak_##verb(__VA_ARGS__)
#define END }
static cl_kernel kernel;
static cl_mem buffer;
STEP(prepare) {
    kernel = HELP(build_kernel, env, fill_cl, "fill");
    buffer = HELP(create_buffer, env->context);
END
STEP(repeat) {
#if CL_TARGET_OPENCL_VERSION == 220
    HELP(launch, env->queue, kernel, buffer, 0);
#endif
    CHECK(clFinish(env->queue));
END
CLLEAK_CASE(.summary = "Mine.", .setup = prepare, .cycle = repeat);
"""


class Layouts(BundleTest):
    def reproducer_of(self, saved):
        run = self.run_on(FAULTY, self.write("mine.c", saved), "--env", "CLLEAK_FAULTS=heap size=200", *QUICK, status=1)
        outcome, folder = self.bundle(run.folder, "--trust")
        self.assertIn("3 of 3", outcome.stdout)
        self.assertEqual([self.reproduce(folder, faults).returncode for faults in ("heap size=200", "")], [1, 0])
        self.assertNotIn("CLLEAK_CASE", (folder / "REPORT.md").read_text())
        return (folder / "repro.c").read_text(encoding="utf-8")

    def test_a_string_that_goes_on_at_column_0(self):
        self.assert_holds_whole(self.reproducer_of(STRING_AT_COLUMN_0), STRING_AT_COLUMN_0)

    def test_braces_at_odd_columns_and_comments_that_look_like_code(self):
        self.assert_holds_whole(self.reproducer_of(ODD_BRACES_AND_COMMENTS), ODD_BRACES_AND_COMMENTS)

    def test_macros_that_make_functions_and_names(self):
        self.assert_holds_whole(self.reproducer_of(MACROS), MACROS)

    def test_a_comment_in_shift_jis(self):
        # The last byte of the comment is a backslash, which would hide the next line from a compiler.
        case = PLAIN.replace("    clleak_launch", "    // カーネルを起動して、バッファを解放する機能\n    clleak_launch")
        self.assert_holds_whole(self.reproducer_of(case.replace("\n", "\r\n").encode("shift_jis")), case)

    def test_a_comment_in_shift_jis_that_is_too_short_to_recognise(self):
        self.assert_holds_whole(self.reproducer_of(f"/* メモリ */\n{PLAIN}".encode("shift_jis")), PLAIN)
