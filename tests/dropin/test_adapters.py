"""`--with torch` and `--with cupy`."""

from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

import simt
from simt import cuda
from simt.dropin.adapters import cupy as cupy_adapter
from simt.errors import SimtError

SCALE = """
extern "C" __global__ void scale(float *a, float factor, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) a[i] *= factor;
}
template <class T> __global__ void count(T *a) { a[threadIdx.x] = threadIdx.x; }
"""
needs_cpp = pytest.mark.skipif(not find_spec("ziglang"), reason="needs the cpp extra")


@pytest.fixture
def cp():
    with cupy_adapter.adapting():
        import cupy

        yield cupy


@cuda.jit
def double(a):
    a[cuda.grid(1)] *= 2


def test_a_cupy_array_and_its_views_reach_a_kernel_in_place(cp):
    host = np.arange(6.0).reshape(2, 3)
    a = cp.asarray(host)
    double[1, 2](a[:, 1])
    assert cp.asnumpy(a).tolist() == [[0, 2, 2], [3, 8, 5]] and host[0, 1] == 1
    assert isinstance(total := (cp.sqrt(a * a) + 1).sum(), cp.ndarray) and float(total) == 26
    assert isinstance(cp.random.default_rng(0).random(2), cp.ndarray)
    assert cp.asarray(cuda.as_cuda_array(a)).data.ptr == a.data.ptr


def test_cupy_the_host_and_kernels_share_a_managed_array(cp):
    managed = cuda.managed_array(4)
    managed[:] = 1
    double[1, 4](managed)
    shared = cp.asarray(managed)
    shared += 1
    double[1, 4](managed)
    cuda.synchronize()
    assert managed.tolist() == [6] * 4
    managed[0] = 0
    assert float(shared.sum()) == 18


def test_cupy_keeps_the_two_sides_apart_and_names_what_it_lacks(cp):
    with pytest.raises(TypeError, match="Implicit conversion"):
        np.asarray(cp.ones(2))
    with pytest.raises(TypeError, match="Unsupported type"):
        cp.add(cp.ones(2), np.ones(2))
    with pytest.raises(SimtError, match=r"cupy.ElementwiseKernel is left out"):
        cp.ElementwiseKernel("float32 x", "float32 y", "y = x")
    with pytest.raises(AttributeError, match=r"cupy.cuda.*Graph"):
        cp.cuda.Graph()
    with pytest.raises(simt.KernelFault, match="uninitialized"):
        double[1, 2](cp.empty(2))


@needs_cpp
def test_raw_kernels_are_checked(cp):
    a, scale = cp.ones(5, cp.float32), cp.RawKernel(SCALE, "scale", ("--std=c++14", "-DUNUSED=1"))
    scale((2,), (4,), (a[1:], cp.float32(3), 4))
    assert a.tolist() == [1, 3, 3, 3, 3]
    with pytest.raises(simt.KernelFault, match="out-of-bounds"):
        scale((2,), (4,), (a, cp.float32(3), 6))
    with pytest.raises(TypeError, match=r"factor is declared float.*float64"):
        scale((2,), (4,), (a, 3.0, 5))
    cp.RawModule(code=SCALE, name_expressions=["count<float>"]).get_function("count<float>")((1,), (5,), (a,))
    assert a.tolist() == [0, 1, 2, 3, 4]


TORCH = """
import copy, pytest, torch
from numba import cuda

@cuda.jit
def multiply(out, a, b):
    i = cuda.grid(1)
    out[i] = a[i] * b[i]

def product(a, b):
    out = torch.empty_like(a)
    multiply[1, len(a), cuda.external_stream(torch.cuda.current_stream().cuda_stream)](out, a.detach(), b.detach())
    return out

class Square(torch.autograd.Function):
    @staticmethod
    def forward(context, x):
        context.save_for_backward(x)
        return product(x, x)

    @staticmethod
    def backward(context, gradient):
        two = torch.full([3], 2.0, device=gradient.device)
        return product(product(gradient, two), *context.saved_tensors)

assert torch.cuda.is_available()
x = torch.arange(3.0, requires_grad=True)
y = Square.apply(x.to("cuda"))
(5 * y).sum().backward()
assert y.is_cuda and y.tolist() == [0, 1, 4] and x.grad.tolist() == [0, 10, 20] and not (x.is_cuda or x.grad.is_cuda)

table = torch.cuda.FloatTensor([[1, 2], [3, 4]])
column = cuda.as_cuda_array(table[:, 1] + 0)
torch.zeros(100, 2).unbind()
multiply[1, 2](table[:, 0], column, table[1].clone())
assert table.cpu().numpy().tolist() == [[6, 2], [16, 4]] and table.device == torch.device("cuda:0")

layer = torch.nn.Linear(2, 2).to("cuda")
layer(table).sum().backward()
torch.optim.Adam(layer.parameters()).step()
assert layer.weight.grad.is_cuda and not layer.cpu().weight.is_cuda

made = [table.new_tensor([1]), copy.deepcopy(table), torch.ones(1).type(table.type()), torch.ones(1).to(0)]
made += [torch.rand(1, device="cuda", generator=torch.Generator("cuda")), torch.as_tensor(column, device="cuda")]
torch.save(x, "x.pt")
made += [torch.load("x.pt", map_location="cuda")]
assert all(each.is_cuda for each in made) and not table.type(torch.FloatTensor).is_cuda

with pytest.raises(TypeError, match="argument a: this Tensor is on the CPU"):
    product(torch.ones(3).cuda(), x.cuda()), multiply[1, 2](table[0], torch.ones(2), table[0])
with pytest.raises(TypeError, match="Use Tensor.cpu"):
    table.numpy()
with pytest.raises(NotImplementedError, match="torch.cuda.Stream is left out"):
    torch.cuda.Stream()
"""


@pytest.mark.skipif(not find_spec("torch"), reason="needs PyTorch")
def test_tensors_that_ask_for_cuda(python):
    done = python("-m", "simt", "run", "--with", "torch", "script.py", script=TORCH)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("name", ["torch", "cupy"])
def test_an_adapter_stays_thin(name):
    assert len(Path(cupy_adapter.__file__).with_stem(name).read_text().splitlines()) < 300
