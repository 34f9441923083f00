// Times the Kit instrument on MIDI files, in a host with blocks of 128 frames.
//
//     bench-plugin RATE SONG.mid...
//
// Each block's time is its minimum over REPEAT_COUNT runs, which excludes preemption of the thread.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "compute/clock.h"
#include "support/lv2_host.h"

constexpr int BLOCK_FRAMES = 128;
constexpr int REPEAT_COUNT = 3;

static void benchmark_song(const char *path, int rate_hz) {
  double *min_times_s = nullptr;
  long block_count = 0;
  for (int repeat = 0; repeat < REPEAT_COUNT; repeat++) {
    Host *host = host_open("kit", rate_hz);
    block_count = host_queue_song(host, path) / BLOCK_FRAMES + 1;
    if (!min_times_s) min_times_s = calloc((size_t)block_count, sizeof *min_times_s);
    if (!min_times_s) abort();
    for (long i = 0; i < block_count; i++) {
      const double start_s = get_monotonic_time_s();
      host_run_block(host, nullptr, BLOCK_FRAMES);
      min_times_s[i] = fmin(repeat ? min_times_s[i] : INFINITY, get_monotonic_time_s() - start_s);
    }
    host_close(host);
  }
  double total_s = 0;
  double max_time_s = 0;
  for (long i = 0; i < block_count; i++) {
    total_s += min_times_s[i];
    max_time_s = fmax(max_time_s, min_times_s[i]);
  }
  printf("%5.1f times real time; worst block %.2f ms, %3.0f%% of its time; %s\n",
         (double)block_count * BLOCK_FRAMES / rate_hz / total_s, 1e3 * max_time_s,
         100 * max_time_s * rate_hz / BLOCK_FRAMES, basename(path));
  free(min_times_s);
}

int main(int argc, char **argv) {
  if (argc < 3) {
    fputs("usage: bench-plugin RATE SONG.mid...\n", stderr);
    return 2;
  }
  for (int i = 2; i < argc; i++) benchmark_song(argv[i], (int)strtol(argv[1], nullptr, 10));
  return 0;
}
