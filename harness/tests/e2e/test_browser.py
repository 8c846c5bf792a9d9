"""The HTML report in a real browser. The one test here, so that ctest can show it as skipped."""

import os
import shutil
import subprocess

from support import ClleakTest


class Browser(ClleakTest):
    def test_a_browser_shows_the_plots_without_a_complaint(self):
        browser = shutil.which("chromium") or shutil.which("google-chrome")
        if not browser:
            self.skipTest("there is no Chromium")
        results = self.run_faulty("heap", "buffer/fill", "--env", "CLLEAK_FAULTY_NAME=<script>alert(1)</script>", status=1)
        page = self.folder / "report.html"
        self.clleak("report", results.folder, "--format", "html", "-o", page)
        shown = subprocess.run(
            [browser, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
             "--disable-component-update", "--disable-sync", f"--user-data-dir={self.scratch}/profile",
             *(["--no-sandbox"] if os.geteuid() == 0 else []), "--enable-logging=stderr", "--dump-dom", page.as_uri()],
            capture_output=True, text=True, timeout=300, check=True)
        self.assertNotIn("CONSOLE", shown.stderr)
        self.assertIn("<h1>1 unexpected leak</h1>", shown.stdout)
        self.assertNotIn("<script", shown.stdout)
        for ink in ("data", "fit", "limit", "warm"):
            self.assertGreaterEqual(shown.stdout.count(f'<path class="{ink}"'), 4, ink)
