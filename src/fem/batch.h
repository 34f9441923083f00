// Renders many single strokes in one call, on any mix of bodies: one per CPU core, or one per CUDA block. A
// kind of body that has no CUDA table runs on the CPU with any back end.
#pragma once

#include "compute/backend.h"
#include "fem/render_job.h"

// `auto` selects the faster back end for this call, and finishes on the CPU if the GPU fails. Memory use
// beyond the jobs' own buffers is bounded.
[[nodiscard]] bool render_batch(RenderJob *jobs, size_t job_count, Execution execution, Error *error);

// Estimates how long `job` occupies one AVX2 core, or one GPU multiprocessor. The estimate is computed from
// constants rather than measured, so that decisions based on it are repeatable.
double estimate_job_time_s(const RenderJob *job, Backend backend);

// Resolves `execution->backend` for `job_count` jobs similar to `job`, so that a caller with several batches
// can choose once for all of them.
[[nodiscard]] bool choose_batch_backend(const RenderJob *job, size_t job_count, Execution *execution,
                                        Error *error);

// For a caller that has already resolved `requested` to `execution->backend`. If `auto` chose a GPU and that
// fails, the batch finishes on the CPU, and `execution->backend` becomes BACKEND_CPU.
[[nodiscard]] bool render_resolved_batch(RenderJob *jobs, size_t job_count, Backend requested,
                                         Execution *execution, Error *error);

// Likewise, for jobs whose output does not fit in memory: their `samples` are not used. During write_samples,
// a job's `rendered_frames` counts the preceding slices. Jobs start in order, so the longest should be first.
[[nodiscard]] bool stream_resolved_batch(RenderJob *jobs, size_t job_count, Backend requested,
                                         Execution *execution, SampleSink sink, Error *error);

// Renders and writes the remaining frames of each pending job, starting at its `rendered_frames`.
[[nodiscard]] bool finish_batch_on_cpu(RenderJob *jobs, size_t job_count, Execution execution,
                                       SampleSink sink, Error *error);

// Sets the fields of `setup` that select the CPU code: from `backend`, and from cpu_choose_level().
[[nodiscard]] bool select_body_cpu_code(BodySetup *setup, Backend backend, Error *error);
