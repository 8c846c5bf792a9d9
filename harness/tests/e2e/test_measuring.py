"""The instrument, on real PoCL."""

import csv
import ctypes.util
import json
import os
import subprocess

from support import BUILD, CLLEAK, FAULTY, FIXTURES, LAUNCH, POCL, SOURCE, WARM_CACHE, ClleakTest


class RealPocl(ClleakTest):
    def test_a_clean_loop_passes_and_states_its_bound(self):
        outcome = self.run_on(POCL, LAUNCH)
        self.assertEqual(outcome.result["verdict"], "pass")
        self.assertGreaterEqual(outcome.result["cycles"], 5000)
        self.assertRegex(outcome.stdout, r"heap < [\d.]+ B/cycle, rss < [\d.]+ B/cycle")
        self.assertNotIn("\x1b", outcome.stdout + outcome.stderr)
        self.assertEqual(outcome.metric("device_memory"), {"unavailable": "a CPU device has no memory of its own"})

    def test_a_preloaded_mmap_may_allocate_while_it_sets_itself_up(self):
        preload = f"LD_PRELOAD={BUILD}/harness/tests/liblazy-mmap.so"
        outcome = self.run_on(POCL, "buffer/create-release", "--profile", "quick", "--env", preload)
        self.assertEqual(outcome.metric("heap")["verdict"], "pass")

    def test_an_unreleased_event_is_an_expected_leak(self):
        outcome = self.run_on(POCL, "usage/event-unreleased")
        result = outcome.result
        self.assertEqual((result["verdict"], result["cause"], result["expected"]), ("leak", "usage", True))
        self.assertEqual(outcome.metric("heap")["verdict"], "leak")
        if result["device"]["driver_version"].startswith("3.1"):
            self.assert_rate(outcome.metric("heap"), 272)

    def test_an_intended_leak_that_goes_unseen_fails(self):
        outcome = self.run_on(POCL, "usage/event-unreleased", "--tolerance", "1M", "--tolerance", "objects=5", status=3)
        self.assertFalse(outcome.result["expected"])
        self.assertIn("did not show the intended leak", outcome.stdout)

    def test_each_mistake_is_proven_by_the_count_and_stops_early(self):
        held = {
            "buffer-unreleased": "cl_mem", "commands-pile-up": "command", "context-unreleased": "cl_context",
            "event-holds-buffer": "cl_event", "event-unreleased": "cl_event", "extra-retain": "cl_mem",
            "kernel-unreleased": "cl_kernel", "map-without-unmap": "map", "program-unreleased": "cl_program",
            "queue-unreleased": "cl_command_queue", "sub-buffer-unreleased": "cl_mem", "svm-unfreed": "svm_block",
        }
        results = {result["case"][len("usage/"):]: result for result in self.run_on(POCL, "usage").results}
        self.assertEqual(results.keys(), held.keys())
        for name, result in results.items():
            with self.subTest(name):
                if result["verdict"] != "skip":
                    self.assert_rate(result["metrics"]["objects"], 1)
                    self.assertEqual([finding["object"] for finding in result["findings"] if "object" in finding],
                                     [held[name]])
        # The case's own context and queue count too.
        self.assertLessEqual(results["context-unreleased"]["cycles"] + 1, 16)
        self.assertLessEqual(results["queue-unreleased"]["cycles"] + 1, 16)
        self.assertLessEqual(results["event-holds-buffer"]["cycles"] * 1500000, 256 << 20)

    def test_large_leaked_buffers_stop_at_256_mib(self):
        outcome = self.run_on(POCL, "usage/buffer-unreleased", "--set", "size=16M")
        self.assertEqual((outcome.result["verdict"], outcome.result["cycles"]), ("leak", 16))

    def use_slow_clinfo(self, wait):
        script = f'#!/bin/sh\n{wait}\ncat "$OCL_ICD_VENDORS"*\nfind . -name samples.csv\n'
        self.write("tools/clinfo", script).chmod(0o755)
        self.environment["PATH"] = f"{self.folder}/tools:{self.environment['PATH']}"

    def test_each_drivers_clinfo_is_saved_though_its_cases_end_first(self):
        self.use_slow_clinfo("ended() { find . -name $1 | wc -l; }\n"
                             "until [ $(ended output.log) -ge $((2 + 2 * $(ended clinfo.txt))) ]; do sleep 0.01; done")
        outcome = self.run_on(FAULTY, "--icd", POCL, "buffer/create-release", "queue/create-release")
        saved = {(outcome.folder / result["device"]["clinfo"]).read_text().split("\n")[0] for result in outcome.results}
        self.assertEqual(saved, {FAULTY, POCL})

    def test_clinfo_has_left_a_gpu_before_its_first_case(self):
        # The second only gives a wrong order the time to show.
        self.use_slow_clinfo("sleep 1")
        outcome = self.run_on(FAULTY, "buffer/create-release", "--env", "CLLEAK_FAULTY_GPU=1")
        self.assertEqual((outcome.folder / outcome.result["device"]["clinfo"]).read_text(), f"{FAULTY}\n")

    def test_an_intended_leak_gets_one_line_unless_it_is_named(self):
        lines = self.run_on(POCL, "usage/event-unreleased", "usage/kernel-*").stdout.splitlines()
        self.assertTrue(any("clReleaseEvent is missing" in line for line in lines))
        (brief,) = [number for number, line in enumerate(lines) if "usage/kernel-unreleased" in line]
        self.assertTrue(lines[brief].endswith("intended"))
        self.assertEqual((lines[brief + 1], lines[-2]), ("", "Nothing needs attention."))

    def test_a_metric_is_called_unavailable_once_for_a_device(self):
        outcome = self.run_faulty("", "error/bad-name", "--cycles", 1000, "--env", "CLLEAK_FAULTY_GPU=1", status=(0, 4))
        self.assertEqual(outcome.stdout.count("device_memory is unavailable"), 1)

    def test_the_folder_holds_what_a_bug_report_needs(self):
        self.environment.update(POCL_MAX_WORK_GROUP_SIZE="64", POCL_API_TOKEN="hunter2", UNRELATED="hunter2")
        outcome = self.run_on(FAULTY, LAUNCH, "--env", "PRIVATE=hunter2")
        result, device = outcome.result, outcome.result["device"]
        self.assertEqual(outcome.document["format"], 1)
        self.assertEqual(outcome.document["environment"]["POCL_MAX_WORK_GROUP_SIZE"], "64")
        self.assertNotIn("hunter2", json.dumps(outcome.document))
        self.assertIn(os.uname().release, outcome.document["system"]["kernel"])
        self.assertEqual(device["library"], os.path.realpath(FAULTY))
        self.assertIn(f"Build ID: {device['build_id']}\n", subprocess.check_output(["readelf", "-n", FAULTY], text=True))
        self.assertIn("Faulty", (outcome.folder / device["clinfo"]).read_text())
        self.assertEqual((outcome.folder / result["source"]).read_bytes(), (SOURCE / f"cases/{LAUNCH}.c").read_bytes())
        self.assertIn("kernel void fill", (outcome.folder / "sources/kernels/fill.cl.h").read_text())
        self.assertEqual(result["parameters"], [{"name": "size", "value": 4096, "set": False}])
        with open(outcome.folder / result["folder"] / "samples.csv", encoding="utf-8") as file:
            rows = list(csv.DictReader(file))
        self.assertEqual([int(row["cycle"]) for row in rows], list(range(1, result["cycles"] + 1)))

    def test_kernels_are_kept_between_runs_unless_the_case_tests_builds(self):
        self.environment["XDG_CACHE_HOME"] = str(self.folder / "cache")

        def kernels_after(case):
            self.clleak("run", case, "--icd", POCL, "--cycles", 10, status=(0, 4))
            return {path: path.stat().st_mtime_ns for path in self.folder.glob("cache/clleak/*/POCL_CACHE_DIR/**/*.so")}

        self.assertEqual(kernels_after("usage/program-unreleased"), {})
        compiled = kernels_after(LAUNCH)
        self.assertTrue(compiled)
        self.assertEqual(kernels_after(LAUNCH), compiled)
        latest = self.folder / "results/latest"
        self.assertTrue((latest / "drivers/pocl/clinfo.txt").read_text().startswith("Number of platforms"))

    def test_a_run_without_a_cache_leaves_nothing_outside_its_results(self):
        home = self.folder / "home"
        home.mkdir()
        self.environment.update(HOME=str(home), XDG_CACHE_HOME=str(home), CLLEAK_NO_CACHE="1")
        self.clleak("run", "launch/read-to-file", "--icd", POCL, "--cycles", 300)
        self.assertEqual(list(home.iterdir()) + list(self.scratch.iterdir()), [])
        self.assertEqual(sorted(os.listdir(self.folder)), ["home", "results"])
        self.assertIn("1 passed", self.clleak("report", "results/latest").stdout)


