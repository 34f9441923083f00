// The notice that a command prints when flags that describe a CUDA launch had no effect.
#pragma once

#include "compute/backend.h"

// `actual` is how the job ran. --threads counts as ignored if `actual.thread_count` differs from the request,
// that is, if it was a block size and not a worker count. Prints one line on standard error, or nothing.
void report_ignored_launch_flags(Execution requested, Execution actual);

// For a program that supplies the launch flags itself.
void disable_launch_flag_report(void);
