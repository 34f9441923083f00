// Reads a small file or a pipe into memory.
#pragma once

#include "base/error.h"

// Returns a NUL-terminated buffer that the caller frees. Fails if the file size exceeds `max_bytes`. A `path`
// of "-" is standard input.
[[nodiscard]] char *read_whole_file(const char *path, size_t max_bytes, size_t *size, Error *error);
