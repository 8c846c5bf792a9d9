import sys

import numpy
import pyopencl
import pyopencl.array
import pyopencl.clmath

passes, mistake = int(sys.argv[1]), "".join(sys.argv[2:])
queue = pyopencl.CommandQueue(pyopencl.create_some_context(False))
state = pyopencl.array.to_device(queue, numpy.ones(1000, numpy.float32))
kept = []
for number in range(passes):
    state = pyopencl.clmath.sin(state) + 1
    totals = pyopencl.array.cumsum(state)  # late
    event = pyopencl.enqueue_copy(queue, numpy.empty(1000, numpy.float32), totals.data)  # events
    if mistake == "late" and number > passes * 0.6:
        kept.append(totals)
    if mistake == "events":
        kept.append(event)
