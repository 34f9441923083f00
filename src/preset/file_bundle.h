// The files that presets and kits name. A bundle requests each one from the host's loader once, and keeps the
// decoded result, so that a bundle that was saved can load the same kit again with no loader.
#pragma once

#include "base/error.h"
#include "fem/key.h"
#include "image/png.h"

// Both functions allocate their result with malloc(), and the bundle frees it.
typedef struct FileLoader {
  char *(*load_text)(void *context, const char *path, Error *error); // UTF-8, NUL-terminated
  bool (*load_image)(void *context, const char *path, Image *image, Error *error);
  void *context;
} FileLoader;

// `bytes` is a text, or a mask: a zero, its width - 1, its height - 1, and its coverage. That is the same on
// every platform, so a saved state can store it as it is.
typedef struct BundledFile {
  struct BundledFile *next;
  const char *path;
  size_t size;
  char bytes[]; // followed by a NUL that `size` does not count
} BundledFile;

constexpr int FILE_BUNDLE_MAX_BYTES = 16000000; // of all its files together

// A zero-initialized bundle is empty and has no loader, so requesting any path fails.
typedef struct FileBundle {
  FileLoader loader;
  BundledFile *first; // in insertion order
} FileBundle;

// Each returns the bundle's own copy of `path`, loading it if necessary. It lasts until file_bundle_clear().
[[nodiscard]] const BundledFile *file_bundle_load_text(FileBundle *bundle, const char *path, Error *error);
[[nodiscard]] bool file_bundle_load_outline(FileBundle *bundle, const char *path, Outline *outline,
                                            Error *error);

// Each adds a file and returns it. The first takes the `bytes` and `size` of a BundledFile, and the second
// converts `image` to a mask.
[[nodiscard]] const BundledFile *file_bundle_add(FileBundle *bundle, const char *path, const void *bytes,
                                                 size_t size, Error *error);
[[nodiscard]] const BundledFile *file_bundle_add_image(FileBundle *bundle, const char *path,
                                                       const Image *image, Error *error);

// Frees the image `path`, if the bundle has one, so that the next request loads it again. No Outline may
// still refer to it.
void file_bundle_remove_image(FileBundle *bundle, const char *path);

// Initializes `copy` with the loader and the files of `bundle`. The caller clears it, even after a failure.
[[nodiscard]] bool file_bundle_copy(FileBundle *copy, const FileBundle *bundle, Error *error);

// Frees the files, and keeps the loader.
void file_bundle_clear(FileBundle *bundle);
