import sys

import numpy
import pyopencl.array
from pyFAI.opencl.sort import Separator

passes, mistake = int(sys.argv[1]), "".join(sys.argv[2:])
separator = Separator(npt_height=32, npt_width=32)
image = numpy.arange(1024, dtype=numpy.float32).reshape(32, 32)
medians = []
for number in range(passes):
    median = separator.filter_vertical(image)
    copy = pyopencl.array.to_device(separator.queue, median.get())  # medians
    if mistake and number % 10 == 0:
        medians.append(copy)
