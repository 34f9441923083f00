// Finds the first stroke in a file, among clicks, noise and later strokes.
#pragma once

#include "base/error.h"
#include "tools/fit/bands.h"

constexpr int RECORDING_MAX_S = 60;

// All members point into the recording's samples.
typedef struct StrokeSegments {
  Clip stroke;
  Clip noise;               // a stationary segment before the stroke; may be empty
  const float *next_attack; // where another attack ends the stroke, or nullptr
} StrokeSegments;

// `recording` must last at most RECORDING_MAX_S.
[[nodiscard]] bool segment_first_stroke(StrokeSegments *segments, Clip recording, Error *error);
