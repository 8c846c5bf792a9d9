"""Packs, unpacks and runs a bundle as a vendor would."""

import json
import re
import subprocess
import tarfile

from support import FAULTY, WARM_CACHE, ClleakTest

QUICK = ["--profile", "quick"]
STRICT = ["-Wall", "-Wextra", "-Wno-unused-parameter", "-Werror"]


class BundleTest(ClleakTest):
    def unpack(self, archive):
        with tarfile.open(self.folder / archive) as tar:
            (top,) = {member.name.split("/")[0] for member in tar}
        subprocess.run(["tar", "xzf", self.folder / archive, "-C", self.scratch], check=True)
        return self.scratch / top

    def bundle(self, results, *arguments):
        outcome = self.clleak("bundle", results, *arguments, "-o", "out.tar.gz")
        return outcome, self.unpack("out.tar.gz")

    def reproduce(self, folder, faults, *arguments, **variables):
        if not (folder / "repro").exists():
            subprocess.run(["cc", *STRICT, "repro.c", "-o", "repro", "-lOpenCL", "-pthread"], cwd=folder, check=True)
        self.write("vendors/faulty.icd", FAULTY)
        name, cache = WARM_CACHE[1].split("=", 1)
        environment = {**self.environment, "OCL_ICD_VENDORS": f"{self.folder}/vendors/", "CLLEAK_FAULTS": faults,
                       name: cache, **variables}
        return subprocess.run(["./repro", *arguments], cwd=folder, env=environment, capture_output=True, text=True,
                              check=False)

    def assert_holds_whole(self, reproducer, case):
        """Only the includes of clleak's own files may be replaced."""
        for part in re.split(r'# *include *[<"](?:clleak/case|\w+\.cl)\.h[>"]', case):
            _, found, reproducer = reproducer.partition(part) if part else ("", True, reproducer)
            self.assertTrue(found, part)

    def edit_results(self, folder, change):
        document = json.loads((folder / "results.json").read_text())
        change(document)
        (folder / "results.json").write_text(json.dumps(document))
