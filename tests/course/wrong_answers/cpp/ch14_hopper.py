from tests.course.variants import Right, Wrong

REDUCE = "float mean = cg::reduce(team, sum, cg::plus<float>()) / columns;"
BUTTERFLY = "for (int bits = 4; bits; bits /= 2) sum += {}; float mean = sum / columns;"
OWN_COLUMNS = "for (int column = team.thread_rank(); column < columns; column += TEAM) sum"

PAIR = "out_pairs[i] = __hfma2(__float2half2_rn(scale), a_pairs[i], b_pairs[i]);"

COPY = "if (4 * t < count) __pipeline_memcpy_async(&tile[4 * t], &a[start + 4 * t], 16);"
WAIT = "__pipeline_wait_prior(0);\n    __syncthreads();"
REVERSE = "for (int k = t; k < count; k += THREADS) out[start + k] = tile[count - 1 - k];"

MEET = "__pipeline_wait_prior(0);\n        __syncthreads();"
NEXT = "if (k + 1 < tiles) start_copy(buffers[(k + 1) % 2], points, k + 1);\n        __pipeline_commit();"
USE = "total += distances(buffers[k % 2], from);"

CLIP = "for (int i = 0; i < sums.num_elements; ++i) sums.x[i] = fmaxf(sums.x[i], 0.0f);"
STORE = "wmma::store_matrix_sync(&out[top * columns + left], sums, columns, wmma::mem_row_major);"
MMA_SYNC = "wmma::mma_sync(sums, inputs, weights, sums);"

SWIZZLE = "row * CHUNKS + (chunk ^ (row / 2 % CHUNKS))"

PUBLISH = "if (threadIdx.x == 0) block_peak = peak;\n    cluster.sync();"
GATHER = "for (int rank = 0; rank < BLOCKS; ++rank) peak = fmaxf(peak, *cluster.map_shared_rank(&block_peak, rank));"
SCALE = "if (column < columns) out[row * columns + column] = value / peak;"
LAST_SYNC = "value / peak;\n    cluster.sync();"


def lap(*steps):
    return {f"{MEET}\n        {NEXT}\n        {USE}": "\n".join(steps)}


def including(*headers):
    return {"#include <cuda_pipeline.h>": "\n".join(f"#include <{name}>" for name in (*headers, "cuda_pipeline.h"))}


