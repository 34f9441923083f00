#include "audio/dither.h"

#include <math.h>

// The output function of SplitMix64 (Steele, Lea and Flood, 2014).
static uint64_t hash_sample_index_to_noise(uint64_t counter) {
  uint64_t bits = counter * 0x9E3779B97F4A7C15;
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
  return bits ^ bits >> 31;
}

void dither_to_16_bits(const float *samples, size_t count, uint64_t first_index, uint32_t seed,
                       int16_t *output) {
  constexpr float silence_threshold = 0x1p-24F;
  const uint64_t first_counter = hash_sample_index_to_noise(seed) + first_index;
  for (size_t i = 0; i < count; i++) {
    const uint64_t bits = hash_sample_index_to_noise(first_counter + i);
    const double noise = ((double)(uint32_t)bits - (double)(uint32_t)(bits >> 32)) * 0x1p-32; // -1 to 1 step
    const long level = lrint(samples[i] * 0x1p15 + noise);
    output[i] = (int16_t)(fabsf(samples[i]) < silence_threshold ? 0 : MAX(INT16_MIN, MIN(level, INT16_MAX)));
  }
}
