// Tests every back end of the filter against an oracle in this file.
#define SUITE "filter"
#include "image/filter/filter.h"

#include <math.h>
#include <stdlib.h>

#include "compute/cpu_level.h"
#include "compute/gpu_memory.h"
#include "support/testing.h"

// A matrix that is not `is_opaque` has a few NaNs and infinities.
static Raster create_random_raster(int height, int width, int channel_count, SampleType type,
                                   bool is_opaque) {
  Raster raster = {width, height, channel_count, type, nullptr};
  ASSERT_OK(raster_allocate(&raster, &error));
  for (size_t i = 0; i < raster_get_index(&raster, height, 0); i++) {
    double fraction = get_random_real(0, 1);
    if (raster_has_alpha(&raster) && (int)(i % channel_count) == channel_count - 1)
      fraction = is_opaque ? 1 : fraction < 0.3 ? 0 : fraction;
    if (raster_is_matrix(&raster))
      ((double *)raster.samples)[i] = is_opaque || fraction > 0.004 ? 2 * fraction - 1
                                      : i % 2                       ? NAN
                                                                    : INFINITY;
    else
      set_sample(raster.samples, type, i, (float)fraction * get_full_scale(type));
  }
  return raster;
}

static int apply_border(Border border, int index, int size) {
  if (border == BORDER_CLAMP || (border == BORDER_MIRROR && size == 1)) return MIN(MAX(index, 0), size - 1);
  while (border == BORDER_MIRROR && (index < 0 || index >= size))
    index = index < 0 ? -index : 2 * (size - 1) - index;
  return index;
}

static double get_sample_or_default(const Raster *in, Border border, int y, int x, int c,
                                    float default_value) {
  y = apply_border(border, y, in->height);
  x = apply_border(border, x, in->width);
  if (y < 0 || y >= in->height || x < 0 || x >= in->width) return default_value;
  return raster_get_value(in, raster_get_index(in, y, x) + c);
}

// y and x are the anchor's position in `in`. A blur of an image is a weighted mean in double, and any other
// filter of an image a sum in float.
static double compute_expected_sample(const Raster *in, const Filter *filter, int y, int x, int c) {
  const Weights *weights = &filter->weights;
  const bool is_alpha_plane = raster_has_alpha(in) && c == in->channel_count - 1;
  if (is_alpha_plane && !weights->is_blur) return get_sample_or_default(in, filter->border, y, x, c, 0);
  volatile float float_sum = 0, float_product = 0;
  volatile double product = 0;
  double sum = 0, alpha_sum = 0;
  for (int k = 0; k < weights->row_count * weights->column_count; k++) {
    if (weights->values[k] == 0) continue;
    const int i = y + k / weights->column_count - weights->anchor_row,
              j = x + k % weights->column_count - weights->anchor_column;
    const double sample = get_sample_or_default(in, filter->border, i, j, c, 0);
    const double alpha =
        raster_has_alpha(in)
            ? get_sample_or_default(in, filter->border, i, j, in->channel_count - 1, get_full_scale(in->type))
            : 1;
    float_product = (float)weights->values[k] * (float)sample;
    float_sum += float_product;
    product = alpha * weights->values[k] * sample;
    sum += product;
    alpha_sum += alpha * weights->values[k];
  }
  if (raster_is_matrix(in)) return sum;
  const double value = !weights->is_blur ? float_sum
                       : is_alpha_plane  ? alpha_sum
                       : alpha_sum > 0   ? sum / alpha_sum
                                         : 0;
  if (filter->outputs_floats) return value;
  return fmin(fmax(floor(value + (filter->rounding == ROUND_DOWN ? 0 : 0.5)), 0), get_full_scale(in->type));
}

