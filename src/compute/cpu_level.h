// The vector instruction sets that the per-level code is compiled for.
#pragma once

#include "base/common.h"

BEGIN_C_API

typedef enum CpuLevel : int { CPU_BASELINE, CPU_AVX2, CPU_AVX512, CPU_LEVEL_COUNT } CpuLevel;

// The widest vector instruction set that the processor supports.
CpuLevel cpu_detect_level(void);

extern const char *const cpu_level_names[CPU_LEVEL_COUNT];

END_C_API
