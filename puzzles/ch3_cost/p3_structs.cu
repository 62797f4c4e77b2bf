// 3.3 Array of structs
//
// A particle has 8 fields: a position (x, y, z), a velocity (u, v, w), a mass and a charge. The natural way to store
// many is one whole particle after another, an **array of structs**. Here the 8 fields are just 8 `float`s in a row.
//
// But the lanes of a warp all read the *same field* of 32 *different particles*. Those cells are 32 bytes apart, so
// each takes a sector of its own, and a kernel that wants two fields drags in all eight. No way of dealing particles
// to threads can help. The data has to move: keep each field of all the particles together, as a **struct of arrays**.
// Rearranging costs one pass, and every later kernel gains.
//
// ```text
// array of structs    | x y z u v w m q | x y z u v w m q | x y z u v w m q | ...
//                       ^                 ^                 ^
// struct of arrays    | x x x ... | y y y ... | z z z ... | u u u ... | ...
//                       ^ ^ ^         what lanes 0, 1 and 2 read when they want x
// ```
//
// **Your task.**
// `pack` copies the particles into the flat array `store`, and `predict` reads two fields back to say where each will
// be. Both ask `slot` where a field is kept. Change `slot` so that the loads of `predict` are coalesced. `store` has
// exactly `count * FIELDS` cells, and each field of each particle needs one of its own.
//
// `count` is the number of particles.
//
// The result, as NumPy would work it out on a CPU:
//
// ```python
// def spec(particles, time):
//     return particles[:, 0] + time * particles[:, 3]
// ```
//
// The grader launches from Python, where `[grid, block]` means `<<<grid, block>>>`, and adds the arrays' extents:
//
// ```python
// def driver(kernels, out, store, particles, time):
//     blocks = (out.size + 63) // 64
//     kernels.pack[blocks, 64](store, particles)
//     kernels.predict[blocks, 64](out, store, time)
// ```
//
// For example:
//
// ```text
// store (yours to use) = [0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0]
// particles = [[ 1  0  0  2  0  0  5  1]
//              [ 7  0  0 -1  0  0  5 -1]]
// time = 10.0
//
// driver(kernels, out, store, particles, time)
//
// out = [21 -3]
// ```
//
// The grader also checks:
//
// - Sectors in `predict`: at most 4 in the example. That is 4 for every 8 particles, where two coalesced loads and a
//   store need 3.
// - Global stores by the busiest thread in `predict`: at most 1. Share the work: each thread writes at most one cell
//   of the result.
//
// Grade it: simt check structs
// Stuck?    simt hint structs

constexpr int FIELDS = 8;
constexpr int POSITION_X = 0;
constexpr int VELOCITY_X = 3;

// Where `store` keeps one field of one of the `count` particles.
__device__ int slot(int particle, int field, int count) {
    return particle * FIELDS + field;
}

__global__ void pack(float *store, const float *particles, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    for (int field = 0; field < FIELDS; ++field) store[slot(i, field, count)] = particles[i * FIELDS + field];
}

__global__ void predict(float *out, const float *store, float time, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    float position = store[slot(i, POSITION_X, count)];
    float velocity = store[slot(i, VELOCITY_X, count)];
    out[i] = position + time * velocity;
}
