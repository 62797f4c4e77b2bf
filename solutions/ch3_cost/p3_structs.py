"""With the field as the slow index, one field of 32 neighbouring particles is 32 neighbouring cells.

`predict` now touches only the two fields that it uses. `pack` still reads the old layout slowly, but it runs once,
and a simulation would run `predict` many times. A field that does not begin on a sector costs 5 sectors a request
instead of 4, which is why real code often rounds `count` up.
"""

from simt import cuda

FIELDS = 8
POSITION_X = 0
VELOCITY_X = 3


@cuda.jit(device=True)
def slot(particle, field, count):
    """Where `store` keeps one field of one of the `count` particles."""
    return field * count + particle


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
