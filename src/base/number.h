// Locale-independent conversion of numbers. For parse_*(), all of `text` must be the number, from `min` to
// `max` inclusive.
#pragma once

#include "base/error.h"

[[nodiscard]] bool parse_integer(const char *text, int64_t min, int64_t max, int64_t *value, Error *error);
[[nodiscard]] bool parse_real(const char *text, double min, double max, double *value, Error *error);

// Two numbers with a comma between them, such as "3, 4.5".
[[nodiscard]] bool parse_real_pair(const char *text, double min, double max, double pair[2], Error *error);

// Parses a finite decimal number at the start of `text`, and the whitespace around it, with correct rounding.
// Returns the remaining text, or nullptr.
[[nodiscard]] const char *scan_real(const char *text, double *value);
