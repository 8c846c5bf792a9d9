"""Rings, pools and late threads are no leak, under run, watch and the reproducer, and hide none."""

from support import FAULTY, LAUNCH, LAUNCHER, ClleakTest

RING = "ring size=300 room=8388608"
PAGES = "mmap size=4096 every=16"
ARENA = f"ring size=300 room={8 << 30}"


class Run(ClleakTest):
    def test_a_ring_passes(self):
        for faults in (RING, f"{RING} shared=1", f"{RING} from=6000; cache size=100 period=4000"):
            with self.subTest(faults):
                self.assertEqual(self.run_faulty(faults).metric("rss")["verdict"], "pass")

    def test_a_ring_that_is_too_slow_to_see_the_end_of_is_shown_with_its_room(self):
        outcome = self.run_faulty("ring size=1000 room=67108864; slow period=1000", "--cycles", 1000)
        filling = outcome.metric("rss")["filling"]
        self.assertAlmostEqual(filling["per_cycle"], 1000, delta=300)
        self.assertGreater(filling["room"], 60 << 20)
        self.assertIn("fill mappings of fixed size", self.clleak("report", outcome.folder).stdout)

    def test_leaks_that_look_like_one_are_found_at_their_own_rate(self):
        for faults, rate in [(f"{RING}; {PAGES}", 256), (ARENA, 300), ("chunks size=2000 room=16777216", 2000),
                             ("chunks size=2000 room=2097152 shared=1", 2000)]:
            with self.subTest(faults):
                self.assert_rate(self.run_faulty(faults, status=1).metric("rss"), rate)

    def test_a_pool_of_shared_buffers_passes_once_it_is_full(self):
        self.run_faulty("chunks size=750 room=524288 shared=1 until=8000", "--cycles", 1000)

    def test_threads_that_end_late_leave_no_doubt(self):
        outcome = self.run_on(FAULTY, "queue/create-release", "--profile", "quick",
                              "--env", "CLLEAK_FAULTS=late_thread period=5000 at=read")
        checkpoints = (outcome.folder / outcome.result["folder"] / "checkpoints.csv").read_text().splitlines()
        threads = [int(row.split(",")[4]) for row in checkpoints[1:]]
        self.assertLessEqual(max(threads) - min(threads), 1)


class Watch(ClleakTest):
    def watch_faulty(self, faults, status):
        self.environment.update(OCL_ICD_VENDORS=FAULTY, CLLEAK_FAULTS=faults)
        return self.watch(LAUNCHER, 12000, status=status)

    def test_a_ring_passes_without_a_warning(self):
        self.assertNotIn("leaks", self.watch_faulty(RING, 0).stderr)

    def test_a_leak_beside_it_or_into_an_arena_does_not(self):
        self.assert_rate(self.watch_faulty(f"{RING}; {PAGES}", 1).metric("rss"), 256, share=0.1)
        self.assert_rate(self.watch_faulty(ARENA, 1).metric("rss"), 300, share=0.1)


class Reproducer(ClleakTest):
    def test_it_clears_a_driver_that_has_only_the_ring_left(self):
        run = self.run_faulty(f"{RING}; {PAGES}", status=1)
        self.assertIn("3 of 3", self.clleak("bundle", run.folder, LAUNCH, "-o", "bug.tar.gz").stdout)
        self.call("tar", "xf", "bug.tar.gz", "--strip-components=1")
        self.call("cc", "repro.c", "-o", "repro", "-lOpenCL", "-pthread")
        self.environment.update(OCL_ICD_VENDORS=FAULTY, XDG_CACHE_HOME=str(self.scratch), CLLEAK_FAULTS=RING)
        self.assertIn("only inside mappings of fixed size", self.call("./repro").stdout)
        self.environment["CLLEAK_FAULTS"] = ARENA
        self.call("./repro", status=1)
