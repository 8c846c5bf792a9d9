"""clleak analyze, on logs as tools write them and as people pass them on."""

import random

from support import ClleakTest

ROWS = 14
RATE = 20 * 1024 * 1024


def kib(row):
    return 100_000 + row * RATE // 1024


def table(header, line, rows=ROWS):
    return "".join(f"{text}\n" for text in [header, *map(line, range(rows))] if text is not None)


def ps_row(row):
    return f"ann  4242 99.0  1.5 {kib(row) + 300_000} {kib(row)} pts/1  Rl  09:15  {row}:00 ./model --in a,b"


PS_HEADER = "USER  PID %CPU %MEM    VSZ   RSS TTY  STAT START  TIME COMMAND"
PS = table(None, lambda row: f"{PS_HEADER}\n{ps_row(row)}")
TOP = table(None, lambda row: (
    f"top - {(23 + (50 + row) // 60) % 24:02}:{(50 + row) % 60:02}:00 up 3 days,  1 user\n"
    "MiB Mem :  23000.0 total,  100.0 free,  500.0 used\n\n"
    "  PID USER  PR  NI    VIRT    RES    SHR S  %CPU  %MEM     TIME+ COMMAND\n"
    f" 4242 ann   20   0   12.1g {kib(row) if row < 7 else f'{kib(row) / 1024:.1f}m'}  900 S  99.0  1.5  1:00.00 model"))
CSV = table("time,step,rss_kb", lambda row: f"2030-02-28 23:{40 + row}:00,{row},{kib(row)}")

