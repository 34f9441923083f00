// A stroke's unfiltered energy over time. The filters of the lowest bands lag by 70 ms and ring for half a
// second, so the bands do not show how a short stroke ends.
#pragma once

#include "tools/fit/bands.h"

// The mean energy per hop over the hops [start_hop, end_hop), counted from the start of `clip`.
double envelope_get_energy(Clip clip, int start_hop, int end_hop);

// Whether `clip` ends 80 dB below its peak, or fades to silence over about 30 ms or more. A shorter fade only
// hides the click of a cut.
bool envelope_has_fade_out(Clip clip);

// Like DecayTimes.decay_s, with silence after `clip`. Overwrites `scratch`.
double envelope_measure_decay_s(Clip clip, BandEnergies *scratch);
