#include "cli/save_sound.h"

#include <math.h>

#include "cli/progress.h"

typedef struct ProgressSource {
  SoundSource source;
  Progress progress;
  int64_t delivered_frames, expected_frames;
} ProgressSource;

[[nodiscard]] static bool read_frames_with_progress(void *context, float *samples, size_t *frame_count,
                                                    Error *error) {
  ProgressSource *wrapper = context;
  if (!wrapper->source.read_frames(wrapper->source.context, samples, frame_count, error)) return false;
  wrapper->delivered_frames += (int64_t)*frame_count;
  progress_show(&wrapper->progress, wrapper->delivered_frames < wrapper->expected_frames
                                        ? (double)wrapper->delivered_frames / (double)wrapper->expected_frames
                                        : -1);
  return true;
}

[[nodiscard]] static bool discard_frames(void *, const float *, size_t, Error *) { return true; }

bool stream_with_progress(SoundSource source, SoundSink sink, int64_t expected_frames, Error *error) {
  ProgressSource wrapper = {
      .source = source, .progress = progress_start("rendering"), .expected_frames = expected_frames};
  source.read_frames = read_frames_with_progress;
  source.context = &wrapper;
  bool ok = stream_to_sink(source, sink, error);
  progress_erase();
  return ok;
}

bool save_sound(SoundSource source, int64_t expected_frames, const SoundOptions *sound, Error *error) {
  if (!sound->path) return stream_to_sink(source, (SoundSink){discard_frames, nullptr}, error);
  SoundFile *file = sound_file_create(sound->path, sound->format, expected_frames, error);
  if (!file) return false;
  if (!stream_with_progress(source, sound_file_get_sink(file), expected_frames, error)) {
    sound_file_discard(file);
    return false;
  }

  double gain = 1;
  if (!sound_file_commit(file, &gain, error)) return false;
  if (gain < 1)
    fprintf(stderr,
            "drumsynth: the sound peaks at %.4g, so it was turned down by %.1f dB; --bits float keeps it\n",
            1 / gain, -20 * log10(gain));
  return true;
}
