#include "base/unicode.h"

#include <string.h>

int32_t decode_utf8(const char **text) {
  static const int32_t min_code_points[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000}; // by length
  const unsigned char *bytes = (const unsigned char *)(*text)++;
  if (bytes[0] < 0x80) return bytes[0];
  if (bytes[0] < 0xC0 || bytes[0] >= 0xF8) return -1;
  const int length = bytes[0] < 0xE0 ? 2 : bytes[0] < 0xF0 ? 3 : 4;
  int32_t code_point = bytes[0] & (0x7F >> length);
  for (int i = 1; i < length; i++) {
    if ((bytes[i] & 0xC0) != 0x80) return -1;
    code_point = code_point << 6 | (bytes[i] & 0x3F);
  }
  const bool is_surrogate = code_point >= 0xD800 && code_point <= 0xDFFF;
  if (code_point < min_code_points[length] || code_point > 0x10FFFF || is_surrogate) return -1;
  *text += length - 1;
  return code_point;
}

size_t count_utf8_characters(const char *text) {
  size_t count = 0;
  for (; *text; count++) decode_utf8(&text);
  return count;
}

static bool is_printable(int32_t code_point) {
  static const struct {
    int32_t first, last;
  } unprintable[] = {
      {-1, 0x1F},       // invalid UTF-8, and the C0 controls
      {0x7F, 0x9F},     // DEL and the C1 controls
      {0x2028, 0x202E}, // line and paragraph separators, and bidirectional overrides
      {0x2066, 0x2069}, // bidirectional isolates
      {0xFFFE, 0xFFFF}, // not allowed in XML
  };
  for (size_t i = 0; i < COUNT_OF(unprintable); i++)
    if (code_point >= unprintable[i].first && code_point <= unprintable[i].last) return false;
  return true;
}

char *sanitize_text(const char *text, char *buffer, size_t buffer_size) {
  size_t used_bytes = 0;
  while (*text) {
    const char *character = text;
    const bool printable = is_printable(decode_utf8(&text));
    const size_t length = printable ? (size_t)(text - character) : 1;
    if (used_bytes + length >= buffer_size) break;
    memmove(buffer + used_bytes, printable ? character : "?", length);
    used_bytes += length;
  }
  buffer[used_bytes] = 0;
  return buffer;
}
