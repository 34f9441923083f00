// The arithmetic for one pixel or matrix entry, shared by all back ends. The products are rounded, to float
// for an image and to double for a matrix, and added in the order of the weights, with no fused multiply-add:
// the course's results depend on that.
#pragma once

#include "image/filter/weights.h"
#include "image/raster.h"

typedef enum Border : int {
  BORDER_VALID,  // only output pixels for which the whole kernel is inside the input
  BORDER_ZERO,   // opaque black outside
  BORDER_CLAMP,  // a a a | a b c
  BORDER_MIRROR, // d c b | a b c d
} Border;

// Offsets added before truncation. The largest float below 0.5 rounds fractions of 0.5 and above up, and all
// smaller fractions down.
constexpr float ROUND_HALF_UP = 0x1.fffffep-2F;
constexpr float ROUND_DOWN = 0.0F;

typedef struct FilterJob {
  Raster in, out;
  Weights weights;
  const float *float_values, *float_factors; // the weights rounded to float, for an image
  Border border;
  float rounding;
  bool premultiplies_alpha; // alpha is filtered, and each colour is weighted by it
  int top, left;            // the pixel under the first weight, for the first pixel of `out`
  void *intermediate;       // on CUDA, between the two passes of a separable blur
} FilterJob;

// Maps a row or column `index` into [0, size). Returns -1 if it is out of range and `border` is BORDER_ZERO.
SHARED_INLINE int resolve_border_index(Border border, int index, int size) {
  if ((unsigned)index < (unsigned)size) return index;
  if (border == BORDER_ZERO) return -1;
  if (border != BORDER_MIRROR || size == 1) return index < 0 ? 0 : size - 1;
  int period = 2 * (size - 1);
  int phase = (index < 0 ? -index : index) % period;
  return phase < size ? phase : period - phase;
}

SHARED_INLINE float multiply_floats_unfused(float a, float b) {
#ifdef __CUDA_ARCH__
  return __fmul_rn(a, b);
#else
  volatile float product = a * b;
  return product;
#endif
}

SHARED_INLINE double multiply_doubles_unfused(double a, double b) {
#ifdef __CUDA_ARCH__
  return __dmul_rn(a, b);
#else
  volatile double product = a * b;
  return product;
#endif
}

// Adds `rounding` and clamps to [0, full scale], ready for truncation. Positive floats order like their bit
// patterns, and an integer clamp compiles to two instructions, against five for floats.
SHARED_INLINE float clamp_sample(float sum, SampleType type, float rounding) {
  if (type == SAMPLE_FLOAT) return sum;
  union {
    float value;
    int32_t bits;
  } rounded = {sum + rounding}, full_scale = {get_full_scale(type)};
  int32_t non_negative = MAX(rounded.bits, 0);
  rounded.bits = MIN(non_negative, full_scale.bits);
  return rounded.value;
}

SHARED_INLINE void premultiply_alpha(float *pixel, int channel_count) {
  for (int c = 0; c + 1 < channel_count; c++) pixel[c] *= pixel[channel_count - 1];
}

SHARED_INLINE void unpremultiply_alpha(float *sums, int channel_count) {
  for (int c = 0; c + 1 < channel_count; c++)
    sums[c] = sums[channel_count - 1] > 0 ? sums[c] / sums[channel_count - 1] : 0;
}

// `row` and `column` are from resolve_border_index().
SHARED_INLINE float get_bordered_sample(const Raster *in, int row, int column, int c) {
  float border_value = raster_has_alpha(in) && c == in->channel_count - 1 ? get_full_scale(in->type) : 0;
  return row < 0 || column < 0 ? border_value
                               : get_sample(in->samples, in->type, raster_get_index(in, row, column) + c);
}

// Samples past the last channel repeat it. With no branch between them, a GPU thread's loads overlap.
SHARED_INLINE void load_pixel_samples(const Raster *in, SampleType type, size_t index, float *pixel) {
  FOR_UNROLLED(c, RASTER_MAX_CHANNELS)
  pixel[c] = get_sample(in->samples, type, index + MIN(c, in->channel_count - 1));
}

