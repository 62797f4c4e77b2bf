// Each kernel runs as 4 by 2 blocks of 128 threads, reads from 4,096 numbers, and leaves one for each thread.
// Without any one line that is marked as needed, it has a fault.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cuda/barrier>
#include <cuda/pipeline>
#include <cuda_awbarrier_primitives.h>
#include <cuda_pipeline.h>
namespace cg = cooperative_groups;

#define KERNEL extern "C" __global__ void
#define BLOCK (blockIdx.y * 4 + blockIdx.x)
#define RESULT out[BLOCK * 128 + threadIdx.x]
using block_barrier = cuda::barrier<cuda::thread_scope_block>;
__device__ unsigned in_shared(const void *pointer) { return __cvta_generic_to_shared(pointer); }

KERNEL group_copy(const int *in, int *out) {
  __shared__ int tile[2][200];
  __shared__ char odd[7];
  auto block = cg::this_thread_block();
  cg::memcpy_async(block, odd, (const char *)in + 3, 7);
  cg::memcpy_async(block, tile[0], in + BLOCK * 400, sizeof tile[0]);
  cg::memcpy_async(block, tile[1], 200, in + BLOCK * 400 + 200, 150);
  cg::wait_prior<1>(block);  // needed
  int first = tile[0][199 - threadIdx.x] + odd[threadIdx.x % 7];
  cg::wait(block);  // needed
  RESULT = first ^ tile[1][149 - threadIdx.x];
}

KERNEL barrier_copy(const int *in, int *out) {
  __shared__ __align__(16) int tile[128];
  __shared__ block_barrier barrier;
  auto block = cg::this_thread_block();
  if (threadIdx.x == 0) init(&barrier, block.size());
  block.sync();  // needed
  int sum = 0;
  for (int i = 0; i < 3; i++) {
    cuda::memcpy_async(block, tile, in + 128 * (BLOCK + i), cuda::aligned_size_t<16>(sizeof tile), barrier);
    barrier.arrive_and_wait();  // needed
    sum ^= tile[127 - threadIdx.x];
    auto token = barrier.arrive();
    sum ^= i;
    barrier.wait(std::move(token));  // needed
  }
  RESULT = sum;
}

KERNEL dropping(const int *in, int *out) {
  __shared__ int tile[128];
  __shared__ block_barrier barrier;
  int t = threadIdx.x;
  if (t == 0) init(&barrier, 128);
  __syncthreads();
  RESULT = tile[t] = in[t];
  for (int half = 64; half; half /= 2) {
    if (t >= half) {
      barrier.arrive_and_drop();  // needed
      return;
    }
    barrier.arrive_and_wait();  // needed
    RESULT = tile[t] ^= tile[t + half];
  }
}

KERNEL own_pipeline(const int *in, int *out) {
  __shared__ int tile[3][128];
  auto pipe = cuda::make_pipeline();
  int t = threadIdx.x, sum = 0;
  for (int used = 0, asked = 0; used < 5; used++) {
    for (; asked < 5 && asked < used + 3; asked++) {
      pipe.producer_acquire();
      cuda::memcpy_async(&tile[asked % 3][t], in + asked * 128 + t, sizeof(int), pipe);
      pipe.producer_commit();  // needed
    }
    pipe.consumer_wait();  // needed
    sum ^= tile[used % 3][t];
    pipe.consumer_release();
  }
  RESULT = sum;
}

KERNEL roles(const int *in, int *out) {
  __shared__ int tile[2][32];
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  int t = threadIdx.x, sum = 0;
  auto role = t < 32 ? cuda::pipeline_role::producer : cuda::pipeline_role::consumer;
  auto pipe = cuda::make_pipeline(cg::this_thread_block(), &state, role);
  for (int i = 0; i < 5; i++) {
    if (t < 32) {
      pipe.producer_acquire();  // needed
      cuda::memcpy_async(&tile[i % 2][t], in + i * 32 + t, sizeof(int), pipe);
      pipe.producer_commit();  // needed
    } else {
      pipe.consumer_wait();  // needed
      sum ^= tile[i % 2][(t + i) % 32];
      pipe.consumer_release();  // needed
    }
  }
  RESULT = sum;
}

