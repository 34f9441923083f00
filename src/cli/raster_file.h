// Reads and writes the files of `convolve`: PNG images and matrices.
#pragma once

#include <stdio.h>

#include "image/png_codec.h"

constexpr int MAX_PIXELS = 250000000;

// Safe to free when zeroed.
typedef struct RasterFile {
  Raster raster;     // of doubles for a matrix
  ByteBuffer chunks; // a PNG's metadata, to be copied to the output
} RasterFile;

// "-" is standard input. A file is an image if it has a PNG or JPEG signature or a .png extension.
[[nodiscard]] bool raster_file_read(const char *path, RasterFile *file, Error *error);

// Fails if the extension of `path` names a format in which the result of filtering `file` cannot be written.
[[nodiscard]] bool raster_file_check_name(const char *path, const RasterFile *file, Error *error);

// The extension of `path` selects a matrix's format. An image is written as PNG, or as .npy if its samples
// are floats.
[[nodiscard]] bool raster_file_write(const RasterFile *file, FILE *stream, const char *path, Error *error);

void raster_file_free(RasterFile *file);
