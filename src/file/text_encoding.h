// Conversion of UTF-16 files to UTF-8.
#pragma once

#include "base/error.h"

// Whether `bytes` starts with a UTF-16 byte-order mark, as from PowerShell's > or Excel's "Unicode text".
bool is_utf16(const char *bytes, size_t size);

// Returns a NUL-terminated UTF-8 copy that the caller frees, and sets `*size` to its length in bytes.
[[nodiscard]] char *convert_utf16_to_utf8(const char *bytes, size_t *size, Error *error);
