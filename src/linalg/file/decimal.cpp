#include "linalg/file/decimal.h"

#include <fast_float/fast_float.h>

#include <charconv>
#include <cmath>

// The sign is parsed here without a branch, because in most matrices it is unpredictable.
[[gnu::flatten]] const char *decimal_scan(const char *begin, const char *end, char point, double *value) {
  static const double signs[] = {1, -1};
  if (begin == end) return nullptr;
  const bool is_negative = *begin == '-';
  begin += is_negative | (*begin == '+');
  if (begin == end || *begin == '-') return nullptr;
  const fast_float::parse_options options(fast_float::chars_format::general, point);
  double magnitude = 0;
  const auto result = fast_float::from_chars_advanced(begin, end, magnitude, options);
  *value = signs[is_negative] * magnitude;
  return result.ec == std::errc::invalid_argument ? nullptr : result.ptr;
}

char *decimal_print(char *text, double value) {
  value += 0.0;                                   // converts -0 to 0
  if (std::isnan(value)) value = std::abs(value); // never -nan
  const bool is_fixed = value == 0 || (std::abs(value) >= 1e-4 && std::abs(value) < 1e16);
  const auto format = is_fixed ? std::chars_format::fixed : std::chars_format::scientific;
  return std::to_chars(text, text + DECIMAL_MAX_CHARS, value, format).ptr;
}
