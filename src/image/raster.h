// A rectangle of samples: an image at its own depth, or a matrix.
#pragma once

#include "base/error.h"

BEGIN_C_API

typedef enum SampleType : int {
  SAMPLE_8,
  SAMPLE_16,
  SAMPLE_FLOAT,  // a filtered image that is not clamped
  SAMPLE_DOUBLE, // a matrix, which has one channel
} SampleType;

constexpr int RASTER_MAX_CHANNELS = 4;

// Row-major from the top, without padding. The owner frees `samples`.
typedef struct Raster {
  int width, height;
  int channel_count; // grey; grey and alpha; RGB; RGBA
  SampleType type;
  void *samples;
} Raster;

// Allocates uninitialized `samples` for the dimensions and type already set in `raster`.
[[nodiscard]] bool raster_allocate(Raster *raster, Error *error);

// Whether any pixel's alpha is below full scale.
bool raster_is_translucent(const Raster *raster);

SHARED_INLINE bool raster_is_matrix(const Raster *raster) { return raster->type == SAMPLE_DOUBLE; }
SHARED_INLINE bool raster_has_alpha(const Raster *raster) { return raster->channel_count % 2 == 0; }
SHARED_INLINE size_t get_sample_size(SampleType type) { return (size_t)1 << type; }
SHARED_INLINE float get_full_scale(SampleType type) { return type == SAMPLE_8 ? UINT8_MAX : UINT16_MAX; }

// The index of a pixel's first sample.
SHARED_INLINE size_t raster_get_index(const Raster *raster, int y, int x) {
  return ((size_t)y * raster->width + x) * raster->channel_count;
}

SHARED_INLINE size_t raster_get_byte_count(const Raster *raster) {
  return raster_get_index(raster, raster->height, 0) * get_sample_size(raster->type);
}

// `type` must not be SAMPLE_DOUBLE.
SHARED_INLINE float get_sample(const void *samples, SampleType type, size_t index) {
  if (type == SAMPLE_8) return ((const uint8_t *)samples)[index];
  if (type == SAMPLE_16) return ((const uint16_t *)samples)[index];
  return ((const float *)samples)[index];
}

// Accepts every SampleType.
SHARED_INLINE double raster_get_value(const Raster *raster, size_t index) {
  return raster_is_matrix(raster) ? ((const double *)raster->samples)[index]
                                  : get_sample(raster->samples, raster->type, index);
}

// `type` must not be SAMPLE_DOUBLE. For an integer type, `value` is truncated and must be in range.
SHARED_INLINE void set_sample(void *samples, SampleType type, size_t index, float value) {
  if (type == SAMPLE_8) ((uint8_t *)samples)[index] = (uint8_t)(int)value;
  if (type == SAMPLE_16) ((uint16_t *)samples)[index] = (uint16_t)(int)value;
  if (type == SAMPLE_FLOAT) ((float *)samples)[index] = value;
}

END_C_API
