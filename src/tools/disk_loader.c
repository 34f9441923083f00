#include "tools/disk_loader.h"

#include <stdlib.h>
#include <string.h>

#include "engine/error_conversion.h"
#include "file/input_file.h"
#include "file/text_encoding.h"
#include "preset/ini_text.h"

// Takes ownership of `bytes`, which is NUL-terminated. The caller frees the result.
[[nodiscard]] static char *decode_text(char *bytes, size_t size, const char *path, Error *error) {
  char *text = bytes;
  if (is_utf16(bytes, size)) {
    text = convert_utf16_to_utf8(bytes, &size, error);
    if (!text) error_add_location(error, path, 0);
    free(bytes);
  }
  if (!text || strlen(text) == size) return text;
  free(text);
  error_set(error, "%s is not plain text; save it as UTF-8", path);
  return nullptr;
}

// `files` is nullptr to read from the file system. The caller frees the NUL-terminated result.
[[nodiscard]] static char *read_bytes(const EncodedFile *files, const char *path, size_t max_bytes,
                                      size_t *size, Error *error) {
  if (!files) return read_whole_file(path, max_bytes, size, error);
  while (files->path && strcmp(files->path, path) != 0) files++;
  if (!files->path) {
    error_set(error, "no copy of %s was stored", path);
    return nullptr;
  }
  *size = files->size;
  char *copy = allocate_zeroed(files->size + 1, 1, error);
  return copy ? memcpy(copy, files->bytes, files->size) : nullptr;
}

[[nodiscard]] static char *load_text(void *files, const char *path, Error *error) {
  size_t size = 0;
  char *bytes = read_bytes(files, path, INI_MAX_BYTES, &size, error);
  return bytes ? decode_text(bytes, size, path, error) : nullptr;
}

[[nodiscard]] static bool load_image(void *files, const char *path, Image *image, Error *error) {
  size_t size = 0;
  char *bytes = read_bytes(files, path, PNG_MAX_BYTES, &size, error);
  const bool ok = bytes && png_parse(bytes, size, path, image, error);
  free(bytes);
  return ok;
}

const FileBundle disk_files = {.loader = {.load_text = load_text, .load_image = load_image}};

static const char *supply_text(void *files, const char *path, DrumsynthError *public_error) {
  Error error;
  const char *text = load_text(files, path, &error);
  if (!text) convert_to_public_error(public_error, &error);
  return text;
}

static const uint8_t *supply_image(void *files, const char *path, int *width, int *height,
                                   DrumsynthError *public_error) {
  Error error;
  Image image;
  if (!load_image(files, path, &image, &error)) {
    convert_to_public_error(public_error, &error);
    return nullptr;
  }
  *width = image.width;
  *height = image.height;
  return (const uint8_t *)image.pixels;
}

static void free_data(void *, const void *data) { free((void *)data); }

const DrumsynthLoader disk_loader = {supply_text, supply_image, .release_data = free_data};

DrumsynthLoader make_memory_loader(const EncodedFile *files) {
  return (DrumsynthLoader){supply_text, supply_image, free_data, (void *)files};
}
