// An INI parser that accepts any line ending, byte-order marks, indentation, no-break spaces, quoted values,
// and comments after ; or #.
#pragma once

#include "base/error.h"

constexpr int INI_MAX_BYTES = 1000000;
constexpr int INI_MAX_VALUE_BYTES = MAX_PATH_BYTES - 1;
constexpr int INI_MAX_SECTION_LENGTH = 47;                       // in characters
constexpr int INI_SECTION_SIZE = 4 * INI_MAX_SECTION_LENGTH + 1; // in UTF-8 bytes

typedef struct IniEntry {
  const char *section, *key, *value; // trimmed; valid only during the call
  int line;
} IniEntry;

typedef bool IniHandler(void *context, const IniEntry *entry, Error *error);

// Calls `handler` for each key, and for each [section] with a null key and value. Stops at the first failure,
// and prefixes the error with "ORIGIN:LINE".
[[nodiscard]] bool ini_text_parse(const char *text, const char *origin, IniHandler *handler, void *context,
                                  Error *error);
