"""Logs with invented figures, in the forms that tools and programs write."""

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
    "Windows-1252": (table("Größe;RSS (KiB)", lambda row: f"5 µs;{kib(row):,}".replace(",", "\xa0")).encode("cp1252"),
                     False),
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


def mib(row):
    return f"{kib(row) / 1024:.2f}"


def lines(line, header=None):
    return table(header, line)


CARDS = """Fri Dec 25 10:{row:02}:00 2030
+---------------------------------------------------------------------+
| GPU  Name        Persistence-M| Bus-Id        Disp.A | Uncorr. ECC  |
| Fan  Temp  Perf  Pwr:Usage/Cap|         Memory-Usage | GPU-Util     |
|===============================+======================+==============|
|   0  Model 9000          Off  | 00000000:3B:00.0 Off |            0 |
| N/A   41C    P0    55W / 250W |    700MiB /  8192MiB |      9%      |
|   1  Model 9000          Off  | 00000000:5E:00.0 Off |            0 |
| N/A   47C    P{state}    90W / 250W |    {used}MiB /  8192MiB |     80%      |
+---------------------------------------------------------------------+
|  GPU   GI   CI        PID   Type   Process name          GPU Memory |
|    1   N/A  N/A      4242      C   model --in a             {used}MiB |"""
FREE = "              total     used     free   shared  buff/cache  available"
OLD_FREE = "             total     used     free   shared  buffers  cached"
VMSTAT = " r  b   swpd     free   buff   cache   si   so    bi    bo   in   cs us sy id wa"

