// Overlapping strokes: several sticks on one head. A batch has one stroke per drum, so CUDA does not use
// this.
#pragma once

#include "fem/drum/model.h"

// Moves the newest stick, if it is active, to state->earlier_sticks, so that a new one can replace it. If
// that array is full, the stick that has been clear of the head longest is removed. Returns false, and
// changes nothing, if all DRUM_MAX_STICKS sticks are in contact.
[[nodiscard]] bool sticks_retain_newest(DrumState *state);

// Does for all active sticks together what stick_begin_step (if `first_round`) and stick_solve_collision do
// for one.
void sticks_advance_coupled(const DrumModel *model, DrumState *state, bool is_first_iteration);
