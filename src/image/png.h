// RGBA images in memory, and PNG files.
#pragma once

#include "base/error.h"

constexpr int IMAGE_MAX_PIXELS = 50000000;
constexpr int PNG_MAX_BYTES = 4 * IMAGE_MAX_PIXELS;

typedef struct Pixel {
  uint8_t red, green, blue, alpha;
} Pixel;

// Row-major from the top. The owner frees `pixels`.
typedef struct Image {
  int width, height;
  Pixel *pixels;
} Image;

static inline Pixel *image_get_pixel(const Image *image, int x, int y) {
  return &image->pixels[(long)y * image->width + x];
}

// Decodes any PNG to 8-bit RGBA, modifying `bytes`. `origin` prefixes error messages.
[[nodiscard]] bool png_parse(void *bytes, size_t size, const char *origin, Image *image, Error *error);

// Writes `path` atomically.
[[nodiscard]] bool png_write(const char *path, const Image *image, Error *error);
