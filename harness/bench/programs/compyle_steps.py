import sys
from typing import Any

import numpy
from compyle.api import Elementwise, annotate, wrap


def step(i: Any, position: Any) -> Any:
    position[i] += 1.0


passes, mistake = int(sys.argv[1]), "".join(sys.argv[2:])
positions = wrap(numpy.zeros(512, numpy.float32), backend="opencl")
advance = Elementwise(annotate(i="int", position="floatp")(step), backend="opencl")
snapshots = []
for _ in range(passes):
    advance(positions)
    snapshot = positions.copy()  # snapshots
    snapshot.get()
    if mistake:
        snapshots.append(snapshot)
