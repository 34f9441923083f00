#include "image/raster.h"

#include <string.h>

#include "compute/large_memory.h"

bool raster_allocate(Raster *raster, Error *error) {
  raster->samples = allocate_large(raster_get_byte_count(raster), error);
  return raster->samples != nullptr;
}

// A pixel with alpha is 2, 4 or 8 bytes, so the bits that all pixels share can be found 8 bytes at a time.
bool raster_is_translucent(const Raster *raster) {
  if (!raster_has_alpha(raster)) return false;
  const char *bytes = raster->samples;
  size_t size = raster_get_byte_count(raster);
  size_t aligned_size = size / sizeof(uint64_t) * sizeof(uint64_t);
  uint64_t common_bits = UINT64_MAX;
  uint64_t word = 0;
  memcpy(&common_bits, bytes + aligned_size, size - aligned_size);
  for (size_t offset = 0; offset < aligned_size; offset += sizeof word) {
    memcpy(&word, bytes + offset, sizeof word);
    common_bits &= word;
  }

  size_t sample_bytes = get_sample_size(raster->type);
  size_t pixel_bytes = sample_bytes * (size_t)raster->channel_count;
  for (size_t i = 0; i < sizeof common_bits; i++)
    if (i % pixel_bytes >= pixel_bytes - sample_bytes && ((const uint8_t *)&common_bits)[i] != UINT8_MAX)
      return true;
  return false;
}