ANSWERS = [
    Wrong(
        "cooperative_groups",
        "a team for each warp",
        {"team.meta_group_size()": "blockDim.x / 32"},
        says="no thread wrote",
    ),
    Wrong("cooperative_groups", "blocks of one size", {"team.meta_group_size()": "4"}, says="no thread wrote"),
    Wrong(
        "cooperative_groups",
        "threads with no column leave",
        {"row >= rows": "row >= rows || team.thread_rank() >= columns"},
        says="uninitialized",
    ),
    Wrong(
        "cooperative_groups",
        "the full mask",
        {REDUCE: BUTTERFLY.format("__shfl_xor_sync(0xFFFFFFFF, sum, bits)")},
        says="a lane that has left",
    ),
    Wrong(
        "cooperative_groups",
        "every thread adds up the row",
        {OWN_COLUMNS: "for (int column = 0; column < columns; ++column) sum", REDUCE: "float mean = sum / columns;"},
        says="global loads",
    ),
    Wrong(
        "cooperative_groups", "a sum of integers", {"float sum": "int sum", "plus<float>": "plus<int>"}, says="differ"
    ),
    Right("cooperative_groups", "a butterfly", {REDUCE: BUTTERFLY.format("team.shfl_xor(sum, bits)")}),
    Right(
        "cooperative_groups",
        "folds, and tells the others",
        {REDUCE: BUTTERFLY.format("team.shfl_down(sum, bits)") + "mean = team.shfl(mean, 0);"},
    ),
    Right("cooperative_groups", "a needless sync", {REDUCE: f"team.sync(); {REDUCE}"}),
    Wrong(
        "half2",
        "one half at a time",
        {PAIR: "for (int k = 2 * i; k < 2 * i + 2; ++k) out[k] = __hfma(__float2half(scale), a[k], b[k]);"},
        says="global loads",
    ),
    Wrong(
        "half2",
        "stores the halves apart",
        {PAIR: PAIR.replace("out_pairs[i]", "half2 two") + "out[2 * i] = two.x; out[2 * i + 1] = two.y;"},
        says="global stores",
    ),
    Wrong("half2", "the odd cell as a pair", {"2 * i + 1 < n": "2 * i < n"}, says="out-of-bounds"),
    Wrong("half2", "forgets the odd cell", {"else if (2 * i < n)": "else if (false)"}, says="no thread wrote"),
    Wrong("half2", "a pair at cell i", {"a_pairs[i]": "*reinterpret_cast<const half2 *>(a + i)"}, says="misaligned"),
    Right("half2", "operators", {PAIR: "out_pairs[i] = __float2half2_rn(scale) * a_pairs[i] + b_pairs[i];"}),
    Right("half2", "two calls", {PAIR: "out_pairs[i] = __hadd2(__hmul2(a_pairs[i], {scale, scale}), b_pairs[i]);"}),
    Right(
        "half2",
        "computes in floats",
        {
            PAIR: """float2 x = __half22float2(a_pairs[i]), y = __half22float2(b_pairs[i]);
            out_pairs[i] = __floats2half2_rn(scale * x.x + y.x, scale * x.y + y.y);"""
        },
    ),
    Right(
        "half2",
        "thread 0 does the odd cell",
        {
            "} else if (2 * i < n) {": "} if (i == 0 && n % 2) {",
            "out[2 * i] = __hfma(__float2half(scale), a[2 * i], b[2 * i]);": (
                "out[n - 1] = __float2half(scale) * a[n - 1] + b[n - 1];"
            ),
        },
    ),
    Wrong(
        "async_copy", "the barrier before the wait", {WAIT: "__syncthreads(); __pipeline_wait_prior(0);"}, says="race"
    ),
    Wrong("async_copy", "spares its only group", {"wait_prior(0)": "wait_prior(1)"}, says="asynchronous copy"),
    Wrong("async_copy", "a size in cells", {", 16)": ", 4)"}, says="uninitialized"),
    Wrong(
        "async_copy",
        "plain loads",
        {COPY: "if (4 * t < count) ((float4 *)tile)[t] = ((const float4 *)(a + start))[t];"},
        says="plain loads",
    ),
    Wrong(
        "async_copy",
        "a float at a time",
        {COPY: "for (int k = t; k < count; k += THREADS) __pipeline_memcpy_async(&tile[k], &a[start + k], 4);"},
        says="asynchronous copies",
    ),
    Wrong("async_copy", "reverses a whole tile", {"count - 1 - k": "TILE - 1 - k"}, says="uninitialized"),
    Right(
        "async_copy",
        "turns its own four cells round, and stores them at once",
        {
            WAIT: "__pipeline_wait_prior(0);",
            REVERSE: """if (4 * t >= count) return;
            float4 own = ((float4 *)tile)[t];
            *(float4 *)&out[start + count - 4 - 4 * t] = {own.w, own.z, own.y, own.x};""",
        },
    ),
    Right("async_copy", "walks `tile` forwards", {"k] = tile[count - 1 - k]": "count - 1 - k] = tile[k]"}),
    Wrong(
        "async_copy",
        "stores its own four cells one by one",
        {
            WAIT: "__pipeline_wait_prior(0);",
            REVERSE: "for (int k = 4 * t; k < min(count, 4 * t + 4); ++k) out[start + count - 1 - k] = tile[k];",
        },
        says="sectors",
    ),
    Right("async_copy", "the block is one warp", {"__syncthreads()": "__syncwarp()"}),
    Right(
        "async_copy",
        "the block copies as a group",
        {
            **including("cooperative_groups.h", "cooperative_groups/memcpy_async.h", "cuda/barrier"),
            COPY: """auto block = cooperative_groups::this_thread_block();
            cooperative_groups::memcpy_async(block, tile, a + start, cuda::aligned_size_t<16>(4 * count));""",
            WAIT: "cooperative_groups::wait(block);",
        },
    ),
    Wrong("double_buffering", "waits for the new copy too", lap(NEXT, MEET, USE, "__syncthreads();"), says="no copy"),
    Wrong("double_buffering", "starts the copy afterwards", lap(MEET, USE, NEXT), says="no copy under way"),
    Wrong("double_buffering", "fills a buffer that is being read", lap(NEXT, MEET.replace("0", "1"), USE), says="race"),
    Wrong(
        "double_buffering",
        "no empty group at the end",
        lap(NEXT.replace(");\n", "),\n"), MEET.replace("0", "1"), USE, "__syncthreads();"),
        says="asynchronous copy",
    ),
    Wrong(
        "double_buffering",
        "a buffer for every tile",
        {"buffers[2]": "buffers[6]", "(k + 1) % 2": "k + 1", "k % 2": "k"},
        says="bytes of shared memory",
    ),
    Wrong(
        "double_buffering",
        "reads the points in place",
        {USE: "total += distances(points + k * TILE, from);"},
        says="plain loads",
    ),
    Right("double_buffering", "spares the newest group", lap(NEXT, MEET.replace("0", "1"), USE, "__syncthreads();")),
    Right(
        "double_buffering", "waits at the end of a lap", {**lap(NEXT, USE, MEET), "for (int k": f"{MEET} for (int k"}
    ),
    Right(
        "double_buffering",
        "refills a buffer as soon as it is free",
        {
            "for (int k": "if (tiles > 1) start_copy(buffers[1], points, 1); __pipeline_commit(); for (int k",
            **lap(MEET.replace("0", "1"), USE, "__syncthreads();", NEXT.replace("k + 1", "k + 2")),
        },
    ),
    Right(
        "double_buffering",
        "a block's pipeline",
        {
            **including("cooperative_groups.h", "cuda/pipeline"),
            "start_copy(buffers[0], points, 0);\n    __pipeline_commit();": """
            __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
            auto block = cooperative_groups::this_thread_block();
            auto pipe = cuda::make_pipeline(block, &state);
            auto fetch = [&](int k) {
                pipe.producer_acquire();
                cuda::memcpy_async(block, buffers[k % 2], points + k * TILE, sizeof buffers[0], pipe);
                pipe.producer_commit();
            };
            fetch(0);""",
            **lap("if (k + 1 < tiles) fetch(k + 1);", "pipe.consumer_wait();", USE, "pipe.consumer_release();"),
        },
    ),
    Wrong("wmma", "w is not transposed", {"wmma::col_major": "wmma::row_major"}, says="differ"),
    Wrong(
        "wmma",
        "the tile's width as the stride",
        {"depth + k], depth);\n        wmma::load": "depth + k], 16);\nwmma::load"},
        says="differ",
    ),
    Wrong("wmma", "the depth as the stride of out", {"sums, columns,": "sums, depth,"}, says="out-of-bounds"),
    Wrong("wmma", "no start for the sums", {"wmma::fill_fragment(sums, 0.0f);": ""}, says="uninitialized"),
    Wrong("wmma", "clips at every step", {MMA_SYNC: MMA_SYNC + CLIP}, says="differ"),
    Wrong("wmma", "does not clip", {CLIP: ""}, says="differ"),
    Wrong("wmma", "one lane stores", {STORE: f"if (threadIdx.x % 32 == 0) {STORE}"}, says="warp-sync"),
    Wrong(
        "wmma",
        "ordinary arithmetic",
        {
            "if (left >= columns) return;": """if (left >= columns) return;
            for (int cell = threadIdx.x % 32; cell < 256; cell += 32) {
                int r = top + cell / 16, c = left + cell % 16;
                float sum = 0;
                for (int k = 0; k < depth; ++k) sum += float(a[r * depth + k]) * float(w[c * depth + k]);
                out[r * columns + c] = fmaxf(sum, 0.0f);
            }
            return;"""
        },
        says="tensor operations",
    ),
    Right("wmma", "from the last step", {"int k = 0; k < depth; k += 16": "int k = depth - 16; k >= 0; k -= 16"}),
    Right("wmma", "clips by a test", {CLIP: "for (float &sum : sums.x) if (sum < 0) sum = 0;"}),
    Wrong(
        "mma_layouts",
        "A along the row first",
        {"pair_at(lower + k), pair_at(upper + k + 8)": "pair_at(upper + k + 8), pair_at(lower + k)"},
        says="differ",
    ),
    Wrong("mma_layouts", "B by the sums' column", {"w[(left + g) * depth": "w[(left + p) * depth"}, says="differ"),
    Wrong("mma_layouts", "the bias by rows", {"{even, odd, even, odd}": "{even, even, odd, odd}"}, says="differ"),
    Wrong("mma_layouts", "the first tile's bias", {"bias[left + p], odd": "bias[p], odd"}, says="differ"),
    Wrong("mma_layouts", "pairs one cell apart", {"2 * (threadIdx.x % 4)": "threadIdx.x % 4"}, says="misaligned"),
    Right(
        "mma_layouts",
        "adds the bias last",
        {
            "float even = bias[left + p], odd = bias[left + p + 1];": "",
            "{even, odd, even, odd}": "{}",
            "*reinterpret_cast<float2 *>(&out[(top + g) * columns + left + p]) = {D[0], D[1]};": "",
            "*reinterpret_cast<float2 *>(&out[(top + g + 8) * columns + left + p]) = {D[2], D[3]};": """
            for (int i = 0; i < 4; ++i)
                out[(top + g + i / 2 * 8) * columns + left + p + i % 2] = D[i] + bias[left + p + i % 2];""",
        },
    ),
    Wrong("swizzling", "by the row itself", {"row / 2 % CHUNKS": "row % CHUNKS"}, says="bank conflicts"),
    Wrong("swizzling", "as for 8 chunks", {"row / 2 % CHUNKS": "row % 8"}, says="out-of-bounds"),
    Wrong("swizzling", "cures the loads and spoils the stores", {SWIZZLE: "chunk * ROWS + row"}, says="bank conflicts"),
    Wrong(
        "swizzling",
        "padding",
        {SWIZZLE: "row * CHUNKS + row / 2 + chunk", "tile[ROWS * CHUNKS]": "tile[ROWS * CHUNKS + ROWS / 2]"},
        says="bytes of shared memory",
    ),
    Right("swizzling", "a rotation", {SWIZZLE: "row * CHUNKS + (chunk + row / 2) % CHUNKS"}),
    Right("swizzling", "two rows as one of 8 chunks", {SWIZZLE: "(row * CHUNKS + chunk) ^ (row / 2)"}),
    Wrong("clusters", "the block's barrier", {PUBLISH: PUBLISH.replace("cluster.sync", "__syncthreads")}, says="race"),
    Wrong("clusters", "ends with the block's barrier", {LAST_SYNC: "value / peak; __syncthreads();"}, says="race"),
    Wrong("clusters", "its own block's peak", {GATHER: ""}, says="differ"),
    Wrong("clusters", "leaves out the last rank", {"rank < BLOCKS": "rank < BLOCKS - 1"}, says="differ"),
    Wrong("clusters", "the largest value", {"fabsf(value)": "value"}, says="differ"),
    Wrong("clusters", "pads with 1", {": 0.0f": ": 1.0f"}, says="differ"),
    Wrong(
        "clusters",
        "threads with no cell leave",
        {"__shared__ float block_peak;": "__shared__ float block_peak; if (column >= columns) return;"},
        says="uninitialized",
    ),
    Wrong(
        "clusters",
        "every block reads the whole row",
        {
            "float peak = block_max(fabsf(value));": """float peak = 0;
            for (int k = threadIdx.x; k < columns; k += THREADS) peak = fmaxf(peak, fabsf(a[row * columns + k]));
            peak = block_max(peak);""",
            GATHER: "",
        },
        says="global loads",
    ),
    Right(
        "clusters",
        "sends its peak to the others",
        {
            "float block_peak;": "float peaks[BLOCKS]; cluster.sync();",
            "if (threadIdx.x == 0) block_peak = peak;": (
                "if (threadIdx.x < BLOCKS) cluster.map_shared_rank(peaks, threadIdx.x)[cluster.block_rank()] = peak;"
            ),
            GATHER: "for (float each : peaks) peak = fmaxf(peak, each);",
            LAST_SYNC: "value / peak;",
        },
    ),
    Right(
        "clusters",
        "stores between arriving and waiting",
        {f"{SCALE}\n    cluster.sync();": f"cluster.barrier_arrive(); {SCALE} cluster.barrier_wait();"},
    ),
    Right(
        "clusters",
        "an atomic on rank 0's peak",
        {
            "float block_peak;": "int bits; if (threadIdx.x == 0) bits = 0; cluster.sync();",
            "block_peak = peak;": "atomicMax(cluster.map_shared_rank(&bits, 0), __float_as_int(peak));",
            GATHER: "peak = __int_as_float(*cluster.map_shared_rank(&bits, 0));",
        },
    ),
]
