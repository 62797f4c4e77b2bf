// C's interface to barriers in shared memory.
#pragma once
#include <simt/copies.h>

typedef uint64_t __mbarrier_t, __mbarrier_token_t;

__SIMT_BOTH uint32_t __mbarrier_maximum_count() { return (1 << 20) - 1; }
__SIMT_DEVICE void __mbarrier_init(__mbarrier_t *barrier, uint32_t expected) { __simt_barrier_start(barrier, expected); }
__SIMT_DEVICE void __mbarrier_inval(__mbarrier_t *barrier) { __simt_barrier_end(barrier); }
__SIMT_DEVICE __mbarrier_token_t __mbarrier_arrive(__mbarrier_t *barrier) { return __simt_barrier_arrive(barrier, 1); }
__SIMT_DEVICE __mbarrier_token_t __mbarrier_arrive_and_drop(__mbarrier_t *barrier) {
  return __simt_barrier_drop(barrier, 1);
}
__SIMT_DEVICE bool __mbarrier_test_wait(__mbarrier_t *barrier, __mbarrier_token_t token) {
  return __simt_barrier_test(barrier, token);
}
__SIMT_DEVICE bool __mbarrier_test_wait_parity(__mbarrier_t *barrier, bool parity) {
  return __simt_barrier_test(barrier, parity);
}
__SIMT_DEVICE bool __mbarrier_try_wait(__mbarrier_t *barrier, __mbarrier_token_t token, uint32_t) {
  return __simt_barrier_test(barrier, token);
}
__SIMT_DEVICE bool __mbarrier_try_wait_parity(__mbarrier_t *barrier, bool parity, uint32_t) {
  return __simt_barrier_test(barrier, parity);
}
