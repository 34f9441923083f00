#include "lv2/state.h"

#include <lv2/atom/atom.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tools/disk_loader.h"

static LV2_URID map_uri(const StateStore *store, const char *uri) {
  return store->map->map(store->map->handle, uri);
}

PRINTF_LIKE static LV2_URID map_state_key(const StateStore *store, const char *format, ...) {
  char uri[128] = STATE_URI;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(uri + strlen(STATE_URI), sizeof uri - strlen(STATE_URI), format, arguments);
  va_end(arguments);
  return map_uri(store, uri);
}

static LV2_State_Status store_value(const StateStore *store, const char *key, const char *type_uri,
                                    const void *value, size_t size) {
  return store->store_property(store->handle, map_state_key(store, "%s", key), value, size,
                               map_uri(store, type_uri), LV2_STATE_IS_POD | LV2_STATE_IS_PORTABLE);
}

LV2_State_Status state_save(const DrumsynthEngine *engine, const StateStore *store) {
  const size_t size = drumsynth_save_state(engine, nullptr, 0);
  void *bytes = malloc(size);
  if (!bytes) return LV2_STATE_ERR_NO_SPACE;
  const LV2_State_Status status =
      store_value(store, "engine", LV2_ATOM__Chunk, bytes, drumsynth_save_state(engine, bytes, size));
  free(bytes);
  if (status != LV2_STATE_SUCCESS) return status;
  return store_value(store, "format", LV2_ATOM__Int, &(int32_t){STATE_FORMAT}, sizeof(int32_t));
}

// Returns nullptr if `key` is missing or its type is not `type_uri`.
static const void *retrieve_value(const StateStore *store, LV2_URID key, const char *type_uri, size_t *size) {
  uint32_t found_type = 0, flags = 0;
  const void *value = store->retrieve_property(store->handle, key, size, &found_type, &flags);
  return value && found_type == map_uri(store, type_uri) ? value : nullptr;
}

// Reads an Int or a Float, which have the same size. Leaves `number` unchanged if `key` is missing.
static void retrieve_number(const StateStore *store, LV2_URID key, const char *type_uri, void *number) {
  size_t size = 0;
  const void *value = retrieve_value(store, key, type_uri, &size);
  if (value && size == sizeof(float)) memcpy(number, value, size);
}

// `field` is "path" or "bytes". Returns nullptr if the key is missing.
static const char *retrieve_file_field(const StateStore *store, const char *field, int index, size_t *size) {
  const LV2_URID key = map_state_key(store, "%s:%d", field, index);
  const char *text = retrieve_value(store, key, LV2_ATOM__String, size);
  if (text) *size = strnlen(text, *size);
  return text ? text : retrieve_value(store, key, LV2_ATOM__Chunk, size);
}

constexpr int FORMAT_1_MAX_FILES =
    1 + 3 * DRUMSYNTH_MAX_PADS; // each drum has a preset, and up to two outlines

static bool reject_missing_file(int index, DrumsynthError *error) {
  *error = (DrumsynthError){.code = DRUMSYNTH_ERROR_INVALID_STATE};
  snprintf(error->message, sizeof error->message,
           "cannot retrieve file %d of the saved state; load the preset or kit file again", index + 1);
  return false;
}

[[nodiscard]] static bool restore_format_1(DrumsynthEngine *engine, const StateStore *store,
                                           DrumsynthError *error) {
  const DrumsynthInstrument instrument = drumsynth_get_instrument(engine);
  float control_values[DRUMSYNTH_MAX_CONTROLS] = {};
  for (int i = 0; i < drumsynth_get_control_count(instrument); i++) {
    const DrumsynthControlInfo info = drumsynth_get_control_info(instrument, i);
    control_values[i] = info.default_value;
    retrieve_number(store, map_state_key(store, "control:%s", info.id), LV2_ATOM__Float, &control_values[i]);
  }
  EncodedFile files[FORMAT_1_MAX_FILES + 1] = {};
  const char *paths[FORMAT_1_MAX_FILES];
  DrumsynthStateParts parts = {control_values, .paths = paths, .loader = make_memory_loader(files)};
  retrieve_number(store, map_state_key(store, "stands-in-for"), LV2_ATOM__Int, &parts.kit_choice);
  bool ok = true;
  for (int i = 0; ok && i < FORMAT_1_MAX_FILES; i++) {
    size_t path_length = 0;
    const char *path = retrieve_file_field(store, "path", i, &path_length);
    if (!path) break;
    paths[parts.path_count++] = files[i].path = strndup(path, path_length);
    files[i].bytes = retrieve_file_field(store, "bytes", i, &files[i].size);
    ok = (files[i].path && files[i].bytes) || reject_missing_file(i, error);
  }
  ok = ok && drumsynth_import_state(engine, &parts, error);
  for (int i = 0; i < parts.path_count; i++) free((void *)paths[i]);
  return ok;
}

bool state_restore(DrumsynthEngine *engine, const StateStore *store, DrumsynthError *error) {
  int32_t format = 1;
  retrieve_number(store, map_state_key(store, "format"), LV2_ATOM__Int, &format);
  if (format <= 1) return restore_format_1(engine, store, error);
  size_t size = 0;
  const void *bytes = retrieve_value(store, map_state_key(store, "engine"), LV2_ATOM__Chunk, &size);
  return drumsynth_restore_state(engine, bytes, bytes ? size : 0, error);
}
