#include "linalg/file/entry.h"

#include <math.h>

#include "linalg/file/decimal.h"

constexpr size_t MAX_NORMALIZED_BYTES = 128;

bool has_control_characters(Span word) {
  for (const char *c = word.begin; c < word.end; c++)
    if ((unsigned char)*c < ' ' && *c != '\t') return true;
  return false;
}

Span strip_sign(Span word) {
  if (span_starts_with(word, MINUS_SIGN)) return (Span){word.begin + strlen(MINUS_SIGN), word.end};
  word.begin += span_starts_with(word, "-") || span_starts_with(word, "+");
  return word;
}

bool may_group_thousands(Span word, char separator) {
  word = strip_sign(word);
  size_t digit_count = count_leading_digits(word);
  if (digit_count < 1 || digit_count > 3 || digit_count == span_get_size(word) || *word.begin == '0')
    return false;
  return word.begin[digit_count] == separator &&
         count_leading_digits((Span){word.begin + digit_count + 1, word.end}) == 3;
}

bool report_thousands_separator(Span word, Error *error) {
  return FAIL(error, "'%.*s' is ambiguous; write decimals with a point, and no thousands separator",
              QUOTED(word));
}

// Converts a Unicode minus sign, and Fortran's 1.0D+03 and 1.0+100, to C syntax.
static Span normalize_number_syntax(Span word, char point, char text[2 * MAX_NORMALIZED_BYTES]) {
  char *out = text;
  for (const char *c = word.begin; c < word.end; c++) {
    if (span_starts_with((Span){c, word.end}, MINUS_SIGN)) {
      *out++ = '-';
      c += strlen(MINUS_SIGN) - 1;
      continue;
    }
    bool is_bare_exponent =
        (*c == '+' || *c == '-') && word.end - c == 4 && c > word.begin && ascii_is_digit(c[-1]);
    if (is_bare_exponent && c[1] != '0' && span_find_char(word, point)) *out++ = 'e';
    *out++ = *c == 'D' || *c == 'd' ? 'e' : *c;
  }
  return (Span){text, out};
}

[[nodiscard]] static bool parse_entire_word(Span word, char point, double *value) {
  return decimal_scan(word.begin, word.end, point, value) == word.end;
}

[[nodiscard]] static bool report_invalid_number(Span word, char point, Error *error) {
  Span digits = strip_sign(word);
  double value = 0;
  if (span_get_size(word) == 0) return FAIL(error, "a number is missing between two quotes");
  if (has_control_characters(word)) return FAIL(error, NOT_TEXT_MESSAGE);
  if (span_equals(word, "...")) return FAIL(error, "'...' marks omitted entries; save the full matrix");
  if (strchr("ijIJ", word.end[-1]) && decimal_scan(word.begin, word.end - 1, point, &value))
    return FAIL(error, "'%.*s' is complex; only real numbers are supported", QUOTED(word));
  if (count_leading_digits(digits) && span_find_char(word, ',') && span_find_char(word, '.'))
    return report_thousands_separator(word, error);
  if (point == ',' && parse_entire_word(word, '.', &value))
    return FAIL(error,
                "'%.*s' has a decimal point, but other numbers have a decimal comma; use only one form",
                QUOTED(word));
  return FAIL(error, "'%.*s' is not a number", QUOTED(word));
}

bool is_non_finite(Span word) {
  word = strip_sign(word);
  return span_equals(word, "nan") || span_equals(word, "inf") || span_equals(word, "infinity");
}

bool entry_parse(Span word, char point, bool accepts_non_finite, double *value, Error *error) {
  char text[2 * MAX_NORMALIZED_BYTES];
  if (!parse_entire_word(word, point, value) &&
      !(span_get_size(word) <= MAX_NORMALIZED_BYTES &&
        parse_entire_word(normalize_number_syntax(word, point, text), point, value)))
    return report_invalid_number(word, point, error);
  if (accepts_non_finite && is_non_finite(word)) return true;
  if (isnan(*value)) return FAIL(error, "'%.*s' is not a number", QUOTED(word));
  if (isinf(*value)) return FAIL(error, "'%.*s' is infinite in double precision", QUOTED(word));
  return true;
}

bool entry_parse_count(Span word, size_t *count) {
  if (span_get_size(word) == 0 || count_leading_digits(word) != span_get_size(word)) return false;
  *count = 0;
  for (const char *c = word.begin; c < word.end; c++)
    *count = *count >= SIZE_MAX / 10 ? SIZE_MAX : 10 * *count + (size_t)(*c - '0');
  return true;
}
