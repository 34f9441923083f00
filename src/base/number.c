#include "base/number.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/ascii.h"

// A value halfway between two doubles has at most 768 significant digits, so the digits after these affect
// the rounding only by being zero or nonzero.
static constexpr int MAX_SIGNIFICANT_DIGITS = 768;
static constexpr long long MAX_EXPONENT = 1'000'000'000'000;

// The integer `digits` times 10 to the power `exponent`.
typedef struct Decimal {
  char digits[MAX_SIGNIFICANT_DIGITS + 2];
  long long exponent;
} Decimal;

// Parses digits with an optional point into a zeroed `decimal`. Returns the remaining text, or nullptr.
[[nodiscard]] static const char *scan_significand(const char *text, Decimal *decimal) {
  if (!ascii_is_digit(text[*text == '.'])) return nullptr;
  int digit_count = 0;
  for (bool is_fraction = false; ascii_is_digit(*text) || (*text == '.' && !is_fraction); text++) {
    if (*text == '.') {
      is_fraction = true;
      continue;
    }
    decimal->exponent -= is_fraction;
    if (digit_count > MAX_SIGNIFICANT_DIGITS) {
      decimal->exponent++;
      if (*text != '0') decimal->digits[MAX_SIGNIFICANT_DIGITS] = '1';
    } else if (digit_count > 0 || *text != '0') {
      decimal->digits[digit_count++] = *text;
    }
  }
  return text;
}

// Adds an optional exponent, such as "e-3", to `decimal`. Returns the remaining text.
static const char *scan_exponent(const char *text, Decimal *decimal) {
  if (ascii_to_lower(*text) != 'e') return text;
  const char *digit = text + 1 + (text[1] == '-' || text[1] == '+');
  if (!ascii_is_digit(*digit)) return text;
  long long magnitude = 0;
  for (; ascii_is_digit(*digit); digit++) magnitude = MIN(10 * magnitude + (*digit - '0'), MAX_EXPONENT);
  decimal->exponent += text[1] == '-' ? -magnitude : magnitude;
  return digit;
}

// strtod() expects the locale's decimal separator, so it is given the same value without one: 1.5 as 15e-1.
const char *scan_real(const char *text, double *value) {
  while (ascii_is_space(*text)) text++;
  const bool is_negative = *text == '-';
  Decimal decimal = {};
  text = scan_significand(text + (is_negative || *text == '+'), &decimal);
  if (!text) return nullptr;
  text = scan_exponent(text, &decimal);
  char literal[sizeof decimal.digits + 32];
  snprintf(literal, sizeof literal, "%s0%se%lld", is_negative ? "-" : "", decimal.digits, decimal.exponent);
  *value = strtod(literal, nullptr);
  return isfinite(*value) ? text + strspn(text, " \t") : nullptr;
}

[[nodiscard]] static bool check_number_range(double value, double min, double max, Error *error) {
  if (value >= min && value <= max) return true;
  return FAIL(error, "%.15g is out of range; use %.15g to %.15g", value, min, max);
}

bool parse_real(const char *text, double min, double max, double *value, Error *error) {
  const char *rest = scan_real(text, value);
  if (rest && *rest == ',')
    return FAIL(error, "'%s' is ambiguous; use a decimal point and no thousands separator", text);
  if (!rest || *rest) return FAIL(error, "'%s' is not a number; use %.15g to %.15g", text, min, max);
  return check_number_range(*value, min, max, error);
}

bool parse_integer(const char *text, int64_t min, int64_t max, int64_t *value, Error *error) {
  double real = 0;
  if (!parse_real(text, (double)min, (double)max, &real, error)) return false;
  // In many locales "44.100" means 44100, so it is rejected as ambiguous.
  if (real != floor(real) || (strchr(text, '.') && !strpbrk(text, "eE")))
    return FAIL(error, "'%s' is not a whole number; write it with digits only", text);
  *value = (int64_t)real;
  return true;
}

bool parse_real_pair(const char *text, double min, double max, double pair[2], Error *error) {
  const char *rest = scan_real(text, &pair[0]);
  rest = rest && *rest == ',' ? scan_real(rest + 1, &pair[1]) : nullptr;
  if (!rest || *rest) return FAIL(error, "'%s' is not two numbers separated by a comma", text);
  return check_number_range(pair[0], min, max, error) && check_number_range(pair[1], min, max, error);
}
