// Converts a patch's rows to planes of floats, and back. The loops are written for auto-vectorisation.
#pragma once

#include <string.h>

#include "image/filter/patch.h"

// Runs `statement` with `type` as a constant equal to `sample_type`, which is SAMPLE_8 or SAMPLE_16.
#define WITH_SAMPLE_TYPE(sample_type, statement) \
  if ((sample_type) == SAMPLE_8) {               \
    const SampleType type = SAMPLE_8;            \
    statement;                                   \
  } else {                                       \
    const SampleType type = SAMPLE_16;           \
    statement;                                   \
  }

// Runs `statement` with `alpha_period` as a constant: 2 or 4 samples, or 0 if there is no alpha.
#define WITH_ALPHA_PERIOD(channel_count, statement) \
  if ((channel_count) == 4) {                       \
    const int alpha_period = 4;                     \
    statement;                                      \
  } else if ((channel_count) == 2) {                \
    const int alpha_period = 2;                     \
    statement;                                      \
  } else {                                          \
    const int alpha_period = 0;                     \
    statement;                                      \
  }

typedef uint32_t UnalignedWord __attribute__((aligned(1), may_alias));

SHARED_INLINE bool is_alpha_plane(int plane, int alpha_period) {
  return alpha_period && plane % alpha_period == alpha_period - 1;
}

// Alpha is skipped, unless `alpha_period` is 0.
SHARED_INLINE void unpack_to_planes(Planes *restrict destination, const void *restrict source,
                                    SampleType type, int alpha_period, int float_count) {
  for (int i = 0; i < float_count; i++) FOR_UNROLLED(p, PLANE_COUNT) {
      if (is_alpha_plane(p, alpha_period)) continue;
      destination->values[p][i] = type == SAMPLE_8
                                      ? (float)(int)(((const UnalignedWord *)source)[i] >> 8 * p & UINT8_MAX)
                                      : get_sample(source, type, (size_t)i * PLANE_COUNT + p);
    }
}

SHARED_INLINE void pack_sample(void *restrict destination, SampleType type, const Planes *restrict sums,
                               const void *restrict anchors, SampleType input_type, int alpha_period, int i,
                               int p, float rounding) {
  size_t index = (size_t)i * PLANE_COUNT + p;
  set_sample(destination, type, index,
             is_alpha_plane(p, alpha_period) ? get_sample(anchors, input_type, index)
                                             : clamp_sample(sums->values[p][i], type, rounding));
}

// Alpha is copied from `centres`, unless `alpha_period` is 0. `type` is `input_type` or SAMPLE_FLOAT.
SHARED_INLINE void pack_from_planes(void *restrict destination, SampleType type, const Planes *restrict sums,
                                    const void *restrict anchors, SampleType input_type, int alpha_period,
                                    int sample_count, float rounding) {
  for (int i = 0; i < sample_count / PLANE_COUNT; i++) {
    uint32_t word = 0;
    FOR_UNROLLED(p, PLANE_COUNT) {
      if (type != SAMPLE_8)
        pack_sample(destination, type, sums, anchors, input_type, alpha_period, i, p, rounding);
      else if (is_alpha_plane(p, alpha_period))
        word |= ((const UnalignedWord *)anchors)[i] & (uint32_t)UINT8_MAX << 8 * p;
      else
        word |= (uint32_t)(int)clamp_sample(sums->values[p][i], type, rounding) << 8 * p;
    }
    if (type == SAMPLE_8) ((UnalignedWord *)destination)[i] = word;
  }
  for (int p = 0; p < sample_count % PLANE_COUNT; p++)
    pack_sample(destination, type, sums, anchors, input_type, alpha_period, sample_count / PLANE_COUNT, p,
                rounding);
}

SHARED_INLINE void transform_pixels(void (*transform)(float *, int), Planes *row, int alpha_period,
                                    int float_count) {
  for (int i = 0; alpha_period && i < float_count; i++) {
    float group[PLANE_COUNT];
    FOR_UNROLLED(p, PLANE_COUNT) group[p] = row->values[p][i];
    FOR_UNROLLED(p, PLANE_COUNT)
    if (is_alpha_plane(p, alpha_period)) transform(group + p + 1 - alpha_period, alpha_period);
    FOR_UNROLLED(p, PLANE_COUNT) row->values[p][i] = group[p];
  }
}

