// The changes that a musician's controls make to a preset of any kind, by the roles of its keys.
#pragma once

#include "preset/preset.h"

typedef struct Adjustments {
  float semitones;
  float decay_scale, wire_gain; // scale factors
  float muffling, hardness;     // 0 to 1, and -1 to 1
} Adjustments;

bool are_adjustments_equal(Adjustments a, Adjustments b);

// Every key stays within its range. Neutral `adjustments` change only the loss policy, to LOSSES_EASED.
void preset_apply_adjustments(Preset *preset, Adjustments adjustments);

// Returns the decay time of the note with `adjustments` applied. An audio thread may call it.
double preset_compute_adjusted_decay_s(const Preset *preset, Adjustments adjustments);
