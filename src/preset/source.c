#include "preset/source.h"

#include "base/ascii.h"
#include "base/format.h"
#include "base/names.h"
#include "base/path.h"
#include "preset/builtin.h"

[[nodiscard]] static bool find_builtin_ini_source(IniSource *source, const char *name, bool accepts_kits,
                                                  Error *error) {
  const size_t kit_count = accepts_kits ? builtin_kits_count : 0;
  BuiltinFile files[kit_count + builtin_presets_count];
  memcpy(files, builtin_kits, kit_count * sizeof *files);
  memcpy(files + kit_count, builtin_presets, builtin_presets_count * sizeof *files);
  const int index = FIND_NAME_INDEX(accepts_kits ? "kit or preset" : "preset", name, files, error);
  if (index < 0)
    error->code = ERROR_USAGE;
  else
    *source = (IniSource){files[index].name, files[index].text};
  return index >= 0;
}

const char *find_builtin_text(const char *name, Error *error) {
  IniSource source;
  return find_builtin_ini_source(&source, name, true, error) ? source.text : nullptr;
}

bool ini_source_load(IniSource *source, FileBundle *files, const char *name, bool accepts_kits,
                     Error *error) {
  if (!is_path(name)) return find_builtin_ini_source(source, name, accepts_kits, error);
  const BundledFile *file = file_bundle_load_text(files, name, error);
  if (file) *source = (IniSource){file->path, file->bytes};
  return file != nullptr;
}

bool is_header_key_name(const char *name) { return starts_with_ignoring_case(name, "preset."); }

bool is_lab_key_name(const char *name) { return starts_with_ignoring_case(name, LAB_SECTION "."); }

KeyName get_full_key_name(const IniEntry *entry) {
  KeyName name;
  format_text(name.text, sizeof name.text, "%s%s%s", entry->section, *entry->section ? "." : "",
              entry->key ? entry->key : "");
  return name;
}

[[nodiscard]] static bool update_ini_source_kind(void *context, const IniEntry *entry, Error *) {
  IniSourceKind *kind = context;
  const KeyName name = get_full_key_name(entry);
  if (equals_ignoring_case(entry->section, "kit") ||
      (entry->key && equals_ignoring_case(entry->key, "preset")))
    *kind = SOURCE_KIT;
  else if (*kind == SOURCE_EMPTY && entry->key && !is_header_key_name(name.text))
    *kind = is_lab_key_name(name.text) ? SOURCE_LAB : SOURCE_PRESET;
  return true;
}

bool ini_source_detect_kind(IniSource source, IniSourceKind *kind, Error *error) {
  *kind = SOURCE_EMPTY;
  return ini_text_parse(source.text, source.origin, update_ini_source_kind, kind, error);
}