static void assert_matches_oracle(const Raster *in, const Filter *filter, FilterRun run) {
  const Weights *weights = &filter->weights;
  const bool is_valid = filter->border == BORDER_VALID;
  const int top = is_valid ? weights->anchor_row : 0;
  const int left = is_valid ? weights->anchor_column : 0;
  const int height = in->height - (is_valid ? weights->row_count - 1 : 0);
  const int width = in->width - (is_valid ? weights->column_count - 1 : 0);
  Raster out;
  if (height < 1 || width < 1) {
    ASSERT_FAILS(filter_raster(in, filter, &run, &out, &error), "too small");
    return;
  }
  ASSERT_OK(filter_raster(in, filter, &run, &out, &error));
  ck_assert(out.height == height && out.width == width);
  double max_error = 0;
  for (int i = 0; i < height * width * out.channel_count; i++) {
    const int pixel = i / out.channel_count;
    const double expected =
        compute_expected_sample(in, filter, pixel / width + top, pixel % width + left, i % out.channel_count);
    const double actual = raster_get_value(&out, (size_t)i);
    if (actual != expected && !(isnan(actual) && isnan(expected)))
      max_error = compute_max_or_nan(max_error, fabs(actual - expected));
  }
  const double blur_tolerance = raster_is_matrix(in)     ? 1e-14
                                : filter->outputs_floats ? 1e-5 * get_full_scale(in->type)
                                                         : 1;
  ck_assert_msg(
      max_error <= (weights->is_blur ? blur_tolerance : 0),
      "%s, variant %d: max error %g (%d x %d x %d of type %d to type %d, kernel %d x %d, border %d)",
      backend_names[run.execution.backend], run.variant, max_error, in->height, in->width, in->channel_count,
      in->type, out.type, weights->row_count, weights->column_count, filter->border);
  free(out.samples);
}

static Filter create_random_filter(int row_count, int column_count, bool is_blur) {
  Filter filter = {.border = get_random_int(BORDER_VALID, BORDER_MIRROR),
                   .rounding = get_random_int(0, 1) ? ROUND_HALF_UP : ROUND_DOWN};
  double values[11 * 11];
  for (int i = 0; i < row_count * column_count; i++)
    values[i] = get_random_int(0, 5) ? get_random_real(-2, 4) / (row_count * column_count) : 0;
  ASSERT_OK(is_blur ? weights_create_gaussian(get_random_real(0.5, 3), row_count, &filter.weights, &error)
                    : weights_create_from_values(values, (size_t)row_count, (size_t)column_count,
                                                 &filter.weights, &error));
  if (get_random_int(0, 1)) weights_flip(&filter.weights);
  return filter;
}

// Many of the rasters are smaller than the kernel, and a few are wider or taller than one patch.
static void run_random_jobs(void (*assert_result)(const Raster *, const Filter *)) {
  static const SampleType types[] = {SAMPLE_8, SAMPLE_16, SAMPLE_DOUBLE};
  set_random_seed(6);
  for (int i = 0; i < 300; i++) {
    int height = i % 25 == 0 ? 400 : get_random_int(1, 14);
    int width = i % 25 == 1 ? 1700 : get_random_int(1, i % 2 ? 8 : 40);
    SampleType type = types[get_random_int(0, 2)];
    Raster in = create_random_raster(height, width, type == SAMPLE_DOUBLE ? 1 : get_random_int(1, 4), type,
                                     i % 4 == 0);
    Filter filter = create_random_filter(get_random_int(1, 11), get_random_int(1, 11), i % 3 == 0);
    if (i % 17 == 2) {
      free(filter.weights.values);
      ASSERT_OK(weights_create_from_name("lab-blur", &filter.weights, &error));
    }
    filter.outputs_floats = get_random_int(0, 3) == 0;
    assert_result(&in, &filter);
    free(in.samples);
    free(filter.weights.values);
  }
}

static void assert_cpu_matches_oracle(const Raster *in, const Filter *filter) {
  assert_matches_oracle(in, filter, (FilterRun){.execution.backend = BACKEND_SERIAL});
  for (CpuLevel level = CPU_BASELINE; level <= cpu_detect_level(); level++) {
    setenv("DRUMSYNTH_CPU", cpu_level_names[level], 1);
    assert_matches_oracle(in, filter,
                          (FilterRun){.execution = {BACKEND_CPU, .thread_count = get_random_int(0, 4)}});
  }
}

