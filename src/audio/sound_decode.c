#include "audio/sound_decode.h"

#include <fcntl.h>
#include <math.h>
#include <mpg123.h>
#include <sndfile.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

constexpr int BLOCK_SAMPLES = 4096;
constexpr int MIN_FILE_RATE_HZ = 4000;
constexpr int MAX_FILE_RATE_HZ = 768000;
constexpr long MAX_PIPE_BYTES = 1'000'000'000;

typedef struct Decoder {
  int descriptor;      // of the file, or of a seekable copy of the pipe
  SNDFILE *file;       // decodes every format but MPEG
  mpg123_handle *mpeg; // libsndfile would stop at an estimated length
  SF_INFO info;        // `frames` is SF_COUNT_MAX if the header states no length
  bool has_failed;
} Decoder;

[[nodiscard]] static bool copy_pipe_to_temporary_file(int source, int destination, Error *error) {
  char block[1 << 16];
  for (long byte_count = 0; byte_count <= MAX_PIPE_BYTES;) {
    const ssize_t size = read(source, block, sizeof block);
    if (size == 0) return true;
    if (size < 0) return FAIL(error, "%m");
    if (write(destination, block, (size_t)size) != size) return FAIL_OUT_OF_MEMORY(error, 0);
    byte_count += size;
  }
  return FAIL(error, "the piped input exceeds %ld MB; trim it to one stroke", MAX_PIPE_BYTES / 1'000'000);
}

// Most formats can be decoded only with seeking, so a pipe is first copied to memory.
[[nodiscard]] static bool open_seekable_descriptor(Decoder *decoder, const char *path, bool *is_copy,
                                                   Error *error) {
  const bool is_stdin = strcmp(path, "-") == 0;
  const int source = decoder->descriptor = is_stdin ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
  struct stat status;
  if (source < 0 || fstat(source, &status) != 0) return FAIL(error, "%m");
  *is_copy = is_stdin || !S_ISREG(status.st_mode);
  if (!*is_copy) return true;
  decoder->descriptor = memfd_create("sound", MFD_CLOEXEC);
  const bool ok = decoder->descriptor < 0 ? FAIL(error, "%m")
                                          : copy_pipe_to_temporary_file(source, decoder->descriptor, error);
  close(source);
  return ok;
}

static off_t get_file_size(const Decoder *decoder) { return lseek(decoder->descriptor, 0, SEEK_END); }

// libsndfile closes the descriptor that it is given, even on failure.
static SNDFILE *open_sndfile_descriptor(const Decoder *decoder, SF_INFO *info) {
  lseek(decoder->descriptor, 0, SEEK_SET);
  return sf_open_fd(dup(decoder->descriptor), SFM_READ, info, SF_TRUE);
}

// A recorder that was killed leaves a data size of 0. The rest of the file is then raw samples.
[[nodiscard]] static bool reopen_as_raw_samples(Decoder *decoder, Error *error) {
  constexpr int MAX_METADATA_BYTES = 1024;
  sf_close(decoder->file);
  sf_close(open_sndfile_descriptor(decoder, &(SF_INFO){}));
  decoder->file = nullptr;
  sf_count_t data_offset = lseek(decoder->descriptor, 0, SEEK_CUR);
  if (get_file_size(decoder) - data_offset <= MAX_METADATA_BYTES)
    return FAIL(error, "it contains no samples");

  const int container = decoder->info.format & SF_FORMAT_TYPEMASK;
  const int byte_order = decoder->info.format & SF_FORMAT_ENDMASK;
  decoder->info.format = SF_FORMAT_RAW | (decoder->info.format & SF_FORMAT_SUBMASK) | byte_order;
  if (container == SF_FORMAT_WAV || container == SF_FORMAT_WAVEX || container == SF_FORMAT_RF64)
    decoder->file = open_sndfile_descriptor(decoder, &decoder->info);
  decoder->info.frames = SF_COUNT_MAX;
  if (decoder->file &&
      !sf_command(decoder->file, SFC_SET_RAW_START_OFFSET, &data_offset, sizeof data_offset) &&
      sf_seek(decoder->file, 0, SEEK_SET) == 0)
    return true;
  return FAIL(error, "its header is incomplete, with a data size of 0; export it again");
}

