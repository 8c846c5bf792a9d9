import sys

import numpy
import pygpu

passes, mistake = int(sys.argv[1]), "".join(sys.argv[2:])
context = pygpu.init("opencl0:0")
double = pygpu.elemwise.GpuElemwise(context, "x = x + x", [pygpu.elemwise.arg("x", "float32", read=True, write=True)])
cache = {}
for number in range(passes):
    values = pygpu.array(numpy.ones(2000, "float32"), context=context)
    double(values)
    cache[number if mistake else number % 50] = numpy.array(values)  # cache
