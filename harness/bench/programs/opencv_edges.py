import sys

import cv2
import numpy

passes, mistake = int(sys.argv[1]), "".join(sys.argv[2:])
assert cv2.ocl.useOpenCL()
frame = numpy.random.default_rng(0).integers(0, 255, (60, 80, 3), numpy.uint8)
kept = []
for number in range(passes):
    small = cv2.resize(cv2.UMat(frame), (64, 48))  # thumbnails
    blurred = cv2.GaussianBlur(cv2.cvtColor(small, cv2.COLOR_BGR2GRAY), (5, 5), 0)
    edges = cv2.Sobel(blurred, cv2.CV_32F, 1, 0).get()  # results
    if mistake == "thumbnails" and number % 10 == 0:
        kept.append(small)
    if mistake == "results":
        kept.append(edges)
