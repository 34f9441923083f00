// Output directories that are removed after a failure or a signal. One thread at a time may open and close
// them.
#pragma once

#include <limits.h>

#include "base/error.h"

// A zeroed instance may be closed. Its address must not change while it is open.
typedef struct OutputDirectory {
  char path[PATH_MAX];
  bool is_temporary;
} OutputDirectory;

// Creates `path` unless it exists. Closing removes a directory that was created and is still empty.
[[nodiscard]] bool output_directory_open(OutputDirectory *directory, const char *path, Error *error);

// Creates a hidden directory in `parent`. Closing removes it with its files, unless it has been renamed.
[[nodiscard]] bool output_directory_open_temporary(OutputDirectory *directory, const char *parent,
                                                   Error *error);

void output_directory_close(OutputDirectory *directory);

// Closes every open directory before the process terminates. Async-signal-safe.
void output_remove_unfinished_directories(void);
