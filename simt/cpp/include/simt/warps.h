// Votes, shuffles, matches and reductions among the lanes of a warp.
#pragma once

__device__ void __syncwarp(unsigned mask = 0xffffffff) __SIMT_CALLS(__simt_syncwarp);
__device__ unsigned __activemask() __SIMT_CALLS(__simt_active_mask);
__device__ unsigned __ballot_sync(unsigned mask, int predicate) __SIMT_CALLS(__simt_vote_ballot);
__device__ int __all_sync(unsigned mask, int predicate) __SIMT_CALLS(__simt_vote_all);
__device__ int __any_sync(unsigned mask, int predicate) __SIMT_CALLS(__simt_vote_any);
__device__ int __uni_sync(unsigned mask, int predicate) __SIMT_CALLS(__simt_vote_same);

#define __SIMT_SHUFFLE(name, lane, kind, type, code)                                                                   \
  __device__ type name(unsigned mask, type value, lane, int width = warpSize)                                          \
      __SIMT_CALLS(__simt_shuffle_##kind##_##code);
#define __SIMT_SHUFFLES(type, code)                                                                                    \
  __SIMT_SHUFFLE(__shfl_sync, int source, index, type, code)                                                           \
  __SIMT_SHUFFLE(__shfl_up_sync, unsigned delta, up, type, code)                                                       \
  __SIMT_SHUFFLE(__shfl_down_sync, unsigned delta, down, type, code)                                                   \
  __SIMT_SHUFFLE(__shfl_xor_sync, int lane_mask, xor, type, code)
#define __SIMT_EXCHANGES(type, code)                                                                                   \
  __SIMT_SHUFFLES(type, code)                                                                                          \
  __device__ unsigned __match_any_sync(unsigned mask, type value) __SIMT_CALLS(__simt_match_any_##code);               \
  __device__ unsigned __simt_match_all(unsigned mask, type value) __SIMT_CALLS(__simt_match_all_##code);               \
  __SIMT_DEVICE unsigned __match_all_sync(unsigned mask, type value, int *same) {                                      \
    unsigned lanes = __simt_match_all(mask, value);                                                                    \
    *same = lanes != 0;                                                                                                \
    return lanes;                                                                                                      \
  }

__SIMT_EXCHANGES(int, i32)
__SIMT_EXCHANGES(unsigned, u32)
__SIMT_EXCHANGES(long long, i64)
__SIMT_EXCHANGES(unsigned long long, u64)
__SIMT_EXCHANGES(float, f32)
__SIMT_EXCHANGES(double, f64)
#ifdef __LP64__
__SIMT_EXCHANGES(long, i64)
__SIMT_EXCHANGES(unsigned long, u64)
#else
__SIMT_EXCHANGES(long, i32)
__SIMT_EXCHANGES(unsigned long, u32)
#endif

#define __SIMT_REDUCTION(name, type, code)                                                                             \
  __device__ type __reduce_##name##_sync(unsigned mask, type value) __SIMT_CALLS(__simt_reduce_##name##_##code);
__SIMT_REDUCTION(add, int, i32)
__SIMT_REDUCTION(min, int, i32)
__SIMT_REDUCTION(max, int, i32)
__SIMT_REDUCTION(add, unsigned, u32)
__SIMT_REDUCTION(min, unsigned, u32)
__SIMT_REDUCTION(max, unsigned, u32)
__SIMT_REDUCTION(and, unsigned, u32)
__SIMT_REDUCTION(or, unsigned, u32)
__SIMT_REDUCTION(xor, unsigned, u32)

// These went when lanes stopped running in lockstep.
#define __SIMT_NEEDS_MASK(name)                                                                                        \
  __device__ int name(...)                                                                                             \
      __attribute__((unavailable("GPUs since Volta need " #name "_sync, with a mask of lanes as its first argument")));
__SIMT_NEEDS_MASK(__any)
__SIMT_NEEDS_MASK(__all)
__SIMT_NEEDS_MASK(__ballot)
__SIMT_NEEDS_MASK(__shfl)
__SIMT_NEEDS_MASK(__shfl_up)
__SIMT_NEEDS_MASK(__shfl_down)
__SIMT_NEEDS_MASK(__shfl_xor)
