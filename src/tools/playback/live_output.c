#include "tools/playback/live_output.h"

#include <fcntl.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "compute/clock.h"
#include "compute/realtime_group.h"

constexpr double RENDER_AHEAD_S = 0.25;
constexpr double DEVICE_LATENCY_FRACTION = 0.4;
constexpr double LOAD_TIME_CONSTANT_S = 0.3;
constexpr double MAX_REALTIME_LOAD = 0.85; // above it, real-time priority would starve other programs

constexpr int MIN_LIVE_BLOCK_FRAMES = 32;
constexpr int MAX_LIVE_BLOCK_FRAMES = 512;

struct LiveOutput {
  Player *player;
  Sequencer *sequencer;
  AudioOutput *output;
  double target_latency_s; // excluding RENDER_AHEAD_S
  bool renders_ahead;
  int event_pipe[2]; // writes below PIPE_BUF are atomic, so any number of threads can send without a lock
  pthread_t thread;
  RealtimeGroup *realtime_group;
  atomic_bool is_stop_requested, has_ended;
  _Atomic double time_s, load, latency_s;
  bool ok;
  Error error;
};

typedef struct TimestampedEvent {
  DrumsynthEvent event;
  double send_time_s;
} TimestampedEvent;

AudioOutputRequest live_output_make_request(const char *device, int rate_hz, double latency_s) {
  return (AudioOutputRequest){device, rate_hz, DEVICE_LATENCY_FRACTION * latency_s,
                              RENDER_AHEAD_S + latency_s};
}

// An event is delayed until the next block, and then by the ring buffer, the device and the player. So the
// queue, including the block being added, gets `latency_s` minus the delays of the device and the player.
static size_t compute_target_queued_frames(const Player *player, const AudioOutput *output,
                                           double latency_s) {
  double frame_count = (latency_s - audio_output_get_buffer_s(output)) * audio_output_get_rate_hz(output) -
                       player->latency_frames;
  return (size_t)fmax(frame_count, 2 * MIN_LIVE_BLOCK_FRAMES);
}

size_t live_output_get_block_frames(const Player *player, const AudioOutput *output, double latency_s) {
  size_t frame_count = compute_target_queued_frames(player, output, latency_s) / 4;
  return MIN(MAX(frame_count, MIN_LIVE_BLOCK_FRAMES), MAX_LIVE_BLOCK_FRAMES);
}

static double compute_output_delay_s(const LiveOutput *live, size_t queued_frames) {
  return audio_output_get_buffer_s(live->output) +
         ((double)queued_frames + live->player->latency_frames) / audio_output_get_rate_hz(live->output);
}

static void receive_live_events(LiveOutput *live) {
  for (TimestampedEvent message; read(live->event_pipe[0], &message, sizeof message) == sizeof message;) {
    if (!player_send_event(live->player, 0, &message.event)) return; // a full queue drops the event
    live->latency_s = get_monotonic_time_s() - message.send_time_s +
                      compute_output_delay_s(live, audio_output_get_queued_frames(live->output));
    live->renders_ahead = false;
  }
}

[[nodiscard]] static bool wait_for_queue_space(LiveOutput *live, size_t max_queued_frames) {
  if (audio_output_has_space(live->output, max_queued_frames)) return true;
  realtime_group_begin_wait(live->realtime_group, live->load < MAX_REALTIME_LOAD);
  const bool ok = audio_output_wait_for_space(live->output, max_queued_frames, &live->error);
  realtime_group_end_wait(live->realtime_group);
  return ok;
}

// Sets `*has_more_frames` to false after the last block.
[[nodiscard]] static bool render_and_queue_block(LiveOutput *live, bool *has_more_frames) {
  float samples[2 * MAX_LIVE_BLOCK_FRAMES];
  int rate_hz = audio_output_get_rate_hz(live->output);
  double latency_s = live->target_latency_s + (live->renders_ahead ? RENDER_AHEAD_S : 0);
  size_t block_frames = live_output_get_block_frames(live->player, live->output, latency_s);
  size_t frame_count = block_frames;
  size_t target_queued_frames = compute_target_queued_frames(live->player, live->output, latency_s);
  if (!wait_for_queue_space(live, target_queued_frames - block_frames)) return false;
  receive_live_events(live);

  SoundSource source = sequencer_get_source(live->sequencer);
  double start_s = get_monotonic_time_s();
  double block_s = (double)block_frames / rate_hz;
  if (!source.read_frames(source.context, samples, &frame_count, &live->error)) return false;
  audio_output_write(live->output, samples, frame_count);
  live->load = live->load + (get_monotonic_time_s() - start_s - live->load * block_s) / LOAD_TIME_CONSTANT_S;
  live->time_s = sequencer_get_time_s(live->sequencer);
  *has_more_frames = frame_count == block_frames;
  return true;
}

static void *run_render_thread(void *context) {
  LiveOutput *live = context;
  bool has_more_frames = true;
  bool ok = true;
  // Prefill the ring buffer, because the device's first callback may read a whole buffer.
  const double prefill_latency_s = live->target_latency_s + (live->renders_ahead ? RENDER_AHEAD_S / 4 : 0);
  const size_t prefill_frames =
      compute_target_queued_frames(live->player, live->output, prefill_latency_s) / 2;
  while (ok && has_more_frames && audio_output_get_queued_frames(live->output) <= prefill_frames)
    ok = render_and_queue_block(live, &has_more_frames);
  ok = ok && audio_output_start(live->output, &live->error);
  live->realtime_group = realtime_group_create(live->player->thread_pool);
  while (ok && has_more_frames && !live->is_stop_requested)
    ok = render_and_queue_block(live, &has_more_frames);
  realtime_group_destroy(live->realtime_group);
  live->ok = ok && (has_more_frames || audio_output_drain(live->output, &live->error));
  audio_output_ignore_underruns(live->output);
  live->has_ended = true;
  return nullptr;
}

static void free_live_output(LiveOutput *live) {
  close(live->event_pipe[0]);
  close(live->event_pipe[1]);
  free(live);
}

LiveOutput *live_output_start(Player *player, Sequencer *sequencer, AudioOutput *output, double latency_s,
                              bool renders_ahead, Error *error) {
  LiveOutput *live = allocate_zeroed(1, sizeof *live, error);
  if (!live) return nullptr;
  *live = (LiveOutput){player, sequencer, output, latency_s, renders_ahead, .event_pipe = {-1, -1}};
  live->latency_s = compute_output_delay_s(live, compute_target_queued_frames(player, output, latency_s));
  if (pipe2(live->event_pipe, O_NONBLOCK | O_CLOEXEC) == 0 &&
      pthread_create(&live->thread, nullptr, run_render_thread, live) == 0)
    return live;
  error_set(error, "cannot start the audio rendering thread");
  free_live_output(live);
  return nullptr;
}

bool live_output_stop(LiveOutput *live, Error *error) {
  live->is_stop_requested = true;
  pthread_join(live->thread, nullptr);
  bool ok = live->ok;
  if (!ok) *error = live->error;
  free_live_output(live);
  return ok;
}

void live_output_send_event(LiveOutput *live, DrumsynthEvent event) {
  TimestampedEvent message = {event, get_monotonic_time_s()};
  // The pipe is full only with about 1000 events pending. The event is then dropped.
  [[maybe_unused]] const ssize_t written_size = write(live->event_pipe[1], &message, sizeof message);
}

LiveOutputStatus live_output_get_status(const LiveOutput *live) {
  return (LiveOutputStatus){live->has_ended, live->time_s, live->load, live->latency_s};
}
