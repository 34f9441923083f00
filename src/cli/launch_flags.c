#include "cli/launch_flags.h"

#include <stdio.h>

static bool is_report_disabled;

void disable_launch_flag_report(void) { is_report_disabled = true; }

void report_ignored_launch_flags(Execution requested, Execution actual) {
  if (is_report_disabled || actual.backend == BACKEND_CUDA) return;
  const bool threads_ignored = requested.thread_count && requested.thread_count != actual.thread_count;
  if (!requested.block_count && !requested.split && !threads_ignored) return;
  fprintf(stderr, "drumsynth: %s, so the CPU ran the job and ignored%s%s%s\n",
          requested.backend == BACKEND_AUTO ? "no GPU is available" : "--backend is not cuda",
          requested.block_count ? " --blocks" : "", requested.split ? " --split" : "",
          threads_ignored ? " --threads" : "");
}
