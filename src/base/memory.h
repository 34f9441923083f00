// Aligned allocation. Windows has no aligned_alloc().
#pragma once

#include "base/error.h"

BEGIN_C_API

// Zeroed memory whose address is a multiple of `alignment`, a power of two. Release it with free_aligned().
[[nodiscard]] void *allocate_aligned(size_t byte_count, size_t alignment, Error *error);
void free_aligned(void *memory);

END_C_API