[[nodiscard]] static bool reopen_with_mpg123(Decoder *decoder, Error *error) {
  int status = MPG123_OK;
  long rate_hz = 0;
  lseek(decoder->descriptor, 0, SEEK_SET);
  mpg123_handle *mpeg = decoder->mpeg = mpg123_new(nullptr, &status);
  if (!mpeg) return FAIL(error, "%s", mpg123_plain_strerror(status));
  if (mpg123_param(mpeg, MPG123_ADD_FLAGS, MPG123_QUIET, 0) || mpg123_format_none(mpeg) ||
      mpg123_format(mpeg, decoder->info.samplerate, decoder->info.channels, MPG123_ENC_FLOAT_32) ||
      mpg123_open_fd(mpeg, decoder->descriptor) || mpg123_getformat(mpeg, &rate_hz, nullptr, nullptr))
    return FAIL(error, "%s", mpg123_strerror(mpeg));
  long encoder_delay = -1; // stated by the same optional header as the length
  if (mpg123_getstate(mpeg, MPG123_ENC_DELAY, &encoder_delay, nullptr) || encoder_delay < 0)
    decoder->info.frames = SF_COUNT_MAX;
  return true;
}

// libsndfile reads a truncated WAV or AIFF file up to its end, and reports that only in its log, as
// "data : 1000 (should be 400)". A streaming writer leaves that size near its maximum, and some writers
// include the header in it. A complete Ogg file always has a length.
static bool is_sound_file_truncated(const Decoder *decoder) {
  constexpr int MAX_HEADER_BYTES = 64;
  if ((decoder->info.format & SF_FORMAT_TYPEMASK) == SF_FORMAT_OGG)
    return decoder->info.frames == SF_COUNT_MAX;
  char log[4096] = "";
  sf_command(decoder->file, SFC_GET_LOG_INFO, log, sizeof log);
  const char *chunk = strstr(log, "data : ") ? strstr(log, "data : ") : strstr(log, "SSND : ");
  if (!chunk) return false;
  char *suffix = nullptr;
  const long long stated_size = strtoll(chunk + strlen("data : "), &suffix, 10);
  const size_t prefix_length = strlen(" (should be");
  return stated_size < 0x7F000000 && strncmp(suffix, " (should be", prefix_length) == 0 &&
         stated_size > strtoll(suffix + prefix_length, nullptr, 10) + MAX_HEADER_BYTES;
}

// `path` is null for a pipe. Given one, libsndfile guesses an unrecognised format from the extension. Its
// message after a wrong guess, that the file does not exist, is false.
[[nodiscard]] static bool open_sndfile(Decoder *decoder, const char *path, Error *error) {
  decoder->file = open_sndfile_descriptor(decoder, &decoder->info);
  if (decoder->file) return true;
  if (sf_error(nullptr) != SF_ERR_UNRECOGNISED_FORMAT) return FAIL(error, "%s", sf_strerror(nullptr));
  if (path) decoder->file = sf_open(path, SFM_READ, &decoder->info);
  if (decoder->file) return true;
  return FAIL(error,
              "its format is not supported; if it is sound, convert it with: ffmpeg -i '%s' stroke.wav",
              !path || strchr(path, '\'') ? "FILE" : path);
}

[[nodiscard]] static bool open_decoder(Decoder *decoder, const char *path, Error *error) {
  bool is_copy = false;
  if (!open_seekable_descriptor(decoder, path, &is_copy, error)) return false;
  if (get_file_size(decoder) == 0) return FAIL(error, "it is empty");
  if (!open_sndfile(decoder, is_copy ? nullptr : path, error)) return false;
  if (decoder->info.samplerate < MIN_FILE_RATE_HZ || decoder->info.samplerate > MAX_FILE_RATE_HZ)
    return FAIL(error, "its sample rate of %d Hz is outside the range %d to %d Hz", decoder->info.samplerate,
                MIN_FILE_RATE_HZ, MAX_FILE_RATE_HZ);
  if ((decoder->info.format & SF_FORMAT_TYPEMASK) == SF_FORMAT_MPEG)
    return reopen_with_mpg123(decoder, error);
  if (is_sound_file_truncated(decoder))
    return FAIL(error, "it is damaged: the file is truncated; copy or export it again");
  return decoder->info.frames > 0 || reopen_as_raw_samples(decoder, error);
}

