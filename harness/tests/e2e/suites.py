"""What the tests of watch --per-test share."""

import re

from support import FIXTURES, ClleakTest

SUITES = FIXTURES / "suites"


class PerTest(ClleakTest):
    def watch_tests(self, *command, **options):
        return self.watch("--per-test", *command, **options)

    def verdicts(self, outcome):
        return {result["case"].removeprefix("watch/"): result["verdict"] for result in outcome.results
                if result["kind"] == "test"}

    def leaks(self, outcome):
        return {result["case"].removeprefix("watch/"): result for result in outcome.results if result["verdict"] == "leak"}

    def assert_blames_marked_lines(self, outcome, source, names):
        """Of exactly those tests."""
        leaks = self.leaks(outcome)
        self.assertEqual(sorted(leaks), sorted(names), outcome.stderr)
        lines = source.read_text().splitlines()
        for name, result in leaks.items():
            (finding,) = result["findings"]
            file, number = finding["line"].rsplit(":", 1)
            self.assertTrue(file.endswith(source.name), finding)
            self.assertRegex(lines[int(number) - 1], rf" {re.escape(re.split(r'[/[]', name.split('::')[-1])[0])}( \*/)?$")
