#include "image/filter/weights.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/names.h"
#include "base/number.h"

constexpr double MAX_WEIGHT = 1e20; // so that no sum over an image overflows
constexpr int RADIUS_IN_SIGMAS = 3;

static bool is_truncated_by_course(const Weights *weights);

[[nodiscard]] static bool allocate_weights(int row_count, int column_count, bool is_separable,
                                           Weights *weights, Error *error) {
  double *values = allocate_zeroed((size_t)row_count * (column_count + is_separable), sizeof(double), error);
  *weights = (Weights){.row_count = row_count,
                       .column_count = column_count,
                       .anchor_row = row_count / 2,
                       .anchor_column = column_count / 2,
                       .values = values,
                       .factors = values && is_separable ? values + row_count * column_count : nullptr};
  return values != nullptr;
}

bool weights_create_from_values(const double *values, size_t row_count, size_t column_count, Weights *weights,
                                Error *error) {
  if (MAX(row_count, column_count) > MAX_WEIGHTS_ACROSS)
    return FAIL(error, "the kernel is %zu x %zu; the maximum is %d rows or columns", row_count, column_count,
                MAX_WEIGHTS_ACROSS);
  for (size_t i = 0; i < row_count * column_count; i++)
    if (fabs(values[i]) > MAX_WEIGHT)
      return FAIL(error, "kernel weight %g exceeds the maximum magnitude of 1e20", values[i]);
  if (!allocate_weights((int)row_count, (int)column_count, false, weights, error)) return false;
  memcpy(weights->values, values, row_count * column_count * sizeof *values);
  weights->truncates = is_truncated_by_course(weights);
  return true;
}

bool weights_create_gaussian(double sigma, int size, Weights *weights, Error *error) {
  double unnormalized[MAX_WEIGHTS_ACROSS];
  double sum = 0;
  if (!allocate_weights(size, size, true, weights, error)) return false;
  weights->is_blur = true;
  double *values = weights->values;
  double *factors = values + size * size;
  for (int i = 0; i < size; i++) {
    unnormalized[i] = exp(-pow((i - (size - 1) / 2.0) / sigma, 2) / 2);
    sum += unnormalized[i];
  }
  for (int i = 0; i < size; i++) {
    factors[i] = unnormalized[i] / sum;
    for (int j = 0; j < size; j++) values[i * size + j] = unnormalized[i] * unnormalized[j] / (sum * sum);
  }
  return true;
}

// The blur exercise's Gaussian. Its reference image depends on each of these steps being done in float, and
// on all 81 products being added in order, so it is not marked separable.
[[nodiscard]] static bool create_lab_blur_weights([[maybe_unused]] const char *text, Weights *weights,
                                                  Error *error) {
  constexpr int size = 9;
  constexpr double sigma = 2;
  if (!allocate_weights(size, size, false, weights, error)) return false;
  weights->is_blur = weights->truncates = true;
  float unnormalized[size * size];
  float sum = 0;
  for (int i = 0; i < size * size; i++) {
    const int y = i / size - size / 2, x = i % size - size / 2;
    unnormalized[i] = (float)exp(-(x * x + y * y) / (2 * sigma * sigma));
    sum += unnormalized[i];
  }
  for (int i = 0; i < size * size; i++) weights->values[i] = unnormalized[i] * (1 / sum);
  return true;
}

[[nodiscard]] static bool create_box_weights(const char *text, Weights *weights, Error *error) {
  int64_t size = 0;
  if (!parse_integer(text, 1, MAX_WEIGHTS_ACROSS, &size, error)) return false;
  return weights_create_gaussian(INFINITY, (int)size, weights, error);
}

[[nodiscard]] static bool create_gaussian_weights(const char *text, Weights *weights, Error *error) {
  double sigma = 0;
  if (!parse_real(text, 0.01, (MAX_WEIGHTS_ACROSS - 1) / 2.0 / RADIUS_IN_SIGMAS, &sigma, error)) return false;
  return weights_create_gaussian(sigma, 2 * (int)ceil(RADIUS_IN_SIGMAS * sigma) + 1, weights, error);
}

