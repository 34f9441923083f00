#include "cli/progress.h"

#include <pthread.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "compute/clock.h"

#define ERASE_LINE "\r\033[K"

static constexpr long REDRAW_INTERVAL_NS = 200'000'000;

static pthread_mutex_t line_lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
  char label[64];
  double start_s, fraction;
  double update_s; // of `fraction`, relative to `start_s`
  bool is_active, is_visible;
} line;

static void draw_progress_line(void) {
  const double elapsed_s = get_monotonic_time_s() - line.start_s;
  if (!line.is_active || elapsed_s < 1) return;
  line.is_visible = true;
  if (line.fraction > 0)
    fprintf(stderr, ERASE_LINE "%s: %.0f%%, %.0f s left ", line.label, 100 * line.fraction,
            line.update_s * (1 - line.fraction) / line.fraction);
  else
    fprintf(stderr, ERASE_LINE "%s: %.0f s ", line.label, elapsed_s);
}

static void *redraw_until_exit(void *) {
  for (;;) {
    nanosleep(&(struct timespec){.tv_nsec = REDRAW_INTERVAL_NS}, nullptr);
    pthread_mutex_lock(&line_lock);
    draw_progress_line();
    pthread_mutex_unlock(&line_lock);
  }
  return nullptr;
}

static void start_redraw_thread(void) {
  pthread_t thread;
  if (isatty(STDERR_FILENO) && pthread_create(&thread, nullptr, redraw_until_exit, nullptr) == 0)
    pthread_detach(thread);
}

Progress progress_start(const char *label) { return (Progress){label, get_monotonic_time_s()}; }

void progress_show(const Progress *progress, double fraction) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, start_redraw_thread);
  pthread_mutex_lock(&line_lock);
  snprintf(line.label, sizeof line.label, "%s", progress->label);
  line.start_s = progress->start_s;
  line.fraction = fraction;
  line.update_s = get_monotonic_time_s() - progress->start_s;
  line.is_active = true;
  pthread_mutex_unlock(&line_lock);
}

void progress_erase(void) {
  pthread_mutex_lock(&line_lock);
  if (line.is_visible) fputs(ERASE_LINE, stderr);
  line.is_active = line.is_visible = false;
  pthread_mutex_unlock(&line_lock);
}