KERNEL zero_fill(const int *in, int *out) {
  __shared__ int4 tile[3][128];
  int t = threadIdx.x;
  __pipeline_memcpy_async(&tile[0][t], in + 4 * t, 16, 6);
  asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], 16, %2;" ::"r"(in_shared(&tile[1][t])), "l"(in + 4 * t), "r"(t % 17));
  tile[2][t] = make_int4(1, 2, 3, 4);
  asm volatile("{ .reg .pred p; setp.ne.b32 p, %2, 0; @p cp.async.ca.shared.global [%0 + 8], [%1 + 16], %3; }"
               ::"r"(in_shared(&tile[2][t])), "l"(in + 4 * t), "r"(t % 2), "n"(8));
  asm volatile("cp.async.wait_all;" ::: "memory");  // needed
  int sum = 0;
  for (int i = 0; i < 3; i++) sum ^= tile[i][t].x ^ tile[i][t].y ^ tile[i][t].z ^ tile[i][t].w;
  RESULT = sum;
}

KERNEL named(const int *in, int *out) {
  __shared__ int tile[2][32];
  int t = threadIdx.x, pair = t / 64, sum = 0;
  for (int i = 0; i < 3; i++) {
    if (t / 32 % 2) {
      if (i) asm volatile("bar.sync %0, 64;" ::"r"(3 + pair) : "memory");  // needed
      tile[pair][t % 32] = in[i * 128 + t];
      asm volatile("bar.arrive %0, 64;" ::"r"(1 + pair) : "memory");  // needed
    } else {
      asm volatile("barrier.sync %0, 64;" ::"r"(1 + pair) : "memory");  // needed
      sum ^= tile[pair][31 - t % 32];
      if (i < 2) asm volatile("bar.arrive %0, 64;" ::"r"(3 + pair) : "memory");  // needed
    }
  }
  RESULT = sum;
}

__device__ void wait_in_ptx(uint64_t *barrier, int parity) {
  asm volatile("{\n.reg .pred done;\nAGAIN:\nmbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1;\n"
               "@done bra.uni DONE;\nbra.uni AGAIN;\nDONE:\n}" ::"r"(in_shared(barrier)), "r"(parity) : "memory");
}

KERNEL barrier_objects(const int *in, int *out) {
  __shared__ int tile[128];
  __shared__ uint64_t filled, used;
  int t = threadIdx.x, sum = 0;
  if (t == 0) {
    asm volatile("mbarrier.init.shared.b64 [%0], 128;" ::"r"(in_shared(&filled)) : "memory");  // needed
    __mbarrier_init(&used, 128);
  }
  __syncthreads();  // needed
  for (int i = 0; i < 3; i++) {
    __pipeline_memcpy_async(tile + t, in + i * 128 + t, 4);
    asm volatile("cp.async.mbarrier.arrive.noinc.shared.b64 [%0];" ::"r"(in_shared(&filled)) : "memory");  // needed
    wait_in_ptx(&filled, i & 1);  // needed
    sum ^= tile[127 - t];
    auto token = __mbarrier_arrive(&used);
    while (!__mbarrier_test_wait(&used, token)) {}  // needed
  }
  RESULT = sum;
}

KERNEL __cluster_dims__(2, 2, 1) histogram(const int *in, int *out) {
  __shared__ int bins[128];
  auto cluster = cg::this_cluster();
  bins[threadIdx.x] = cluster.thread_rank() + 1000 * cg::this_grid().cluster_rank();
  cluster.sync();  // needed
  unsigned bin = in[BLOCK * 128 + threadIdx.x] & 511;
  int *theirs = cluster.map_shared_rank(bins, bin / 128);
  atomicAdd(theirs + bin % 128, 1 + cluster.query_shared_rank(theirs) + 8 * cluster.block_index().y);
  auto token = cluster.barrier_arrive();
  cluster.barrier_wait(std::move(token));  // needed
  RESULT = bins[threadIdx.x];
}

KERNEL __cluster_dims__(4, 1, 1) ring(const int *in, int *out) {
  __shared__ int tile[128];
  __shared__ uint64_t filled;
  unsigned t = threadIdx.x, rank, cell, barrier;
  if (t == 0) __mbarrier_init(&filled, 128);
  asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");  // needed
  asm("mov.u32 %0, %%cluster_ctarank;" : "=r"(rank));
  asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(cell) : "r"(in_shared(tile + t)), "r"((rank + 1) % 4));
  asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(barrier) : "r"(in_shared(&filled)), "r"((rank + 1) % 4));
  asm volatile("st.shared::cluster.u32 [%0], %1;" ::"r"(cell), "r"(in[BLOCK * 128 + t]) : "memory");
  asm volatile("mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%0];" ::"r"(barrier) : "memory");  // needed
  wait_in_ptx(&filled, 0);  // needed
  asm volatile("fence.acq_rel.cluster;" ::: "memory");
  RESULT = tile[127 - t];
}

