#define SUITE "sound_file"
#include "audio/sound_file.h"

#include <math.h>
#include <stdlib.h>

#include "support/shell.h"

constexpr int FRAME_COUNT = 10000;

static const struct {
  const char *path;
  SampleBits bits;
  int format_code;
  double quantization_step;
} file_formats[] = {
    {"a.wav", BITS_24, SF_FORMAT_WAV | SF_FORMAT_PCM_24, 0x1p-23},
    {"a.WAV", BITS_16, SF_FORMAT_WAV | SF_FORMAT_PCM_16, 0x1p-15},
    {"no extension", BITS_FLOAT, SF_FORMAT_WAV | SF_FORMAT_FLOAT, 0},
    {"a.flac", BITS_24, SF_FORMAT_FLAC | SF_FORMAT_PCM_24, 0x1p-23},
    {"a.aiff", BITS_16, SF_FORMAT_AIFF | SF_FORMAT_PCM_16, 0x1p-15},
};

// Writes a stereo tone that ramps up to `peak`, and asserts that it reads back scaled by `expected_gain`.
static void assert_round_trip(int format_index, double peak, double expected_gain) {
  static float samples[2 * FRAME_COUNT];
  for (int i = 0; i < 2 * FRAME_COUNT; i++)
    samples[i] = (float)(peak * cos(2 * FRAME_COUNT - 1 - i) * i / (2 * FRAME_COUNT - 1));
  SoundFile *file = sound_file_create(
      file_formats[format_index].path,
      (SoundFormat){.rate_hz = 48000, .channel_count = 2, .bits = file_formats[format_index].bits}, 0,
      &error);
  ASSERT_OK(file);
  for (int offset = 0; offset < FRAME_COUNT; offset += 100)
    ASSERT_OK(sound_file_write(file, samples + 2 * offset, 100, &error));
  double actual_gain = 0;
  double max_error = 0;
  ASSERT_OK(sound_file_commit(file, &actual_gain, &error));
  ck_assert_double_eq_tol(actual_gain, expected_gain, 1e-6);

  SF_INFO info;
  float *actual = read_sound(file_formats[format_index].path, &info);
  ck_assert(info.format == file_formats[format_index].format_code && info.samplerate == 48000 &&
            info.frames == FRAME_COUNT);
  for (int i = 0; i < 2 * FRAME_COUNT; i++)
    max_error = compute_max_or_nan(max_error, fabs(actual[i] - expected_gain * samples[i]));
  ck_assert_double_le(max_error,
                      2.5 * file_formats[format_index]
                                .quantization_step); // rounding twice, and a full scale one step short of 1
  free(actual);
}

TEST_EACH(samples_up_to_full_scale_are_stored_unscaled, file_formats) {
  assert_round_trip(_i, 1, 1);
  assert_round_trip(_i, -1, 1);
}

TEST_EACH(an_integer_file_that_would_clip_is_attenuated_uniformly, file_formats) {
  assert_round_trip(_i, -4, file_formats[_i].bits == BITS_FLOAT ? 1 : 0.25);
}

TEST(an_unsupported_format_or_length_is_rejected_before_the_file_is_created) {
  SoundFormat format = {.rate_hz = 44100, .channel_count = 1, .bits = BITS_FLOAT};
  ASSERT_FAILS(sound_file_create("a.mp3", format, 0, &error), ".wav, .flac or .aiff");
  ASSERT_FAILS(sound_file_create("a.flac", format, 0, &error), "--bits 24");
  ASSERT_FAILS(sound_file_create("a.wav", format, INT64_C(1) << 30, &error), "holds at most");
  ck_assert_str_eq(SHELL_OK("ls -A"), "");
}

static void write_mono_file(const char *path, SampleBits bits, uint32_t dither_seed, const float *samples,
                            int block_size) {
  const SoundFormat format = {.rate_hz = 48000, .channel_count = 1, .bits = bits, .dither_seed = dither_seed};
  SoundFile *file = sound_file_create(path, format, 0, &error);
  ASSERT_OK(file);
  for (int start = 0; start < FRAME_COUNT; start += block_size)
    ASSERT_OK(sound_file_write(file, samples + start, MIN(block_size, FRAME_COUNT - start), &error));
  ASSERT_OK(sound_file_commit(file, &(double){}, &error));
}

