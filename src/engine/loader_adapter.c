#include "engine/loader_adapter.h"

#include <string.h>

#include "engine/error_conversion.h"

// Releases `data`, and returns a copy of it, or nullptr.
[[nodiscard]] static void *copy_and_release(const DrumsynthLoader *loader, const void *data, size_t size,
                                            Error *error) {
  void *copy = allocate_zeroed(size, 1, error);
  if (copy) memcpy(copy, data, size);
  if (loader->release_data) loader->release_data(loader->context, data);
  return copy;
}

static bool set_loader_error(Error *error, const DrumsynthError *loader_error, const char *path) {
  if (*loader_error->message) return convert_from_public_error(error, loader_error);
  error_set(error, "the loader did not supply this file");
  return FAIL_IN_FILE(error, path, 0);
}

[[nodiscard]] static char *load_text(void *context, const char *path, Error *error) {
  const DrumsynthLoader *loader = context;
  DrumsynthError loader_error = {};
  const char *text = loader->load_text ? loader->load_text(loader->context, path, &loader_error) : nullptr;
  if (text) return copy_and_release(loader, text, strlen(text) + 1, error);
  set_loader_error(error, &loader_error, path);
  return nullptr;
}

[[nodiscard]] static bool load_image(void *context, const char *path, Image *image, Error *error) {
  const DrumsynthLoader *loader = context;
  DrumsynthError loader_error = {};
  int width = 0, height = 0;
  const uint8_t *pixels = loader->load_image
                              ? loader->load_image(loader->context, path, &width, &height, &loader_error)
                              : nullptr;
  if (!pixels) return set_loader_error(error, &loader_error, path);
  if (width <= 0 || height <= 0 || width > IMAGE_MAX_PIXELS / height) {
    if (loader->release_data) loader->release_data(loader->context, pixels);
    return FAIL(error, "%s has %d x %d pixels; use 1 to %d in total", path, width, height, IMAGE_MAX_PIXELS);
  }
  *image = (Image){width, height, copy_and_release(loader, pixels, sizeof(Pixel) * width * height, error)};
  return image->pixels != nullptr;
}

FileLoader wrap_public_loader(const DrumsynthLoader *loader) {
  return (FileLoader){load_text, load_image, (void *)loader};
}
