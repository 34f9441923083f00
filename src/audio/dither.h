// Quantization to 16 bits with triangular (TPDF) dither, which turns the distortion of a quiet tail into
// white noise at -96 dBFS.
#pragma once

#include "base/common.h"

// The noise depends only on `seed` and on each sample's index in the file, which starts at `first_index`.
// A sample of magnitude below 2^-24 is treated as silence, and becomes 0.
void dither_to_16_bits(const float *samples, size_t count, uint64_t first_index, uint32_t seed,
                       int16_t *output);
