// Separates a recorded stroke's decaying tail from stationary noise, band by band.
#pragma once

#include "tools/fit/bands.h"

// The mean noise energy per hop in each band.
typedef struct Noise {
  double energy[BAND_COUNT];
} Noise;

// `clip` must contain only noise, and may be empty.
Noise measure_noise_energy(Clip clip, BandEnergies *scratch);

// Subtracts the noise from `bands`, and raises `noise` where their tails show more than its initial value.
// Below the noise, and past the end up to MAX_HOPS, each band is extrapolated at its final decay rate.
// `stroke` is the clip that `bands` were measured from, starting at their first hop.
void remove_noise_from_bands(BandEnergies *bands, Noise *noise, Clip stroke);
