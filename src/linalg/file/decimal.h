// Exact, locale-independent conversion between doubles and decimal text: C wrappers for fast_float and
// std::to_chars.
#pragma once

#include "base/common.h"

BEGIN_C_API

constexpr int DECIMAL_MAX_CHARS = 24;

// Parses the number at `begin`, with `point` as the decimal separator. Returns a pointer past it, or nullptr
// if there is none. `*value` may be infinite or NaN.
[[nodiscard]] const char *decimal_scan(const char *begin, const char *end, char point, double *value);

// Writes the shortest text that parses back to `value`, with no NUL. Returns a pointer past it.
char *decimal_print(char *text, double value);

END_C_API
