// The CUDA filter kernels, from the simplest to the fastest.
#pragma once

#include "image/filter/launch_limit.h"
#include "image/filter/pixel.h"

BEGIN_C_API

typedef enum KernelVariant : int {
  KERNEL_VARIANT_BEST,
  // Each of these adds one optimisation to the previous variant.
  KERNEL_VARIANT_NAIVE,
  KERNEL_VARIANT_CONSTANT_WEIGHTS,
  KERNEL_VARIANT_SHARED_TILES,
  KERNEL_VARIANT_SEPARATED_CHANNELS,
  KERNEL_VARIANT_REGISTER_BLOCKING,
  KERNEL_VARIANT_SEPARABLE,
  KERNEL_VARIANT_COUNT
} KernelVariant;

// These functions launch asynchronously. The job's rasters must be in device memory.

// Runs any job. The weights must be in device memory. A shape.thread_count of 0 means one thread per pixel.
[[nodiscard]] bool launch_general_filter(const FilterJob *job, LaunchShape shape, Error *error);

// Like launch_general_filter(), for a separable blur. job->intermediate holds in.height x out.width elements:
// four floats each for an image, or one double each for a matrix.
[[nodiscard]] bool launch_general_blur(const FilterJob *job, LaunchShape shape, Error *error);

constexpr int MAX_SMALL_FILTER_SIZE = 9;

// Whether the variants after KERNEL_VARIANT_NAIVE support the job. Only the last two support RGB as well as
// RGBA.
bool is_small_filter(const FilterJob *job);

// The job's weights are on the host. Of `shape`, only multiprocessor_count is used.
[[nodiscard]] bool launch_small_filter(const FilterJob *job, KernelVariant variant, LaunchShape shape,
                                       Error *error);

END_C_API
