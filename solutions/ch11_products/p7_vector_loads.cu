// Both arrays start on a multiple of 16 bytes, so a cell is aligned for a float4 when its place in the whole array is a
// multiple of 4. The head is what lies before the row's first such cell, and may be all of a short row. The tail is
// what the last whole float4 leaves. Each has at most 3 cells, so the first threads take one apiece.

__global__ void scale_rows(float *out, const float *a, const float *scales, int columns) {
    int t = threadIdx.x, first = blockIdx.x * columns;
    float scale = scales[blockIdx.x];
    //{
    //| for (int i = t; i < columns; i += blockDim.x) out[first + i] = a[first + i] * scale;
    int head = min((4 - first % 4) % 4, columns), fours = (columns - head) / 4, tail = head + 4 * fours;
    if (t < head) out[first + t] = a[first + t] * scale;

    const float4 *from = reinterpret_cast<const float4 *>(a + first + head);
    float4 *to = reinterpret_cast<float4 *>(out + first + head);
    for (int i = t; i < fours; i += blockDim.x) {
        float4 v = from[i];
        to[i] = make_float4(v.x * scale, v.y * scale, v.z * scale, v.w * scale);
    }

    if (tail + t < columns) out[first + tail + t] = a[first + tail + t] * scale;
    //}
}
