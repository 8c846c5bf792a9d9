"""What the description of OpenCL gives an extension that no runtime here has, and the limits of a recording."""

from bundles import QUICK, BundleTest
from support import BUILD

ACCEPTING = BUILD / "harness/tests/libaccepting-gpu.so"
DMA_HEAP = BUILD / "harness/tests/libdma-heap.so"
WAITING = BUILD / "harness/tests/waiting"
WAIT = "clEnqueueWaitSemaphoresKHR"
BARRIER = "clEnqueueBarrierWithWaitList"


class OnStandIn(BundleTest):
    def record(self, leaking_call, *arguments):
        self.environment.update(OCL_ICD_VENDORS=str(ACCEPTING), CLLEAK_ACCEPTING_LEAK=leaking_call)
        outcome = self.watch("--record", "--", WAITING, *arguments, status=1)
        self.assertAlmostEqual(outcome.result["findings"][0]["per_cycle"], 200, delta=2)
        return outcome, (outcome.folder / outcome.result["recording"]).read_text()


class Semaphores(OnStandIn):
    def test_they_are_followed(self):
        self.environment["OCL_ICD_VENDORS"] = str(ACCEPTING)
        self.assertRegex(self.watch(WAITING, "unreleased", status=1).stderr,
                         r"one cl_semaphore_khr a cycle .*waiting\.c:\d+, never released: clReleaseSemaphoreKHR is missing")
        self.watch(WAITING, "semaphores")

    def test_they_are_recorded_and_reduced_to_a_wait_that_keeps_its_signal(self):
        outcome, folder = self.bundle(self.record(WAIT, "semaphores")[0].folder)
        self.assertIn("3 of 3", outcome.stdout)
        self.assertRegex((folder / "case.c").read_text(), rf"clEnqueueSignalSemaphoresKHR\(env.*\n.*{WAIT}\(env")

    def test_they_are_explored_and_written_as_a_case(self):
        folder = self.folder / "explored"
        outcome = self.clleak("explore", "*Semaphore*", "--icd", ACCEPTING, "--no-execute", *QUICK, "--out", folder,
                              "--env", f"CLLEAK_ACCEPTING_LEAK={WAIT}", folder=folder, status=1)
        self.assertEqual([result["case"] for result in outcome.results if result["verdict"] == "leak"],
                         [f"explore/{WAIT}_plain"])
        (case,) = folder.glob("**/*.c")
        self.assertIn('.extension = "cl_khr_semaphore"', case.read_text())


class ImportedFds(OnStandIn):
    def test_one_that_the_driver_leaves_open_is_a_leak(self):
        for name in ("semaphore/through-fd", "buffer/imported-dma-buf"):
            with self.subTest(name):
                case = [name, "--no-execute", "--env", f"LD_PRELOAD={DMA_HEAP}", *QUICK]
                self.assertEqual(self.run_on(ACCEPTING, *case).result["verdict"], "pass")
                outcome = self.run_on(ACCEPTING, *case, "--env", "CLLEAK_ACCEPTING_KEEPS_FDS=1", status=1)
                self.assert_rate(outcome.metric("fds"), 1)


class Limits(OnStandIn):
    def test_a_long_wait_list_is_recorded_whole(self):
        recorded, calls = self.record(BARRIER, 30)
        self.assertRegex(calls, rf"{BARRIER}\(own_queue, 30, {{(\w+, ){{29}}\w+}}")
        self.assertIn("These leak by themselves", self.bundle(recorded.folder)[0].stdout)

    def test_calls_with_a_list_that_was_not_kept_are_not_said_to_be_clean(self):
        said = self.bundle(self.record(BARRIER, 5000)[0].folder)[0].stdout
        self.assertIn(f"not all of the calls could be repeated ({BARRIER}: one of its arguments was not kept", said)

    def test_a_full_table_of_calls_is_stated_and_the_rate_holds_although_the_cycle_was_chosen_late(self):
        recorded, calls = self.record(BARRIER, 1, 9000)
        self.assertIn("# calls not kept: 810\n", calls)
        self.assertIn("it had no room for 810 earlier calls", self.bundle(recorded.folder)[0].stdout)
