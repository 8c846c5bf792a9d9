"""clleak watch judges what stays: whether it is lost or held, in any phase of the program."""

import ctypes.util
import subprocess
import sys
import tarfile

from support import BUILD, FIXTURES, ClleakTest

FATES = BUILD / "harness/tests/fates"
STAIRS = "import time\nkept = []\nwhile True:\n    kept.append(b'x' * 6_000_000)\n    time.sleep(0.9)"


def marked(mark):
    lines = (FIXTURES / "programs/fates.c").read_text().splitlines()
    return f"{FIXTURES}/programs/fates.c:{next(n for n, line in enumerate(lines, 1) if f'/* {mark} */' in line)}"


class Fates(ClleakTest):
    def blamed(self, kind, cause, state):
        outcome = self.watch("--no-known", FATES, kind, status=1)
        result, finding = outcome.result, outcome.result["findings"][0]
        self.assertEqual(([each["cause"] for each in result["causes"]], result["decided_by"]), ([cause], state),
                         outcome.stderr)
        self.assertEqual((finding["line"], finding["state"]), (marked(kind), state), outcome.stderr)
        return outcome

    def test_a_loss_in_any_phase_and_after_few_passes(self):
        for kind, cause in [("after_upload", "host"), ("after_launches", "host"), ("before_idling", "host"),
                            ("after_a_set_up", "host"), ("error_path", "host"), ("four_times", "usage"),
                            ("seldom", "usage")]:
            with self.subTest(kind):
                self.blamed(kind, cause, "lost")
                self.assertEqual(self.watch(FATES, kind, "fixed").result["decided_by"], "flat")

    def test_other_allocators_serve_new_without_malloc(self):
        libraries = [ctypes.util.find_library(name) for name in ("jemalloc", "tcmalloc_minimal", "mimalloc")]
        for library in ["", *filter(None, libraries)]:
            with self.subTest(library):
                self.environment["LD_PRELOAD"] = library
                # Whether the blocks are shown to be lost depends on the stale pointers that the allocator leaves.
                outcome = self.watch(FATES, "with_new", status=1)
                self.assert_rate(outcome.metric("heap"), 512)
                (finding,) = outcome.result["findings"]
                self.assertEqual((finding["line"], finding.get("state", "lost")), (marked("with_new"), "lost"))
                self.assertEqual(self.watch(FATES, "with_new", "fixed", status=(0, 4)).metric("heap")["verdict"], "pass")

    def test_a_recursion_is_one_finding_with_its_holder(self):
        outcome = self.blamed("recursion", "host", "held")
        (finding,) = outcome.result["findings"]
        self.assertEqual((finding["held_by"], finding["freed_at_exit"]), ("the variable history", True))
        self.assertAlmostEqual(finding["blocks_per_cycle"], 1, delta=0.1)
        for form in ("text", "html"):
            self.assertIn("held by the variable history and freed at exit",
                          self.clleak("report", outcome.folder, "--format", form).stdout)

    def test_a_callback_that_is_owed_is_the_drivers_fault(self):
        outcome = self.blamed("callbacks", "driver", "held")
        self.assertIn("callbacks that the driver owes", outcome.stderr)
        self.clleak("bundle", outcome.folder, "-o", "bug.tar.gz")
        with tarfile.open(self.folder / "bug.tar.gz") as archive:
            for member in filter(tarfile.TarInfo.isfile, archive):
                self.assertNotIn(b"fates", archive.extractfile(member).read(), member.name)
        self.assertEqual(self.watch(FATES, "callbacks", "fixed", status=1).result["cause"], "host")

    def test_commands_that_pile_up_have_their_own_line(self):
        result = self.watch(FATES, "unawaited", status=1).result
        self.assertEqual([(each["kind"], each["line"]) for each in result["findings"]], [("command", marked("unawaited"))])

    def test_an_arena_that_is_still_filling_is_in_doubt_and_a_block_is_not(self):
        self.assertRegex(self.watch(FATES, "arena", status=4).result["reason"], r"mapped itself.*about 10,000 cycles")
        self.watch(FATES, "arena", "fixed")

    def test_a_cache_and_an_early_close_are_no_leaks(self):
        self.assertNotIn("leaks", self.watch(FATES, "cache", status=(0, 4)).stderr)
        self.watch(FATES, "early_close")

    def test_hidden_and_moving_pointers_prove_no_loss(self):
        for kind in ("disguises", "in_the_kernel", "on_the_move", "among_blocks", "below_a_coroutine", "in_destructors"):
            with self.subTest(kind):
                result = self.watch("--metrics=heap,objects", FATES, kind, status=(0, 4)).result
                self.assertNotIn("lost", [each.get("state") for each in result.get("heap_left", [])])

    def test_a_pass_says_what_was_left(self):
        self.assertRegex(self.watch(FATES, "disguises").stderr, r"left on the heap: 10 MiB in 10 blocks from \S+fates.c")

    def test_a_full_table_gives_no_pass(self):
        self.assertIn("tables were full", self.watch(FATES, "many_stacks", status=4).result["reason"])
        self.watch(FATES, "many_stacks", "fixed")

    def test_stairs_from_outside(self):
        with subprocess.Popen([sys.executable, "-c", STAIRS]) as growing:
            try:
                self.assertEqual(self.watch("--duration=8", "--pid", growing.pid, status=1).result["decided_by"], "curve")
            finally:
                growing.kill()
