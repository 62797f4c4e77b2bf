// Threads that work together. Each kernel runs as 2 blocks of 128, and each thread may fill a row of 16 results.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda/atomic>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
namespace cg = cooperative_groups;

#define KERNEL(name) extern "C" __global__ void name(double *out, unsigned long long *cells, const int *in)
#define BEGIN                                          \
  const int t = blockIdx.x * blockDim.x + threadIdx.x; \
  const unsigned all = 0xffffffff, lane = t % 32;      \
  const int v = in[t];                                 \
  const float x = v / 7.f;                             \
  double *o = out + 16 * t

struct Mixed { short a; double b; };
struct Ordered { __device__ unsigned operator()(unsigned a, unsigned b) const { return a * 3 + b; } };
__device__ int through_any_group(cg::thread_group group, int *scratch, int value) {
  int *own = scratch + threadIdx.x - group.thread_rank();
  own[group.thread_rank()] = value;
  group.sync();
  value = own[group.size() - 1 - group.thread_rank()];
  group.sync();
  return value;
}

KERNEL(shuffle_widths) {
  BEGIN;
  for (int width = 2; width <= 32; width *= 4) {
    *o++ = __shfl_sync(all, t, v, width); *o++ = __shfl_up_sync(all, x, v & 63, width);
    *o++ = __shfl_down_sync(all, 1ll << lane, v & 7, width); *o++ = __shfl_xor_sync(all, t + 0.5, v & 31, width);
  }
  *o++ = __shfl_sync(all, t, -1, 16); *o++ = __shfl_down_sync(all, t, 33); *o++ = __shfl_sync(all, t, 5, 1);
  *o++ = __high2float(__shfl_xor_sync(all, __floats2half2_rn(x, t), 5, 8));
}
KERNEL(votes_and_reductions) {
  BEGIN;
  unsigned odd = __ballot_sync(all, v & 1), mine = v & 1 ? odd : ~odd;
  int same;
  *o++ = odd; *o++ = __any_sync(mine, v > 900); *o++ = __all_sync(mine, v > -900); *o++ = __uni_sync(mine, v & 1);
  *o++ = __match_any_sync(all, v % 3); *o++ = __match_all_sync(mine, v & 1, &same); *o++ = same;
  *o++ = __reduce_add_sync(mine, v); *o++ = __reduce_min_sync(mine, v); *o++ = __reduce_max_sync(all, unsigned(v));
  *o++ = __reduce_and_sync(mine, v | 0x3f0u); *o++ = __reduce_or_sync(all, 1u << (v & 31)); *o++ = __reduce_xor_sync(mine, v + 0u);
  *o++ = __syncthreads_count(v > 0); *o++ = __syncthreads_or(v > 990); *o++ = __syncthreads_and(v);
}
KERNEL(tiles) {
  BEGIN;
  auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  cg::thread_block_tile<8> eight = cg::tiled_partition<8>(warp);
  int same;
  *o++ = eight.thread_rank() + 100 * eight.meta_group_rank() + 10000 * eight.meta_group_size();
  *o++ = warp.meta_group_rank() + 100 * warp.meta_group_size(); *o++ = eight.ballot(v > 0); *o++ = eight.match_any(v % 3);
  *o++ = eight.match_all(t / 12, same); *o++ = eight.all(v > -800) + 2 * eight.any(v > 800);
  *o++ = eight.shfl(Mixed{short(v), x}, 11).b; *o++ = eight.shfl_up(x, 3); *o++ = eight.shfl_down(char(v), 2);
  *o++ = eight.shfl_xor(v, 5); *o++ = cg::this_thread().size(); *o++ = cg::this_grid().thread_rank();
}
KERNEL(tile_folds) {
  BEGIN;
  auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  auto four = cg::tiled_partition<4>(warp);
  *o++ = cg::reduce(warp, x, cg::plus<float>()); *o++ = cg::reduce(four, x, cg::less<float>());
  *o++ = cg::reduce(warp, v, cg::greater<int>()); *o++ = cg::reduce(four, v, cg::bit_xor<int>());
  *o++ = cg::reduce(warp, v + 0u, Ordered()); *o++ = cg::inclusive_scan(warp, x); *o++ = cg::exclusive_scan(warp, x);
  *o++ = cg::inclusive_scan(four, v + 0u, Ordered()); *o++ = cg::exclusive_scan(four, v, cg::greater<int>());
}
KERNEL(uneven_groups) {
  BEGIN;
  auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  auto third = cg::labeled_partition(warp, (v + 1000) % 3), half = cg::binary_partition(warp, v > 0);
  auto pairs = cg::tiled_partition(half, 4);
  *o++ = third.size() + 100 * third.thread_rank(); *o++ = third.meta_group_size() + 100 * third.meta_group_rank();
  *o++ = half.meta_group_size() + 100 * half.meta_group_rank(); *o++ = third.ballot(v > 0); *o++ = half.match_any(v % 3);
  *o++ = third.shfl(x, 1); *o++ = third.shfl_up(t, 2); *o++ = third.shfl_down(t, 3);
  *o++ = cg::reduce(half, x, cg::plus<float>()); *o++ = cg::reduce(third, v + 0u, Ordered());
  *o++ = cg::inclusive_scan(half, x); *o++ = cg::exclusive_scan(third, v);
  *o++ = pairs.size() + 100 * pairs.thread_rank(); *o++ = pairs.meta_group_size() + 100 * pairs.meta_group_rank();
  *o++ = cg::invoke_one_broadcast(third, [] { return 7; });
}
KERNEL(wide_tiles) {
  BEGIN;
  auto block = cg::this_thread_block();
  auto wide = cg::tiled_partition<64>(block);
  auto whole = cg::tiled_partition<128>(block);
  *o++ = wide.thread_rank() + 100 * wide.meta_group_rank(); *o++ = wide.shfl(v, 40); *o++ = wide.any(v > 980) != 0;
  *o++ = wide.all(v < 980) != 0; *o++ = cg::reduce(wide, v, cg::plus<int>()); *o++ = cg::reduce(whole, x, cg::plus<float>());
  *o++ = cg::inclusive_scan(whole, v); *o++ = cg::exclusive_scan(whole, v); *o++ = cg::inclusive_scan(whole, x);
  *o++ = cg::reduce(whole, v + 0u, Ordered()); *o++ = cg::inclusive_scan(whole, v + 0u, Ordered());
}
KERNEL(any_group) {
  BEGIN;
  __shared__ int scratch[128];
  auto block = cg::this_thread_block();
  *o++ = through_any_group(block, scratch, v); *o++ = through_any_group(cg::tiled_partition<16>(block), scratch, v);
  *o++ = through_any_group(cg::tiled_partition(block, 4), scratch, v);
}
KERNEL(contended_atomics) {
  BEGIN;
  atomicAdd((int *)cells, v); atomicSub((unsigned *)(cells + 1), v); atomicMin((long long *)cells + 2, v * 1ll << 20);
  atomicMax(cells + 3, v * 1ull); atomicInc((unsigned *)(cells + 4), 99); atomicDec((unsigned *)(cells + 5), 37);
  atomicXor_system(cells + 6, v * 1ull); atomicOr_block((int *)(cells + 7) + blockIdx.x, 1 << (v & 15));
  atomicAdd((double *)cells + 8, v); atomicAdd((float2 *)cells + 9, make_float2(v, t));
  atomicAdd((half2 *)(cells + 10), __floats2half2_rn(v % 4, 9)); atomicAdd((__nv_bfloat16 *)(cells + 11), 3.f);
  cuda::atomic_ref<float, cuda::thread_scope_device> most(*(float *)(cells + 12));
  most.fetch_max(x, cuda::memory_order_relaxed);
  cuda::atomic_ref<int> product(*(int *)(cells + 13));
  for (int old = product.load(); !product.compare_exchange_weak(old, (old + 1) * 3 % 1009);) {}
  cg::reduce_update_async(cg::tiled_partition<32>(cg::this_thread_block()),
                          cuda::atomic_ref<int, cuda::thread_scope_device>(*(int *)(cells + 14)), v, cg::less<int>());
}
KERNEL(own_atomics) {
  BEGIN;
  __shared__ struct { int whole; float real; unsigned short narrow; __half small; int *place; } own[128];
  auto &cell = own[threadIdx.x];
  cell = {v, x, 7, x, &cell.whole};
  cuda::atomic_ref<int, cuda::thread_scope_block> whole(cell.whole);
  cuda::atomic_ref<int *, cuda::thread_scope_block> place(cell.place);
  int expected = t % 2 ? 5 : 0;
  *o++ = whole++; *o++ = whole -= 3; *o++ = whole.fetch_and(0xff); *o++ = whole.fetch_min(100); *o++ = whole.exchange(5);
  *o++ = whole.compare_exchange_strong(expected, 9); *o++ = expected; *o++ = whole;
  *o++ = atomicExch(&cell.real, 1e-40f); *o++ = (atomicAdd(&cell.real, 1e-41f), cell.real);
  *o++ = atomicCAS(&cell.narrow, (unsigned short)(v & 7), (unsigned short)9) + 10 * (t > 0); *o++ = cell.narrow;
  *o++ = float(atomicAdd(&cell.small, __float2half(0.3f))); *o++ = float(cell.small); *o++ = ++place - &cell.whole;
}
KERNEL(fused_products) {
  BEGIN;
  float y = in[t ^ 1] / 9.f, z = in[t ^ 2] / 11.f;
  half a = x, b = y, c = z;
  __nv_bfloat16 p = x, q = y, r = z;
  *o++ = x * y + z; *o++ = __fmul_rn(x, z) + y; *o++ = float(a * b + c); *o++ = float(__hmul_rn(a, c) + b);
  *o++ = float(p * q + r); *o++ = float(q - p * r); *o++ = float(__hadd_rn(q * r, p));
  *o++ = __low2float(make_half2(b, a) * make_half2(c, c) - make_half2(a, b));
}
KERNEL(spaces) {
  BEGIN;
  __shared__ int near[1];
  int own[2] = {v, t};
  const int *any = t % 3 == 0 ? near : t % 3 == 1 ? own + (v & 1) : in;
  *o++ = __isShared(any); *o++ = __isLocal(any); *o++ = __isGlobal(any); *o++ = __isConstant(any);
  *o++ = __ldg(in + t); *o++ = __ldcg((const int2 *)in + t / 2).y; __stcs(o++, 1.5);
  long long start = clock64();
  while (clock64() - start < 20000) {}
  *o++ = clock64() > start;
}
KERNEL(everyday_sums_of_products) {
  BEGIN;
  __shared__ float a[8][16], b[128];
  a[threadIdx.x / 16][t % 16] = x; b[threadIdx.x] = in[t ^ 5] / 300.f;
  __syncthreads();
  float dot = 0, counted = 0, horner = 0, y = b[lane];
  for (int k = 0; k < 16; k++) dot += a[t % 8][k] * b[8 * k + lane % 8];
  for (int k = 0; k < (v & 15); k++) counted += b[k] * b[k + lane];
  for (int k = 0; k < 5; k++) horner = horner * y + b[k];
  float3 d = make_float3(b[lane + 1] - y, b[lane + 2] - y, b[lane + 3] - y);
  *o++ = dot; *o++ = counted; *o++ = horner; *o++ = d.x * d.x + d.y * d.y + d.z * d.z;
  *o++ = 0.25f * b[lane + 4] + 0.3f * b[lane + 5] + 0.45f * b[lane + 6];
  *o++ = b[lane + 7] * b[lane + 8] - b[lane + 9] * b[lane + 10]; *o++ = (1 - y) * x + y * b[lane + 11];
  float re = 0, im = 0;
  for (int lap = 0; lap < 20 && re * re + im * im < 4; lap++) {
    float next = re * re - im * im + y / 5;
    im = 2 * re * im + x / 170;
    re = next;
  }
  *o++ = re; *o++ = im;
}
KERNEL(small_floats_in_memory) {
  BEGIN;
  __shared__ half2 pairs[128];
  __shared__ half singles[128];
  volatile half *slow = singles;
  pairs[threadIdx.x] = __floats2half2_rn(x, v % 5); slow[threadIdx.x] = half(x);
  __syncthreads();
  half2 sum = __float2half2_rn(0.f);
  for (int k = 0; k < 4; k++) sum += pairs[lane + k] * pairs[k];
  *o++ = __low2float(sum); *o++ = __high2float(sum); *o++ = float(half(__half_raw(slow[lane])));
  *o++ = float(__nv_bfloat16(singles[lane])); *o++ = float(half(__nv_bfloat16(v)));
  *o++ = reinterpret_cast<unsigned &>(sum); *o++ = __half2_raw(-pairs[lane]).y; *o++ = float(sum.x++); *o++ = float(sum.x);
}
