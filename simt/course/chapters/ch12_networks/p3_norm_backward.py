"""The gradients of a layer norm."""

import numpy as np

from simt.course.authoring import NO_ATOMICS, Case, Limit, Output, Puzzle, reals
from simt.course.chapters.ch12_networks.common import trips


def spec(d_out, normal, scales, gain):
    g = d_out * gain
    shift = g.mean(axis=1, keepdims=True)
    stretch = (g * normal).mean(axis=1, keepdims=True)
    d_x = scales[:, None] * (g - shift - normal * stretch)
    return d_x, (d_out * normal).sum(axis=0), d_out.sum(axis=0)


def backward(kernels, d_x, d_gain, d_bias, d_out, normal, scales, gain):
    rows, columns = d_x.shape
    kernels.input_gradient[(rows + 1) // 2, 64](d_x, d_out, normal, scales, gain)
    kernels.weight_gradients[(columns + 63) // 64, 64](d_gain, d_bias, d_out, normal)


def case(d_out, x, gain):
    scales = 1 / x.std(axis=1)
    normal = (x - x.mean(axis=1, keepdims=True)) * scales[:, None]
    outputs = {"d_x": Output(x.shape), "d_gain": Output(gain.size), "d_bias": Output(gain.size)}
    return Case(**outputs, d_out=d_out, normal=normal, scales=scales, gain=gain)


def cases(rng):
    for shape in ((9, 5), (2, 33), (5, 150)):
        x = rng.permuted(np.indices(shape, np.float32)[1], axis=1) * reals(rng, (shape[0], 1), 2, 4) / shape[1]
        yield case(reals(rng, shape), x, reals(rng, shape[1], 1, 2))


PUZZLE = Puzzle(
    title="Layer norm, backwards",
    lesson="""
    Training runs each layer backwards. Given `d_out`, which says how the network's error changes with each cell of the
    layer's output, it finds the same **gradient** for each input. The forward pass has saved what is needed: `normal`,
    the normalised rows before gain and bias, and `scales`, the factor that each row was multiplied by.

    The calculus is done for you, in the NumPy code below. What matters here is the direction of its sums. A cell of `x`
    moves its row's mean and variance, so `d_x` needs two sums **along the row**, for the means that the code calls
    `shift` and `stretch`. A gain serves every row, so `d_gain` is a sum **down a column**, and so is `d_bias`.

    A warp for each row suits the first. For the second, a *thread* for each column is already coalesced, since
    neighbouring threads read neighbouring cells of each row.
    """,
    picture="""
    d_out     . . . .  -> shift and stretch, for this row's d_x
              . . . .  ->
              | | | |
              d_gain and d_bias
    """,
    task="""
    Write both kernels. Either may have threads to spare, and no output starts as 0.

    - `input_gradient` has a warp for each row, and stores `d_x`. `warp_sum` is given.
    - `weight_gradients` has a thread for each column, and stores `d_gain` and `d_bias`.
    """,
    stub={"input_gradient": "", "weight_gradients": ""},
    spec=spec,
    driver=backward,
    example=case(
        np.float32([[4, 0, 0, 0], [0, 2, 0, 4]]), np.float32([[1, 1, 5, 5], [3, 1, 3, 1]]), np.float32([1, 2, 1, 2])
    ),
    cases=cases,
    tolerance=1e-4,
    limits=[
        Limit(
            "busiest.global_loads",
            at_most=lambda normal: 10 * trips(normal) + 1,
            why="The lanes share each pass over the row.",
            kernel="input_gradient",
        ),
        Limit(
            "busiest.global_loads",
            at_most=lambda normal: 5 * len(normal),
            why="A thread reads only its own column.",
            kernel="weight_gradients",
        ),
        NO_ATOMICS,
    ],
    hints=[
        "In `input_gradient`, one loop adds up both `g` and `g * normal[row, i]`, where `g = d_out[row, i] * gain[i]`.",
        "Two calls of `warp_sum`, each divided by the length, give `shift` and `stretch`. A second loop stores `d_x`.",
        "`weight_gradients` needs no shuffles: loop over the rows with two totals. The gain plays no part in it.",
    ],
)
