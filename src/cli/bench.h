// The benchmarks under `drumsynth bench`.
#pragma once

#include "cli/commands.h"
#include "cli/table.h"

Command run_bench_membrane_command, run_bench_convolve_command, run_bench_solve_command;

// Times every built-in drum, alone and in batches.
enum { PRESET_PLOT_COLUMN = 3 };
[[nodiscard]] bool benchmark_presets(Table *table, Error *error);
