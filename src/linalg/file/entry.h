// Parses one word of text as a number.
#pragma once

#include "linalg/file/tokens.h"

// Accepts a decimal number with a C or Fortran exponent. For any other word, the error gives the cause.
[[nodiscard]] bool entry_parse(Span word, char point, bool accepts_non_finite, double *value, Error *error);

// Whether the word spells NaN or an infinity.
bool is_non_finite(Span word);

// Accepts only digits, and saturates at SIZE_MAX. Leaves `*count` unchanged on failure.
[[nodiscard]] bool entry_parse_count(Span word, size_t *count);

// Whether `separator` in `word` could be a thousands separator, like the comma in 12,345.
bool may_group_thousands(Span word, char separator);

// Sets the error for a word with a possible thousands separator. Returns false.
[[nodiscard]] bool report_thousands_separator(Span word, Error *error);

// `min` and `max` must fit in int64_t. NaN is in no range.
static inline bool is_integer_in_range(double value, double min, double max) {
  return value >= min && value <= max && value == (double)(int64_t)value;
}

bool has_control_characters(Span word);
Span strip_sign(Span word);