SHARED_INLINE char *get_sample_address(const Raster *raster, int y, int sample_index) {
  return (char *)raster->samples +
         ((ptrdiff_t)raster_get_index(raster, y, 0) + sample_index) * get_sample_size(raster->type);
}

// Returns `sample_count` samples of row y, starting at `left`: a pointer into job->in if `readable_count`
// samples are in range there, and otherwise `scratch`, filled with a copy that includes the border.
SHARED_INLINE const void *get_bordered_samples(const FilterJob *job, int y, int left, int sample_count,
                                               int readable_count, void *scratch) {
  const Raster *in = &job->in;
  int row = resolve_border_index(job->border, y, in->height);
  int length = in->width * in->channel_count;
  if (row >= 0 && left >= 0 && left + readable_count <= length) return get_sample_address(in, row, left);
  int first = row < 0 ? sample_count : MIN(MAX(-left, 0), sample_count);
  int end = MAX(MIN(length - left, sample_count), first);
  size_t sample_bytes = get_sample_size(in->type);
  if (first < end)
    memcpy((char *)scratch + first * sample_bytes, get_sample_address(in, row, left + first),
           (end - first) * sample_bytes);
  for (int i = first ? 0 : end; i < sample_count; i = i + 1 == first ? end : i + 1) {
    // The shift makes the index non-negative, so that division rounds down.
    int shifted_index = left + i + MAX_WEIGHTS_ACROSS * in->channel_count;
    int column =
        resolve_border_index(job->border, shifted_index / in->channel_count - MAX_WEIGHTS_ACROSS, in->width);
    set_sample(scratch, in->type, i, get_bordered_sample(in, row, column, shifted_index % in->channel_count));
  }
  return scratch;
}

// Unpacks the samples under the kernel's top row for the patch's row y, including the border.
static void load_patch_row(const FilterJob *job, Patch patch, int y, Planes *row, Planes *scratch) {
  const Raster *in = &job->in;
  int sample_count = patch.width + (job->weights.column_count - 1) * in->channel_count;
  int float_count = DIVIDE_ROUND_UP(sample_count, PLANE_COUNT * LANE_COUNT) * LANE_COUNT;
  const void *source_samples =
      get_bordered_samples(job, patch.top + job->top + y, patch.left + job->left * in->channel_count,
                           sample_count, float_count * PLANE_COUNT, scratch);
  if (in->channel_count == 4 && !job->premultiplies_alpha) {
    WITH_SAMPLE_TYPE(in->type, unpack_to_planes(row, source_samples, type, 4, float_count))
  } else {
    WITH_SAMPLE_TYPE(in->type, unpack_to_planes(row, source_samples, type, 0, float_count))
  }
  WITH_ALPHA_PERIOD(in->channel_count, if (job->premultiplies_alpha) transform_pixels(
                                           premultiply_alpha, row, alpha_period, float_count))
}

static void store_patch_row(const FilterJob *job, Patch patch, int y, Planes *sums) {
  const Raster *out = &job->out;
  void *destination = get_sample_address(out, patch.top + y, patch.left);
  const void *anchors = get_sample_address(&job->in, 0, patch.left) +
                        get_anchor_index(job, patch.top + y, 0) * get_sample_size(job->in.type);
  const int float_count = DIVIDE_ROUND_UP(patch.width, PLANE_COUNT);
  WITH_ALPHA_PERIOD(out->channel_count, if (job->premultiplies_alpha) transform_pixels(
                                            unpremultiply_alpha, sums, alpha_period, float_count))
  // A filtered alpha is stored like a colour.
  const int copied_channel_count = job->premultiplies_alpha ? 0 : out->channel_count;
  if (out->type == SAMPLE_FLOAT) {
    WITH_SAMPLE_TYPE(
        job->in.type,
        WITH_ALPHA_PERIOD(copied_channel_count, pack_from_planes(destination, SAMPLE_FLOAT, sums, anchors,
                                                                 type, alpha_period, patch.width, 0)))
  } else {
    WITH_SAMPLE_TYPE(out->type, WITH_ALPHA_PERIOD(copied_channel_count,
                                                  pack_from_planes(destination, type, sums, anchors, type,
                                                                   alpha_period, patch.width, job->rounding)))
  }
}
