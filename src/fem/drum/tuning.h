// Solves for the tension and the loss at which the complete drum has the design's pitch and decay.
#pragma once

#include "base/error.h"
#include "fem/drum/modes.h"

// Sets every constant of the heads, the shell and the cavity, and the heads' DRUM_LOSS. Fails if no tension
// and loss give that note.
[[nodiscard]] bool drum_model_tune(DrumModel *model, const DrumDesign *design, const HeadModes modes[],
                                   Error *error);
