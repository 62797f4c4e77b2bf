"""Allocate, copy in, launch, copy out."""

import numpy as np

from simt.course.authoring import Case, Code, Host, Output, Puzzle, Text, whole
from simt.course.host.limits import host_limit


def spec(a, rounds):
    for _ in range(rounds):
        a = a + np.roll(a, -1)
    return a


def case(a, rounds):
    return Case(out=Output(a.size), a=a, rounds=rounds)


def cases(rng):
    for size, rounds in ((7, 1), (20, 2), (128, 5), (129, 4), (int(rng.integers(260, 300)), 7)):
        yield case(whole(rng, size), rounds)


PUZZLE = Puzzle(
    title="There and back",
    lesson="""
    A kernel works on device memory, and the caller's arrays are in the host's. So host code has four steps:

    1. Allocate on the device: `d = cuda.device_array_like(a)`. It starts as garbage.
    2. Copy in: `d.copy_to_device(a)`. Or do both steps at once, with `d = cuda.to_device(a)`.
    3. Launch: `kernel[blocks, THREADS](d)`, with enough blocks of `THREADS` threads to cover the cells.
    4. Copy out: `d.copy_to_host(out)`. It fills `out`, where `out = ...` would only move a name.

    A *stream* is a queue of work, which the GPU does in order. All of these use the *default stream*. A launch returns
    at once, but these copies make the host wait for the stream, so you need no other wait.

    You can also hand a NumPy array straight to a kernel. It is then copied in before that launch and out after it,
    every time. Device arrays are freed for you.

    Copies are costly. On an H100, sending 256 MiB took 35 ms, and this puzzle's kernel went over it in 0.4 ms. So when
    one launch feeds the next, leave the data where it is.
    """,
    task="""
    The kernel `add_next` is given. It reads one array and writes another, which must be a different one. Write the host
    function `run_rounds`, which applies it `rounds` times, each time to the result of the time before. `rounds` is 1 or
    more. `a` and `out` are in the host's memory, and `a` must not change.
    """,
    cuda_c={
        "d = cuda.device_array_like(a)": "float *d; cudaMalloc(&d, bytes)",
        "d.copy_to_device(a)": "cudaMemcpy(d, a, bytes, cudaMemcpyHostToDevice)",
        "kernel[blocks, THREADS](d)": "kernel<<<blocks, THREADS>>>(d, n)",
        "d.copy_to_host(out)": "cudaMemcpy(out, d, bytes, cudaMemcpyDeviceToHost)",
    },
    stub={"run_rounds": ""},
    host=Host("run_rounds"),
    spec=spec,
    example=case(np.float32([0, 0, 0, 0, 1]), 3),
    cases=cases,
    limits=[
        host_limit("launches", at_least=lambda rounds: rounds, why="Let the kernel do each round."),
        host_limit("copies in", at_least=1, at_most=1, why="Send the whole array in one piece, and nothing else."),
        host_limit("copies out", at_least=1, at_most=1, why="Fetch only the last round's result."),
        host_limit(
            "bytes of new device memory", at_most=lambda a: 2 * a.nbytes, why="Two arrays do for any number of rounds."
        ),
    ],
    hints=[
        "Why can a round not write into the array that it reads? Look at which cells thread `i` uses.",
        "Keep two device arrays. Each round reads one and writes the other, and then they change places.",
        "Swap the two names after each launch, with no copy. Then copy out the array that was written last.",
    ],
    experiments=[
        Text("Your timeline on the example, and your figures on the largest case. This works for the whole chapter."),
        Code('course.show("copies")'),
        Code('course.costs("copies")'),
    ],
)
