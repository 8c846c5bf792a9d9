/* Marks each test of Boost.Test for clleak. It comes after the suite's own code. */
#include <boost/test/unit_test.hpp>
#include <clleak/test.h>

struct ClleakObserver : boost::unit_test::test_observer {
    void test_unit_start(const boost::unit_test::test_unit &unit) override
    {
        std::string suite = boost::unit_test::framework::master_test_suite().p_name;
        if (unit.p_type == boost::unit_test::TUT_CASE)
            clleak_test_begin((suite + "/" + unit.p_name.get()).c_str());
    }

    void test_unit_finish(const boost::unit_test::test_unit &unit, unsigned long) override
    {
        if (unit.p_type == boost::unit_test::TUT_CASE)
            clleak_test_end();
    }
};

struct ClleakConfiguration {
    ClleakConfiguration()
    {
        boost::unit_test::framework::register_observer(*new ClleakObserver);
    }
};
BOOST_TEST_GLOBAL_CONFIGURATION(ClleakConfiguration);
