/* Marks each test of GoogleTest for `clleak watch --per-test`. Include it in any file of the suite, or give
 * the compiler `-include clleak/gtest.h`. A test that calls RecordProperty("clleak", "excused") may leak. */
#ifndef CLLEAK_GTEST_H
#define CLLEAK_GTEST_H

#include <gtest/gtest.h>
#include <string>

#include "test.h"

namespace clleak
{

class GoogleTestListener : public testing::EmptyTestEventListener
{
  public:
    /* Once, however many files include this. */
    static bool Install()
    {
        static const bool installed =
            (testing::UnitTest::GetInstance()->listeners().Append(new GoogleTestListener), true);
        return installed;
    }

    void OnTestStart(const testing::TestInfo &test) override
    {
        clleak_test_begin((std::string(test.test_suite_name()) + "." + test.name()).c_str());
    }

    void OnTestEnd(const testing::TestInfo &test) override
    {
        clleak_test_end_as(EndingOf(*test.result()));
    }

  private:
    static clleak_test_ending EndingOf(const testing::TestResult &result)
    {
        for (int i = 0; i < result.test_property_count(); i++)
            if (std::string(result.GetTestProperty(i).key()) == "clleak" &&
                std::string(result.GetTestProperty(i).value()) == "excused")
                return CLLEAK_TEST_EXCUSED;
        if (result.Skipped())
            return CLLEAK_TEST_SKIPPED;
        return result.Failed() ? CLLEAK_TEST_FAILED : CLLEAK_TEST_PASSED;
    }
};

static const bool google_test_listener_is_installed = GoogleTestListener::Install();

} // namespace clleak

#endif
