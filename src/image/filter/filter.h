// Convolution of an image or a matrix, on any back end.
#pragma once

#include "compute/backend.h"
#include "image/filter/kernel_variants.h"

typedef struct Filter {
  Weights weights;
  Border border;
  float rounding;      // ROUND_HALF_UP or ROUND_DOWN; a matrix is neither rounded nor clamped
  bool outputs_floats; // an image's result is SAMPLE_FLOAT, on the input's scale, neither rounded nor clamped
} Filter;

typedef struct FilterRun {
  Execution execution; // as requested; on return, its back end is the one that ran
  // Applies on CUDA if no thread count is given. Only benchmarks override KERNEL_VARIANT_BEST.
  KernelVariant variant;
  int repeat_count; // additional runs of the filter; filter_s is the minimum over all runs
                    // Outputs.
  double filter_s, transfer_s;
} FilterRun;

// `in` has integer samples or is a matrix. The caller frees out->samples, even after a failure.
[[nodiscard]] bool filter_raster(const Raster *in, const Filter *filter, FilterRun *run, Raster *out,
                                 Error *error);

// The maximum useful thread count: the patch count on the CPU, or the output pixel count on CUDA.
int filter_get_max_thread_count(const Raster *in, const Filter *filter, Backend backend);
