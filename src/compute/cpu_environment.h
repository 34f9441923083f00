// The CPU level and the number of cores that this process may use.
#pragma once

#include "base/error.h"
#include "compute/cpu_level.h"

BEGIN_C_API

// The detected level, or the one that DRUMSYNTH_CPU names. Fails if that is unknown or unsupported.
[[nodiscard]] bool cpu_choose_level(CpuLevel *level, Error *error);

// How many threads can run at once, given the affinity mask and a container's quota.
int cpu_get_core_count(void);

END_C_API