// y and x may be out of range. Here and in store_pixel() every array index is a constant, so that on CUDA a
// pixel's samples stay in registers.
SHARED_INLINE void load_pixel(const FilterJob *job, int y, int x, float *pixel) {
  const Raster *in = &job->in;
  int row = resolve_border_index(job->border, y, in->height);
  int column = resolve_border_index(job->border, x, in->width);
  if (row < 0 || column < 0)
    FOR_UNROLLED(c, RASTER_MAX_CHANNELS) pixel[c] = get_bordered_sample(in, -1, -1, c);
  else if (in->type == SAMPLE_8)
    load_pixel_samples(in, SAMPLE_8, raster_get_index(in, row, column), pixel);
  else
    load_pixel_samples(in, SAMPLE_16, raster_get_index(in, row, column), pixel);
  if (job->premultiplies_alpha)
    in->channel_count == 4 ? premultiply_alpha(pixel, 4) : premultiply_alpha(pixel, 2);
}

// The sample index in job->in of the pixel under the kernel's anchor, for output pixel y, x.
SHARED_INLINE size_t get_anchor_index(const FilterJob *job, int y, int x) {
  return raster_get_index(&job->in, y + job->top + job->weights.anchor_row,
                          x + job->left + job->weights.anchor_column);
}

// Alpha is copied, unless job->premultiplies_alpha.
SHARED_INLINE void store_pixel(const FilterJob *job, int y, int x, float *sums) {
  const Raster *in = &job->in, *out = &job->out;
  if (job->premultiplies_alpha)
    out->channel_count == 4 ? unpremultiply_alpha(sums, 4) : unpremultiply_alpha(sums, 2);
  FOR_UNROLLED(c, RASTER_MAX_CHANNELS) {
    if (c >= out->channel_count) continue;
    bool copies_alpha = raster_has_alpha(out) && c == out->channel_count - 1 && !job->premultiplies_alpha;
    set_sample(out->samples, out->type, raster_get_index(out, y, x) + c,
               copies_alpha ? get_sample(in->samples, in->type, get_anchor_index(job, y, x) + c)
                            : clamp_sample(sums[c], out->type, job->rounding));
  }
}

SHARED_INLINE void filter_pixel(const FilterJob *job, int y, int x) {
  const Weights *weights = &job->weights;
  float sums[RASTER_MAX_CHANNELS] = {}, pixel[RASTER_MAX_CHANNELS] = {};
  for (int i = 0; i < weights->row_count; i++)
    for (int j = 0; j < weights->column_count; j++) {
      load_pixel(job, y + job->top + i, x + job->left + j, pixel);
      for (int c = 0; c < RASTER_MAX_CHANNELS; c++)
        sums[c] += multiply_floats_unfused(job->float_values[i * weights->column_count + j], pixel[c]);
    }
  store_pixel(job, y, x, sums);
}

// `row` is from resolve_border_index(), and x may be out of range.
SHARED_INLINE double get_entry_with_border_rule(const FilterJob *job, int row, int x) {
  const int column = resolve_border_index(job->border, x, job->in.width);
  return row < 0 || column < 0 ? 0
                               : ((const double *)job->in.samples)[raster_get_index(&job->in, row, column)];
}

// A weight of zero is skipped, as in scipy.ndimage, so that a NaN or infinity under it does not propagate.
SHARED_INLINE void filter_matrix_entry(const FilterJob *job, int y, int x) {
  const Weights *weights = &job->weights;
  double sum = 0;
  for (int i = 0; i < weights->row_count; i++) {
    const int row = resolve_border_index(job->border, y + job->top + i, job->in.height);
    for (int j = 0; j < weights->column_count; j++) {
      const double weight = weights->values[i * weights->column_count + j];
      if (weight != 0)
        sum += multiply_doubles_unfused(weight, get_entry_with_border_rule(job, row, x + job->left + j));
    }
  }
  ((double *)job->out.samples)[raster_get_index(&job->out, y, x)] = sum;
}
