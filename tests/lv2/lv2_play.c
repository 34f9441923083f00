// The plug-in's output, compared with that of `drumsynth render`.
#define SUITE "lv2_play"
#include <fenv.h>
#include <math.h>
#include <stdlib.h>

#include "compute/float_mode.h"
#include "support/lv2_host.h"
#include "support/midi_writer.h"
#include "support/shell.h"

// Plays song.mid, and compensates for the latency that the plug-in reports.
static void assert_output_matches_render(Host *host, long block_frames, double max_duration_s,
                                         const char *flags) {
  SF_INFO info;
  SHELL_OK("drumsynth render song.mid --rate %d --bits float -o a.wav %s", host->rate_hz, flags);
  float *expected = read_sound("a.wav", &info);
  const long frame_count = MIN(info.frames, lround(max_duration_s * host->rate_hz));
  Frame *output = allocate_zeroed((size_t)frame_count + 1024, sizeof *output, &error);
  host_queue_song(host, "song.mid");
  host_run_blocks(host, output, frame_count + 1024, block_frames);
  const float *aligned_output = output[(long)*host_get_control(host, "latency")];
  long mismatch_count = 0;
  float peak = 0;
  for (long i = 0; i < 2 * frame_count; i++) {
    mismatch_count += aligned_output[i] != expected[i];
    peak = compute_max_or_nan(peak, fabsf(expected[i]));
  }
  ck_assert_msg(mismatch_count == 0 && peak > 0.02, "%ld samples differ; the peak is %g; %s", mismatch_count,
                peak, host->last_log_message);
  free(expected);
  free(output);
}

// The song starts with all notes at full velocity, which engages the limiter.
static void write_random_song(int duration_ms) {
  static const int notes[] = {36, 38, 37, 46, 42, 45, 49, 62};
  midi_begin_in_ms();
  for (int note = 35; note < 65; note++) MIDI_EVENT(0, 0x99, note, 127);
  MIDI_EVENT(15, 0xB9, 120, 0);
  for (int i = 0; i < duration_ms / 5; i++) {
    MIDI_EVENT(get_random_int(0, 9), 0x99, notes[i % 8], get_random_int(0, 127));
    if (i % 5 == 0) MIDI_EVENT(0, i % 2 ? 0xB9 : 0xA9, i % 2 ? 4 : 49, get_random_int(0, 127));
  }
  MIDI_EVENT(20, 0xB9, 120, 0);
  midi_end_track(0);
  midi_save("song.mid");
}

static const int block_sizes[] = {1, 64, 333, 4096};
TEST_WITH(the_kit_matches_render_at_any_block_size, COUNT_OF(block_sizes), REQUIRES_PLAIN_BUILD, "") {
  write_random_song(100);
  Host *host = host_open("kit", 44100);
  assert_output_matches_render(host, block_sizes[_i], 1, "");
  host_close(host);
}

TEST_REQUIRING(REQUIRES_PLAIN_BUILD, the_kit_matches_render_at_any_sample_rate) {
  static const int rates_hz[] = {48000, 88200, 192000};
  write_random_song(40);
  for (size_t i = 0; i < COUNT_OF(rates_hz); i++) {
    Host *host = host_open("kit", rates_hz[i]);
    assert_output_matches_render(host, 333, 1, "");
    host_close(host);
  }
}

TEST_REQUIRING(REQUIRES_REFERENCE_DATA | REQUIRES_PLAIN_BUILD, the_kit_matches_render_for_a_recorded_fill) {
  SHELL_OK("cp '%s' song.mid",
           get_reference_path("midi/groove/drummer1_session1_247_funk-purdieshuffle_130_fill_4-4.mid"));
  Host *host = host_open("kit", 44100);
  assert_output_matches_render(host, 128, 60, "");
  host_close(host);
}

TEST(a_strip_s_pitch_control_matches_the_tune_key_of_a_kit_file) {
  write_random_song(60);
  SHELL_OK("drumsynth info standard | sed 's/^preset = snare/&\\ntune = 3/' >k.ini");
  Host *host = host_open("kit", 44100);
  *host_get_control(host, "snare_pitch") = 3;
  assert_output_matches_render(host, 64, 1, "--kit k.ini");
  host_close(host);
}

// The retune range of `render` extends to the song's highest note, and that of the plug-in is two octaves.
TEST(a_drum_that_follows_notes_matches_render) {
  write_text("a.ini", "[head]\npitch = A2\ndecay = 0.1\n");
  midi_begin_in_ms();
  for (int i = 0; i < 5; i++) MIDI_EVENT(7, 0x90, (int[]){45, 69, 30, 100, 52}[i], 100);
  midi_end_track(0);
  midi_save("song.mid");
  Host *host = host_open("drum", 44100);
  *host_get_control(host, "follow") = 1;
  host->path_to_send = "a.ini";
  assert_output_matches_render(host, 64, 1, "--kit a.ini");
  host_close(host);
}

constexpr int FRAME_COUNT = 4000;

TEST(instances_are_independent_and_activation_resets_the_state) {
  static Frame expected[FRAME_COUNT], actual[FRAME_COUNT];
  Host *host = host_open("drum", 44100);
  Host *other_host = host_open("drum", 48000);
  host_queue_midi(host, 10, 0x90, 38, 100);
  host_run_blocks(host, expected, FRAME_COUNT, 100);
  lilv_instance_deactivate(host->instance);
  lilv_instance_activate(host->instance);
  host_queue_midi(host, 10, 0x90, 38, 100);
  for (int t = 0; t < FRAME_COUNT; t += 100) {
    if (t % 1000 == 0) *host_get_control(other_host, "preset") += 1;
    host_queue_midi(other_host, 0, 0x90, 38, 127);
    host_run_block(other_host, nullptr, 100);
    host_run_block(host, actual + t, 100);
  }
  ck_assert(expected[FRAME_COUNT - 1][0] != 0);
  ck_assert_mem_eq(expected, actual, sizeof expected);
  host_close(host);
  host_close(other_host);
}

TEST(all_sound_off_leaves_exact_silence) {
  static Frame output[FRAME_COUNT];
  Host *host = host_open("drum", 44100);
  *host_get_control(host, "preset") = 8;
  host_queue_midi(host, 0, 0x90, 38, 127);
  host_queue_midi(host, 1000, 0xB0, 120, 0);
  host_run_blocks(host, output, FRAME_COUNT, 64);
  int last_audible_frame = FRAME_COUNT - 1;
  while (last_audible_frame > 0 && output[last_audible_frame][0] == 0) last_audible_frame--;
  ck_assert(last_audible_frame > 1400 &&
            last_audible_frame < 1000 + 441 + *host_get_control(host, "latency"));
  host_close(host);
}

TEST(the_host_s_floating_point_mode_is_preserved) {
  static volatile float subnormal = 1e-38F;
  fesetround(FE_UPWARD);
  Host *host = host_open("drum", 44100);
  *host_get_control(host, "preset") = 1;
  host_queue_midi(host, 0, 0x90, 38, 127);
  host_run_block(host, nullptr, 256);
  ck_assert(subnormal / 4 > 0 && fegetround() == FE_UPWARD);
  float_mode_flush_denormals();
  host_run_block(host, nullptr, 256);
  ck_assert(subnormal / 4 == 0);
  host_close(host);
}
