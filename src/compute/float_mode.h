// The calling thread's floating-point mode.
#pragma once

#include "base/common.h"

BEGIN_C_API

// Makes this thread flush denormal floats to zero: a decaying sound produces many, and they are much slower.
// Returns the previous mode, for float_mode_restore().
typedef uint64_t FloatMode;
FloatMode float_mode_flush_denormals(void);
FloatMode float_mode_get(void);
void float_mode_restore(FloatMode mode);

END_C_API
