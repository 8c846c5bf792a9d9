"""--config, as people write and save it."""

from support import FIXTURES, POCL, ClleakTest

SETTINGS = f"""# Our runner
icd = {POCL}
cases = buffer/create-release, event/user-complete
cycles = 1k
tolerance = rss=4k
no-known = yes

[buffer/*]
heap = 1 KiB
"""


class Config(ClleakTest):
    def run_with(self, content, *flags, **options):
        self.run_count += 1
        folder = self.folder / f"run{self.run_count}"
        return self.clleak("run", "--config", self.write("ci/clleak.ini", content), "--out", folder, *flags,
                           folder=folder, **options)

    def tolerances(self, content, *flags):
        return {each["case"]: (each["first_pass_cycles"], each["metrics"]["heap"]["tolerance"],
                               each["metrics"]["rss"]["tolerance"]) for each in self.run_with(content, *flags).results}

    def test_sets_flags_and_tolerances_by_case_however_it_is_saved(self):
        untidy = SETTINGS.replace("# Our runner", "[Run] ; ours").replace("cycles =", "  --Cycles:")
        untidy = untidy.replace("no-known", "NO_KNOWN").replace("[buffer/*]\nheap =", "[case buffer]\ntolerance = heap=")
        for content in (SETTINGS, untidy, SETTINGS.replace("\n", "\r\n").encode("utf-8-sig"), SETTINGS.encode("utf-16")):
            with self.subTest(content=content):
                self.assertEqual(self.tolerances(content), {"buffer/create-release": (1000, 1024, 4096),
                                                            "event/user-complete": (1000, 1, 4096)})

    def test_the_command_line_wins(self):
        self.assertEqual(self.tolerances(SETTINGS, "buffer/create-release", "--cycles=2000", "--tolerance", "heap=2"),
                         {"buffer/create-release": (2000, 2, 4096)})

    def test_paths_start_at_the_file(self):
        self.write("ci/my case.c", (FIXTURES / "nothing.c").read_bytes())
        self.write("ci/ours.icd", POCL)
        self.assertEqual(self.run_with("icd = ours.icd\ncases = my case.c\n").result["device"]["id"], "ours.0")

    def test_a_bad_file_is_named_with_its_line_and_nothing_runs(self):
        for content, cause in [("\ncylces = 5", "did you mean 'cycles'"), ("\ncycles = many", "cycles"),
                               ("\nresume = perhaps", "neither yes nor no"), ("\nprofile =", "has no value"),
                               ("[svm]\ncycles = 5", "only tolerances"), ("\n[svn]\nheap = 5", "did you mean 'svm'"),
                               ("\nshard = 0/3", "I from 1 to N"), ("\nconfig = other.ini", "unknown key")]:
            with self.subTest(content=content):
                outcome = self.run_with(content, "--icd", POCL, status=2)
                self.assert_one_line(outcome, "clleak.ini:2:", cause)
                self.assertFalse(outcome.folder.exists())
