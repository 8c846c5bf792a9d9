import sys

import numpy
from silx.opencl.convolution import Convolution

passes, mistake = int(sys.argv[1]), "".join(sys.argv[2:])
image = numpy.ones((32, 32), numpy.float32)
blur = Convolution(image.shape, numpy.ones(5, numpy.float32))
outputs = []
for _ in range(passes):
    output = blur.data_out.copy()  # outputs
    blur(image, output=output).get()
    if mistake:
        outputs.append(output)
