"""The HTML report in a real browser. The one test here, so that ctest can show it as skipped."""

import html
import json
import os
import re
import shutil
import subprocess

from support import LAUNCHER, SOURCE, ClleakTest

SCREENS = [(1280, 800), (375, 667)]
# The report allows no script, so a page around it looks at what each frame shows without scrolling.
LOOK = """<script>
onload = () => document.body.textContent = JSON.stringify([...document.querySelectorAll("iframe")].map(frame => {
    const page = frame.contentDocument;
    const shown = selector => [...page.querySelectorAll(selector)].filter(
        each => each.checkVisibility() && each.getBoundingClientRect().bottom <= frame.clientHeight);
    return {text: shown("h1, h2, p, tr, li").map(each => each.innerText).join("\\n"), plots: shown("svg").length,
            overflow: page.documentElement.scrollWidth - frame.clientWidth, scripts: page.scripts.length};
}))</script>"""


class Browser(ClleakTest):
    def first_screens(self, browser, folder):
        page = html.escape(self.clleak("report", folder, "--format", "html").stdout)
        frames = "".join(f'<iframe width={width} height={height} srcdoc="{page}"></iframe>' for width, height in SCREENS)
        viewer = self.write("viewer.html", f'<!doctype html><meta charset="utf-8">{LOOK}<body>{frames}')
        shown = subprocess.run(
            [browser, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
             "--disable-component-update", "--disable-sync", f"--user-data-dir={self.scratch}/profile",
             *(["--no-sandbox"] if os.geteuid() == 0 else []), "--enable-logging=stderr", "--dump-dom", viewer.as_uri()],
            capture_output=True, text=True, timeout=300, check=True)
        self.assertNotIn("CONSOLE", shown.stderr)
        return json.loads(html.unescape(re.search("<body>(.*)</body>", shown.stdout).group(1)))

    def test_the_first_screen_says_what_leaks_how_fast_and_whose_it_is(self):
        browser = shutil.which("chromium") or shutil.which("google-chrome")
        if not browser:
            self.skipTest("there is no Chromium")
        hostile = ["--env", "CLLEAK_FAULTY_NAME=<script>alert(1)</script>"]
        self.clleak("merge", SOURCE / "results/reference", "--out", "survey", status=1)
        for folder, plots, patterns in [
            (self.run_faulty("", "error/bad-name").folder, 0, ["Nothing unexpected", "No leak was found"]),
            (self.run_faulty("heap", "buffer/fill", *hostile, status=1).folder, 1,
             ["1 unexpected leak", r"launch/read-release\nheap \+7\d", "The driver's:", "clleak bundle", "<script>"]),
            ("survey", 0, [r"LEAK [\w-]+/\S+\nheap \+[\d,.]+ (B|KiB)/cycle", "The driver's:"]),
            (self.watch(LAUNCHER, 5000, "events", status=1).folder, 1,
             [r"watch/launcher.*\nobjects \+1/cycle", "The program's use of OpenCL:", r"launcher.c:\d+, never released"]),
        ]:
            screens = self.first_screens(browser, folder)
            self.assertGreaterEqual(screens[0]["plots"], plots, folder)
            for screen in screens:
                self.assertEqual((screen["scripts"], max(screen["overflow"], 0)), (0, 0), folder)
                for pattern in patterns:
                    self.assertRegex(screen["text"], pattern)
