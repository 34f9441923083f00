// The back ends that filter.c selects among. Each writes job->out and the timings in `run`.
#pragma once

#include "image/filter/filter.h"

[[nodiscard]] bool filter_on_cpu(const FilterJob *job, FilterRun *run, Error *error);
[[nodiscard]] bool filter_on_gpu(const FilterJob *job, FilterRun *run, Error *error);

// The upper limit on the number of threads that filter_on_cpu() starts.
int count_patches(const FilterJob *job);
