// The widest float vector of the CPU level that this file is being compiled for.
//
// The build compiles each file in `per_level_sources` once for each level. Such a file names what it exports
// with WITH_LEVEL_SUFFIX(name), and its caller selects among them with a table from
// LIST_LEVEL_VARIANTS(name).
#pragma once

#include "base/common.h"

#if defined(__AVX512F__)
#define LANE_COUNT 16
#define LANE_INDICES_FROM(i)                                                                                \
  (i), (i) + 1, (i) + 2, (i) + 3, (i) + 4, (i) + 5, (i) + 6, (i) + 7, (i) + 8, (i) + 9, (i) + 10, (i) + 11, \
      (i) + 12, (i) + 13, (i) + 14, (i) + 15
#elif defined(__AVX2__)
#define LANE_COUNT 8
#define LANE_INDICES_FROM(i) (i), (i) + 1, (i) + 2, (i) + 3, (i) + 4, (i) + 5, (i) + 6, (i) + 7
#else
#define LANE_COUNT 4
#define LANE_INDICES_FROM(i) (i), (i) + 1, (i) + 2, (i) + 3
#endif

typedef float Vector __attribute__((vector_size(LANE_COUNT * sizeof(float)), may_alias));

// Each lane gets the value of the previous lane (up) or the next lane (down). Zero is shifted in.
SHARED_INLINE Vector vector_shift_lanes_up(Vector v) {
  return __builtin_shufflevector((Vector){}, v, LANE_INDICES_FROM(LANE_COUNT - 1));
}
SHARED_INLINE Vector vector_shift_lanes_down(Vector v) {
  return __builtin_shufflevector(v, (Vector){}, LANE_INDICES_FROM(1));
}

// An optimization barrier: the operation that produced `v` is rounded, and not fused with one that uses it.
SHARED_INLINE Vector vector_prevent_fusion(Vector v) {
#ifdef __x86_64__
  __asm__("" : "+v"(v));
#elif !defined(__wasm__) // WebAssembly has no fused multiply-add
  __asm__("" : "+w"(v));
#endif
  return v;
}

#define JOIN_NAME(name, level) name##_##level
#define EXPAND_AND_JOIN_NAME(name, level) JOIN_NAME(name, level)
#define WITH_LEVEL_SUFFIX(name) EXPAND_AND_JOIN_NAME(name, CPU_LEVEL)

// In the order of CpuLevel.
#ifdef __x86_64__
#define LIST_LEVEL_VARIANTS(name) name##_baseline, name##_avx2, name##_avx512
#else
#define LIST_LEVEL_VARIANTS(name) name##_baseline
#endif
