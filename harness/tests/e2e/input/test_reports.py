"""Reports, and results folders that come from someone else."""

import csv
import io
import json
import os
import random
import shutil

from support import FIXTURES, ClleakTest

HOSTILE_NAME = '=cmd(),"x"\x1b[2J<script>\n\udcff'


class Reports(ClleakTest):
    def setUp(self):
        super().setUp()
        self.stored = (FIXTURES / "format-1/results.json").read_text(encoding="utf-8")

    def report(self, content, *arguments, status=0):
        self.write("theirs/results.json", content)
        return self.clleak("report", "theirs", *arguments, status=status)

    def test_a_report_needs_only_the_folder_and_keeps_names_as_text(self):
        outcome = self.run_faulty("heap", "--env", f"CLLEAK_FAULTY_NAME={HOSTILE_NAME}", status=1)
        self.assertEqual(outcome.result["device"]["name"], HOSTILE_NAME.replace("\udcff", "\ufffd"))
        self.assertNotIn("\x1b", outcome.stdout)
        shutil.move(outcome.folder, self.folder / "moved")
        expected = outcome.stdout.replace(f"'{outcome.folder}'", "moved").replace(str(outcome.folder), "moved")
        self.assertEqual(self.clleak("report", "moved").stdout, expected)

        self.clleak("report", "moved", "--format", "csv", "-o", "out.csv")
        (row,) = csv.DictReader(io.StringIO((self.folder / "out.csv").read_text(encoding="utf-8")))
        self.assertTrue(row["device"].startswith('\'=cmd(),"x"\\x1b'))
        self.assertEqual((row["verdict"], row["cause"]), ("leak", "driver"))
        self.assertAlmostEqual(float(row["heap_per_cycle"]), 72, delta=2)
        self.assertEqual((row["device_memory_verdict"], row["device_memory_per_cycle"]), ("unavailable", ""))

    def test_format_1_opens_whole(self):
        text = self.report(self.stored).stdout
        rows = list(csv.DictReader(io.StringIO(self.report(self.stored, "--format", "csv").stdout)))
        results = json.loads(self.stored)["results"]
        self.assertEqual([(row["case"], row["verdict"], int(row["cycles"])) for row in rows],
                         [(result["case"], result["verdict"], result["cycles"]) for result in results])
        for part in ("heap +272 B/cycle", "SIGSEGV", "known leak", "cl_event"):
            self.assertIn(part, text)

    def test_a_file_that_an_editor_saved_reads_the_same(self):
        clean = self.report(self.stored).stdout
        with_more = json.dumps({**json.loads(self.stored), "added_later": [1]}, sort_keys=True)
        for content in ("\ufeff" + self.stored.replace("\n", "\r\n"), self.stored.encode("utf-16"), with_more):
            self.assertEqual(self.report(content).stdout, clean)

    def test_unreadable_results_get_their_cause(self):
        for content, cause in (
            (self.stored[:500], "cut off"), ("", "cut off"), ("[]", "not clleak's results"),
            ('{"format": 2, "results": []}', "format 2"), ('{"format": 1, "results": [{}]}', '"case" is missing'),
            (self.stored.replace('"verdict": "leak"', '"verdict": 7'), '"verdict"'),
        ):
            self.assert_one_line(self.report(content, status=2), "results.json", cause)
        self.assert_one_line(self.clleak("report", "absent", status=2), "absent")
        self.assert_one_line(self.clleak("report", ".", status=2), "not a results folder")

    def test_a_huge_file_is_refused_at_once(self):
        os.truncate(self.write("huge/results.json", ""), 300 << 20)
        self.assert_one_line(self.clleak("report", "huge", status=2), "256 MiB")

    def test_a_link_out_of_the_folder_is_not_followed(self):
        (self.folder / "linked").mkdir()
        (self.folder / "linked/results.json").symlink_to(self.write("outside.json", self.stored))
        self.assert_one_line(self.clleak("report", "linked", status=2), "link")

    def test_output_that_cannot_be_written_loses_nothing(self):
        self.assert_one_line(self.report(self.stored, "-o", "/dev/full", status=3), "No space left")
        self.assert_one_line(self.report(self.stored, "-o", "theirs/results.json", status=2), "results themselves")
        self.assertEqual((self.folder / "theirs/results.json").read_text(encoding="utf-8"), self.stored)

    def test_any_change_of_a_value_is_read_or_refused(self):
        generator = random.Random(1)
        formats = ["text", "csv", "html", "markdown"]
        odd_values = [None, -1, 1e308, -1e308, 2**63 - 1, "", "\x1b%s%n", [], {}, True]

        def places(node):
            for key in (node if isinstance(node, dict) else range(len(node))):
                yield node, key
                if isinstance(node[key], (dict, list)):
                    yield from places(node[key])

        for _ in range(150):
            document = json.loads(self.stored)
            for node, key in generator.sample(list(places(document)), 2):
                node[key] = generator.choice(odd_values)
            outcome = self.report(json.dumps(document), "--format", generator.choice(formats), status=(0, 2))
            self.assertNotIn("\x1b", outcome.stdout + outcome.stderr)
