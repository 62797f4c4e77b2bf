"""3.3 Array of structs

A particle has 8 fields: a position (x, y, z), a velocity (u, v, w), a mass and a charge. The natural way to store
many is one whole particle after another, an **array of structs**. A *struct* is a record of several named fields.

But the lanes of a warp all read the *same field* of 32 *different particles*. Those cells are 32 bytes apart, so
each takes a sector of its own, and a kernel that wants two fields drags in all eight. No way of dealing particles
to threads can help. The data has to move: keep each field of all the particles together, as a **struct of arrays**.
Rearranging costs one pass, and every later kernel gains.

```text
array of structs    | x y z u v w m q | x y z u v w m q | x y z u v w m q | ...
                      ^                 ^                 ^
struct of arrays    | x x x ... | y y y ... | z z z ... | u u u ... | ...
                      ^ ^ ^         what lanes 0, 1 and 2 read when they want x
```

**Your task.**
`pack` copies the particles into the flat array `store`, and `predict` reads two fields back to say where each will
be. Both ask `slot` where a field is kept. Change `slot` so that the loads of `predict` are coalesced. `store` has
exactly `count * FIELDS` cells, and each field of each particle needs one of its own.

The result, as NumPy would work it out on a CPU:

```python
def spec(particles, time):
    return particles[:, 0] + time * particles[:, 3]
```

The grader launches your kernels like this:

```python
def driver(kernels, out, store, particles, time):
    blocks = (out.size + 63) // 64
    kernels.pack[blocks, 64](store, particles)
    kernels.predict[blocks, 64](out, store, time)
```

For example:

```text
store (yours to use) = [0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0]
particles = [[ 1  0  0  2  0  0  5  1]
             [ 7  0  0 -1  0  0  5 -1]]
time = 10.0

driver(kernels, out, store, particles, time)

out = [21 -3]
```

The grader also checks:

- Sectors in `predict`: at most 4 in the example. That is 4 for every 8 particles, where two coalesced loads and a
  store need 3.
- Global stores by the busiest thread in `predict`: at most 1. Share the work: each thread writes at most one cell
  of the result.

Grade it: simt check structs
Stuck?    simt hint structs
"""

from simt import cuda

FIELDS = 8
POSITION_X = 0
VELOCITY_X = 3


@cuda.jit(device=True)
def slot(particle, field, count):
    """Where `store` keeps one field of one of the `count` particles."""
    return particle * FIELDS + field


@cuda.jit
def pack(store, particles):
    i, count = cuda.grid(1), particles.shape[0]
    if i < count:
        for field in range(FIELDS):
            store[slot(i, field, count)] = particles[i, field]


@cuda.jit
def predict(out, store, time):
    i, count = cuda.grid(1), out.size
    if i < count:
        position = store[slot(i, POSITION_X, count)]
        velocity = store[slot(i, VELOCITY_X, count)]
        out[i] = position + time * velocity
