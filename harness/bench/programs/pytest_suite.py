"""600 quick tests, of which some keep a buffer. pytest's own heap grows with each."""

import sys
from typing import Any

import numpy
import pyopencl
import pyopencl.array
import pytest

queue = pyopencl.CommandQueue(pyopencl.create_some_context(False))
kept = []


def pytest_generate_tests(metafunc: Any) -> None:
    metafunc.parametrize("size", range(64, 9664, 16))


def test_square(size: int) -> None:
    host = numpy.arange(size, dtype=numpy.float32)
    array = pyopencl.array.to_device(queue, host)
    for _ in range(5):
        assert numpy.allclose((array * array).get(), host * host)
    if size % 64 == 0:
        kept.append(pyopencl.array.zeros(queue, 1 << 17, numpy.float32))


if __name__ == "__main__":
    sys.exit(pytest.main(["-q", "-p", "no:cacheprovider", __file__]))
