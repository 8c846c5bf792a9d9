"""Contexts that are as slow and as large as a GPU's, on kernels that count RSS in steps."""

from support import BUILD, FAULTY, LAUNCHER, ClleakTest

CONTEXT = "context/create-release"


class SlowContexts(ClleakTest):
    def run_case(self, faults, *variables, **options):
        variables = [f"CLLEAK_FAULTS={faults}", f"LD_PRELOAD={BUILD}/harness/tests/libcoarse-rss.so",
                     "CLLEAK_FAULTY_RSS_STEP=2097152", *variables]
        return self.run_on(FAULTY, CONTEXT, "--profile", "quick", *(f"--env={each}" for each in variables), **options)

    def test_slow_cycles_get_an_exact_rss_and_fewer_of_them(self):
        outcome = self.run_case("slow period=200000 at=context")
        self.assertEqual(outcome.metric("rss")["verdict"], "pass")
        self.assertLess(outcome.result["first_pass_cycles"], 60)

    def test_without_an_exact_source_rss_says_what_it_ruled_out(self):
        outcome = self.run_case("slow period=3000 at=context", "CLLEAK_FAULTY_NO_ROLLUP=1")
        self.assertIn("in steps of 2 MiB that rules out only", outcome.metric("rss")["unavailable"])

    def test_so_it_does_under_watch(self):
        self.environment.update(LD_PRELOAD=f"{BUILD}/harness/tests/libcoarse-rss.so", CLLEAK_FAULTY_RSS_STEP="2097152")
        rss = self.watch(LAUNCHER, 3000).metric("rss")
        self.assertIn("in steps of 2 MiB that rules out only", rss["unavailable"])

    def test_a_leak_is_still_found(self):
        faults = "slow period=50000 at=context; heap size=64 at=context"
        outcome = self.run_case(faults, "CLLEAK_FAULTY_NO_ROLLUP=1", status=1)
        self.assert_rate(outcome.metric("heap"), 72)
        self.assertLess(outcome.result["cycles"], 512)


class LargeContexts(ClleakTest):
    def test_the_mistake_keeps_its_cause_though_the_ceiling_comes_first(self):
        result = self.run_on(FAULTY, "usage/context-unreleased", "--memory-limit", "600M",
                             "--env", "CLLEAK_FAULTS=mmap size=125000000 at=context").result
        self.assertLessEqual(result["cycles"], 4)
        self.assertEqual((result["cause"], result["findings"][0]["object"]), ("usage", "cl_context"))
