"""An array in which each thread keeps to its own cells is not watched. Anything short of that must be."""

import numpy as np
import pytest

from simt import cuda
from simt.checks.races.check import RaceCheck
from simt.python.host.device_array import DeviceNDArray
from tests.loading import execute

START = "x, y = cuda.grid(2); t, b, size = cuda.threadIdx.x, cuda.blockIdx.x, cuda.gridsize(1)"
LINE, SQUARE = (2, 4), ((2, 2), (2, 2))


def kernel_of(body):
    source = "\n    ".join(["def k(a, m, other, n):", START, *body.split("\n")])
    return cuda.jit(execute(source, "owners.py", {"cuda": cuda, "np": np})["k"])


def zeros(*shape):
    return cuda.to_device(np.zeros(shape))


def kinds(launch, a=None, m=None, other=None, n=-1):
    arrays = [zeros(*shape) if given is None else given for given, shape in ((a, [32]), (m, [8, 8]), (other, [32]))]
    return [str(each.kind) for each in launch.run((*arrays, n)).findings]


@pytest.mark.parametrize(
    ("body", "configuration"),
    [
        ("a[x] += other[x + 1]", LINE),
        ("a[x + 1] += 1", LINE),
        ("a[t + cuda.blockDim.x * b] += 1", LINE),
        ("a[t] += 1", (1, 8)),
        ("a[b] += 1", (8, 1)),
        ("m[y, x] += 1", SQUARE),
        ("m[b, t] += 1", LINE),
        ("for row in range(1, 8):\n    m[row, x] += m[row - 1, x]", LINE),
        ("for i in range(x, a.size, size):\n    a[i] += 1", LINE),
    ],
)
def test_own_cells_are_not_watched(body, configuration, monkeypatch):
    monkeypatch.setattr(RaceCheck, "begin", lambda *_: pytest.fail("It was watched."))
    assert kinds(kernel_of(body)[configuration]) == []


@pytest.mark.parametrize(
    ("body", "configuration"),
    [
        ("a[x] += a[x + 1]", LINE),
        ("a[x] += a[1:][x]", LINE),
        ("a[x] += 1", SQUARE),
        ("a[x] += 1", (1, (2, 1, 2))),
        ("a[t] += 1", LINE),
        ("a[b] += 1", LINE),
        ("a[t + b] += 1", LINE),
        ("a[x * 0] += 1", LINE),
        ("a[np.uint8(x) % 32] += 1", (2, 32)),
        ("m[0, x - 1] += 1", (1, 9)),
        ("m[y, x] += m[x, y]", SQUARE),
        ("m[x, x] += 1", SQUARE),
        ("i = x\nif t:\n    i = 0\na[i] += 1", LINE),
        ("(a if t else other)[x] += 1\nother[x + 1] = 1", LINE),
        ("a[x] += 1\nother[0] += 1", LINE),
        ("for i in range(x, a.size, cuda.blockDim.x):\n    a[i] += 1", LINE),
        ("for trip in range(-1, 1):\n    m[0, x + trip * size] += 1", (1, 5)),
        ("s = cuda.shared.array(4, np.float64)\ns[t] = t\na[x] = s[0]", LINE),
    ],
)
def test_cells_that_only_look_private_race(body, configuration):
    assert "race" in kinds(kernel_of(body)[configuration])


def test_the_arguments_of_each_launch_decide():
    launch, a = kernel_of("a[x] = other[x] + x")[LINE], zeros(32)
    assert kinds(launch, a) == kinds(launch, a, other=a) == []
    assert kinds(launch, a, other=a[1:]) == ["race"]

    launch = kernel_of("m[0, x + n] += 1")[1, 9]
    assert kinds(launch, m=zeros(1, 16), n=1) == [] and kinds(launch, n=-1) == ["race"]

    launch, m = kernel_of("m[y, x] += 1")[SQUARE], zeros(8, 16)
    for strides, expected in {(128, 16): [], (0, 16): ["race"], (32, 16): ["race"], (16, 128): []}.items():
        assert kinds(launch, m=DeviceNDArray((4, 4), strides, m.dtype, gpu_data=m.gpu_data)) == expected
