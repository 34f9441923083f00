// Validation of output paths before any work starts, so that a mistyped command line cannot overwrite a
// recording, a preset or an image.
#pragma once

#include "preset/file_bundle.h"

// `path` must be writable and end in `extension`, unless it is "-" or a device.
[[nodiscard]] bool check_output_name(const char *flag, const char *path, const char *extension, Error *error);

// Likewise for --picture. A null path passes.
[[nodiscard]] bool check_picture_name(const char *path, Error *error);

// Calls protect_input() on each file that a preset or a kit was loaded from.
[[nodiscard]] bool protect_bundled_files(const FileBundle *files, Error *error);