KERNEL __cluster_dims__(2, 1, 1) gather(const int *in, int *out) {
  __shared__ int tile[128];
  auto cluster = cg::this_cluster();
  tile[threadIdx.x] = in[BLOCK * 128 + threadIdx.x];
  cluster.sync();  // needed
  RESULT = *cluster.map_shared_rank(&tile[127 - threadIdx.x], 0);
  cluster.sync();  // needed
}

// One thread signals for its whole cluster, and one waits for the signal for its own.
__device__ int passed[256], raised;
KERNEL __cluster_dims__(2, 1, 1) cluster_signals(const int *in, int *out) {
  auto cluster = cg::this_cluster();
  int t = cluster.thread_rank(), seen = 0;
  if (cg::this_grid().cluster_rank() == 0) {
    passed[t] = in[t];
    cluster.sync();  // needed
    if (t == 0) asm volatile("st.release.gpu.global.u32 [%0], 1;" ::"l"(&raised) : "memory");
  } else {
    while (t == 0 && !seen) asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(seen) : "l"(&raised) : "memory");
    cluster.sync();  // needed
  }
  RESULT = passed[255 - t];
}

KERNEL accesses(const int *in, int *out) {
  __shared__ __align__(16) int tile[128][4];
  __shared__ int total;
  int t = threadIdx.x, a, b, c, d, small = 7;
  unsigned address;
  if (t == 0) total = 0;
  asm("{ .reg .u64 wide; cvta.to.shared.u64 wide, %1; cvt.u32.u64 %0, wide; }" : "=r"(address) : "l"(tile[t]));
  asm volatile("ld.global.nc.L1::no_allocate.v4.u32 {%0, %1, %2, %3}, [%4 + 16];" : "=r"(a), "=r"(b), "=r"(c), "=r"(d) : "l"(in + 4 * t));
  asm volatile("st.shared.v4.b32 [%0], {%4, %3, %2, %1};" ::"r"(address), "r"(a), "r"(b), "r"(c), "r"(d) : "memory");
  asm volatile("bar.sync 0;" ::: "memory");  // needed
  asm volatile("{ .reg .pred p; setp.eq.s32 p, %2, 0; @!p ld.shared.s8 %0, [%1 + -15]; }" : "+r"(small) : "r"(address), "r"(t) : "memory");
  asm volatile("red.shared.add.s32 [%0], %1;" ::"r"(in_shared(&total)), "r"(small) : "memory");
  asm volatile("bar.sync 5;" ::: "memory");  // needed
  asm volatile("st.global.cs.s32 [%0], %1;" ::"l"(&RESULT), "r"(total + small) : "memory");
  asm volatile("atom.relaxed.gpu.global.max.s32 %0, [%1], %2;" : "=r"(a) : "l"(&RESULT), "r"(b) : "memory");
  RESULT ^= a / 2;
}

KERNEL completion(const int *in, int *out) {
  __shared__ int tile[128], total;
  auto add_up = [&] {
    total = 0;
    for (int value : tile) total ^= value;
  };
  using summing = cuda::barrier<cuda::thread_scope_block, decltype(add_up)>;
  __shared__ __align__(16) char room[sizeof(summing)];
  summing *barrier = (summing *)room;
  if (threadIdx.x == 0) new (barrier) summing(128, add_up);
  __syncthreads();  // needed
  RESULT = 0;
  for (int i = 0; i < 3; i++) {
    tile[threadIdx.x] = in[128 * (i + BLOCK) + threadIdx.x];
    barrier->arrive_and_wait();  // needed
    RESULT ^= total;
  }
}

__device__ cuda::barrier<cuda::thread_scope_device> for_two;
KERNEL __cluster_dims__(2, 1, 1) between_blocks(const int *in, int *out) {
  if (BLOCK >= 2) return;
  if (BLOCK + threadIdx.x == 0) init(&for_two, 256);
  cg::this_cluster().sync();  // needed
  passed[BLOCK * 128 + threadIdx.x] = in[BLOCK * 128 + threadIdx.x];
  for_two.arrive_and_wait();  // needed
  RESULT = passed[255 - BLOCK * 128 - threadIdx.x];
}