static void close_decoder(const Decoder *decoder) {
  mpg123_delete(decoder->mpeg);
  if (decoder->file) sf_close(decoder->file);
  if (decoder->descriptor >= 0) close(decoder->descriptor);
}

// Returns the number of frames decoded, which is 0 at the end.
static long decode_audio_block(Decoder *decoder, float block[BLOCK_SAMPLES], long max_frame_count) {
  const long frame_count = MIN(BLOCK_SAMPLES / decoder->info.channels, max_frame_count);
  if (!decoder->mpeg) {
    const long decoded_count = sf_readf_float(decoder->file, block, frame_count);
    decoder->has_failed = sf_error(decoder->file) != SF_ERR_NO_ERROR;
    return decoded_count;
  }
  const size_t frame_size = sizeof *block * (size_t)decoder->info.channels;
  size_t byte_count = 0;
  const int status = mpg123_read(decoder->mpeg, block, (size_t)frame_count * frame_size, &byte_count);
  decoder->has_failed = status != MPG123_OK && status != MPG123_DONE;
  return (long)(byte_count / frame_size);
}

// `sound->samples` has 2 * `capacity` zeros: the first half receives the mean, the second the first channel.
[[nodiscard]] static bool decode_and_downmix(Decoder *decoder, long capacity, MonoSound *sound,
                                             Error *error) {
  const int channel_count = decoder->info.channels;
  float block[BLOCK_SAMPLES];
  float *mean = sound->samples, *first = sound->samples + capacity;
  double mean_energy = 0, first_energy = 0;
  for (long count = 1; count > 0 && sound->frame_count < capacity && !decoder->has_failed;) {
    count = decode_audio_block(decoder, block, capacity - sound->frame_count);
    for (const float *frame = block; frame < block + count * channel_count; frame += channel_count) {
      const long index = sound->frame_count++;
      for (int channel = 0; channel < channel_count; channel++)
        mean[index] += frame[channel] / (float)channel_count;
      first[index] = frame[0];
      if (!(fabsf(mean[index]) < 1e15F && fabsf(first[index]) < 1e15F))
        return FAIL(error, "it is damaged: frame %ld has a sample that is NaN or above 1e15", index);
      mean_energy += (double)mean[index] * mean[index];
      first_energy += (double)first[index] * first[index];
    }
  }
  // Microphones above and below a drum have opposite polarity.
  if (mean_energy * channel_count * channel_count < 0.4 * first_energy)
    memcpy(mean, first, sizeof *mean * (size_t)sound->frame_count);
  return true;
}

[[nodiscard]] static bool decode_all_frames(Decoder *decoder, double max_duration_s, MonoSound *sound,
                                            Error *error) {
  const sf_count_t stated_count = decoder->info.frames;
  const bool has_length = stated_count != SF_COUNT_MAX;
  sound->rate_hz = decoder->info.samplerate;
  const long max_frame_count = lround(max_duration_s * sound->rate_hz);
  if (!has_length || stated_count <= max_frame_count) {
    const long capacity = has_length ? stated_count : max_frame_count + 1;
    sound->samples = allocate_zeroed(2 * (size_t)capacity, sizeof *sound->samples, error);
    if (!sound->samples || !decode_and_downmix(decoder, capacity, sound, error)) return false;
  }
  if ((has_length ? stated_count : sound->frame_count) > max_frame_count)
    return FAIL(error, "it is longer than %g s; trim it to one stroke", max_duration_s);
  // A compressed stream's last block may be missing from the count.
  if (has_length ? sound->frame_count + sound->rate_hz / 20 < stated_count : decoder->has_failed)
    return FAIL(error, "it is damaged after %.2f s; export it again",
                (double)sound->frame_count / sound->rate_hz);
  if (sound->frame_count > 0) return true;
  return FAIL(error, "it contains no samples");
}

bool sound_decode_mono(const char *path, double max_duration_s, MonoSound *sound, Error *error) {
  Decoder decoder = {};
  *sound = (MonoSound){};
  const bool ok =
      open_decoder(&decoder, path, error) && decode_all_frames(&decoder, max_duration_s, sound, error);
  close_decoder(&decoder);
  if (ok) return true;
  free(sound->samples);
  *sound = (MonoSound){};
  return FAIL_WITH_CONTEXT(error, "cannot read %s as sound", path);
}
