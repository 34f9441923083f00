#include "compute/cpu_level.h"

const char *const cpu_level_names[CPU_LEVEL_COUNT] = {"baseline", "avx2", "avx512"};

CpuLevel cpu_detect_level(void) {
#ifdef __x86_64__
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return CPU_BASELINE;
  bool has_avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
                    __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
  return has_avx512 ? CPU_AVX512 : CPU_AVX2;
#else
  return CPU_BASELINE;
#endif
}
