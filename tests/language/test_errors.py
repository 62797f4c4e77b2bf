"""Bad input gets a short message that names the cause and points at it, with none of simt's frames."""

import re
import traceback

import numpy as np
import pytest
from numba.core.errors import TypingError

import simt
from simt import SimtError, cuda, limits
from tests.language import verdicts

A = np.zeros(4, np.float32)


@pytest.fixture(scope="module")
def names():
    return verdicts.names(cuda)


def kernel_of(source, names=None):
    """The function `kernel` of this source."""
    exec(source, scope := dict(names or {"cuda": cuda, "np": np}))
    return cuda.jit(scope["kernel"])


def refusal(action):
    with pytest.raises(SimtError) as caught:
        action()
    assert {frame.filename for frame in traceback.extract_tb(caught.value.__traceback__)} == {__file__}
    assert caught.value.__context__ is None or caught.value.__suppress_context__
    assert len(caught.value.message) < 250
    return caught.value


@pytest.mark.parametrize(
    ("line", "culprit", "cause"),
    [
        ("a[0] = a[a.size / 2]", "a[a.size / 2]", "Use // to divide"),
        ("a[0] = SHAPES[0]", "SHAPES", "Did you mean SHAPE?"),
        ("a[0] = math.sqroot(2)", "math.sqroot", "Did you mean sqrt?"),
        ("cuda.atomic.addd(a, 0, 1)", "cuda.atomic.addd(a, 0, 1)", "Did you mean cuda.atomic.add?"),
        ("cuda.sync_threads()", "cuda.sync_threads", "Did you mean syncthreads?"),
        ("a[threadIdx.x] = 0", "threadIdx", "Did you mean cuda.threadIdx?"),
        ("a[cuda.threadIdx] = 0", "a[cuda.threadIdx]", "Add .x"),
        ("a[0] = np.exp(a[0])", "np.exp(a[0])", "Use math.exp"),
        ("a[0] = plain(1)", "plain(1)", "@cuda.jit(device=True)"),
        ("a[0] = random.random()", "random.random()", "cuda.random"),
        ("a[0] = np.random.rand()", "np.random.rand()", "cuda.random"),
        ("b = np.zeros(3)", "np.zeros(3)", "cuda.local.array"),
        ("b = [0] * 3", "[0]", "cannot build a list"),
        ("b = cuda.shared.array(a.size, float32)", "cuda.shared.array(a.size, float32)", "integer constants"),
        ("a[cuda.threadIdx] = 1", "a[cuda.threadIdx]", "not cuda.threadIdx"),
        ("a[0, 0] = 1", "a[0, 0]", "a has 1 dimension, but 2 indices"),
        ("x, y = cuda.grid(1)", "x, y", "unpacks 2 values"),
        ("return a[0]", "return a[0]", "cannot return a value"),
        ("a += 1", "a += 1", "whole array"),
        ("a[0] = LIST[0]", "LIST", "Use a tuple or a NumPy array"),
        ("a[0] = factorial(5)", "factorial(n - 1)", "give the function a signature"),
        ("a[0] = runaway(a[0])", "runaway(a[0])", "never returns"),
        ("a[0] = even(a.size)", "even(n - 1)", "call only itself"),
        ("a[0] = cuda.bfloat16(1)", "cuda.bfloat16(1)", "the only 16-bit float"),
        ("cuda.shared.array(10**5, float32)[0] = 1", "cuda.shared.array(10**5, float32)", "400,000 bytes"),
        ("cuda.local.array(10**9, float32)[0] = 1", "cuda.local.array(10**9, float32)", "a GPU allows"),
        ("cuda.local.array(2**62, float32)[0] = 1", "cuda.local.array(2**62, float32)", "a GPU allows"),
    ],
)
def test_a_mistake_in_a_kernel(line, culprit, cause, names):
    kernel = kernel_of(f"def kernel(a):\n    {line}", names)
    error = refusal(lambda: kernel[1, 1](A))
    assert cause in error.message
    assert error.span.text == culprit


@cuda.jit
def fill(a, value):
    a[cuda.grid(1)] = value


@cuda.jit("void(float32[::1])")
def declared(a):
    a[0] = 1


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        (lambda: fill(A, 1), "fill[blocks, threads]"),
        (lambda: fill[4](A, 1), "kernel[blocks, threads]"),
        (lambda: fill[4 / 2, 2](A, 1), "math.ceil"),
        (lambda: fill[1, 2048](A, 1), "2,048 threads"),
        (lambda: fill[1, (32, 32, 2)](A, 1), "2,048 threads"),
        (lambda: fill[0, 1](A, 1), "0 blocks"),
        (lambda: fill[2**30, 1024](A, 1), "simt's limit"),
        (lambda: fill[1, 1, 128](A, 1), "[blocks, threads, 0, 128]"),
        (lambda: fill[1, 1, 0, 50_000](A, 1), "50,000 bytes"),
        (lambda: fill.forall(-1), "negative"),
        (lambda: fill.forall(2.5)(A, 1), "integer"),
        (lambda: fill[1, 1](A), "takes 2 arguments (a, value)"),
        (lambda: fill[1, 1](A, value=1), "by position"),
        (lambda: fill[1, 1]([0.0], 1), "np.array()"),
        (lambda: fill[1, 1](A, None), "not NoneType"),
        (lambda: fill[1, 1](A, "1"), "not str"),
        (lambda: fill[1, 1](A, 2**64), "64 bits"),
        (lambda: fill[1, 1](A[::2], 1), "contiguous"),
        (lambda: fill[1, 1](A.astype(object), 1), "array of object"),
        (lambda: fill[1, 1](A.astype(">f4"), 1), "byte order"),
        (lambda: declared[1, 1](np.zeros(1)), "No matching definition"),
        (lambda: cuda.jit("void(float32[:], int32)")(fill)[1, 1](A, 2.5), "cannot be a float"),
        (lambda: cuda.jit("void(float33)")(fill), "not a signature"),
        (lambda: cuda.jit("void(float32[:])")(fill), "takes 2 arguments"),
        (lambda: cuda.jit("int32(float32[:], int32)")(fill), "void return type"),
        (lambda: cuda.jit(nopython=True), "no option nopython"),
        (lambda: cuda.jit()(np.sum), "decorates a function"),
    ],
)
def test_a_mistake_at_the_launch(action, cause):
    error = refusal(action)
    assert cause in error.message
    assert error.span.line == action.__code__.co_firstlineno


