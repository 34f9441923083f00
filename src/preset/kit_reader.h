// Reads a kit, or a single preset as a kit of one pad.
#pragma once

#include "preset/kit.h"

// The kit gets its own copy of `files`, loader included, and adds the files that it loads to that copy. The
// caller destroys the result.

// `name` is a built-in kit or preset, or the path of a file of either kind.
[[nodiscard]] Kit *kit_load(const FileBundle *files, const char *name, Error *error);

// `origin` identifies `text` in error messages. Preset paths are resolved relative to its directory.
[[nodiscard]] Kit *kit_parse(const FileBundle *files, const char *text, const char *origin, Error *error);