static void assert_gpu_matches_oracle(const Raster *in, const Filter *filter) {
  assert_matches_oracle(in, filter, (FilterRun){.execution.backend = BACKEND_CUDA});
  assert_matches_oracle(in, filter,
                        (FilterRun){.execution = {BACKEND_CUDA, get_random_int(1, MAX_BLOCK_THREADS),
                                                  .block_count = get_random_int(0, 3)}});
}

TEST(random_jobs_are_exact_on_the_cpu) { run_random_jobs(assert_cpu_matches_oracle); }

TEST_REQUIRING(REQUIRES_GPU, random_jobs_are_exact_on_cuda) { run_random_jobs(assert_gpu_matches_oracle); }

THREADED_TEST(adjacent_patches_have_no_data_race) {
  Raster in = create_random_raster(300, 600, 4, SAMPLE_8, false);
  Filter filter = create_random_filter(3, 1, false);
  assert_matches_oracle(&in, &filter, (FilterRun){.execution = {BACKEND_CPU, .thread_count = 4}});
  free(in.samples);
  free(filter.weights.values);
}

TEST_REQUIRING(REQUIRES_GPU, every_kernel_variant_is_exact) {
  for (int i = 0; i < 32; i++)
    for (KernelVariant variant = KERNEL_VARIANT_NAIVE; variant < KERNEL_VARIANT_COUNT; variant++) {
      int size = 3 + i % 4 * 2;
      int channel_count = variant >= KERNEL_VARIANT_REGISTER_BLOCKING ? get_random_int(3, 4) : 4;
      bool is_blur = variant == KERNEL_VARIANT_SEPARABLE;
      Raster in =
          create_random_raster(get_random_int(1, i < 8 ? 300 : 20), get_random_int(1, i < 16 ? 20 : 600),
                               channel_count, SAMPLE_8, is_blur);
      Filter filter = create_random_filter(size, size, is_blur);
      assert_matches_oracle(&in, &filter, (FilterRun){.execution.backend = BACKEND_CUDA, .variant = variant});
      free(in.samples);
      free(filter.weights.values);
    }
}

TEST(the_largest_kernel_fits_the_cpu_s_row_buffers) {
  for (int i = 0; i < 2; i++) {
    Raster in = create_random_raster(1, 1100, i ? 1 : 4, i ? SAMPLE_DOUBLE : SAMPLE_8, true);
    Filter filter = {.border = BORDER_MIRROR, .rounding = ROUND_HALF_UP};
    double values[MAX_WEIGHTS_ACROSS];
    for (size_t k = 0; k < COUNT_OF(values); k++) values[k] = get_random_real(0, 2) / MAX_WEIGHTS_ACROSS;
    ASSERT_OK(weights_create_from_values(values, 1, COUNT_OF(values), &filter.weights, &error));
    assert_cpu_matches_oracle(&in, &filter);
    free(in.samples);
    free(filter.weights.values);
  }
}

// The model is a T400: 6 multiprocessors that each issue 3e7 warp taps a second, and 1 us of latency a tap.
TEST(no_launch_shape_approaches_a_display_gpu_s_watchdog_timeout) {
  constexpr int multiprocessor_count = 6;
  for (int i = 0; i < 2000; i++) {
    const LaunchShape shape = {1 << get_random_int(0, 28), i % 2 ? get_random_int(1, 1024) : 1,
                               multiprocessor_count};
    const int size = i % 5 ? get_random_int(1, 20) : MAX_WEIGHTS_ACROSS;
    const int tap_count = size * size;
    const double pixel_count = (double)get_max_pixels_per_launch(shape, tap_count);
    const double latency_s = ceil(pixel_count / shape.block_count / shape.thread_count) * tap_count * 1e-6;
    const int warp_count = DIVIDE_ROUND_UP(shape.thread_count, 32);
    const double issue_s = pixel_count / shape.thread_count * warp_count * tap_count / 3e7 /
                           MIN(shape.block_count, multiprocessor_count);
    ck_assert_msg(pixel_count >= 1 && latency_s + issue_s < 0.7,
                  "%d blocks of %d, %d taps: %g pixels, %g + %g s", shape.block_count, shape.thread_count,
                  tap_count, pixel_count, latency_s, issue_s);
  }
}

