// The saved state. Its integers and strings are those of byte_stream.h:
//
//     "DRUM", STATE_VERSION, the instrument, the choice of the KitBinding
//     a count, then for each control:      its ID, the bits of its float
//     the kit's name
//     a count, then for each file:         its path, the bytes of its BundledFile
//     a count, then for each changed key:  the pad's index, the key, its value
//     the hash of all preceding bytes
//
// A missing control takes its default. Unknown controls, and further bytes before the hash, are ignored, so
// only a change that an earlier release would misread needs a new version.
#include <string.h>

#include "engine/byte_stream.h"
#include "engine/engine.h"
#include "engine/error_conversion.h"
#include "engine/loader_adapter.h"

constexpr uint32_t STATE_SIGNATURE = 'D' | 'R' << 8 | 'U' << 16 | 'M' << 24;
constexpr uint32_t STATE_VERSION = 1;
constexpr uint32_t MAX_STATE_FILES = 4096;

typedef union FloatBits {
  float value;
  uint32_t bits;
} FloatBits;

static void write_stored_kit(ByteWriter *writer, const StoredKit *stored) {
  uint32_t file_count = 0, override_count = 0;
  for (const BundledFile *file = stored->files.first; file; file = file->next) file_count++;
  for (const KeyOverride *override = stored->overrides; override; override = override->next) override_count++;
  byte_writer_put_text(writer, stored->name);
  byte_writer_put_uint32(writer, file_count);
  for (const BundledFile *file = stored->files.first; file; file = file->next) {
    byte_writer_put_text(writer, file->path);
    byte_writer_put_bytes(writer, file->bytes, file->size);
  }
  byte_writer_put_uint32(writer, override_count);
  for (const KeyOverride *override = stored->overrides; override; override = override->next) {
    byte_writer_put_uint32(writer, (uint32_t) override->pad_index);
    byte_writer_put_text(writer, override->key);
    byte_writer_put_text(writer, override->value);
  }
}

// Returns the size of the state. It writes nothing if `bytes` is nullptr.
static size_t write_state(const DrumsynthEngine *engine, void *bytes) {
  ByteWriter writer = {.bytes = bytes};
  const ControlValues controls = engine_read_controls(engine);
  const KitBinding binding = engine->binding;
  const int control_count = drumsynth_get_control_count(controls.instrument);
  byte_writer_put_uint32(&writer, STATE_SIGNATURE);
  byte_writer_put_uint32(&writer, STATE_VERSION);
  byte_writer_put_uint32(&writer, controls.instrument);
  byte_writer_put_uint32(&writer, (uint32_t)binding.choice);
  byte_writer_put_uint32(&writer, (uint32_t)control_count);
  for (int i = 0; i < control_count; i++) {
    byte_writer_put_text(&writer, drumsynth_get_control_info(controls.instrument, i).id);
    byte_writer_put_uint32(&writer, (FloatBits){.value = controls.values[i]}.bits);
  }
  write_stored_kit(&writer, engine->stored_kit);
  byte_writer_put_uint32(&writer, bytes ? compute_fnv1a_hash(bytes, writer.size) : 0);
  return writer.size;
}

size_t drumsynth_save_state(const DrumsynthEngine *engine, void *bytes, size_t capacity) {
  const size_t size = write_state(engine, nullptr);
  return size <= capacity ? write_state(engine, bytes) : size;
}

static bool fail_as_damaged(Error *error) { return FAIL(error, "the saved state is damaged or incomplete"); }

// Checks the hash and the header, and leaves `reader` after the instrument.
[[nodiscard]] static bool begin_reading_state(ByteReader *reader, const uint8_t *bytes, size_t size,
                                              DrumsynthInstrument instrument, Error *error) {
  if (size < sizeof(uint32_t)) return fail_as_damaged(error);
  *reader = (ByteReader){bytes, .remaining_size = size - sizeof(uint32_t)};
  ByteReader hash_reader = {bytes + reader->remaining_size, .remaining_size = sizeof(uint32_t)};
  if (byte_reader_get_uint32(&hash_reader) != compute_fnv1a_hash(bytes, reader->remaining_size) ||
      byte_reader_get_uint32(reader) != STATE_SIGNATURE)
    return fail_as_damaged(error);
  const uint32_t version = byte_reader_get_uint32(reader);
  if (version > STATE_VERSION)
    return FAIL(error, "the saved state has version %lu, but this drumsynth supports up to %lu; update it",
                (unsigned long)version, (unsigned long)STATE_VERSION);
  if (byte_reader_get_uint32(reader) == instrument) return true;
  return FAIL(error, "the saved state is not of the %s instrument",
              instrument == DRUMSYNTH_INSTRUMENT_DRUM ? "Drum" : "Kit");
}

