"""The description of OpenCL in wire/functions.inc, against the installed Khronos headers."""

import re
import subprocess
from pathlib import Path

from support import SOURCE, ClleakTest

HEADERS = [path for path in sorted(Path("/usr/include/CL").glob("cl*.h")) if not re.search("d3d|dx9|icd|layer", path.name)]
LISTING = """
#define CORE(result, name, parameters, ...) @ function result name parameters
#define EXTENSION(extension, ...) CORE(__VA_ARGS__)
#define EARLIER(extension, ...) CORE(__VA_ARGS__)
#include "wire/functions.inc"
#define OBJECT(name, c_type, ...) @ type name c_type
#define TYPE OBJECT
#include "wire/types.inc"
"""


def declared_functions():
    """By name: its result's type, and the type and name of each parameter."""
    text = "".join(path.read_text() for path in HEADERS)
    text = re.sub(r"/\*.*?\*/|CL_API_PREFIX\w*|CL_API_ENTRY", "", text, flags=re.S)
    text = re.sub(r"\(\s*CL_CALLBACK\s*\*\s*(\w+)\)\s*\([^)]*\)|(\w+)\[\]", r"* \1\2", text)
    return {name: (result.strip(), [re.fullmatch(r"\s*(.*?)\s*(\w+)\s*", one, re.S).groups() for one in list_.split(",")])
            for result, name, list_ in re.findall(r"extern([^;(]*)CL_API_CALL\s+(cl\w+)\s*\(([^;()]*)\)", text)}


def compiler(*flags, text):
    return subprocess.run(["cc", "-xc", *flags, "-"], input=text, capture_output=True, text=True)


class Description(ClleakTest):
    def setUp(self):
        super().setUp()
        listing = compiler("-E", "-P", f"-I{SOURCE}/harness", text=LISTING).stdout
        self.c_types = dict(re.findall(r"@ type (\w+) ([^@\n]+)", listing))
        self.declared = declared_functions()
        # A function can have two versions. The headers declare one of them.
        self.versions = {}
        for result, name, list_ in re.findall(r"@ function (\w+) (\w+) \(([^@]*)\)", listing):
            self.versions.setdefault(name, []).append((result, re.findall(r"\((\w+), (\w+)\)", list_)))

    def described(self):
        for name in self.versions.keys() & self.declared.keys():
            yield name, min(self.versions[name], key=lambda one: abs(len(one[1]) - len(self.declared[name][1])))

    def test_it_has_every_function_that_makes_or_releases_anything(self):
        wanted = {name for name in self.declared
                  if re.match("cl(Create|Retain|Release|Enqueue|Wait|Finish|Command|Import|Clone|Link|Remap)", name)
                  or re.search("Alloc(?!Info)|Free", name)}
        self.assertGreater(len(wanted), 120)
        self.assertEqual(wanted - self.versions.keys(), set())

    def test_parameters_have_the_names_that_khronos_gives_them(self):
        self.assertGreater(len(list(self.described())), 180)
        for name, (_, parameters) in self.described():
            with self.subTest(name):
                self.assertEqual([one[1] for one in parameters], [one[1] for one in self.declared[name][1]])

    def test_each_type_has_the_size_and_class_of_the_declared_one(self):
        lines = ["#define CL_TARGET_OPENCL_VERSION 300", "#include <CL/opencl.h>", "#include <CL/cl_egl.h>",
                 "typedef cl_uint VASurfaceID;"]
        for name, (result, parameters) in self.described():
            for (ours, what), (theirs, _) in zip([(result, "result"), *parameters],
                                                 [(self.declared[name][0], ""), *self.declared[name][1]]):
                if ours != "NONE":
                    ours = self.c_types[ours]
                    theirs = "void *" if "*" in theirs else theirs
                    lines.append(f"_Static_assert(sizeof({ours}) == sizeof({theirs}) && __builtin_classify_type(({ours})0)"
                                 f' == __builtin_classify_type(({theirs})0), "{name}: {what}");')
        self.assertGreater(len(lines), 1000)
        outcome = compiler("-fsyntax-only", text="\n".join(lines))
        self.assertEqual(outcome.returncode, 0, outcome.stderr)