// The tall image needs several bands of the small kernels, and the large kernel several general launches.
TEST_REQUIRING(REQUIRES_GPU, a_job_of_several_launches_equals_the_cpu_s) {
  static const struct {
    int height, width, size;
    Execution execution;
  } jobs[] = {{1500000, 3, 9, {.backend = BACKEND_CUDA}},
              {600, 500, 301, {.backend = BACKEND_CUDA}},
              {600, 500, 31, {BACKEND_CUDA, .thread_count = 1024, .block_count = 1}},
              {600, 500, 3, {BACKEND_CUDA, .thread_count = 1, .block_count = 1 << 28}}};
  static double values[MAX_WEIGHTS_ACROSS * MAX_WEIGHTS_ACROSS];
  for (size_t i = 0; i < COUNT_OF(jobs); i++) {
    const size_t size = jobs[i].size;
    for (size_t k = 0; k < size * size; k++) values[k] = get_random_real(0, 2) / (double)(size * size);
    Raster in = create_random_raster(jobs[i].height, jobs[i].width, 4, SAMPLE_8, false);
    Raster actual, expected;
    Filter filter = {.border = BORDER_MIRROR, .rounding = ROUND_HALF_UP};
    ASSERT_OK(weights_create_from_values(values, size, size, &filter.weights, &error));
    ASSERT_OK(filter_raster(&in, &filter, &(FilterRun){.execution = jobs[i].execution}, &actual, &error));
    ASSERT_OK(filter_raster(&in, &filter, &(FilterRun){.execution.backend = BACKEND_CPU}, &expected, &error));
    ck_assert_msg(memcmp(actual.samples, expected.samples, raster_get_byte_count(&actual)) == 0,
                  "job %zu differs", i);
    free(in.samples);
    free(actual.samples);
    free(expected.samples);
    free(filter.weights.values);
  }
}

TEST_REQUIRING(REQUIRES_GPU, a_full_gpu_fails_cuda_but_not_auto) {
  Raster in = create_random_raster(4000, 4000, 1, SAMPLE_8, false);
  Raster actual, expected;
  const Filter filter = create_random_filter(3, 3, true);
  ASSERT_OK(filter_raster(&in, &filter, &(FilterRun){.execution.backend = BACKEND_CPU}, &expected, &error));
  fill_gpu_memory(0);
  FilterRun run = {.execution = {BACKEND_CUDA, .block_count = 64}};
  ASSERT_FAILS(filter_raster(&in, &filter, &run, &actual, &error), "out of memory");
  free(actual.samples);
  run.execution.backend = BACKEND_AUTO;
  ASSERT_OK(filter_raster(&in, &filter, &run, &actual, &error));
  ck_assert(run.execution.backend == BACKEND_CPU &&
            memcmp(actual.samples, expected.samples, raster_get_byte_count(&actual)) == 0);
  free(in.samples);
  free(actual.samples);
  free(expected.samples);
  free(filter.weights.values);
}

// CUDA rejects a block of over 1024 threads, which only a caller of the library can request.
TEST_REQUIRING(REQUIRES_GPU, auto_finishes_on_the_cpu_after_a_failed_launch) {
  Raster in = create_random_raster(40, 50, 4, SAMPLE_8, false);
  Raster out;
  Filter filter = create_random_filter(3, 3, false);
  FilterRun run = {.execution = {BACKEND_CUDA, .thread_count = 2 * MAX_BLOCK_THREADS, .block_count = 1}};
  ASSERT_FAILS(filter_raster(&in, &filter, &run, &out, &error), "CUDA failed");
  run.execution.backend = BACKEND_AUTO;
  assert_matches_oracle(&in, &filter, run);
  free(in.samples);
  free(out.samples);
  free(filter.weights.values);
}
