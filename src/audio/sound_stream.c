#include "audio/sound_stream.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "audio/ring_buffer.h"
#include "audio/sound_file.h"
#include "compute/event_counter.h"

constexpr int RING_BLOCKS = 4;

typedef struct SoundStream {
  RingBuffer *ring;
  SoundSink sink;
  size_t channel_count, block_samples;
  float *producer_block, *consumer_block;
  // These let each thread sleep, as the ring buffer never blocks.
  EventCounter produced_blocks, consumed_blocks;
  atomic_bool has_sink_failed;
  Error sink_error;
} SoundStream;

// A partial block marks the end of the stream.
static void *drain_ring_buffer_to_sink(void *argument) {
  SoundStream *stream = argument;
  for (uint32_t block_number = 1;; block_number++) {
    event_counter_sleep_until(&stream->produced_blocks, block_number);
    size_t sample_count = ring_buffer_read(stream->ring, stream->consumer_block, stream->block_samples);
    if (!stream->has_sink_failed &&
        !stream->sink.write(stream->sink.context, stream->consumer_block,
                            sample_count / stream->channel_count, &stream->sink_error))
      stream->has_sink_failed = true;
    event_counter_publish(&stream->consumed_blocks, block_number);
    if (sample_count < stream->block_samples) return nullptr;
  }
}

[[nodiscard]] static bool fill_ring_buffer_from_source(SoundStream *stream, SoundSource source,
                                                       Error *error) {
  for (uint32_t block_number = 1;; block_number++) {
    size_t frame_count = source.block_frames;
    bool ok = !stream->has_sink_failed &&
              source.read_frames(source.context, stream->producer_block, &frame_count, error);
    event_counter_sleep_until(&stream->consumed_blocks, block_number - RING_BLOCKS);
    if (ok) ring_buffer_write(stream->ring, stream->producer_block, frame_count * stream->channel_count);
    event_counter_publish(&stream->produced_blocks, block_number);
    if (!ok || frame_count < source.block_frames) return ok;
  }
}

[[nodiscard]] static bool run_producer_and_consumer(SoundStream *stream, SoundSource source, Error *error) {
  pthread_t consumer_thread;
  int error_code = pthread_create(&consumer_thread, nullptr, drain_ring_buffer_to_sink, stream);
  if (error_code) return FAIL(error, "cannot start a thread: %s", strerror(error_code));
  bool ok = fill_ring_buffer_from_source(stream, source, error);
  pthread_join(consumer_thread, nullptr);
  if (stream->has_sink_failed) *error = stream->sink_error;
  return ok && !stream->has_sink_failed;
}

[[nodiscard]] static bool allocate_stream_buffers(SoundStream *stream, Error *error) {
  stream->ring = ring_buffer_create(RING_BLOCKS * stream->block_samples, error);
  if (!stream->ring) return false;
  stream->producer_block = allocate_zeroed(stream->block_samples, sizeof(float), error);
  if (!stream->producer_block) return false;
  stream->consumer_block = allocate_zeroed(stream->block_samples, sizeof(float), error);
  return stream->consumer_block != nullptr;
}

bool stream_to_sink(SoundSource source, SoundSink sink, Error *error) {
  SoundStream stream = {.sink = sink, .channel_count = (size_t)source.channel_count};
  stream.block_samples = source.block_frames * stream.channel_count;
  bool ok = allocate_stream_buffers(&stream, error) && run_producer_and_consumer(&stream, source, error);
  free(stream.consumer_block);
  free(stream.producer_block);
  ring_buffer_destroy(stream.ring);
  return ok;
}

[[nodiscard]] static bool write_frames_to_file(void *file, const float *samples, size_t frame_count,
                                               Error *error) {
  return sound_file_write(file, samples, frame_count, error);
}

SoundSink sound_file_get_sink(SoundFile *file) { return (SoundSink){write_frames_to_file, file}; }
