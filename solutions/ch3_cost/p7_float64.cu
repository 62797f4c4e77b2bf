__global__ void mean_energy(float *out, const float *speeds, double mass, int steps, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    //{
    //| double total = 0.0;
    //| for (int step = 0; step < steps; ++step) {
    //|     float speed = speeds[step * n + i];
    //|     total += 0.5 * mass * pow(speed, 2.0);
    //| }
    //| out[i] = total * (1.0 / steps);
    float half_mass = 0.5f * static_cast<float>(mass), total = 0.0f;
    for (int step = 0; step < steps; ++step) {
        float speed = speeds[step * n + i];
        total += half_mass * powf(speed, 2.0f);
    }
    out[i] = total / steps;
    //}
}
