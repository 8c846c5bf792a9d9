/* A cmocka suite for `clleak watch --per-test`. Its second test forgets a release.
 *
 *     cc -g cmocka_tests.c -I PREFIX/include -lcmocka -lOpenCL */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <clleak/test.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static cl_context context;

static void releases(void **state)
{
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, 4096, NULL, NULL);
    assert_int_equal(clReleaseMemObject(buffer), CL_SUCCESS);
}

static void forgets(void **state)
{
    assert_non_null(clCreateBuffer(context, CL_MEM_READ_WRITE, 4096, NULL, NULL));
}

/* cmocka does not tell a set-up the name of its test, so the name comes as the test's state. */
#define MARKED_TEST(test) cmocka_unit_test_prestate_setup_teardown(test, begin, end, #test)

static int begin(void **name)
{
    clleak_test_begin(*name);
    return 0;
}

static int end(void **name)
{
    clleak_test_end();
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {MARKED_TEST(releases), MARKED_TEST(forgets)};
    context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_DEFAULT, NULL, NULL, NULL);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    clReleaseContext(context);
    return failures;
}
