// The flags that describe a filter, which `convolve` and `bench convolve` share.
#pragma once

#include "cli/options.h"
#include "image/filter/filter.h"

typedef struct FilterOptions {
  const char *kernel; // nullptr unless --kernel is given
  bool normalizes, flips, has_border, has_rounding;
  Filter filter; // the owner frees filter.weights.values
} FilterOptions;

// --kernel, --normalize, --flip, --border and --round. `options` must be zeroed.
OptionGroup get_filter_option_group(FilterOptions *options);

static inline const char *get_kernel_name(const FilterOptions *options) {
  return options->kernel ? options->kernel : "lab3";
}

// Fills in filter.weights. A kernel file becomes a protected input, so call this before opening any output.
[[nodiscard]] bool load_filter_weights(FilterOptions *options, Error *error);

// The filter for `in`, with the defaults for the border and rounding applied. It shares options' weights.
Filter resolve_filter(const FilterOptions *options, const Raster *in);