// clang-format off
static const struct {
  const char *name;
  bool (*create)(const char *parameter, Weights *weights, Error *error); // nullptr: use `values`
  size_t size;
  double values[49];
  bool has_parameter, truncates;
} named_kernels[] = {
    {"box", .create = create_box_weights, .has_parameter = true},
    {"gaussian", .create = create_gaussian_weights, .has_parameter = true},
    {"lab-blur", .create = create_lab_blur_weights},
    {"sharpen", .size = 3, .values = {0, -1, 0,  -1, 5, -1,  0, -1, 0}},
    {"sobel-x", .size = 3, .values = {-1, 0, 1,  -2, 0, 2,  -1, 0, 1}},
    {"sobel-y", .size = 3, .values = {-1, -2, -1,  0, 0, 0,  1, 2, 1}},
    {"emboss", .size = 3, .values = {-2, -1, 0,  -1, 1, 1,  0, 1, 2}},
    {"lab3", .size = 3, .values = {1, 2, -1,  2, 0.25, -2,  1, -2, -1}},
    {"lab5", .size = 5, .truncates = true,
            .values = {0.5,  0.75,  1,    -0.75, -0.5,
                       0.75, 1,     2,    -1,    -0.75,
                       1,    2,     0.25, -2,    -1,
                       0.75, 1,    -2,    -1,    -0.75,
                       0.5,  0.75, -1,    -0.75, -0.5}},
    {"lab7", .size = 7, .truncates = true,
            .values = {0.25, 0.3,  0.5,   0.75, -0.5,  -0.3,  -0.25,
                       0.3,  0.5,  0.75,  1,    -0.75, -0.5,  -0.3,
                       0.5,  0.75, 1,     2,    -1,    -0.75, -0.5,
                       0.75, 1,    2,     0.25, -2,    -1,    -0.75,
                       0.5,  0.75, 1,    -2,    -1,    -0.75, -0.5,
                       0.3,  0.5,  0.75, -1,    -0.75, -0.5,  -0.3,
                       0.25, 0.3,  0.5,  -0.75, -0.5,  -0.3,  -0.25}},
};
// clang-format on

// The course's weights behave the same whether they are named or read from a file.
static bool is_truncated_by_course(const Weights *weights) {
  for (size_t i = 0; i < COUNT_OF(named_kernels); i++) {
    bool matches = named_kernels[i].truncates && weights->row_count == (int)named_kernels[i].size &&
                   weights->column_count == weights->row_count;
    for (int k = 0; matches && k < weights->row_count * weights->column_count; k++)
      matches = (float)weights->values[k] == (float)named_kernels[i].values[k];
    if (matches) return true;
  }
  return false;
}

bool weights_create_from_name(const char *name, Weights *weights, Error *error) {
  char base_name[64];
  const char *colon = strchr(name, ':');
  snprintf(base_name, sizeof base_name, "%.*s", (int)strcspn(name, ":"), name);
  int i = FIND_NAME_INDEX("kernel", base_name, named_kernels, error);
  if (i < 0) return false;
  if (!colon != !named_kernels[i].has_parameter)
    return FAIL(
        error,
        colon ? "kernel '%s' has no size parameter" : "kernel '%s' requires a size after a colon, such as :3",
        named_kernels[i].name);
  return named_kernels[i].create ? named_kernels[i].create(colon ? colon + 1 : nullptr, weights, error)
                                 : weights_create_from_values(named_kernels[i].values, named_kernels[i].size,
                                                              named_kernels[i].size, weights, error);
}

bool weights_normalize(Weights *weights, Error *error) {
  double sum = 0, magnitude = 0;
  int count = weights->row_count * weights->column_count;
  if (weights->is_blur) return true;
  for (int i = 0; i < count; i++) {
    sum += weights->values[i];
    magnitude += fabs(weights->values[i]);
  }
  if (fabs(sum) <= FLT_EPSILON * magnitude) // within the rounding error of weights that were saved as floats
    return FAIL(error, "the weights sum to zero, so they cannot be normalized; omit --normalize");
  for (int i = 0; i < count; i++) weights->values[i] /= sum;
  weights->truncates = false; // they are no longer the course's
  return true;
}

// A blur's factors are symmetric, so they need no change.
void weights_flip(Weights *weights) {
  for (int i = 0, j = weights->row_count * weights->column_count - 1; i < j; i++, j--) {
    const double value = weights->values[i];
    weights->values[i] = weights->values[j];
    weights->values[j] = value;
  }
  weights->anchor_row = weights->row_count - 1 - weights->anchor_row;
  weights->anchor_column = weights->column_count - 1 - weights->anchor_column;
}
