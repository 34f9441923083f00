#include "audio/sound_file.h"

#include <math.h>
#include <sndfile.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "audio/dither.h"
#include "audio/float_wav.h"
#include "base/names.h"
#include "base/path.h"
#include "file/manifest.h"
#include "file/output_file.h"
#include "file/temporary_file.h"

constexpr int MAX_HEADER_BYTES = 4096;
constexpr int CHUNK_SAMPLES = 4096;

typedef struct Container {
  const char *extension, *name;
  int format_code;
  int64_t max_bytes;
} Container;

static const Container containers[] = {
    {".wav", "WAV", SF_FORMAT_WAV, (int64_t)UINT32_MAX - MAX_HEADER_BYTES},
    {".flac", "FLAC", SF_FORMAT_FLAC, INT64_C(1) << 37}, // it counts frames in 36 bits
    {".aiff", "AIFF", SF_FORMAT_AIFF, INT32_MAX - MAX_HEADER_BYTES},
    {".aif", "AIFF", SF_FORMAT_AIFF, INT32_MAX - MAX_HEADER_BYTES},
};

static const struct {
  int subtype_code, bytes_per_sample;
} encodings[] = {[BITS_16] = {SF_FORMAT_PCM_16, 2},
                 [BITS_24] = {SF_FORMAT_PCM_24, 3},
                 [BITS_FLOAT] = {SF_FORMAT_FLOAT, 4}};

struct SoundFile {
  SoundFormat format;
  const Container *container;
  OutputFile *output;
  SNDFILE *sndfile; // unused for a float WAV
  FILE *spool; // after a sample exceeds full scale, buffers all samples as floats until the peak is known
  int64_t frame_count;
  // Keeps counting when the spool is encoded, so that the two passes get different noise.
  uint64_t dithered_count;
  float peak;
  bool is_finished;
  char path[];
};

static SF_INFO get_sndfile_info(const SoundFile *file) {
  return (SF_INFO){.samplerate = file->format.rate_hz,
                   .channels = file->format.channel_count,
                   .format = file->container->format_code | encodings[file->format.bits].subtype_code};
}

[[nodiscard]] static bool report_sndfile_error(const SoundFile *file, Error *error) {
  const char *reason = sf_strerror(file->sndfile);
  const char *system_reason = strstr(reason, " : ");
  return FAIL(error, "cannot write %s: %s", file->path, system_reason ? system_reason + 3 : reason);
}

static bool is_float_wav(const SoundFile *file) {
  return file->container->format_code == SF_FORMAT_WAV && file->format.bits == BITS_FLOAT;
}

[[nodiscard]] static bool update_float_wav_header(const SoundFile *file, Error *error) {
  if (write_float_wav_header(output_get_stream(file->output), file->format, file->frame_count)) return true;
  return FAIL(error, "cannot write %s: %m", file->path);
}

[[nodiscard]] static bool check_frame_count(const SoundFile *file, int64_t frame_count, Error *error) {
  int64_t max_frames =
      file->container->max_bytes / file->format.channel_count / encodings[file->format.bits].bytes_per_sample;
  if (frame_count <= max_frames) return true;
  return FAIL_USAGE(error, "%s: a %s file holds at most %.0f s in this sample format; reduce the duration",
                    file->path, file->container->name, floor((double)max_frames / file->format.rate_hz));
}

[[nodiscard]] static bool select_container(SoundFile *file, Error *error) {
  const char *extension = get_extension(file->path);
  int index = *extension ? FIND_NAME_INDEX("extension", extension, containers, error) : 0;
  if (index < 0) return FAIL_USAGE(error, "%s: the extension must be .wav, .flac or .aiff", file->path);
  file->container = &containers[index];
  // FLAC's streamable subset stores the rate in 16 bits of each frame header, in units of 1 Hz or 10 Hz.
  const int rate_hz = file->format.rate_hz;
  if (file->container->format_code == SF_FORMAT_FLAC && rate_hz > UINT16_MAX && rate_hz % 10 != 0)
    return FAIL_USAGE(
        error,
        "%s: above %d Hz, FLAC requires a multiple of 10 Hz, but --rate is %d; use --rate %d or a .wav",
        file->path, UINT16_MAX, rate_hz, (rate_hz + 5) / 10 * 10);
  SF_INFO info = get_sndfile_info(file);
  if (sf_format_check(&info)) return true;
  return FAIL_USAGE(error, "%s: %s does not support this sample format; use --bits 24 or a .wav", file->path,
                    file->container->name);
}

