// The text of a preset, a kit or the lab membrane: how a name leads to it, and which of those it describes.
#pragma once

#include "preset/file_bundle.h"
#include "preset/ini_text.h"

typedef struct IniSource {
  const char *origin; // the built-in name or the file path
  const char *text;
} IniSource;

// `name` is a path, or a built-in preset or, if `accepts_kits`, a built-in kit. The strings of `source` are
// static or belong to `files`.
[[nodiscard]] bool ini_source_load(IniSource *source, FileBundle *files, const char *name, bool accepts_kits,
                                   Error *error);

// Returns the text of the built-in kit or preset `name`, or nullptr.
[[nodiscard]] const char *find_builtin_text(const char *name, Error *error);

typedef enum IniSourceKind : int {
  SOURCE_EMPTY,  // it has no key outside [preset]
  SOURCE_PRESET, // a body
  SOURCE_LAB,    // its first key outside [preset] is in LAB_SECTION; tools/lab_settings.h reads it
  SOURCE_KIT,    // it has a [kit] section, or a key named `preset`
} IniSourceKind;

// Fails only for a syntax error.
[[nodiscard]] bool ini_source_detect_kind(IniSource source, IniSourceKind *kind, Error *error);

#define LAB_SECTION "lab"
bool is_lab_key_name(const char *name);
bool is_header_key_name(const char *name); // in the [preset] section

typedef struct KeyName {
  char text[2 * INI_SECTION_SIZE];
} KeyName;

// Returns "section.key", or only the key if it precedes every section.
KeyName get_full_key_name(const IniEntry *entry);
