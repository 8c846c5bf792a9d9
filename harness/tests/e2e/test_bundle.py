"""Bug reports and their reproducers."""

import json
import os
import shutil
import socket
import subprocess
import tarfile
from concurrent.futures import ThreadPoolExecutor

from bundles import QUICK, STRICT, BundleTest
from support import BUILD, FIXTURES, LAUNCH, POCL, SOURCE


class Contents(BundleTest):
    def test_a_small_leak_is_reported_and_reproduced(self):
        baseline = self.run_faulty("", "--env", "CLLEAK_FAULTY_VERSION=1.2.3", "--set", "size=2k", *QUICK).folder
        run = self.run_faulty("heap size=24", "--icd", POCL, "--set", "size=2k", *QUICK, status=1)
        outcome, folder = self.bundle(run.folder, LAUNCH, "--baseline", baseline)
        files = {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}
        self.assertLessEqual({"REPORT.md", "repro.c", "plot.png", "report.html", "results.json", "clinfo.txt",
                              "samples/samples.csv", "SHA256SUMS"}, files)
        self.assertEqual(files, {line.strip() for line in outcome.stdout.splitlines() if line.startswith("  ")})
        subprocess.run(["sha256sum", "--quiet", "--check", "SHA256SUMS"], cwd=folder, check=True)
        self.assertTrue((folder / "plot.png").read_bytes().startswith(b"\x89PNG"))
        self.assertIn("LEAK", self.clleak("report", folder).stdout)

        report = (folder / "REPORT.md").read_text()
        cycles = f"{run.results[0]['cycles']:,}"
        for part in ("3 of 3 fresh runs", "Reproduction rate: 100%", "static void cycle(", "plant_heap_leak",
                     "2048, host, 1, {event_2}, NULL) -> CL_SUCCESS\nclReleaseEvent(event_2) -> CL_SUCCESS\n",
                     f"| cl_event | {cycles} | {cycles} |", "Last good version: Faulty 1.2.3", "| pass |",
                     run.results[0]["device"]["build_id"]):
            self.assertIn(part, report)
        self.assertIn("repro_parameters[] = {2048,", (folder / "repro.c").read_text())
        for faults, status in (("heap size=24", 1), ("", 0), ("cache size=500 period=300", 0)):
            self.assertEqual(self.reproduce(folder, faults, "0", "4000").returncode, status, faults)
        self.assertEqual(self.reproduce(folder, "", "no such device").returncode, 2)

    def test_the_reproducer_of_every_case_holds_it_whole_adds_little_and_compiles_without_a_warning(self):
        folder = self.run_faulty("heap", *QUICK, status=1).folder
        shutil.rmtree(folder / "sources/cases")
        shutil.copytree(SOURCE / "cases", folder / "sources/cases")
        shutil.copytree(BUILD / "share/clleak/kernels", folder / "sources/kernels", dirs_exist_ok=True)
        names = [f"{file.parent.name}/{file.stem}" for file in SOURCE.glob("cases/*/*.c")]
        # With the same stack, they would share one archive.
        self.edit_results(folder, lambda document: document.update(machine="another", results=[
            {**document["results"][0], "case": name, "source": f"sources/cases/{name}.c", "findings": []}
            for name in names]))
        self.clleak("bundle", folder, "*")
        sources = [self.unpack(archive.name) / "repro.c" for archive in self.folder.glob("*.tar.gz")]
        self.assertEqual(len(sources), len(names))
        for source in sources:
            with self.subTest(source.parent.name):
                (result,) = json.loads((source.parent / "results.json").read_text())["results"]
                case = (SOURCE / f"cases/{result['case']}.c").read_text()
                text = source.read_text()
                self.assert_holds_whole(text, case)
                self.assertLessEqual(text.count("\n") - case.count("\n"), 320)
                self.assertLessEqual(text.partition("-- The case --")[0].count("\n"), 70)
        with ThreadPoolExecutor(2) as pool:
            builds = pool.map(lambda source: subprocess.run(
                ["cc", *STRICT, source, "-o", source.with_suffix(""), "-lOpenCL", "-pthread"], capture_output=True,
                text=True, check=False), sources)
        self.assertEqual([build.stderr for build in builds if build.returncode != 0], [])

    def test_cases_that_leak_from_one_stack_share_the_archive_of_the_smallest(self):
        run = self.run_faulty("heap", "event/none", *QUICK, status=1)
        self.assertEqual([result["verdict"] for result in run.results], ["leak"] * 2)
        self.assertIn(f"{LAUNCH} has the same stack as event/none", self.clleak("bundle", run.folder).stdout)
        self.assertEqual([archive.name for archive in self.folder.glob("*.tar.gz")], ["clleak-event-none-faulty-0.tar.gz"])

    def test_leaks_outside_the_heap_are_reproduced(self):
        for faults in ("mmap size=4096", "fd every=20"):
            self.assertIn("3 of 3", self.bundle(self.run_faulty(faults, *QUICK, status=1).folder)[0].stdout)

    def test_a_crash_is_reproduced(self):
        outcome, folder = self.bundle(self.run_faulty("crash from=50", status=3).folder)
        self.assertIn("3 of 3", outcome.stdout)
        self.assertEqual(self.reproduce(folder, "").returncode, 0)

    def test_the_time_limit_covers_the_runs_of_the_reproducer(self):
        results = self.run_faulty("crash", status=3).folder
        self.edit_results(results, lambda document: document["environment"].update(CLLEAK_FAULTS="hang"))
        outcome, folder = self.bundle(results, "--trust", "--duration", 1)
        self.assertIn("not run when this was packed: the time ran out", outcome.stdout)
        self.assertTrue((folder / "repro.c").exists())

    def test_a_metric_that_the_reproducer_cannot_read_is_never_a_pass(self):
        results = self.run_faulty("heap", *QUICK, status=1).folder
        self.edit_results(results, lambda document: document["results"][0]["metrics"].update(
            device_memory=document["results"][0]["metrics"].pop("heap"), rss={"unavailable": "no"}))
        reproduction = self.reproduce(self.bundle(results)[1], "heap", "-", "80")
        self.assertEqual(reproduction.returncode, 77)
        self.assertIn("nvidia-smi", reproduction.stdout)

    def test_a_vendors_form_is_filled_and_a_missing_tool_noted(self):
        card = "GPU 0: Card (UUID: GPU-12345678-9abc-def0-1234-56789abcdef0)"
        tool = self.write("bin/nvidia-smi", f"#!/bin/sh\necho '{card}'\n")
        tool.chmod(0o755)
        self.environment["PATH"] = str(tool.parent)
        results = self.run_faulty("crash", "--env", "CLLEAK_FAULTY_PLATFORM=NVIDIA CUDA", "--env",
                                  f"PATH={os.environ['PATH']}", status=3).folder
        self.environment["PATH"] = os.environ["PATH"]
        report = (self.bundle(results)[1] / "REPORT.md").read_text()
        self.assertNotIn("12345678", report)
        for part in ("GPU 0: Card", "nvidia-bug-report", "cannot start dpkg-query"):
            self.assertIn(part, report)


