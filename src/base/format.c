#include "base/format.h"

#include <stdio.h>
#include <string.h>

#include "base/ascii.h"
#include "base/common.h"

static constexpr int MAX_FORMAT_BYTES = 1024;

// The length of the output of the first `prefix_length` bytes of `format`.
static size_t measure_format_prefix_output(const char *format, ptrdiff_t prefix_length, va_list arguments) {
  char prefix[MAX_FORMAT_BYTES];
  snprintf(prefix, sizeof prefix, "%.*s", (int)prefix_length, format);
  va_list copy;
  va_copy(copy, arguments);
  const int length = vsnprintf(nullptr, 0, prefix, copy);
  va_end(copy);
  return (size_t)length;
}

static bool is_separator_byte(char c) {
  return !ascii_is_digit(c) && !ascii_is_letter(c) && !strchr("+- ", c);
}

// Replaces the decimal separator of the number in text[begin, end) with '.'. Returns the count of bytes
// removed, as a separator may have several.
static size_t replace_decimal_separator(char *text, size_t begin, size_t end) {
  end = MIN(end, strlen(text));
  while (begin < end && !is_separator_byte(text[begin])) begin++;
  if (begin >= end) return 0;
  size_t next = begin + 1;
  while (next < end && is_separator_byte(text[next])) next++;
  text[begin] = '.';
  memmove(text + begin + 1, text + next, strlen(text + next) + 1);
  return next - begin - 1;
}

// ISO C has no per-call locale, so this locates the output of each floating-point conversion and edits it.
int format_text_v(char *buffer, size_t size, const char *format, va_list arguments) {
  va_list copy;
  va_copy(copy, arguments);
  const int length = vsnprintf(buffer, size, format, copy);
  va_end(copy);
  size_t removed_bytes = 0;
  for (const char *percent = strchr(format, '%'); percent && length > 0;) {
    const char *specifier = percent + 1 + strspn(percent + 1, "+- #*.0123456789lL");
    if (!*specifier || specifier - format >= MAX_FORMAT_BYTES - 1) break;
    if (strchr("aefg", ascii_to_lower(*specifier))) {
      const size_t begin = measure_format_prefix_output(format, percent - format, arguments);
      const size_t end = measure_format_prefix_output(format, specifier + 1 - format, arguments);
      removed_bytes += replace_decimal_separator(buffer, begin - removed_bytes, end - removed_bytes);
    }
    percent = strchr(specifier + 1, '%');
  }
  return (size_t)length < size ? length - (int)removed_bytes : length;
}

int format_text(char *buffer, size_t size, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int length = format_text_v(buffer, size, format, arguments);
  va_end(arguments);
  return length;
}
