// Writes matrices. Every format reads back exactly.
#pragma once

#include <stdio.h>

#include "linalg/matrix.h"

typedef struct MatrixTarget {
  const char *name; // its extension selects the format: .npy, .mtx, .csv, .tsv, or else text with spaces
  FILE *stream;     // write errors are reported when it is closed
  int worker_count; // 0: one per core
} MatrixTarget;

// Fails with a usage error if the extension of `path` names a format that matrix_write() does not produce.
[[nodiscard]] bool matrix_check_output_name(const char *path, Error *error);

[[nodiscard]] bool matrix_write(const Matrix *matrix, MatrixTarget target, Error *error);

// Writes interleaved samples as a float32 .npy array of shape (height, width, channel_count), or (height,
// width) for one channel. Write errors are reported when `stream` is closed.
void npy_write_image(const float *samples, int height, int width, int channel_count, FILE *stream);