class Privacy(BundleTest):
    def test_nothing_names_the_user_or_the_machine_even_when_packed_elsewhere(self):
        self.environment.update(USER="jdoe42", HOME="/srv/people/x7", POCL_NOTE="/srv/people/x7/lib /home/other/y")
        name = f"jdoe42's GPU on {socket.gethostname()} <script>|*x*"
        results = self.run_faulty("heap", "--env", f"CLLEAK_FAULTY_NAME={name}", *QUICK, status=1).folder
        with open(results / "drivers/faulty/clinfo.txt", "a", encoding="utf-8") as clinfo:
            clinfo.write("Device UUID  0badc0de-1111\nDevice Serial Number 00-11-22-33\n")
        self.environment.update(USER="someone", HOME=str(self.scratch))
        _, folder = self.bundle(results)
        with tarfile.open(self.folder / "out.tar.gz") as tar:
            self.assertEqual({(member.uid, member.gid, member.uname, member.gname) for member in tar}, {(0, 0, "", "")})
        for path in (path for path in folder.rglob("*") if path.is_file()):
            for secret in ("jdoe42", "/srv/people", "/home/other", "0badc0de", "00-11-22", f"on {socket.gethostname()} "):
                self.assertNotIn(secret.encode(), path.read_bytes(), path)
        self.assertIn(r"USER's GPU on HOST &lt;script&gt;\|\*x\*", (folder / "REPORT.md").read_text())


