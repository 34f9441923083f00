// Plots a sound's waveform above its spectrogram, each normalized to its own peak.
#pragma once

#include "image/canvas.h"

typedef struct SoundPlot {
  const char *title;
  const float *samples;
  long frame_count;
  int rate_hz;
  double duration_s; // the spectrogram's duration; the waveform shows the first 100 ms
} SoundPlot;

[[nodiscard]] bool sound_plot_draw(Image *image, Rectangle area, SoundPlot plot, Error *error);
