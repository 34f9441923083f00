#define SUITE "limiter"
#include "engine/limiter.h"

#include <math.h>

#include "support/testing.h"

constexpr int FRAME_COUNT = 60000;
static float input[FRAME_COUNT][2], output[FRAME_COUNT][2];

static void run_limiter_in_random_blocks(int rate_hz) {
  Limiter *limiter = limiter_create(2, rate_hz, &error);
  memcpy(output, input, sizeof input);
  for (int offset = 0, block_frames; offset < FRAME_COUNT; offset += block_frames) {
    block_frames = get_random_int(1, MIN(500, FRAME_COUNT - offset));
    limiter_process(limiter, output[offset], (size_t)block_frames);
  }
  limiter_destroy(limiter);
}

TEST(a_quiet_mix_is_only_delayed) {
  for (int t = 0; t < FRAME_COUNT; t++) {
    input[t][0] = (float)get_random_real(-0.96, 0.96);
    input[t][1] = input[t][0] / 3;
  }
  run_limiter_in_random_blocks(8000);
  ck_assert_mem_eq(output[LIMITER_DELAY_FRAMES], input[0],
                   (FRAME_COUNT - LIMITER_DELAY_FRAMES) * sizeof input[0]);
}

TEST(no_peak_exceeds_full_scale) {
  for (int t = 0; t < FRAME_COUNT; t++)
    input[t][t % 2] = (float)(get_random_real(-1, 1) * (t % 997 ? 1.5 : exp(t % 10)));
  run_limiter_in_random_blocks(8000);
  float peak = 0;
  for (int t = 0; t < FRAME_COUNT; t++)
    peak = compute_max_or_nan(peak, compute_max_or_nan(fabsf(output[t][0]), fabsf(output[t][1])));
  ck_assert(peak > 0.9 && peak < 1);
}

// The right channel's input is constant, so its output is proportional to the gain.
TEST(the_gain_ramps_down_before_a_peak_and_recovers) {
  for (int t = 0; t < FRAME_COUNT; t++) {
    input[t][0] = t == 1000 ? 4 : 0;
    input[t][1] = 0.5F;
  }
  run_limiter_in_random_blocks(44100);
  float max_step = 0;
  for (int t = LIMITER_DELAY_FRAMES + 1; t < FRAME_COUNT; t++)
    max_step = compute_max_or_nan(max_step, fabsf(output[t][1] - output[t - 1][1]));
  ck_assert_float_lt(max_step, 0.5F / LIMITER_DELAY_FRAMES);
  ck_assert_float_eq_tol(output[1000 + LIMITER_DELAY_FRAMES][1], 0.125F, 0.005F);
  ck_assert_float_eq(output[FRAME_COUNT - 1][1], 0.5F);
}
