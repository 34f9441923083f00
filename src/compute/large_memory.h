// Allocation of large arrays, in huge pages.
#pragma once

#include "base/error.h"

BEGIN_C_API

// Zeroed, page-aligned memory.
[[nodiscard]] void *allocate_pages(size_t bytes, Error *error);
void free_pages(void *memory, size_t bytes);

// Uninitialized memory that the caller frees. Large blocks use huge pages, which fault in much faster.
[[nodiscard]] void *allocate_large(size_t bytes, Error *error);

// Makes malloc() retain freed memory, in huge pages, so that the kernel need not clear and map it again. For
// a command whose stages each free as much as the next one allocates. It also applies to libraries.
void heap_prepare_for_large_blocks(void);

END_C_API
