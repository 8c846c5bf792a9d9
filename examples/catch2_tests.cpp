/* A Catch2 suite for `clleak watch --per-test`. Its second test forgets a release.
 *
 *     c++ -g catch2_tests.cpp -I PREFIX/include -lOpenCL
 *
 * In Catch2 3, the listener's base class is Catch::EventListenerBase. */
#define CL_TARGET_OPENCL_VERSION 120
#define CATCH_CONFIG_MAIN
#include <CL/cl.h>
#include <catch2/catch.hpp>
#include <clleak/test.h>

struct ClleakListener : Catch::TestEventListenerBase {
    using TestEventListenerBase::TestEventListenerBase;

    void testCaseStarting(const Catch::TestCaseInfo &test) override
    {
        clleak_test_begin(test.name.c_str());
    }

    void testCaseEnded(const Catch::TestCaseStats &stats) override
    {
        clleak_test_end_as(stats.totals.assertions.allOk() ? CLLEAK_TEST_PASSED : CLLEAK_TEST_FAILED);
    }
};
CATCH_REGISTER_LISTENER(ClleakListener)

static cl_context context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_DEFAULT, NULL, NULL, NULL);

TEST_CASE("releases")
{
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, 4096, NULL, NULL);
    REQUIRE(clReleaseMemObject(buffer) == CL_SUCCESS);
}

TEST_CASE("forgets")
{
    REQUIRE(clCreateBuffer(context, CL_MEM_READ_WRITE, 4096, NULL, NULL) != nullptr);
}