def test_a_fault_has_no_frames_of_simts_and_leaves_the_next_launch_working():
    with pytest.raises(SimtError, match="out-of-bounds") as caught:
        fill[1, 5](A.copy(), 1)
    assert len(traceback.extract_tb(caught.value.__traceback__)) == 1
    fill[1, 4](out := A.copy(), 2)
    assert out.tolist() == [2] * 4


def test_a_read_only_array_cannot_be_written():
    assert "a is read-only" in refusal(lambda: fill[1, 1](np.frombuffer(bytes(8)), 1)).message


def test_a_refusal_is_also_numbas_typing_error():
    with pytest.raises(TypingError):
        fill[1, 1](A, (1, 2))


def test_an_error_in_a_device_function_shows_the_call(names):
    kernel = kernel_of("def kernel(a):\n    a[0] = flagged(a[0])", names)
    text = str(refusal(lambda: kernel[1, 1](A)))
    assert "return x[0]" in text and re.search(r"in flagged, called from .*:2\n", text)


# ---- limits


def chain(branches):
    cases = "".join(f"    elif a[0] == {number}:\n        a[1] = {number}\n" for number in range(branches))
    return f"def kernel(a):\n    if a[0] < 0:\n        pass\n{cases}"


def long_sum(terms):
    return f"def kernel(a):\n    a[1] = {' + '.join(['a[2]'] * (terms - 1))}"


def calls(depth, each=1):
    bodies = ["pass", *("; ".join([f"f{level}(a)"] * each) for level in range(depth - 1))]
    functions = "".join(f"@cuda.jit(device=True)\ndef f{level}(a): {body}\n" for level, body in enumerate(bodies))
    return f"{functions}def kernel(a):\n    f{depth - 1}(a)\n    a[1] = a[0]"


def calls_in_loops(depth):
    source = "def kernel(a): a[1] += a[0]\n"
    for level in range(depth):
        source += f"f{level} = cuda.jit(kernel)\ndef kernel(a):\n    for _ in range(1): f{level}(a)\n"
    return source


@pytest.mark.parametrize(
    "source", [chain(400), long_sum(400), calls(30), calls_in_loops(25)], ids=["elif", "sum", "calls", "calls in loops"]
)
def test_generated_code_fits_the_limits(source):
    a = np.float32([399, 0, 1])
    kernel_of(source)[1, 1](a)
    assert a[1] == 399


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (chain(limits.MAX_NESTING), "nested more than"),
        (long_sum(limits.MAX_NESTING + 1), "nested more than"),
        (calls(limits.MAX_CALL_DEPTH + 1), "Calls are nested"),
        (calls(30, each=3), "With calls inlined"),
        ("def kernel(a):\n    t = ()\n" + "    t = t, t\n" * 60, "tuple"),
        ("def kernel(a):\n    t = (1,)\n" + "    t += t\n" * 60, "tuple"),
    ],
    ids=["elif", "sum", "calls", "multiplying calls", "nested tuples", "long tuples"],
)
def test_past_a_limit(source, cause):
    kernel = kernel_of(source)
    assert cause in refusal(lambda: kernel[1, 1](A)).message


def test_too_much_local_memory_for_a_grid_sync():
    kernel = kernel_of("def kernel(a):\n    cuda.local.array(10**5, a.dtype)[0] = cuda.cg.this_grid().sync()")
    assert "40,960,000,000 bytes" in refusal(lambda: kernel[100, 1024](A)).message


def test_a_fault_in_a_device_function_names_every_call_that_led_there():
    @cuda.jit(device=True)
    def inner(a):
        return a[99]

    @cuda.jit(device=True)
    def outer(a):
        return inner(a)

    @cuda.jit
    def kernel(a):
        a[0] = outer(a)

    with pytest.raises(simt.KernelFault) as caught:
        kernel[1, 1](A.copy())
    lines = [function.py_func.__code__.co_firstlineno + 2 for function in (outer, kernel)]
    assert f"in inner, called from line {lines[0]}, from line {lines[1]}\n" in str(caught.value)
    assert [call["line"] for call in caught.value.findings[0].to_json()["sites"][0]["called_from"]] == lines


def test_a_global_dtype_equals_its_name():
    kernel = kernel_of("def kernel(a):\n    a[0], a[1] = DT == 'float32', DT == 'int32'", {"DT": A.dtype})
    kernel[1, 1](out := A.copy())
    assert out.tolist() == [1, 0, 0, 0]
