"""The HTML and Markdown reports."""

import re
import shutil

from support import ClleakTest

HOSTILE_NAME = "<script>alert(1)</script>|`x`[a](b)\n# h"


class Pages(ClleakTest):
    def setUp(self):
        super().setUp()
        self.results = self.run_faulty("heap", "buffer/fill", "--env", f"CLLEAK_FAULTY_NAME={HOSTILE_NAME}", "--profile",
                                       "quick", status=1)

    def page(self):
        return self.clleak("report", self.results.folder, "--format", "html").stdout

    def test_the_page_needs_nothing_else_and_keeps_names_as_text(self):
        page = self.page()
        self.assertEqual({link for link in re.findall(r'(?:href|src)="([^"]*)"', page) if link[0] != "#"}, {"data:,"})
        self.assertIn("&lt;script&gt;alert(1)", page)
        self.assertIn("clleak run launch/read-release", page)

    def test_a_peak_of_one_cycle_survives_thinning(self):
        samples = self.results.folder / self.results.results[0]["folder"] / "samples.csv"
        rows = samples.read_text().splitlines()
        cycle, rss, heap, *rest = rows[-123].split(",")
        rows[-123] = ",".join([cycle, rss, str(int(heap) + (900 << 20)), *rest])
        self.assertNotIn("+800 MiB", self.page())
        samples.write_text("\n".join(rows) + "\n1,cut of")
        self.assertIn("+800 MiB", self.page())

    def test_results_without_samples_say_so(self):
        shutil.rmtree(self.results.folder / "runs")
        self.assertIn("no plot", self.page())

    def test_markdown_opens_on_the_answer_and_keeps_names_as_text(self):
        text = self.clleak("report", self.results.folder, "--format", "markdown").stdout
        self.assertTrue(text.startswith("## clleak: 1 unexpected leak\n"))
        self.assertIn(r"&lt;script&gt;alert(1)&lt;/script&gt;\|\`x\`\[a\](b)\\x0a\# h", text)
        self.assertIn("| buffer/fill | pass |", text)
