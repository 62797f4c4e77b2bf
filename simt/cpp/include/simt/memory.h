// Loads and stores with cache hints, which change only their speed, and questions about a pointer's space.
#pragma once

#define __SIMT_HINTED_LOAD(name) template <class _T> __SIMT_DEVICE _T name(const _T *address) { return *address; }
#define __SIMT_HINTED_STORE(name)                                                                                      \
  template <class _T> __SIMT_DEVICE void name(_T *address, __simt::exactly<_T> value) { *address = value; }
__SIMT_HINTED_LOAD(__ldg)
__SIMT_HINTED_LOAD(__ldca)
__SIMT_HINTED_LOAD(__ldcg)
__SIMT_HINTED_LOAD(__ldcs)
__SIMT_HINTED_LOAD(__ldcv)
__SIMT_HINTED_LOAD(__ldlu)
__SIMT_HINTED_STORE(__stcg)
__SIMT_HINTED_STORE(__stcs)
__SIMT_HINTED_STORE(__stwb)
__SIMT_HINTED_STORE(__stwt)

__device__ unsigned __isGlobal(const void *address) __SIMT_CALLS(__simt_is_global);
__device__ unsigned __isShared(const void *address) __SIMT_CALLS(__simt_is_shared);
__device__ unsigned __isConstant(const void *address) __SIMT_CALLS(__simt_is_constant);
__device__ unsigned __isLocal(const void *address) __SIMT_CALLS(__simt_is_local);
