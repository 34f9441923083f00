#include "audio/sound_read.h"

#include <math.h>
#include <soxr.h>
#include <stdlib.h>

#include "audio/sound_decode.h"

// A DC offset would become a click at each end in the resampler. The mean has a smooth window, since a
// stroke's first half cycle would bias a plain mean.
static void remove_dc_offset(MonoSound sound) {
  double weighted_sum = 0, weight_sum = 0;
  for (long i = 0; i < sound.frame_count; i++) {
    const double position = ((double)i + 0.5) / (double)sound.frame_count;
    const double weight = pow(position * (1 - position), 2);
    weighted_sum += weight * sound.samples[i];
    weight_sum += weight;
  }
  for (long i = 0; i < sound.frame_count; i++) sound.samples[i] -= (float)(weighted_sum / weight_sum);
}

// soxr does not check its allocations. It gets small blocks, so that they are bounded, and that much memory
// is first shown to be available. `output->frame_count` is the capacity on entry.
[[nodiscard]] static bool resample_sound(MonoSound input, MonoSound *output, Error *error) {
  constexpr size_t BLOCK_FRAMES = 4096;
  constexpr size_t MAX_SOXR_BYTES = 8 << 20;
  void *reserve = allocate_zeroed(MAX_SOXR_BYTES, 1, error);
  if (!reserve) return false;
  free(reserve);

  const soxr_quality_spec_t quality = soxr_quality_spec(SOXR_HQ, 0);
  soxr_error_t status = nullptr;
  soxr_t resampler = soxr_create(input.rate_hz, output->rate_hz, 1, &status, nullptr, &quality, nullptr);
  size_t input_index = 0, output_index = 0;
  for (bool is_done = false; !status && !is_done;) {
    const size_t block_frames = MIN(BLOCK_FRAMES, (size_t)input.frame_count - input_index);
    size_t consumed_count = 0, produced_count = 0;
    status = soxr_process(resampler, block_frames ? input.samples + input_index : nullptr, block_frames,
                          &consumed_count, output->samples + output_index,
                          (size_t)output->frame_count - output_index, &produced_count);
    input_index += consumed_count;
    output_index += produced_count;
    is_done = consumed_count == 0 && produced_count == 0;
  }
  soxr_delete(resampler);
  output->frame_count = (long)output_index;
  if (!status) return true;
  return FAIL(error, "%s", status);
}

float *sound_read_mono(const char *path, int rate_hz, double max_duration_s, long *frame_count,
                       int *file_rate_hz, Error *error) {
  MonoSound input;
  if (!sound_decode_mono(path, max_duration_s, &input, error)) return nullptr;
  remove_dc_offset(input);
  MonoSound output = {.frame_count = input.frame_count * rate_hz / input.rate_hz, .rate_hz = rate_hz};
  output.samples = allocate_zeroed((size_t)output.frame_count, sizeof *output.samples, error);
  const bool ok = output.samples && resample_sound(input, &output, error);
  free(input.samples);
  *frame_count = output.frame_count;
  *file_rate_hz = input.rate_hz;
  if (ok) return output.samples;
  free(output.samples);
  error_add_context(error, "cannot resample %s", path);
  return nullptr;
}
