// Decoding and encoding of PNG files in memory.
#pragma once

#include "image/raster.h"

BEGIN_C_API

constexpr int PNG_SIGNATURE_BYTES = 8;
constexpr int PNG_CHUNK_FRAME_BYTES = 12; // length, type and CRC

// In PNG's header, 2 stands for colour and 4 for alpha.
SHARED_INLINE int png_get_colour_type(const Raster *raster) {
  return 2 * (raster->channel_count > 2) + 4 * raster_has_alpha(raster);
}

// The owner frees `bytes`.
typedef struct ByteBuffer {
  unsigned char *bytes;
  size_t size;
} ByteBuffer;

// Preserves 16-bit depth and alpha. Depths below 8 become 8, a palette becomes RGB, and a colour key becomes
// alpha. `metadata` receives the chunks that remain valid after filtering: colour space, resolution,
// orientation and standard text fields. If `metadata` is nullptr, `raster` is always 8-bit RGBA. Modifies
// `png.bytes`.
[[nodiscard]] bool png_decode(ByteBuffer png, int64_t max_pixels, Raster *raster, ByteBuffer *metadata,
                              Error *error);

// The caller frees `png->bytes`, even on failure.
[[nodiscard]] bool png_encode(const Raster *raster, ByteBuffer metadata, ByteBuffer *png, Error *error);

END_C_API
