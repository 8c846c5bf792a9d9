#!/usr/bin/env python3
"""A PyOpenCL loop that gains 1.5 MB with each launch, and with --fixed does not. See docs/check-a-program.md."""

import sys

import numpy as np
import pyopencl as cl

SOURCE = "kernel void fill(global float *out, float value) { out[get_global_id(0)] = value; }"
ITEMS = 375_000


def main(fixed: bool) -> None:
    context = cl.create_some_context(interactive=False)
    queue = cl.CommandQueue(context)
    fill = cl.Program(context, SOURCE).build().fill
    values = np.empty(ITEMS, np.float32)
    frames = []
    total = 0.0
    for step in range(3000 if fixed else 600):  # The leak takes 900 MB as it is.
        frame = cl.Buffer(context, cl.mem_flags.WRITE_ONLY, values.nbytes)
        fill(queue, (ITEMS,), None, frame, np.float32(step))
        cl.enqueue_copy(queue, values, frame)
        total += float(values[0])
        frames.append(frame)
        if fixed:
            del frames[:-2]  # Only the last two are ever needed.
    print(total)


if __name__ == "__main__":
    main("--fixed" in sys.argv)