// Opens the output at offset 0. `mode` is SFM_READ, or SFM_WRITE, which truncates it.
[[nodiscard]] static bool open_sndfile(SoundFile *file, int mode, Error *error) {
  int descriptor = fileno(output_get_stream(file->output));
  SF_INFO info = mode == SFM_WRITE ? get_sndfile_info(file) : (SF_INFO){};
  if (lseek(descriptor, 0, SEEK_SET) != 0 || (mode == SFM_WRITE && ftruncate(descriptor, 0) != 0))
    return FAIL(error, "cannot write %s: %m", file->path);
  file->sndfile = sf_open_fd(descriptor, mode, &info, SF_FALSE);
  if (!file->sndfile) return report_sndfile_error(file, error);
  sf_command(file->sndfile, SFC_SET_ADD_PEAK_CHUNK, nullptr, SF_FALSE); // it holds the time of day
  return true;
}

// libsndfile does not report errors in its final writes, so the file is closed and its last frame read back.
[[nodiscard]] static bool reopen_and_verify_length(SoundFile *file, int64_t frame_count, Error *error) {
  sf_close(file->sndfile);
  file->sndfile = nullptr;
  if (!open_sndfile(file, SFM_READ, error)) return false;
  float last_frame[CHUNK_SAMPLES];
  bool is_complete = sf_seek(file->sndfile, frame_count - 1, SEEK_SET) >= 0 &&
                     sf_readf_float(file->sndfile, last_frame, 1) == 1 &&
                     sf_seek(file->sndfile, 0, SEEK_SET) == 0;
  if (is_complete) return true;
  return FAIL(error, "cannot write %s: the file is truncated; check the free disk space", file->path);
}

static size_t get_chunk_sample_count(const SoundFile *file) {
  return CHUNK_SAMPLES - CHUNK_SAMPLES % (size_t)file->format.channel_count;
}

[[nodiscard]] static bool encode_dithered(SoundFile *file, const float *samples, size_t sample_count,
                                          Error *error) {
  int16_t chunk[CHUNK_SAMPLES];
  for (size_t start = 0; start < sample_count; start += get_chunk_sample_count(file)) {
    const size_t chunk_size = MIN(sample_count - start, get_chunk_sample_count(file));
    dither_to_16_bits(samples + start, chunk_size, file->dithered_count, file->format.dither_seed, chunk);
    file->dithered_count += chunk_size;
    if (sf_write_short(file->sndfile, chunk, (sf_count_t)chunk_size) != (sf_count_t)chunk_size)
      return report_sndfile_error(file, error);
  }
  return true;
}

[[nodiscard]] static bool encode_samples(SoundFile *file, const float *samples, size_t sample_count,
                                         Error *error) {
  if (file->format.bits == BITS_16) return encode_dithered(file, samples, sample_count, error);
  if (is_float_wav(file)) {
    if (fwrite(samples, sizeof(float), sample_count, output_get_stream(file->output)) == sample_count)
      return true;
    return FAIL(error, "cannot write %s: %m", file->path);
  }
  if (sf_write_float(file->sndfile, samples, (sf_count_t)sample_count) == (sf_count_t)sample_count)
    return true;
  return report_sndfile_error(file, error);
}

[[nodiscard]] static bool write_to_spool(SoundFile *file, const float *samples, size_t sample_count,
                                         Error *error) {
  if (fwrite(samples, sizeof(float), sample_count, file->spool) == sample_count) return true;
  return FAIL(error, "cannot write a temporary copy of %s: %m", file->path);
}

[[nodiscard]] static bool start_spooling_float_samples(SoundFile *file, Error *error) {
  file->spool = open_temporary_file();
  if (!file->spool) return FAIL(error, "cannot create a temporary copy of %s: %m", file->path);
  if (file->frame_count == 0) return true;
  if (!reopen_and_verify_length(file, file->frame_count, error)) return false;
  float chunk[CHUNK_SAMPLES];
  for (sf_count_t sample_count;
       (sample_count = sf_read_float(file->sndfile, chunk, (sf_count_t)get_chunk_sample_count(file))) > 0;)
    if (!write_to_spool(file, chunk, (size_t)sample_count, error)) return false;
  return true;
}

