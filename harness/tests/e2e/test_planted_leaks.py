"""Growth planted in the faulty driver, judged at default settings."""

import resource

from support import ClleakTest

# glibc rounds a request for 64 bytes up to this.
BLOCK = 72


class LeaksAreFlagged(ClleakTest):
    def leak(self, faults, *arguments, **options):
        outcome = self.run_faulty(faults, *arguments, status=1, **options)
        self.assertEqual(outcome.result["verdict"], "leak")
        self.assertFalse(outcome.result["expected"])
        return outcome

    def test_heap(self):
        outcome = self.leak("heap size=64")
        self.assert_rate(outcome.metric("heap"), BLOCK)
        self.assertAlmostEqual(outcome.metric("heap_blocks")["per_cycle"], 1, delta=0.01)
        self.assertGreaterEqual(outcome.result["cycles"], 4 * 5000)
        self.assertEqual(outcome.result["cause"], "driver")
        self.assertIn("LEAK", outcome.stdout)

    def test_one_block_every_32_cycles(self):
        self.assert_rate(self.leak("heap size=64 every=32").metric("heap"), BLOCK / 32)

    def test_late_start(self):
        self.assert_rate(self.leak("heap size=64 from=3000").metric("heap"), BLOCK)

    def test_small_leak_under_a_sawtooth(self):
        self.assert_rate(self.leak("heap size=24; sawtooth size=800 period=1000").metric("heap"), 24, share=0.1)

    def test_doubling_array(self):
        self.assert_rate(self.leak("doubling size=8").metric("heap"), 8, share=0.1)

    def test_raw_mmap(self):
        outcome = self.leak("mmap size=4096")
        self.assert_rate(outcome.metric("rss"), 4096)
        self.assertEqual(outcome.metric("heap")["verdict"], "pass")

    def test_mappings(self):
        self.assert_rate(self.leak("mapping every=10").metric("mappings"), 0.1)

    def test_fds(self):
        self.assert_rate(self.leak("fd every=100").metric("fds"), 0.01)

    def test_threads(self):
        self.assert_rate(self.leak("thread every=500").metric("threads"), 0.002, share=0.1)

    def test_fds_that_would_level_off_at_the_limit(self):
        outcome = self.leak("fd", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256)))
        self.assert_rate(outcome.metric("fds"), 1)
        self.assertIn("fds reached", outcome.result["limit"])

    def test_runaway_stops_at_the_ceiling(self):
        outcome = self.leak("mmap size=4194304 from=200", "--memory-limit", "600M")
        self.assert_rate(outcome.metric("rss"), 4194304, share=0.1)
        self.assertLess(outcome.result["cycles"], 400)

    def test_running_out_of_resources_while_growing(self):
        outcome = self.leak("heap size=1000; error status=-6 from=2000")
        self.assertIn("CL_OUT_OF_HOST_MEMORY", outcome.result["limit"])

    def test_a_crash_in_teardown_does_not_replace_the_leak(self):
        outcome = self.leak("heap; crash at=teardown")
        self.assertEqual(outcome.result["teardown"]["signal"], "SIGSEGV")


class BoundedGrowthPasses(ClleakTest):
    def passes(self, faults, *arguments):
        outcome = self.run_faulty(faults, *arguments)
        self.assertEqual(outcome.result["verdict"], "pass")
        self.assertLess(outcome.metric("heap")["high"], outcome.metric("heap")["tolerance"])
        return outcome

    def test_cache(self):
        self.assertGreaterEqual(self.passes("cache size=256 period=3000").result["cycles"], 4 * 5000)

    def test_sawtooth(self):
        self.passes("sawtooth size=1700 period=1000")

    def test_one_off_step(self):
        self.passes("step size=8000000 from=3000")

    def test_leak_under_a_raised_tolerance(self):
        outcome = self.passes("heap size=64", "--tolerance", "heap=100", "--tolerance", "1k")
        self.assertEqual(outcome.metric("heap")["tolerance"], 100)
        self.assertEqual(outcome.metric("rss")["tolerance"], 1024)
        self.assertEqual(outcome.metric("fds")["tolerance"], 0)


class Doubt(ClleakTest):
    def test_growth_at_the_tolerance_is_inconclusive(self):
        outcome = self.run_faulty("fd every=100", "--tolerance", "fds=0.01", "--cycles", 200, status=4)
        self.assertEqual(outcome.result["verdict"], "inconclusive")
        self.assertIn("try --cycles", outcome.result["reason"])

    def test_slow_cycles_get_a_time_budget(self):
        outcome = self.run_faulty("slow period=10000")
        self.assertGreaterEqual(outcome.result["first_pass_cycles"], 128)
        self.assertLess(outcome.result["first_pass_cycles"], 5000)
        self.assertGreaterEqual(outcome.metric("cycle_time")["median_seconds"], 0.0099)
