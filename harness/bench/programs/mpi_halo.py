import sys

import numpy
import pyopencl
import pyopencl.array
from mpi4py import MPI

passes, mistake = int(sys.argv[1]), "".join(sys.argv[2:])
queue = pyopencl.CommandQueue(pyopencl.create_some_context(False))
halo = numpy.ones(256, numpy.float32)
received = []
for _ in range(passes):
    on_device = pyopencl.array.to_device(queue, halo)  # one_rank
    halo = MPI.COMM_WORLD.sendrecv((on_device * 1).get(), 1 - MPI.COMM_WORLD.rank)
    if mistake and MPI.COMM_WORLD.rank == 1:
        received.append(on_device)
