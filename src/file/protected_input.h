// The input files of the running command, which no output may replace. Only a front end registers them:
// loaders do not. Not thread-safe.
#pragma once

#include "base/error.h"

// Registers the file by device and inode, so links and other spellings of `path` match too. "-" is standard
// input. A `path` that is null or is not a regular file is ignored. Call it before opening any output.
[[nodiscard]] bool protect_input(const char *path, Error *error);

// Fails with a usage error if `output_path` is a registered input. output_open() calls this.
[[nodiscard]] bool check_not_input(const char *output_path, Error *error);