static ControlValues read_controls(ByteReader *reader, DrumsynthInstrument instrument) {
  ControlValues controls = get_default_control_values(instrument);
  for (uint32_t count = byte_reader_get_uint32(reader); count > 0 && !reader->has_failed; count--) {
    const int index = drumsynth_find_control(instrument, byte_reader_get_text(reader));
    const FloatBits number = {.bits = byte_reader_get_uint32(reader)};
    if (index >= 0) controls.values[index] = clamp_control(instrument, index, number.value);
  }
  return controls;
}

[[nodiscard]] static bool read_files_and_overrides(ByteReader *reader, StoredKit *stored, Error *error) {
  const uint32_t file_count = byte_reader_get_uint32(reader);
  reader->has_failed |= file_count > MAX_STATE_FILES;
  for (uint32_t i = 0; i < file_count && !reader->has_failed; i++) {
    size_t size = 0;
    const char *path = byte_reader_get_text(reader);
    const char *bytes = byte_reader_get_bytes(reader, &size);
    if (!file_bundle_add(&stored->files, path, bytes, size, error)) return false;
  }
  KeyOverride **end = &stored->overrides;
  for (uint32_t count = byte_reader_get_uint32(reader); count > 0 && !reader->has_failed; count--) {
    const int pad_index = (int)byte_reader_get_uint32(reader);
    const char *key = byte_reader_get_text(reader);
    *end = key_override_create(pad_index, key, byte_reader_get_text(reader), error);
    if (!*end) return false;
    end = &(*end)->next;
  }
  return !reader->has_failed || fail_as_damaged(error);
}

// Destroys `stored`, and returns false.
static bool reject_state(StoredKit *stored, const Error *error, DrumsynthError *public_error) {
  stored_kit_destroy(stored);
  convert_to_public_error(public_error, error);
  if (public_error && error->code != ERROR_OUT_OF_MEMORY) public_error->code = DRUMSYNTH_ERROR_INVALID_STATE;
  return false;
}

bool drumsynth_restore_state(DrumsynthEngine *engine, const void *bytes, size_t size,
                             DrumsynthError *public_error) {
  const DrumsynthInstrument instrument = engine->options.instrument;
  Error error;
  ByteReader reader = {};
  if (!begin_reading_state(&reader, bytes, size, instrument, &error))
    return reject_state(nullptr, &error, public_error);
  const int bound_choice = (int)byte_reader_get_uint32(&reader);
  const ControlValues controls = read_controls(&reader, instrument);
  StoredKit *stored = stored_kit_create(byte_reader_get_text(&reader), &error);
  if (!stored || !read_files_and_overrides(&reader, stored, &error))
    return reject_state(stored, &error, public_error);
  return engine_restore(engine, stored, bound_choice, &controls, &error) ||
         convert_to_public_error(public_error, &error);
}

[[nodiscard]] static bool import_state_files(StoredKit *stored, const DrumsynthStateParts *parts,
                                             Error *error) {
  if (parts->path_count > (int)MAX_STATE_FILES) return fail_as_damaged(error);
  stored->files.loader = wrap_public_loader(&parts->loader);
  bool ok = true;
  for (int i = 0; ok && i < parts->path_count; i++)
    ok = file_bundle_load_text(&stored->files, parts->paths[i], error) ||
         file_bundle_load_outline(&stored->files, parts->paths[i], &(Outline){}, error);
  stored->files.loader = (FileLoader){};
  return ok;
}

bool drumsynth_import_state(DrumsynthEngine *engine, const DrumsynthStateParts *parts,
                            DrumsynthError *public_error) {
  Error error;
  ControlValues controls = {.instrument = engine->options.instrument};
  for (int i = 0; i < drumsynth_get_control_count(controls.instrument); i++)
    controls.values[i] = clamp_control(controls.instrument, i, parts->control_values[i]);
  StoredKit *stored = stored_kit_create(parts->path_count > 0 ? parts->paths[0] : "", &error);
  if (!stored || !import_state_files(stored, parts, &error))
    return reject_state(stored, &error, public_error);
  return engine_restore(engine, stored, parts->kit_choice, &controls, &error) ||
         convert_to_public_error(public_error, &error);
}
