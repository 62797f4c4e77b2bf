// 3.7 Accidental float64
//
// A `float`, or float32, takes 4 bytes, and a `double`, or float64, takes 8. A GPU has fewer units for float64 than
// for float32, and on a card made for games far fewer. A kernel whose arrays are all float32 can still do nearly all
// its arithmetic in float64, since an operation takes the wider type of its two sides. With `x` a float32:
//
// | This | Is | Because |
// |---|---|---|
// | `x * 0.1` | float64 | A literal with no `f` is a `double` |
// | `double total = 0`, then `total += x` | float64 | The sum takes the type of the wider side |
// | `pow(x, 2.5)`, `exp(x * 0.1)` | float64 | One `double` argument picks the `double` function |
// | `pow(x, 2)` | float64 | So does an integer argument |
// | `x * 0.1f`, `powf(x, 2.5f)` | float32 | Both sides are |
// | `x * n`, `x / n` | float32 | An integer is converted to the type of the other side |
//
// Powers and math functions lose the most. Each is a routine of many operations, and in float64 it needs more of them,
// as well as slower ones.
//
// Storing the result in a float32 array hides the evidence.
//
// (The chapter's notebook has a picture here.)
//
// **Your task.**
// `speeds[step * n + i]` is the speed of particle `i` at one step. This kernel finds each particle's mean kinetic
// energy, which at one step is half its mass times its speed squared. Make all of its floating-point arithmetic
// float32. `mass` arrives as a `double`. A conversion such as `(float)mass` does not count as arithmetic.
//
// `steps` is the number of steps, each a row of `speeds`; `n` is the number of particles.
//
// The result, as NumPy would work it out on a CPU:
//
// ```python
// def spec(speeds, mass):
//     return (0.5 * mass * speeds**2).mean(axis=0)
// ```
//
// For example:
//
// ```text
// speeds = [[1 2 0]
//           [3 2 4]]
// mass = 2.0
//
// mean_energy<<<1, 4>>>(out, speeds, mass, /*steps=*/2, /*n=*/3)
//
// out = [5 4 8]
// ```
//
// The grader also checks:
//
// - Float64 operations: none. End each literal that has a decimal point with `f`, convert `mass` before any arithmetic
//   on it, keep the total in a `float`, and use `powf` for `pow`.
// - Global stores by the busiest thread: at most 1. Share the work: each thread writes at most one cell of the result.
//
// Grade it: simt check float64
// Stuck?    simt hint float64

__global__ void mean_energy(float *out, const float *speeds, double mass, int steps, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    double total = 0.0;
    for (int step = 0; step < steps; ++step) {
        float speed = speeds[step * n + i];
        total += 0.5 * mass * pow(speed, 2.0);
    }
    out[i] = total * (1.0 / steps);
}
