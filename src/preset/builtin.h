// Text files that the build embeds, in order of name.
#pragma once

#include <stddef.h>

typedef struct BuiltinFile {
  const char *name; // without directory or extension
  const char *text;
} BuiltinFile;

extern const BuiltinFile builtin_presets[];
extern const size_t builtin_presets_count;

extern const BuiltinFile builtin_kits[];
extern const size_t builtin_kits_count;