class TheInstrument(ClleakTest):
    def test_a_million_empty_cycles_show_no_growth_and_take_no_memory(self):
        peaks = []
        for cycles in (100000, 1000000):
            out = self.folder / str(cycles)
            with subprocess.Popen([CLLEAK, "run", FIXTURES / "nothing.c", "--icd", POCL, *WARM_CACHE, "--cycles",
                                   str(cycles), "--out", out], env=self.environment, stdout=subprocess.DEVNULL) as process:
                peak = 0
                while process.poll() is None:
                    with open(f"/proc/{process.pid}/status", encoding="utf-8") as status:
                        peak = max([peak] + [int(line.split()[1]) for line in status if line.startswith("VmHWM")])
            self.assertEqual(process.returncode, 0)
            peaks.append(peak)
        (result,) = json.loads((out / "results.json").read_text())["results"]
        self.assertEqual(result["cycles"], 1000000)
        for name in ("rss", "heap", "heap_blocks", "mapped", "mappings", "fds", "threads", "objects"):
            self.assertEqual(result["metrics"][name]["per_cycle"], 0, name)
        self.assertLess(peaks[1], peaks[0] + 1024)

    def test_every_allocation_function_is_counted_across_threads(self):
        outcome = self.run_on(POCL, FIXTURES / "every_allocator.c", "--set", "keep=0, 1", "--cycles", 500, status=1)
        freed, kept = outcome.results
        self.assertEqual(freed["verdict"], "pass")
        self.assert_rate(kept["metrics"]["heap"], 8 * 4096, share=0.02)
        self.assertAlmostEqual(kept["metrics"]["heap_blocks"]["per_cycle"], 8, delta=0.01)

    def test_another_allocator_gives_right_figures(self):
        library = ctypes.util.find_library("jemalloc")
        if not library:
            self.skipTest("jemalloc is not installed")
        outcome = self.run_faulty("heap size=4096", "--env", f"LD_PRELOAD={library}", status=1)
        self.assert_rate(outcome.metric("heap"), 4096)
        self.assert_rate(outcome.metric("rss"), 4096, share=0.2)
