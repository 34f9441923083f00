#include "cli/filter_options.h"

#include <ctype.h>
#include <limits.h>
#include <unistd.h>

#include "base/names.h"
#include "base/path.h"
#include "file/protected_input.h"
#include "linalg/file/read.h"

enum : int { KEY_KERNEL = FIRST_LONG_KEY, KEY_NORMALIZE, KEY_FLIP, KEY_BORDER, KEY_ROUND };

[[nodiscard]] static bool parse_filter_option(void *settings, int key, const char *text, Error *error) {
  static const char *const borders[] = {"valid", "zero", "clamp", "mirror"};
  static const char *const roundings[] = {"nearest", "down"};
  FilterOptions *options = settings;
  if (key == KEY_KERNEL) options->kernel = text;
  if (key == KEY_NORMALIZE) options->normalizes = true;
  if (key == KEY_FLIP) options->flips = true;
  if (key == KEY_BORDER) {
    const int index = FIND_NAME_INDEX("border", text, borders, error);
    options->filter.border = (Border)index;
    options->has_border = index >= 0;
    return options->has_border;
  }
  if (key == KEY_ROUND) {
    const int index = FIND_NAME_INDEX("rounding", text, roundings, error);
    options->filter.rounding = index == 0 ? ROUND_HALF_UP : ROUND_DOWN;
    options->has_rounding = index >= 0;
    return options->has_rounding;
  }
  return true;
}

OptionGroup get_filter_option_group(FilterOptions *options) {
  static const struct argp_option flags[] = {
      {"kernel", KEY_KERNEL, "KERNEL", 0,
       "lab3 (default), lab5, lab7, lab-blur, box:K, gaussian:SIGMA, sharpen, sobel-x, sobel-y, emboss, "
       "a matrix file, or FILE:ARRAY for one array of a C header",
       0},
      {"normalize", KEY_NORMALIZE, nullptr, 0, "divide the weights by their sum", 0},
      {"flip", KEY_FLIP, nullptr, 0, "rotate the kernel by 180 degrees, for a true convolution", 0},
      {"border", KEY_BORDER, "MODE", 0,
       "valid (default), zero (default for a matrix), clamp (default for a blur) or mirror", 0},
      {"round", KEY_ROUND, "MODE", 0,
       "nearest (default; halves go up) or down (default for lab5, lab7 and lab-blur)", 0},
      {}};
  return (OptionGroup){flags, parse_filter_option, options};
}

static bool is_existing_input(const char *path) { return strcmp(path, "-") == 0 || access(path, F_OK) == 0; }

// Splits FILE:ARRAY into `path` and the returned array name, which is nullptr if `kernel` is only a path.
static const char *split_array_name(const char *kernel, char path[PATH_MAX]) {
  const char *colon = strrchr(kernel, ':');
  const bool has_name = colon && (isalpha((unsigned char)colon[1]) || colon[1] == '_') && !is_path(colon) &&
                        !is_existing_input(kernel);
  snprintf(path, PATH_MAX, "%.*s", has_name ? (int)(colon - kernel) : PATH_MAX - 1, kernel);
  return has_name ? colon + 1 : nullptr;
}

[[nodiscard]] static bool load_kernel_weights(const char *kernel, Weights *weights, Error *error) {
  if (weights_create_from_name(kernel, weights, error)) return true;
  char path[PATH_MAX];
  MatrixSource source = {.name = path, .array_name = split_array_name(kernel, path)};
  if (!is_existing_input(path) && (!is_path(path) || strchr(path, ':'))) {
    error->code = ERROR_USAGE;
    return FAIL_WITH_CONTEXT(error, "--kernel");
  }
  Matrix matrix = {};
  if (!protect_input(path, error) || !matrix_read(&source, &matrix, error)) return false;
  const bool ok =
      weights_create_from_values(matrix.values, matrix.row_count, matrix.column_count, weights, error);
  if (!ok) error_add_context(error, "%s", kernel);
  matrix_free(&matrix);
  return ok;
}

bool load_filter_weights(FilterOptions *options, Error *error) {
  Weights *weights = &options->filter.weights;
  if (!load_kernel_weights(get_kernel_name(options), weights, error)) return false;
  if (options->flips) weights_flip(weights);
  return !options->normalizes || weights_normalize(weights, error);
}

Filter resolve_filter(const FilterOptions *options, const Raster *in) {
  Filter filter = options->filter;
  if (!options->has_border)
    filter.border = filter.weights.is_blur ? BORDER_CLAMP : raster_is_matrix(in) ? BORDER_ZERO : BORDER_VALID;
  if (!options->has_rounding) filter.rounding = filter.weights.truncates ? ROUND_DOWN : ROUND_HALF_UP;
  return filter;
}