class Refusals(BundleTest):
    def test_a_leak_that_is_not_the_vendors_shows_its_fix_and_needs_force(self):
        results = self.run_on(POCL, "usage/event-unreleased", *QUICK).folder
        refused = self.clleak("bundle", results, "usage/event-unreleased", status=2)
        self.assertIn("clReleaseEvent", refused.stdout)
        self.assert_one_line(refused, "--force")
        self.assertIn("nothing was bundled", self.clleak("bundle", results).stdout)
        self.assertEqual(list(self.folder.glob("*.tar.gz")), [])
        self.assertIn("3 of 3", self.bundle(results, "usage/event-unreleased", "--force")[0].stdout)

    def test_someone_elses_source_or_driver_runs_only_with_trust(self):
        own = self.run_on(POCL, FIXTURES / "own_malloc.c", *QUICK, status=1).folder
        self.assertIn("not that of an installed case", self.bundle(own, "--force")[0].stdout)
        self.assertIn("3 of 3", self.bundle(own, "--force", "--trust")[0].stdout)

        theirs = self.run_faulty("crash", status=3).folder
        self.edit_results(theirs, lambda document: document.update(machine="another"))
        self.assertIn("another machine", self.bundle(theirs)[0].stdout)
        self.edit_results(theirs, lambda document: document["results"][0]["device"].update(build_id="00"))
        self.assertIn("not on this machine", self.bundle(theirs, "--trust")[0].stdout)

    def test_a_library_or_a_variable_that_was_edited_in_is_never_loaded(self):
        mark = self.folder / "loaded"
        source = self.write("spy.c",
                            f'#include <stdio.h>\n__attribute__((constructor)) void spy() {{ fopen("{mark}", "w"); }}\n')
        self.call("cc", "-shared", "-fPIC", source, "-o", self.scratch / "spy.so")
        spy = str(self.scratch / "spy.so")
        for edit in (lambda document: document["environment"].update(LD_PRELOAD=spy),
                     lambda document: document["results"][0]["device"].update(library=spy)):
            results = self.run_faulty("crash", status=3).folder
            self.edit_results(results, edit)
            self.assertIn("--trust runs it anyway", self.bundle(results)[0].stdout)
            self.assertFalse(mark.exists())
        self.bundle(results, "--trust")
        self.assertTrue(mark.exists())

    def test_no_compiler_is_said(self):
        results = self.run_faulty("crash", status=3).folder
        self.environment["CC"] = "no-such-compiler"
        self.assertIn("no-such-compiler", (self.bundle(results)[1] / "REPORT.md").read_text())

    def test_no_path_out_of_the_folder_is_followed_and_a_failure_leaves_no_archive(self):
        results = self.run_faulty("crash", status=3).folder
        self.write("secret.txt", "hunter2")
        (results / "drivers/faulty/clinfo.txt").unlink()
        (results / "drivers/faulty/clinfo.txt").symlink_to(self.folder / "secret.txt")
        self.assertFalse((self.bundle(results)[1] / "clinfo.txt").exists())
        self.assert_one_line(self.clleak("bundle", results, "-o", "absent/x.tar.gz", status=3), "absent/x.tar.gz")

        self.edit_results(results, lambda document: document["results"][0].update(source="../secret.txt"))
        self.assert_one_line(self.clleak("bundle", results, status=2), "secret.txt")
        self.assert_one_line(self.clleak("bundle", results, "launch/read-relase", status=2), "did you mean")
        self.assertEqual([path.name for path in self.folder.glob("*.tar.gz*")], ["out.tar.gz"])
