// gzip files in memory.
#pragma once

#include "linalg/file/formats.h"

#define GZIP_MAGIC "\x1F\x8B"

// Returns the concatenated members in a buffer that the caller frees. Fails if `*size` would exceed
// `max_bytes`.
[[nodiscard]] char *gzip_decompress(Span file, size_t max_bytes, size_t *size, Error *error);
