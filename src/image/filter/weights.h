// A filter's weights, from a built-in kernel or from arbitrary values.
#pragma once

#include "base/error.h"

BEGIN_C_API

constexpr int MAX_WEIGHTS_ACROSS = 301;

// The filter is a correlation: the first weight is for the top left pixel. The owner frees `values`.
typedef struct Weights {
  int row_count, column_count;
  int anchor_row, anchor_column; // of the weight that lies on the output pixel
  double *values;                // row by row
  // For a separable blur, which is square: values[i][j] is factors[i] factors[j]. They follow `values` in
  // memory. Otherwise nullptr.
  const double *factors;
  bool is_blur;   // the weights are not negative and add up to 1
  bool truncates; // by default, because the course's results with these weights are truncated
} Weights;

// The number of values and factors.
SHARED_INLINE size_t weights_get_stored_count(const Weights *weights) {
  return (size_t)weights->row_count * (weights->column_count + (weights->factors ? 1 : 0));
}

// `name` is a built-in kernel with any parameter, such as "sharpen" or "gaussian:1.5".
[[nodiscard]] bool weights_create_from_name(const char *name, Weights *weights, Error *error);

// The anchor is at row_count / 2, column_count / 2, as in scipy.ndimage.correlate.
[[nodiscard]] bool weights_create_from_values(const double *values, size_t row_count, size_t column_count,
                                              Weights *weights, Error *error);

[[nodiscard]] bool weights_create_gaussian(double sigma, int size, Weights *weights, Error *error);

// Divides the weights by their sum. Fails if the sum is zero.
[[nodiscard]] bool weights_normalize(Weights *weights, Error *error);

// Rotates the weights and their anchor by 180 degrees, which turns the correlation into a convolution.
void weights_flip(Weights *weights);

END_C_API
