#include "image/sound_plot.h"

#include <math.h>
#include <stdlib.h>

#include "compute/spectrum.h"

constexpr double WAVEFORM_S = 0.1;
constexpr double WINDOW_S = 0.046;
constexpr double MIN_FREQUENCY_HZ = 30;
constexpr double MAX_FREQUENCY_HZ = 20000;
constexpr int RANGE_DB = 80;

constexpr int LEFT_MARGIN = 7 * GLYPH_WIDTH;
constexpr int CAPTION_HEIGHT = 2 * GLYPH_HEIGHT + 4;

static void draw_time_axis(Image *image, Rectangle area, double duration_s) {
  for (int i = 0; i < 5; i++) {
    const int x = area.left + i * area.width / 5;
    canvas_fill_rectangle(image, (Rectangle){x, area.top + area.height, 1, 5}, FOREGROUND_COLOUR);
    canvas_draw_text(image, x, area.top + area.height + 7, "%.0f ms", 200 * i * duration_s);
  }
}

static void draw_waveform(Image *image, Rectangle area, SoundPlot plot) {
  float peak = 1e-30F;
  for (long i = 0; i < plot.frame_count; i++) peak = fmaxf(peak, fabsf(plot.samples[i]));
  const double frames_per_column = WAVEFORM_S * plot.rate_hz / area.width;
  for (int x = 0; x < area.width; x++) {
    float low = 1, high = -1;
    for (long i = (long)(x * frames_per_column); i <= (long)((x + 1) * frames_per_column); i++) {
      const float value = i < plot.frame_count ? plot.samples[i] / peak : 0;
      low = fminf(low, value);
      high = fmaxf(high, value);
    }
    const int top = (int)((1 - high) * (float)area.height / 2),
              bottom = (int)((1 - low) * (float)area.height / 2);
    canvas_fill_rectangle(image, (Rectangle){area.left + x, area.top + top, 1, bottom - top + 1},
                          (Pixel){30, 90, 170, 255});
  }
  draw_time_axis(image, area, WAVEFORM_S);
}

static double convert_row_to_hz(Rectangle area, double row) {
  return MAX_FREQUENCY_HZ * pow(MIN_FREQUENCY_HZ / MAX_FREQUENCY_HZ, row / area.height);
}

// Sets each element of `powers` to the maximum bin power in its pixel's frequency range. Returns the overall
// maximum.
static float compute_spectrogram(Spectrum *spectrum, Rectangle area, SoundPlot plot, float *powers) {
  const long window_frames = lround(WINDOW_S * plot.rate_hz);
  const double bins_per_hz = (double)spectrum->fft_size / plot.rate_hz;
  float max_power = 1e-30F;
  for (int x = 0; x < area.width; x++) {
    const long centre_frame = lround(plot.duration_s * plot.rate_hz * x / area.width);
    spectrum_compute_power(spectrum, plot.samples, plot.frame_count, centre_frame - window_frames / 2,
                           window_frames);
    for (int y = 0; y < area.height; y++) {
      float *power = &powers[y * area.width + x];
      const long last_bin = MIN(spectrum->fft_size / 2, lround(convert_row_to_hz(area, y) * bins_per_hz));
      for (long bin = lround(convert_row_to_hz(area, y + 1) * bins_per_hz); bin <= last_bin; bin++)
        *power = fmaxf(*power, spectrum->power[bin]);
      max_power = fmaxf(max_power, *power);
    }
  }
  return max_power;
}

[[nodiscard]] static bool draw_spectrogram(Image *image, Rectangle area, SoundPlot plot, Error *error) {
  static const Pixel colour_map[] = {
      {0, 0, 8, 255}, {70, 20, 120, 255}, {180, 50, 120, 255}, {250, 135, 95, 255}, {255, 250, 200, 255}};
  Spectrum spectrum;
  if (!spectrum_init(&spectrum, lround(2 * WINDOW_S * plot.rate_hz), error)) return false;
  float *powers = allocate_zeroed((size_t)area.width * (size_t)area.height, sizeof *powers, error);
  const bool ok = powers != nullptr;
  const float max_power = ok ? compute_spectrogram(&spectrum, area, plot, powers) : 0;
  for (int i = 0; ok && i < area.width * area.height; i++)
    *image_get_pixel(image, area.left + i % area.width, area.top + i / area.width) = interpolate_colour(
        colour_map, COUNT_OF(colour_map), 1 + 10 * log10(powers[i] / max_power + 1e-20) / RANGE_DB);
  free(powers);
  spectrum_free(&spectrum);

  static const int ticks_hz[] = {50, 100, 200, 500, 1000, 2000, 5000, 10000};
  for (size_t i = 0; i < COUNT_OF(ticks_hz); i++) {
    const int hz = ticks_hz[i];
    const int y =
        area.top + (int)(area.height * log(hz / MAX_FREQUENCY_HZ) / log(MIN_FREQUENCY_HZ / MAX_FREQUENCY_HZ));
    canvas_fill_rectangle(image, (Rectangle){area.left - 4, y, 4, 1}, FOREGROUND_COLOUR);
    canvas_draw_text(image, area.left - LEFT_MARGIN, y - GLYPH_HEIGHT / 2, hz < 1000 ? "%3d hz" : "%2d khz",
                     hz < 1000 ? hz : hz / 1000);
  }
  draw_time_axis(image, area, plot.duration_s);
  return ok;
}

bool sound_plot_draw(Image *image, Rectangle area, SoundPlot plot, Error *error) {
  const Rectangle waveform_area = {area.left + LEFT_MARGIN, area.top + CAPTION_HEIGHT,
                                   area.width - LEFT_MARGIN, area.height / 5};
  const int top = waveform_area.top + waveform_area.height + CAPTION_HEIGHT;
  canvas_draw_text(image, waveform_area.left, area.top + 4, "%s", plot.title);
  draw_waveform(image, waveform_area, plot);
  return draw_spectrogram(image,
                          (Rectangle){waveform_area.left, top, waveform_area.width,
                                      area.top + area.height - CAPTION_HEIGHT - top},
                          plot, error);
}
