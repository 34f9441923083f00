// ASCII character classes and case folding. Unlike <ctype.h>, they do not depend on the locale.
#pragma once

#include <string.h>

static inline bool ascii_is_digit(char c) { return c >= '0' && c <= '9'; }
static inline bool ascii_is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
static inline char ascii_to_lower(char c) { return c >= 'A' && c <= 'Z' ? (char)(c - 'A' + 'a') : c; }
static inline bool ascii_is_letter(char c) { return ascii_to_lower(c) >= 'a' && ascii_to_lower(c) <= 'z'; }

static inline bool starts_with_ignoring_case(const char *text, const char *prefix) {
  for (size_t i = 0; prefix[i]; i++)
    if (ascii_to_lower(text[i]) != ascii_to_lower(prefix[i])) return false;
  return true;
}

static inline bool equals_ignoring_case(const char *a, const char *b) {
  return strlen(a) == strlen(b) && starts_with_ignoring_case(a, b);
}
