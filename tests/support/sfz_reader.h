// Parses an SFZ file according to the format's documentation, and shares no code with the export. An unknown
// opcode, or a value outside the documented range, fails the test.
#pragma once

#include "base/common.h"

typedef struct Region {
  double lokey, hikey, pitch_keycenter, tune, lovel, hivel, seq_length, seq_position, group, off_by, volume,
      pan;
  double curve[128]; // negative where no amp_velcurve_N is given
  bool one_shot;
  char sample[512];
} Region;

// Returns `*count` regions, which are valid until the next call.
const Region *sfz_read(const char *path, int *count);

// The unique region of the last file read that `note` triggers at `stroke_number` (from 1); or nullptr.
const Region *sfz_find_region(int note, int velocity, int stroke_number);

// The linear gain, from the region's volume and velocity curve.
double sfz_compute_gain(const Region *region, int velocity);
