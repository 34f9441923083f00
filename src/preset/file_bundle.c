#include "preset/file_bundle.h"

#include <stdlib.h>
#include <string.h>

#include "preset/mask_image.h"

enum { MASK_MARKER, MASK_LAST_COLUMN, MASK_LAST_ROW, MASK_HEADER_BYTES };
static_assert(MASK_MAX_SIDE - 1 <= UINT8_MAX, "the header has one byte for each dimension");

const BundledFile *file_bundle_add(FileBundle *bundle, const char *path, const void *bytes, size_t size,
                                   Error *error) {
  size_t total_bytes = size;
  BundledFile **end = &bundle->first;
  for (; *end; end = &(*end)->next) total_bytes += (*end)->size;
  if (total_bytes > FILE_BUNDLE_MAX_BYTES) {
    error_set(error, "%s: the stored files would exceed the limit of %g MB", path,
              FILE_BUNDLE_MAX_BYTES / 1e6);
    return nullptr;
  }
  BundledFile *file = allocate_zeroed(1, sizeof *file + size + 1 + strlen(path) + 1, error);
  if (!file) return nullptr;
  memcpy(file->bytes, bytes, size);
  file->size = size;
  file->path = memcpy(file->bytes + size + 1, path, strlen(path) + 1);
  *end = file;
  return file;
}

const BundledFile *file_bundle_add_image(FileBundle *bundle, const char *path, const Image *image,
                                         Error *error) {
  uint8_t *bytes = allocate_zeroed(MASK_HEADER_BYTES + MASK_MAX_SIDE * MASK_MAX_SIDE, 1, error);
  if (!bytes) return nullptr;
  const Mask mask = convert_image_to_mask(image, bytes + MASK_HEADER_BYTES);
  const BundledFile *file = nullptr;
  if (mask.coverage) {
    bytes[MASK_LAST_COLUMN] = (uint8_t)(mask.width - 1);
    bytes[MASK_LAST_ROW] = (uint8_t)(mask.height - 1);
    file = file_bundle_add(bundle, path, bytes, MASK_HEADER_BYTES + (size_t)mask.width * mask.height, error);
  } else {
    error_set(error, "%s is empty; draw the head as a filled shape on a plain background", path);
  }
  free(bytes);
  return file;
}

static bool is_text_file(const BundledFile *file) { return strlen(file->bytes) == file->size; }

// On failure, `error` is the message for a bundle that has no loader.
[[nodiscard]] static const BundledFile *find_file(const FileBundle *bundle, const char *path, Error *error) {
  for (const BundledFile *file = bundle->first; file; file = file->next)
    if (strcmp(file->path, path) == 0) return file;
  error_set(error, "no copy of %s was stored", path);
  return nullptr;
}

const BundledFile *file_bundle_load_text(FileBundle *bundle, const char *path, Error *error) {
  const BundledFile *file = find_file(bundle, path, error);
  if (!file && bundle->loader.load_text) {
    char *text = bundle->loader.load_text(bundle->loader.context, path, error);
    if (text) file = file_bundle_add(bundle, path, text, strlen(text), error);
    free(text);
  }
  if (!file || is_text_file(file)) return file;
  error_set(error, "%s was stored as an image, not as text", path);
  return nullptr;
}

bool file_bundle_load_outline(FileBundle *bundle, const char *path, Outline *outline, Error *error) {
  const BundledFile *file = find_file(bundle, path, error);
  Image image;
  if (!file && bundle->loader.load_image &&
      bundle->loader.load_image(bundle->loader.context, path, &image, error)) {
    file = file_bundle_add_image(bundle, path, &image, error);
    free(image.pixels);
  }
  if (!file) return false;
  const uint8_t *bytes = (const uint8_t *)file->bytes;
  if (file->size < MASK_HEADER_BYTES || bytes[MASK_MARKER] != 0)
    return FAIL(error, "%s was stored as text, not as an image", path);
  const Mask mask = {bytes[MASK_LAST_COLUMN] + 1, bytes[MASK_LAST_ROW] + 1, bytes + MASK_HEADER_BYTES};
  if (file->size != MASK_HEADER_BYTES + (size_t)mask.width * mask.height)
    return FAIL(error, "the stored copy of %s is damaged; load that file again", path);
  *outline = (Outline){OUTLINE_MASKED, mask, file->path};
  return true;
}

void file_bundle_remove_image(FileBundle *bundle, const char *path) {
  BundledFile **link = &bundle->first;
  while (*link && strcmp((*link)->path, path) != 0) link = &(*link)->next;
  BundledFile *file = *link;
  if (!file || is_text_file(file)) return;
  *link = file->next;
  free(file);
}

bool file_bundle_copy(FileBundle *copy, const FileBundle *bundle, Error *error) {
  *copy = (FileBundle){.loader = bundle->loader};
  for (const BundledFile *file = bundle->first; file; file = file->next)
    if (!file_bundle_add(copy, file->path, file->bytes, file->size, error)) return false;
  return true;
}

void file_bundle_clear(FileBundle *bundle) {
  for (BundledFile *file = bundle->first, *next; file; file = next) {
    next = file->next;
    free(file);
  }
  bundle->first = nullptr;
}
