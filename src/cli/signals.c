#include "cli/signals.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "compute/clock.h"
#include "file/output_directory.h"
#include "file/output_file.h"

// `timeout` and other programs send each signal twice: to the process, and to its process group.
static constexpr double DUPLICATE_SIGNAL_WINDOW_S = 0.2;

static atomic_bool is_deferral_enabled;
static _Atomic double first_signal_time_s;
static atomic_int deferred_signal;

static bool try_defer_signal(void) {
  if (!is_deferral_enabled) return false;
  const double now_s = get_monotonic_time_s();
  double unset_time_s = 0;
  if (atomic_compare_exchange_strong(&first_signal_time_s, &unset_time_s, now_s)) return true;
  return now_s < first_signal_time_s + DUPLICATE_SIGNAL_WINDOW_S;
}

static void remove_unfinished_outputs(void) {
  output_remove_temporary_files();
  output_remove_unfinished_directories();
}

static void raise_with_default_action(int signal_number) {
  signal(signal_number, SIG_DFL);
  raise(signal_number);
}

static void handle_fatal_signal(int signal_number) {
  static const char message[] = "drumsynth: interrupted\n";
  if (signal_number == SIGINT || signal_number == SIGTERM) {
    deferred_signal = signal_number; // before is_interrupted() becomes true
    if (try_defer_signal()) return;
  }
  remove_unfinished_outputs();
  if (signal_number != SIGPIPE) (void)!write(STDERR_FILENO, message, sizeof message - 1);
  raise_with_default_action(signal_number);
}

void install_cleanup_signal_handlers(void) {
  static const int fatal_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE};
  struct sigaction action = {.sa_handler = handle_fatal_signal, .sa_flags = SA_RESTART};
  struct sigaction previous_action;
  for (size_t i = 0; i < COUNT_OF(fatal_signals); i++) {
    sigaction(fatal_signals[i], &action, &previous_action);
    if (fatal_signals[i] == SIGHUP && previous_action.sa_handler == SIG_IGN) signal(SIGHUP, SIG_IGN); // nohup
  }
  signal(SIGXFSZ, SIG_IGN); // the write fails instead, and is reported
}

void defer_interruption(void) { is_deferral_enabled = true; }
bool is_interrupted(void) { return first_signal_time_s > 0; }

void exit_if_interrupted(void) {
  if (!is_interrupted()) return;
  fflush(stdout);
  remove_unfinished_outputs();
  raise_with_default_action(deferred_signal);
}
