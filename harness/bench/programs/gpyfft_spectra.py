import sys

import gpyfft
import numpy
import pyopencl
import pyopencl.array

passes, mistake = int(sys.argv[1]), "".join(sys.argv[2:])
queue = pyopencl.CommandQueue(pyopencl.create_some_context(False))
signal = pyopencl.array.zeros(queue, 256, numpy.complex64)
transform = gpyfft.FFT(queue.context, queue, signal)
spectra = []
for _ in range(passes):
    signal.set(numpy.ones(256, numpy.complex64))
    (done,) = transform.enqueue()
    done.wait()
    spectrum = signal.get()  # spectra
    if mistake:
        spectra.append(spectrum)