# Each with whether it has a clock, on which a row is a minute.
FORMS = {
    "ps aux": (PS, False),
    "ps aux | grep": (table(None, lambda row: f"{ps_row(row)}\nann {5000 + row} 0.0 0.0 600 90 pts/1 S+ 09:15 0:00 grep"),
                      False),
    "quoted and wrapped": ("Hello, is this a memory leak in 2 runs?\n\n" + "".join(
        f"> > {line}\n" for line in PS.replace(" ./model", "\n./model").splitlines()) + "\nThanks\n", False),
    "ps -o": (table("  PID COMMAND   RSS ELAPSED", lambda row: f" 4242 model -n 4 {kib(row)} {row:02}:00"), True),
    "ps -o start": (table("PID STARTED RSS VSZ CMD", lambda row: f"4242 Dec 25 {kib(row)} 900000 model -n"), False),
    "ps -o lstart": (table("PID STARTED RSS CMD", lambda row: f"4242 Fri Dec 25 10:00:00 2030 {kib(row)} a b"), False),
    "ps -o rss": (table(None, lambda row: f"  RSS\n{kib(row)}"), False),
    "date": (table(None, lambda row: f"Fri Dec 25 10:{row:02}:00 AM UTC 2030 VmRSS: {kib(row)} kB"), True),
    "top | grep": ("".join(f"{line}\n" for line in TOP.splitlines() if "model" in line), False),
    "top": (TOP, True),
    "top with commas": (TOP.replace(".", ","), True),
    "pidstat": (table("Linux 6.1 (box) \t02/01/30 \t_x86_64_\t(2 CPU)\n\n"
                      "11:49:00 AM   UID   PID  minflt/s  majflt/s     VSZ     RSS   %MEM  Command",
                      lambda row: f"{11 + (50 + row) // 60}:{(50 + row) % 60:02}:00 {'PM' if row > 9 else 'AM'}  1000  4242"
                                  f"  1.00  0.00  900000  {kib(row)}  1.50  model")
                + "Average:  1000  4242  1.00  0.00  900000  150000  1.50  model\n", True),
    "nvidia-smi": (table("timestamp, name, memory.total [MiB], memory.used [MiB]",
                         lambda row: f"2030/02/01 10:{row:02}:00.123, GPU 9000, 8192 MiB, {kib(row) // 1024} MiB"), True),
    "csv": (CSV, True),
    "title, total and tabs": (f"Memory of run 7\n\n{CSV}Total,,99\n".replace(",", "\t"), True),
    "Windows": (CSV.replace("\n", "\r\n").encode("utf-8-sig"), True),
    "PowerShell": (CSV.replace("\n", "\r\n").encode("utf-16"), True),
    "semicolons": (table("sep=;\nTime (s);Memory (MiB)", lambda row: f"{60 * row};{kib(row) / 1024:.2f}".replace(".", ",")),
                   True),
    "quoted thousands": (table('"RSS [KiB]","note"', lambda row: f'"{kib(row):,}","a ""b"", c"'), False),
    "suffixes": (table(None, lambda row: f"{kib(row) / 1024:.1f} MiB"), False),
    "procfs": (table(None, lambda row: f"VmRSS:\t  {kib(row)} kB"), False),
    "whole status": (table(None, lambda row: f"Name:\tmodel\nPid:\t4242\nTracerPid:\t0\nVmPeak:\t{2 * kib(row)} kB\n"
                                             f"VmSize:\t900000 kB\nVmRSS:\t{kib(row)} kB\nRssFile:\t50 kB"), False),
    "meminfo": (table(None, lambda row: f"MemTotal: 8000000 kB\nMemFree: 7000 kB\nMemAvailable: {900000 - kib(row)} kB\n"
                                        "Mapped: 900 kB\nSwapFree: 80 kB\nVmallocUsed: 70 kB"), False),
    "date, then ps": (table(None, lambda row: f"Fri Dec 25 10:{row:02}:00 UTC 2030\n{PS_HEADER}\n{ps_row(row)}"), True),
    "two tables in turn": (table(None, lambda row: (
        f"10:{row:02}:00  UID   PID  %usr %system %guest %wait %CPU  CPU  Command\n"
        f"10:{row:02}:30    0  4242  9.00    1.00   0.00  2.00 9.00    1  model\n\n"
        f"10:{row:02}:00  UID   PID  minflt/s majflt/s  VSZ  RSS  %MEM  Command\n"
        f"10:{row:02}:30    0  4242  5.00 0.00 900000 {kib(row)} 0.21  model\n")), True),
    "containers": (table(None, lambda row: "CONTAINER ID   NAME    CPU %   MEM USAGE / LIMIT   MEM %   NET I/O\n"
                         f"0a1b2c   model   9.1%   {kib(row) / 1024:.1f}MiB / 7GiB   5.2%   1MB / {row}MB"), False),
    "titles with blanks": (table("# Elapsed time   CPU (%)   Real (MiB)   Virtual (MiB)",
                                 lambda row: f"  {60 * row}.000    98.000    {kib(row) / 1024:.3f}   2400.000"), True),
    "mprof": (table("CMDLINE python3 job.py", lambda row: f"MEM {kib(row) / 1024:.6f} {1900000000 + 60 * row}.0000"), True),
    "macOS": (table(None, lambda row: f"2030/01/01 10:{row:02}:00\nPhysMem: 15G used (2G wired), 500M unused.\n\n"
                                      f"PID COMMAND %CPU TIME MEM PURG\n42 model 1.0 00:01.23 {kib(row)}K+ 0B"), True),
    "pages": (table(None, lambda row: f"resident: {kib(row) // 4} pages"), False),
    "a file in each line": (table("Initial RSS: 5 MB, limit 4 GB",
                                  lambda row: f"done with img{row}.png, memory is {kib(row)} KiB (+20 MiB)"), False),
    "a count inside the label": (table(None, lambda row: f"Memory after {500 * row} widgets: {kib(row)} kB"), False),
    "after free": (table(None, lambda row: f"Memory after free: {kib(row)} kB"), False),
    "nvidia-smi dmon": (table("# gpu  pwr  mem  mclk   fb  bar1\n# Idx    W    %   MHz  MiB   MiB",
                              lambda row: f"    0  110   20  5000  {kib(row) // 1024}     4"), False),
    "nvidia-smi -q": (table(None, lambda row: (
        f"Timestamp : Mon Mar  4 14:{row:02}:05 2030\nGPU 0000:3b:00.0\n    FB Memory Usage\n        Total : 8192 MiB\n"
        f"        Used : {kib(row) // 1024} MiB\n    BAR1 Memory Usage\n        Used : 5 MiB")), True),
    "nvidia-smi | grep": (table(None, lambda row: f"| 30%  59C  P2  188W / 300W | {kib(row) // 1024}MiB / 8192MiB | 51% |"),
                          False),
}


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
                self.assertEqual(outcome.result["cycles"], ROWS)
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
            (table(None, kib), "has a unit", ["--unit", "KiB"]),
            (table("host_mem_kib,gpu_mem_kib", lambda row: f"{kib(row)},5"), "--column gpu_mem_kib (starts at 5)",
             ["--column=1"]),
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
        for text in ("labelled RSS", "line 1: iter 0: heap = 7 MB, RSS = >>100000 kB<<, delta", "--column names it: heap."):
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
                        table(None, lambda row: f"pid 4100 has done {kib(row)} (mem 4.5%), delta 12 MB, total 16 GB")):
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
                                      (CSV, ["--column", "rs_kb"], "did you mean 'rss_kb'"), (CSV, ["--unit=x"], "--unit"),
                                      ("\n", ["--column=2"], "no column '2'")]:
            with self.subTest(cause):
                self.assert_one_line(self.analyze(content, *flags, status=2), cause)

    def test_two_cards_in_one_column_do_not_pass_on_the_lower(self):
        log = table("name, memory.used [MiB]", lambda row: f"GPU, 500 MiB\nGPU, {kib(row) // 100} MiB")
        self.assertIn("several processes or cards", self.analyze(log, status=4).result["reason"])

    def test_a_row_without_a_figure_is_left_out_and_named(self):
        self.assertIn("no figure: 1, the first on line 16", self.analyze(CSV + "2030-03-01,9,[N/A]\n", status=1).stdout)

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
