// The muffling control, from 0 to 1: a ring of felt in addition to the design's own.
#pragma once

#include "fem/drum/design.h"

void drum_add_muffling(DrumDesign *drum, float muffling);

// The loss that drum_add_muffling() adds to the note.
double drum_estimate_muffling_db_s(const BodyDesign *design, float muffling);
