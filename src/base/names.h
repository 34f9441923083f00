// Case-insensitive name lookup in a table, with a suggestion for a misspelt name.
#pragma once

#include "base/error.h"

// Each of the `row_count` rows is `row_size` bytes long and begins with its name, a `const char *`.
// Returns the row's index, or -1 and an error such as "unknown preset 'snar'; did you mean 'snare'?".
[[nodiscard]] int find_name_index(const char *kind, const char *name, const void *rows, size_t row_count,
                                  size_t row_size, Error *error);

#define FIND_NAME_INDEX(kind, name, table, error) \
  find_name_index(kind, name, table, COUNT_OF(table), sizeof((table)[0]), error)
