"""The HTML and Markdown reports."""

import json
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

    def test_the_plot_has_its_samples_rate_tolerance_and_warm_up(self):
        card = self.page().partition("</article>")[0]
        for ink in ("data", "fit", "limit", "warm"):
            self.assertIn(f'<path class="{ink}"', card)

    def test_the_flame_graph_divides_a_caller_among_its_callees(self):
        document = self.results.document
        (leak,) = [each for each in document["results"] if each["verdict"] == "leak"]
        leak["findings"] = [{"kind": "heap", "owner": "driver", "per_cycle": size, "stack": stack}
                            for size, stack in [(10, ["b", "main"]), (50, ["<other>"]), (30, ["a", "main"]), (10, ["main"])]]
        (self.results.folder / "results.json").write_text(json.dumps(document))
        boxes = re.findall(r'width:([\d.]+)%"><p title="[^"]*">(.*?)</p>((?:</div>)*)', self.page())
        self.assertEqual([(round(float(width)), name, ends.count("/")) for width, name, ends in boxes],
                         [(50, "&lt;other&gt;", 1), (50, "main", 0), (60, "a", 1), (20, "b", 3)])

    def test_cases_that_reach_one_leak_share_a_card(self):
        results = self.run_faulty("heap", "event/none", "launch/non-blocking-read", "--profile", "quick", status=1)
        self.assertEqual([each["verdict"] for each in results.results], ["leak"] * 3)
        page = self.clleak("report", results.folder, "--format", "html").stdout
        self.assertEqual(page.count("<article>"), 1)
        self.assertIn("Also in 2 more", page)
        self.assertRegex(results.stdout, r"Needs attention:\n  LEAK .* and 2 more: .*driver\nNext: .*clleak bundle .*\n$")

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
