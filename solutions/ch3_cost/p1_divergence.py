"""Each pair of warps shares 64 cells: the first warp takes the even ones and the second the odd ones.

The branch is still there, but i % 2 is now the same in all 32 lanes, so a warp runs one loop instead of two. There is
a price: a warp's cells are now spread over twice as much memory. It is worth paying here because the loops are long.
For a branch of a line or two, it would not be.
"""

from simt import cuda

ROUNDS = 20
PRIME = 65521


@cuda.jit(device=True)  # A function that kernels can call; __device__ in CUDA C.
def squares(x):
    for _ in range(ROUNDS):
        x = (x * x + 1) % PRIME
    return x


@cuda.jit(device=True)
def cubes(x):
    for _ in range(ROUNDS):
        x = (x * x * x + 2) % PRIME
    return x


@cuda.jit
def scramble(out, a):
    warp, lane = cuda.grid(1) // 32, cuda.grid(1) % 32
    i = 64 * (warp // 2) + 2 * lane + warp % 2
    if i < a.size:
        if i % 2 == 0:
            out[i] = squares(a[i])
        else:
            out[i] = cubes(a[i])
