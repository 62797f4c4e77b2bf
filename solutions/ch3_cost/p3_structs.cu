constexpr int FIELDS = 8;
constexpr int POSITION_X = 0;
constexpr int VELOCITY_X = 3;

// Where `store` keeps one field of one of the `count` particles.
__device__ int slot(int particle, int field, int count) {
    //{
    //| return particle * FIELDS + field;
    return field * count + particle;
    //}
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
