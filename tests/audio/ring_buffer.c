#define SUITE "ring_buffer"
#include "audio/ring_buffer.h"

#include <pthread.h>
#include <sched.h>

#include "audio/sound_stream.h"
#include "support/testing.h"

TEST(a_ring_buffer_holds_its_capacity_and_no_more) {
  float input[8] = {1, 2, 3, 4, 5, 6, 7, 8};
  float output[8] = {};
  RingBuffer *ring = ring_buffer_create(5, &error);
  ck_assert_uint_eq(ring_buffer_read(ring, output, 8), 0);
  ck_assert_uint_eq(ring_buffer_write(ring, input, 8), 5);
  ck_assert_uint_eq(ring_buffer_get_free_count(ring), 0);
  ck_assert_uint_eq(ring_buffer_read(ring, output, 3), 3);
  ck_assert_uint_eq(ring_buffer_write(ring, input + 5, 3), 3);
  ck_assert_uint_eq(ring_buffer_read(ring, output + 3, 8), 5);
  ck_assert_mem_eq(input, output, sizeof input);
  ring_buffer_destroy(ring);
}

constexpr int TOTAL_SAMPLES = 200000;
constexpr int MAX_BLOCK_SAMPLES = 61;

static void *write_ascending_samples(void *ring) {
  float block[MAX_BLOCK_SAMPLES];
  for (size_t next_value = 0; next_value < TOTAL_SAMPLES; sched_yield()) {
    size_t count = MIN(1 + next_value % MAX_BLOCK_SAMPLES, TOTAL_SAMPLES - next_value);
    for (size_t i = 0; i < count; i++) block[i] = (float)(next_value + i);
    next_value += ring_buffer_write(ring, block, count);
  }
  return nullptr;
}

THREADED_TEST(samples_are_transferred_between_two_threads_in_order) {
  RingBuffer *ring = ring_buffer_create(97, &error);
  pthread_t writer;
  pthread_create(&writer, nullptr, write_ascending_samples, ring);
  float block[MAX_BLOCK_SAMPLES];
  int mismatch_count = 0;
  for (size_t next_value = 0; next_value < TOTAL_SAMPLES; sched_yield()) {
    size_t count = ring_buffer_read(ring, block, (size_t)get_random_int(1, MAX_BLOCK_SAMPLES));
    for (size_t i = 0; i < count; i++) mismatch_count += block[i] != (float)next_value++;
  }
  pthread_join(writer, nullptr);
  ck_assert_int_eq(mismatch_count, 0);
  ring_buffer_destroy(ring);
}

// Consecutive integers as stereo samples, for a source to generate or a sink to verify.
typedef struct SampleSequence {
  size_t next_value, end_value, failure_value;
} SampleSequence;

static bool generate_sequence_frames(void *context, float *samples, size_t *frame_count,
                                     Error *output_error) {
  SampleSequence *sequence = context;
  *frame_count = MIN(*frame_count, (sequence->end_value - sequence->next_value) / 2);
  for (size_t i = 0; i < 2 * *frame_count; i++) samples[i] = (float)sequence->next_value++;
  if (sequence->next_value < sequence->failure_value) return true;
  return FAIL(output_error, "the source failed");
}

static bool verify_sequence_frames(void *context, const float *samples, size_t frame_count,
                                   Error *output_error) {
  SampleSequence *sequence = context;
  for (size_t i = 0; i < 2 * frame_count; i++)
    if (samples[i] != (float)sequence->next_value++) return FAIL(output_error, "out of order");
  if (sequence->next_value < sequence->failure_value) return true;
  return FAIL(output_error, "the sink failed");
}

THREADED_TEST(a_stream_of_any_length_delivers_every_frame) {
  for (size_t frame_count = 0; frame_count < 100; frame_count++) {
    SampleSequence output = {0, 2 * frame_count, SIZE_MAX}, input = output;
    ASSERT_OK(stream_to_sink((SoundSource){generate_sequence_frames, &output, 2, 7},
                             (SoundSink){verify_sequence_frames, &input}, &error));
    ck_assert_uint_eq(input.next_value, 2 * frame_count);
  }
}

THREADED_TEST(a_source_or_sink_failure_stops_an_infinite_stream) {
  SampleSequence output = {0, SIZE_MAX, 500};
  SampleSequence input = {0, SIZE_MAX, SIZE_MAX};
  ASSERT_FAILS(stream_to_sink((SoundSource){generate_sequence_frames, &output, 2, 7},
                              (SoundSink){verify_sequence_frames, &input}, &error),
               "the source");
  output = (SampleSequence){0, SIZE_MAX, SIZE_MAX};
  input = (SampleSequence){0, SIZE_MAX, 500};
  ASSERT_FAILS(stream_to_sink((SoundSource){generate_sequence_frames, &output, 2, 7},
                              (SoundSink){verify_sequence_frames, &input}, &error),
               "the sink");
}