# The verdict of each process, and the metric that leaks by RATE a row. With a third member the log is refused first, and
# those are the flags that it must offer first.
KINDS = {
    "a card beside rss": (lines(lambda row: f"{row},90.5,{mib(row)}", "step,rss_mib,gpu_memory_mib"), "leak device_memory"),
    "a card in lines of its own": (lines(lambda row: f"step {row}, loss 0.5\nRSS: 90.5 MiB\nVRAM used: {mib(row)} MiB"),
                                   "leak device_memory"),
    "a card beside ps": (lines(lambda row: f"{PS_HEADER}\n{ps_row(0)}\nmemory.used [MiB]\n{kib(row) // 1024} MiB"),
                         "leak device_memory"),
    "a card without a unit": (lines(lambda row: f"Memory of GPU 0: current: {kib(row) / 2**20:.4f}, peak: 3.25\n"
                                                "Memory of CPU: total: 32.00 GiB, available: 20.50 GiB"),
                              "leak device_memory", "--unit GiB"),
    "two cards and a process": (lines(lambda row: CARDS.format(row=row, state=row % 3, used=kib(row) // 1024)),
                                "leak leak pass device_memory"),
    "cards by a number": (lines(lambda row: f"0, 700 MiB\n1, {mib(row)} MiB"), "leak pass rss"),
    "address space": (lines(lambda row: f"42 {kib(row) + 900_000} 5000 model", "PID VSZ RSS COMMAND"), "leak mapped"),
    "the heap in nested objects": (lines(lambda row: f'{{"cpu": {{"rss_mib": 900.5}}, "heap": {{"used_mib": {mib(row)}}}}}'),
                                   "leak heap"),
    "a parent and its children": (lines(lambda row: f"MEM 50.25 {1900000000 + row}.0\nCHLD 0 30.5 {1900000000 + row}.1\n"
                                                    f"CHLD 1 {mib(row)} {1900000000 + row}.1"), "leak pass pass rss"),
    "those in one line": (lines(lambda row: f"parent rss=50.25MiB children rss={mib(row)}MiB"), "leak rss"),
    "those in lines of their own": (lines(lambda row: f"parent rss=50.25MiB\nchild rss={mib(row)}MiB"), "leak pass rss"),
    "a running total": (lines(lambda row: f"Alloc = 9 MiB  TotalAlloc = {mib(row)} MiB  Sys = 40 MiB  GC = {row}"), "pass"),
    "a peak, I/O and the page cache": (lines(lambda row: f"90.5;{mib(row)};{mib(row)};{mib(row)};4096",
                                             "rss_mib;peak_mib;disk_read_mib;cache_mib;limit_mib"), "pass"),
    "a peak alone": (lines(lambda row: f"peak memory: {mib(row)} MiB, increment: 20.25 MiB\n{row}"), "leak rss"),
    "a card's peak beside rss": (lines(lambda row: f"rss 90.5 MiB, max gpu memory {mib(row)} MiB"), "leak device_memory"),
    "a total that moves": (lines(lambda row: f" total  {kib(row)}K"), "leak rss"),
    "used of total": (lines(lambda row: f"RAM {kib(row) // 1024}/3900MiB (blocks 12x4MB) CPU [7%@900] GPU@39C"), "leak rss"),
    "used of a limit, without words": (lines(lambda row: f"web-1  {mib(row)}MiB / 2GiB  {row + 1}.5MB / {row + 2}.5MB"),
                                       "leak rss"),
    "what a collector leaves": (lines(lambda row: f"GC({row}) Pause {kib(row) + 50_000}K->{kib(row)}K(900000K) 2.5ms"),
                                "leak rss"),
    "a count in the label": (lines(lambda row: f"Memory at {70 * row} iterations: 90.5 MiB"), "pass"),
    "free": (lines(lambda row: f"{FREE}\nMem:  8000000  {kib(row)}  {6_000_000 - kib(row)}  900  2000000  "
                               f"{7_500_000 - kib(row)}\nSwap:  4000  0  4000"), "leak rss", "--unit KiB"),
    "free -m": (lines(lambda row: f"Mem:  96000  {kib(row) // 1024 + 30000}  {60000 - kib(row) // 1024}  9  6000  "
                                  f"{65000 - kib(row) // 1024}"), "leak rss", "--unit MiB"),
    "used that holds a cache": (lines(lambda row: f"{OLD_FREE}\nMem:  8000000  {kib(row) + 900_000}  "
                                                  f"{7_100_000 - kib(row)}  0  5000  {kib(row)}"), "pass", "--unit KiB"),
    "free that a cache takes": (lines(lambda row: f" 1  0  0  {6_000_000 - kib(row)}  5000  {kib(row)}  0  0  3  9  80  "
                                                  "70  9  1  90  0", VMSTAT), "pass", "--unit KiB"),
    "free that something else takes": (lines(lambda row: f" 1  0  0  {6_000_000 - kib(row)}  5000  90000  0  0  3  9  80  "
                                                         "70  9  1  90  0", VMSTAT), "leak rss", "--unit KiB"),
    "plain bytes": (lines(lambda row: f"{{ rss: {1024 * kib(row)}, heapTotal: 7340032, heapUsed: 5100200 }}"), "leak rss",
                    "--unit bytes"),
    "columns without words for memory": (lines(lambda row: f"{row},70000000,{1024 * kib(row)}", "n,first,second"),
                                         "leak rss", "--column second --unit bytes"),
    "columns alone": (lines(lambda row: f"{row} {1900000000 + row} {kib(row)}"), "leak rss", "--column 3 --unit KiB"),
    "a percentage": (lines(lambda row: f"RAM usage: {2 + row / 8}%"), "leak rss", "--column 'RAM usage %' --unit 160MiB"),
    "statm": (lines(lambda row: f"900000 {kib(row) // 4} 700 20 0 5000 0"), "leak rss"),
    "millicores": (lines(lambda row: f"web-5d8f  {20 + row % 3}m  {kib(row) // 1024}Mi"), "leak rss"),
    "a line break in a cell": (lines(lambda row: f'{row},"was 5 MB,\n9,9",{kib(row)}', "step,note,rss_kib"), "leak rss"),
    "a stray quote": (lines(lambda row: f'"so far: rss {kib(row)} kB' if row == 3 else f"rss {kib(row)} kB"), "leak rss"),
    "skipped rows that grow": (lines(lambda row: f"rss 90.5 MiB\nW 1 {mib(row)}"), "inconclusive"),
    "an unknown amount that grows": (lines(lambda row: f"rss: 90.5 MiB, tensors: {mib(row)} MiB"), "inconclusive"),
    "a network that may be a model": (lines(lambda row: f"rss 90 MiB, network weights: {mib(row)} MiB"), "inconclusive"),
    "a change that keeps growing": (lines(lambda row: f"rss 90 MiB, rate_limiter memory {mib(row)} MiB"), "inconclusive"),
    "octets": (lines(lambda row: f"rss 90 MiB, gpu {kib(row)}Ko"), "leak device_memory"),
    "a dash before an amount": (lines(lambda row: f"rss 90 MiB, gpu-{mib(row)}MiB"), "leak device_memory"),
    "buffers that may be a card's": (lines(lambda row: f"rss: 90.5 MiB, buffers: {mib(row)} MiB"), "inconclusive"),
    "a card's percentage that grows": (lines(lambda row: f"rss 90.5 MiB, GPU memory {9 + row}%"), "inconclusive"),
    "a card that is logged seldom": (lines(lambda row: "rss 90.5 MiB" + f"\nvram {mib(row)} MiB" * (row % 3 == 0)),
                                     "inconclusive"),
    "an unknown amount that falls": (lines(lambda row: f"frei: {900_000 - kib(row)} kB"), "inconclusive"),
    "a resident peak beside a small heap": (lines(lambda row: f"peak working set {mib(row)} MiB, GC memory 2.5 MiB"),
                                            "inconclusive"),
    "a unit in a heading": (lines(lambda row: f"Memory (MiB) | allocated: {mib(row)} | reserved: 900.0"), "leak rss"),
    "cards in a call": (lines(lambda row: f"cuda.memory_allocated(0) 700 MiB\ncuda.memory_allocated(1) {mib(row)} MiB"),
                        "leak pass device_memory"),
    "two whole statuses": (lines(lambda row: f"Name: a\nPid: 7\nTracerPid: 0\nVmRSS: 900 kB\n"
                                             f"Name: a\nPid: 8\nTracerPid: 0\nVmRSS: {kib(row)} kB"), "leak pass rss"),
    "a list of cards": (lines(lambda row: f'{{"rss_mib": 90, "gpu_mib": [700, {mib(row)}], "n": 5}}'), "leak device_memory"),
    "a count in a word": (lines(lambda row: f"rss 90 MiB\nvram_epoch{row}: {mib(row)} MiB"), "leak device_memory"),
    "a word that may be no role": (lines(lambda row: f"rss 90 MiB\nnext batch memory {mib(row)} MiB"), "inconclusive"),
    "a child by its pid": (lines(lambda row: f"MEM 50.25 {1900000000 + row}.0\nCHLD 4243 {mib(row)} {1900000000 + row}.1"),
                           "leak pass rss"),
    "a unit after brackets": (lines(lambda row: f"Sweep 700.5 (900.0) -> {mib(row)} (900.0) MiB, 3.5 ms (current mu = 0.5)"),
                              "leak rss"),
    "an amount after its percentage": (lines(lambda row: f"GPU memory usage: {row + 5}% ({mib(row)} MiB/2 GiB)"),
                                       "leak device_memory"),
    "ps with rare titles": (lines(lambda row: f"ann   4242   1  0  900 {kib(row)}   0 09:15 ?    00:00:01 ./model -n 4",
                                  "UID    PID PPID  C   SZ    RSS PSR STIME TTY      TIME CMD"), "leak rss"),
    "a container's I/O": (lines(lambda row: f"web    90.5MiB / 2GiB      {mib(row)}MB / 1kB   {mib(row)}MB / 0B",
                                "NAME   MEM USAGE / LIMIT   NET I/O         BLOCK I/O"), "pass"),
    "pages that are read in": (lines(lambda row: f"memory_rss=90.5MB memory_pgpgin={kib(row)}pages"), "pass"),
    "a state before the figure": (lines(lambda row: f"root  S  {kib(row)}  1%  agent"), "leak rss", "--column 3 --unit KiB"),
    "malloc's bytes": (lines(lambda row: f"memory usage: {3_000_000 + row % 5 * 8}"), "pass", "--unit bytes"),
    "a count that starts late": (lines(lambda row: f"{130 + 10 * row}, {kib(row)}"), "leak rss", "--column 2 --unit KiB"),
    "the middle one of three": (table(None, lambda row: f"rss 50 MiB\nrss {mib(row)} MiB\nrss 900 MiB", 40), "inconclusive"),
    "the machine beside a process": (lines(lambda row: f"MiB Mem : 8000.0 total, {mib(row)} used\n{PS_HEADER}\n{ps_row(0)}"),
                                     "leak pass rss"),
}
KINDS.update({name: (log, "leak device_memory" if name.startswith("nvidia-smi") else "leak rss")
              for name, (log, _) in FORMS.items() if isinstance(log, str)})