// With triangular dither the error has mean 0 and variance 1/4 step squared at any level, and is white
// (Lipshitz, Wannamaker and Vanderkooy, 1992). The tolerances are five standard errors.
static const double levels_in_steps[] = {0.01, 0.25, 0.5, -0.75, 1000.4};
TEST_EACH(dither_error_is_unbiased_white_and_uncorrelated_between_seeds, levels_in_steps) {
  static float samples[FRAME_COUNT];
  for (int i = 0; i < FRAME_COUNT; i++) samples[i] = (float)(levels_in_steps[_i] * 0x1p-15);
  float *errors[2];
  for (int seed = 0; seed < 2; seed++) {
    write_mono_file("a.wav", BITS_16, seed, samples, FRAME_COUNT);
    errors[seed] = read_sound("a.wav", &(SF_INFO){});
    for (int i = 0; i < FRAME_COUNT; i++) errors[seed][i] = (errors[seed][i] - samples[i]) * 0x1p15F;
  }
  double mean = 0, variance = 0, autocovariance = 0, cross_covariance = 0;
  for (int i = 0; i < FRAME_COUNT; i++) {
    mean += errors[0][i] / FRAME_COUNT;
    variance += errors[0][i] * errors[0][i] / FRAME_COUNT;
    autocovariance += errors[0][i] * errors[0][(i + 1) % FRAME_COUNT] / FRAME_COUNT;
    cross_covariance += errors[0][i] * errors[1][i] / FRAME_COUNT;
  }
  ck_assert_double_eq_tol(mean, 0, 0.025);
  ck_assert_double_eq_tol(variance, 0.25, 0.022);
  ck_assert_double_eq_tol(autocovariance, 0, 0.0125);
  ck_assert_double_eq_tol(cross_covariance, 0, 0.0125);
  free(errors[0]);
  free(errors[1]);
}

static const double peaks[] = {0.5, 1, 3};
TEST_EACH(silence_stays_silent_and_the_bytes_do_not_depend_on_the_block_size, peaks) {
  constexpr int ONSET_FRAME = 1000;
  constexpr int END_FRAME = 8000;
  static float samples[FRAME_COUNT];
  for (int i = ONSET_FRAME; i < END_FRAME; i++) samples[i] = (float)(peaks[_i] * sin(i) * i / END_FRAME);
  for (int i = END_FRAME; i < FRAME_COUNT; i++) samples[i] = 1e-12F;
  for (SampleBits bits = BITS_24; bits <= BITS_FLOAT; bits++) {
    write_mono_file("whole.wav", bits, 0, samples, FRAME_COUNT);
    for (int block_size = 1; block_size < FRAME_COUNT; block_size *= 17) {
      write_mono_file("blocks.wav", bits, 0, samples, block_size);
      SHELL_OK("cmp whole.wav blocks.wav");
    }
  }
  write_mono_file("a.flac", BITS_16, 0, samples, FRAME_COUNT);
  float *actual = read_sound("a.flac", &(SF_INFO){});
  for (int i = 0; i < FRAME_COUNT; i++) ck_assert(actual[i] == 0 || (i >= ONSET_FRAME && i < END_FRAME));
  free(actual);
}

TEST(a_float_wav_has_an_18_byte_fmt_chunk_and_a_fact_chunk) {
  static const float samples[FRAME_COUNT];
  write_mono_file("a.wav", BITS_FLOAT, 0, samples, FRAME_COUNT);
  ck_assert_str_eq(SHELL_OK("od -An -tx1 -N58 a.wav | tr -d ' \\n'; stat -c ' %%s' a.wav"),
                   "52494646729c000057415645"                             // RIFF, 40050, WAVE
                   "666d7420120000000300010080bb000000ee0200040020000000" // fmt, 18, ..., cbSize 0
                   "666163740400000010270000"                             // fact, 4, 10000
                   "64617461409c0000 40058\n");                           // data, 40000
}

static const struct {
  int rate_hz;
  const char *advice; // nullptr if FLAC supports the rate
} flac_rates[] = {{8001, nullptr},  {65535, nullptr},        {65536, "--rate 65540"},
                  {65540, nullptr}, {96001, "--rate 96000"}, {191999, "--rate 192000"}};
TEST_EACH(a_flac_rate_is_written_or_rejected_with_the_nearest_valid_one, flac_rates) {
  const CommandResult result =
      run_shell("drumsynth hit --grid 8 --steps 100 --rate %d -o a.flac", flac_rates[_i].rate_hz);
  if (flac_rates[_i].advice) {
    assert_rejected(result, 2, flac_rates[_i].advice);
    return;
  }
  SF_INFO info;
  free(read_sound("a.flac", &info));
  ck_assert_int_eq(info.samplerate, flac_rates[_i].rate_hz);
}