[[nodiscard]] static bool encode_spooled_samples(SoundFile *file, Error *error) {
  sf_close(file->sndfile);
  file->sndfile = nullptr;
  if (fseek(file->spool, 0, SEEK_SET) != 0)
    return FAIL(error, "cannot write a temporary copy of %s: %m", file->path);
  if (!open_sndfile(file, SFM_WRITE, error)) return false;
  float chunk[CHUNK_SAMPLES];
  for (size_t sample_count;
       (sample_count = fread(chunk, sizeof(float), get_chunk_sample_count(file), file->spool)) > 0;) {
    for (size_t i = 0; i < sample_count; i++) chunk[i] /= file->peak;
    if (!encode_samples(file, chunk, sample_count, error)) return false;
  }
  return true;
}

[[nodiscard]] static bool open_output_file(SoundFile *file, int64_t expected_frames, Error *error) {
  if (!select_container(file, error) || !check_frame_count(file, expected_frames, error)) return false;
  file->output = output_open_seekable(file->path, error);
  if (!file->output) return false;
  return is_float_wav(file) ? update_float_wav_header(file, error) : open_sndfile(file, SFM_WRITE, error);
}

SoundFile *sound_file_create(const char *path, SoundFormat format, int64_t expected_frames, Error *error) {
  SoundFile *file = allocate_zeroed(1, sizeof *file + strlen(path) + 1, error);
  if (!file) return nullptr;
  file->format = format;
  memcpy(file->path, path, strlen(path) + 1);
  if (open_output_file(file, expected_frames, error)) return file;
  sound_file_discard(file);
  return nullptr;
}

[[nodiscard]] static bool append_frames(SoundFile *file, const float *samples, size_t frame_count,
                                        Error *error) {
  const size_t sample_count = frame_count * (size_t)file->format.channel_count;
  file->frame_count += (int64_t)frame_count;
  return file->spool ? write_to_spool(file, samples, sample_count, error)
                     : encode_samples(file, samples, sample_count, error);
}

bool sound_file_write(SoundFile *file, const float *samples, size_t frame_count, Error *error) {
  const size_t channel_count = (size_t)file->format.channel_count;
  if (!check_frame_count(file, file->frame_count + (int64_t)frame_count, error)) return false;
  for (size_t i = 0; i < frame_count * channel_count; i++) file->peak = MAX(file->peak, fabsf(samples[i]));
  if (file->peak <= 1 || file->format.bits == BITS_FLOAT || file->spool)
    return append_frames(file, samples, frame_count, error);

  // Spooling starts at the first frame that would clip, so that the file does not depend on the block size.
  size_t clipped_index = 0;
  while (clipped_index < frame_count * channel_count && fabsf(samples[clipped_index]) <= 1) clipped_index++;
  const size_t unclipped_frames = clipped_index / channel_count;
  if (!append_frames(file, samples, unclipped_frames, error) || !start_spooling_float_samples(file, error))
    return false;
  return append_frames(file, samples + unclipped_frames * channel_count, frame_count - unclipped_frames,
                       error);
}

[[nodiscard]] static bool finalize_sound_file(SoundFile *file, Error *error) {
  if (file->is_finished) return true;
  file->is_finished = true;
  if (is_float_wav(file)) return update_float_wav_header(file, error);
  if (file->spool && !encode_spooled_samples(file, error)) return false;
  if (file->frame_count > 0 && !reopen_and_verify_length(file, file->frame_count, error)) return false;
  sf_close(file->sndfile);
  file->sndfile = nullptr;
  return true;
}

bool sound_file_compute_checksum(SoundFile *file, uint32_t *checksum, Error *error) {
  if (!finalize_sound_file(file, error)) return false;
  if (compute_stream_checksum(output_get_stream(file->output), checksum)) return true;
  return FAIL(error, "cannot read back %s: %m", file->path);
}

bool sound_file_commit(SoundFile *file, double *gain, Error *error) {
  *gain = file->spool ? 1.0 / file->peak : 1;
  bool ok = finalize_sound_file(file, error);
  if (ok) {
    ok = output_commit(file->output, error);
    file->output = nullptr;
  }
  sound_file_discard(file);
  return ok;
}

void sound_file_discard(SoundFile *file) {
  if (!file) return;
  if (file->sndfile) sf_close(file->sndfile);
  if (file->spool) fclose(file->spool);
  output_discard(file->output);
  free(file);
}
