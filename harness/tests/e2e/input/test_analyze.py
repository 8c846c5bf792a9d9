"""clleak analyze, on logs as tools write them and as people pass them on."""

import random
from datetime import datetime, timedelta

from log_samples import CSV, FORMS, PS, PS_HEADER, RATE, ROWS, kib, ps_row, table
from support import ClleakTest


class Analyze(ClleakTest):
    def analyze(self, content, *flags, **options):
        self.run_count += 1
        folder = self.folder / f"run{self.run_count}"
        return self.clleak("analyze", self.write("memory.log", content), "--out", folder, *flags, folder=folder, **options)

    def verdict(self, values):
        return self.analyze("\n".join(f"{value:.0f}" for value in values), "--unit=MiB", status=(0, 1, 4)).result["verdict"]

    def test_every_form_gives_the_same_rate(self):
        for name, (content, has_clock) in FORMS.items():
            with self.subTest(name):
                outcome = self.analyze(content, status=1)
                metric = outcome.metric("device_memory" if name.startswith("nvidia-smi") else "rss")
                self.assert_rate(metric, RATE, 0.01)
                self.assertEqual((outcome.result["kind"], outcome.result["cycles"]), ("log", ROWS))
                self.assertAlmostEqual(metric.get("per_second", 0), has_clock * RATE / 60, delta=RATE / 6000)

    def test_each_process_is_judged_and_the_column_is_named(self):
        log = table(PS_HEADER, lambda row: f"{ps_row(row)}\n{ps_row(0).replace('4242', '7')}")
        outcome = self.clleak("analyze", "-", "--out", "run", input=log, folder=self.folder / "run", status=1)
        self.assertEqual([(each["case"], each["pid"], each["verdict"]) for each in outcome.results],
                         [("log/model", 4242, "leak"), ("log/model", 7, "pass")])
        self.assertIn("from column RSS, in KiB", outcome.stdout)
        cards = self.clleak("report", "run", "--format=html").stdout.rpartition("</article>")[0]
        self.assertEqual((cards.count("<svg"), cards.count('class="phases"')), (2, 2))
        self.assert_rate(self.analyze(PS, "--column", "vsz", status=1).metric("mapped"), RATE)
        self.assertEqual(self.analyze(PS, "--tolerance", "30M").result["verdict"], "pass")

    def test_what_is_ambiguous_is_named_and_a_flag_settles_it(self):
        for content, cause, flags in [
            (table(None, kib), "--column 1 --unit KiB (starts at 100000 and grows)", ["--unit", "KiB"]),
            (table("rss", kib), "--unit KiB if that figure is 97.7 MiB", ["--unit", "KiB"]),
            (table("a,b", lambda row: f"5,{kib(row)}"), "--column", ["--column=b", "--unit=k"]),
            (table("n;RSS MiB", lambda row: f"1;{kib(row) / 1024:.3f}"), "memory.log:2: '97.656'", ["--decimal=point"]),
        ]:
            with self.subTest(cause):
                refused = self.analyze(content, status=2)
                self.assert_one_line(refused, cause)
                self.assertFalse(refused.folder.exists())
                self.assert_rate(self.analyze(content, *flags, status=1).metric("rss"), RATE)

    def test_the_output_marks_the_figure_and_names_what_it_left(self):
        log = table(None, lambda row: f"iter {row}: heap = 7 MB, RSS = {kib(row)} kB, delta = 20 MB")
        outcome = self.analyze(log, status=1)
        for text in ("labelled RSS", "line 1: iter 0: heap = 7 MB, RSS = >>100000 kB<<, delta",
                     "figures that leak: RSS (+20 MiB a row)", "figures that pass: heap", "left out: delta (a change)"):
            self.assertIn(text, outcome.stdout)
        self.assertEqual(self.analyze(log, "--column=heap").metric("heap")["verdict"], "pass")
        self.assertIn("free memory, so its fall counts as growth", self.analyze(FORMS["meminfo"][0], status=1).stdout)

    def test_lines_are_grouped_by_what_names_them(self):
        for line, names in [("[{}] rss={} kB", ["left-node", "right-node"]), ("pod={} step=3 memory: {} kB", ["a", "b"]),
                            ("GPU {}: {} kB", ["0", "1"]), ("rss={1} kB pid={0}", ["7", "8"])]:
            with self.subTest(line):
                log = table(None, lambda row: line.format(names[0], 5000) + "\n" + line.format(names[1], kib(row)))
                self.assertEqual([each["verdict"] for each in self.analyze(log, status=1).results], ["pass", "leak"])

    def test_no_flag_is_suggested_for_what_is_not_memory(self):
        for content in (table("PID USER COMMAND", lambda row: "4100 ann ./model 64"),
                        table("year,percent,count", lambda row: f"2030,{row}.5,{kib(row)}"),
                        table(None, lambda row: f"step {kib(row)} (mem 4.5%), delta {12 + row % 2} MB, total 16 GB")):
            with self.subTest(content[:20]):
                refused = self.analyze(content, status=2)
                self.assert_one_line(refused, "no figure above zero is memory")
                self.assertNotIn("--", refused.stderr)

    def test_reasons_are_true(self):
        def reason(values):
            return self.analyze(table("rss_mb", values.__getitem__, len(values)), status=4).result["reason"]

        self.assertIn("unevenly", reason([211.4, 211.4, 209.9, 209.9, 211.3, 211.3, 212.6, 212.6, 210.8, 210.8, 212.2, 212.2,
                                          209.7, 209.7, 211.9]))
        self.assertNotIn("several", reason([100 + 10 * min(row, 19) + 40 * (row > 14) for row in range(26)]))

    def test_bad_input(self):
        header, *rows = CSV.splitlines()
        for content, flags, cause in [("", [], "empty"), (b"PK\3\4\0\0", [], "not text"), ("1" * 1100000, [], "1 MiB"),
                                      ("\n".join([header, *reversed(rows)]), [], "oldest first"),
                                      (CSV + "2030-03-01 00:00:00,1,12x4\n", [], ":16: '12x4'"),
                                      (CSV + "2030-03-01 00:00:00,1,400,000\n", [], "more cells"),
                                      (",".join(f"rss{i}" for i in range(5000)) + "\n" + "5," * 4999 + "5", [], "4,096"),
                                      (CSV, ["--column", "rs_kb"], "did you mean 'rss_kb'"), (CSV, ["--unit=x"], "--unit"),
                                      ("\n", ["--column=2"], "no column '2'")]:
            with self.subTest(cause):
                self.assert_one_line(self.analyze(content, *flags, status=2), cause)

    def test_two_cards_in_one_column_do_not_pass_on_the_lower(self):
        log = table("name, memory.used [MiB]", lambda row: f"GPU, 500 MiB\nGPU, {kib(row) // 100} MiB")
        self.assertIn("several processes or cards", self.analyze(log, status=4).result["reason"])

    def test_a_row_without_a_figure_is_left_out_and_named(self):
        self.assertIn("no figure: 1, the first on line 16", self.analyze(CSV + "2030-03-01,9,[N/A]\n", status=1).stdout)

    def test_a_pass_lists_what_it_judged_and_what_it_left_out(self):
        log = table("Run 7", lambda row: f"rss 90 MiB, gpu 700 MiB, peak rss {kib(row)} kB, read {kib(row)} kB\nstill busy")
        outcome = self.analyze(log)
        self.assertEqual([(each["label"], each.get("verdict"), each.get("left_out")) for each in outcome.result["figures"]],
                         [("rss", "pass", None), ("gpu", "pass", None), ("peak rss", None, "a peak"), ("read", None, "I/O")])
        self.assertIn("Lines read: 14. Lines skipped for having no figure of memory: 15, the first on line 1.",
                      outcome.stdout)
        for form in ("text", "html"):
            report = self.clleak("report", outcome.folder, "--format", form).stdout
            self.assertIn("figures that pass: rss, gpu", report)
            self.assertIn("left out: peak rss (a peak), read (I/O)", report)
        self.assertIn("Column gpu_mb has no figure", self.analyze(table("rss_mb,gpu_mb", lambda row: "90,[N/A]")).stdout)

    def test_column_narrows_a_log_that_leaks_to_a_figure_that_does_not(self):
        log = table("rss_kb,gpu_kb", lambda row: f"5000,{kib(row)}")
        self.assertIn("figures that leak: gpu_kb", self.analyze(log, status=1).stdout)
        for column in ("rss", "RSS_KB", "1"):
            self.assertIn("left out: gpu_kb (not named by --column)", self.analyze(log, "--column", column).stdout)

    def test_free_memory_is_stored_as_it_was_logged(self):
        outcome = self.analyze(table(None, lambda row: f"MemAvailable: {400_000 - kib(row)} kB"), status=1)
        self.assertEqual((outcome.folder / "runs/log/1/samples.csv").read_text().split(),
                         ["cycle,free_memory", *(f"{row + 1},{1024 * (400_000 - kib(row))}" for row in range(ROWS))])
        self.assertEqual(outcome.metric("rss")["trend"][0], 0)
        self.assertIn("MemAvailable (-20 MiB a row)", outcome.stdout)
        self.assertIn("<svg", self.clleak("report", outcome.folder, "--format=html").stdout.rpartition("</article>")[0])

    def test_figures_that_are_logged_at_different_paces_keep_their_rates_a_second(self):
        def lines(row):
            return f"10:{row:02}:00 rss {kib(row)} kB" + f"\n10:{row:02}:00 gpu {3 * kib(row)} kB" * (row % 4 == 0)

        outcome = self.analyze(table(None, lines, 48), status=1)
        self.assertAlmostEqual(outcome.metric("rss")["per_second"], RATE / 60, delta=RATE / 6000)
        self.assertAlmostEqual(outcome.metric("device_memory")["per_second"], RATE / 20, delta=RATE / 2000)

    def test_every_spelling_of_a_date_gives_the_same_clock(self):
        start = datetime(2030, 12, 31, 3)
        for form in ("%Y-%m-%dT%H:%M:%S+01:00", "%Y/%m/%d %H:%M", "%d/%m/%Y %H:%M:%S", "%m/%d/%Y %I:%M:%S %p",
                     "%d.%m.%Y %H:%M", "%d %B %Y %H:%M:%S", "%d-%b-%Y %H:%M:%S", "%b %d, %Y %I:%M %p", "%b %e %H:%M:%S",
                     "%H:%M:%S", "%a %b %e %H:%M:%S UTC %Y", "%a %d %b %Y %I:%M:%S %p CET"):
            for header, line in (("time;rss_kb", "{};{}"), (None, "[{}] rss: {} kB"), ("PID RSS COMMAND", "{} 42 {} model")):
                log = table(header, lambda row: line.format((start + timedelta(hours=5 * row)).strftime(form), kib(row)))
                with self.subTest(log[:60]):
                    metric = self.analyze(log, status=1).metric("rss")
                    self.assertAlmostEqual(metric.get("per_second", 0), RATE / 18000, delta=1)

    def test_one_of_hundreds_of_figures_in_a_line_is_found(self):
        def figures(row):
            return [kib(row * (place == 470)) for place in range(500)]

        for log in (table(",".join(f"rss{place}_kb" for place in range(500)), lambda row: ",".join(map(str, figures(row)))),
                    table(None, lambda row: " ".join(f"rss{place}={each}kB" for place, each in enumerate(figures(row))))):
            self.assertIn("figures that leak: rss470", self.analyze(log, status=1).stdout)

    def test_a_figure_that_first_shows_after_thousands_of_lines_counts(self):
        quiet = "rss: 90 MiB\n" * 8100
        labelled = self.analyze(quiet + table(None, lambda row: f"vram: {kib(row)} kB"), status=1)
        self.assert_rate(labelled.metric("device_memory"), RATE)
        bare = self.analyze(quiet + table(None, lambda row: f"W 7 {kib(row)}"), status=4)
        self.assertIn("left out, but growing", bare.stdout)

    def test_growth_that_starts_late(self):
        generator = random.Random(5)
        for _ in range(6):
            rows = generator.choice([40, 150, 6000])
            start = generator.randint(rows // 2, rows - 12)

            def log(growth):
                return [1000 + generator.uniform(0, 5) + growth(max(row - start, 0)) for row in range(rows)]

            with self.subTest(rows=rows, start=start):
                outcome = self.analyze(table("rss_mib", log(lambda late: 20 * late).__getitem__, rows), status=1)
                self.assert_rate(outcome.metric("rss"), RATE, 0.1)
                self.assertEqual(self.verdict(log(lambda late: 20 * late + late * late)), "leak")
                for ended in (lambda late: 700 * (late > 0), lambda late: 20 * min(late, (rows - start) // 2)):
                    self.assertEqual(self.verdict(log(ended)), "inconclusive")

    def test_labels_stay_text(self):
        log = table("rss_kb,<script>gpu\x07_kb,peak<b>_kb", lambda row: f"5000,{kib(row)},7000")
        outcome = self.analyze(log, status=1)
        self.assertNotIn("\x07", outcome.stdout)
        for form in ("html", "junit"):
            report = self.clleak("report", outcome.folder, "--format", form).stdout
            self.assertIn("script", report)
            self.assertNotIn("<script>gpu", report)
            self.assertNotIn("peak<b>", report)

    def test_few_rows_and_coarse_steps(self):
        self.assertEqual(self.verdict([100, 200, 300, 400]), "inconclusive")
        self.assertEqual(self.verdict([500] * 6 + [501] * 6), "pass")
        self.assertEqual(self.verdict([500 + row // 4 for row in range(40)]), "leak")

    def test_sampling_more_often_does_not_hide_a_leak(self):
        rows = 100_000
        generator = random.Random(11)

        def log(growth):
            return table("rss_kb", lambda row: 100_000 + growth(row) + generator.randrange(200), rows)

        leaking = log(lambda row: row // 10)
        self.assert_rate(self.analyze(leaking, status=1).metric("rss"), 102.4)
        self.assertEqual(self.analyze(leaking, "--tolerance", "128").result["verdict"], "pass")
        for clean in (lambda row: 0, lambda row: min(row, rows // 2) // 10, lambda row: row % 20_000 // 10,
                      lambda row: (row > rows // 2) * 3000):
            self.assertEqual(self.analyze(log(clean)).result["verdict"], "pass")

    def test_untidy_logs(self):
        generator = random.Random(7)
        for _ in range(12):
            rows = generator.choice([16, 24, 40, 300])
            period = generator.randint(3, rows // 3)
            full = generator.randint(2, rows * 2 // 3)
            with self.subTest(rows=rows, period=period, full=full):
                for clean in (lambda row: generator.uniform(0, 300), lambda row: row % period * 50,
                              lambda row: min(row, full) * 50, lambda row: (row > full) * 700):
                    self.assertNotEqual(self.verdict([1000 + clean(row) for row in range(rows)]), "leak")
                self.assertEqual(self.verdict([1000 + 50 * row + generator.uniform(0, 80) for row in range(rows)]), "leak")
