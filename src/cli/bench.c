// drumsynth bench: selects the benchmark.
#include "cli/bench.h"

static const NamedCommand benchmarks[] = {
    {"membrane", run_bench_membrane_command, "the lab membrane on each back end and decomposition"},
    {"convolve", run_bench_convolve_command, "the image filter, by thread count and by optimisation"},
    {"solve", run_bench_solve_command, "the linear solver on each back end"},
};

bool run_bench_command(int argc, char **argv, Error *error) {
  return run_subcommand(benchmarks, COUNT_OF(benchmarks), "BENCHMARK [OPTION...]",
                        "Times the back ends against each other.\v"
                        "Example:\n  drumsynth bench membrane --plot speed-up.svg",
                        argc, argv, error);
}
