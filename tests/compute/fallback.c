// `auto` finishes on the CPU when the GPU is too slow, is full, fails or rejects the code.
#define SUITE "fallback"
#include <math.h>
#include <stdlib.h>

#include "compute/gpu_memory.h"
#include "compute/launch/launch.h"
#include "fem/batch.h"
#include "fem/lab/lab.h"
#include "support/drums.h"
#include "support/lab_oracle.h"
#include "support/shell.h"

static Backend choose_auto_backend(JobEstimate estimate) {
  Backend chosen;
  ASSERT_OK(backend_choose_for_job(BACKEND_AUTO, estimate, &chosen, &error));
  return chosen;
}

TEST_REQUIRING(REQUIRES_GPU, auto_considers_the_double_precision_rate_and_the_free_memory) {
  GpuInfo gpu;
  ASSERT_OK(gpu_probe(&gpu, &error));
  // The data sheets' range, from a GTX 1650's 0.09e12 to a B200's 40e12.
  ck_assert(gpu.double_flops_per_s > 0.03e12 && gpu.double_flops_per_s < 100e12);
  if (strstr(gpu.name, "H100") || strstr(gpu.name, "H200"))
    ck_assert_double_eq_tol(gpu.double_flops_per_s, 30e12, 5e12);
  ck_assert_int_eq(choose_auto_backend((JobEstimate){10, .double_flops = 9 * gpu.double_flops_per_s}),
                   BACKEND_CUDA);
  ck_assert_int_eq(choose_auto_backend((JobEstimate){10, .double_flops = 11 * gpu.double_flops_per_s}),
                   BACKEND_CPU);
  ck_assert_int_eq(choose_auto_backend((JobEstimate){10, .gpu_bytes = gpu.memory_bytes}), BACKEND_CPU);
}

TEST(only_a_gpu_that_auto_chose_is_replaced_by_the_cpu) {
  Backend backend = BACKEND_CUDA;
  ck_assert(!backend_fall_back_to_cpu(BACKEND_CUDA, &backend) && backend == BACKEND_CUDA);
  ck_assert(backend_fall_back_to_cpu(BACKEND_AUTO, &backend) && backend == BACKEND_CPU);
  ck_assert(!backend_fall_back_to_cpu(BACKEND_AUTO, &backend));
}

static constexpr int LAB_STEPS = 40;
static constexpr Execution AUTO_WITH_LAUNCH_SHAPE = {.thread_count = 256, .block_count = 64};

static void render_half_of_lab_steps(Lab *lab, float *samples) {
  const SoundSource source = lab_get_source(lab);
  ASSERT_OK(source.read_frames(source.context, samples, &(size_t){LAB_STEPS / 2}, &error));
}

static void assert_lab_finishes_on_cpu(Lab *lab, const LabMembrane *membrane, float *samples) {
  render_half_of_lab_steps(lab, samples + LAB_STEPS / 2);
  ck_assert_int_eq(lab_get_execution(lab).backend, BACKEND_CPU);
  LabOracleResult expected = run_lab_oracle(membrane, LAB_STEPS);
  ck_assert_double_lt(compute_relative_rms_error(samples, expected.samples, LAB_STEPS), 1e-5);
  lab_oracle_result_free(expected);
  lab_close(lab);
}

TEST_REQUIRING(REQUIRES_GPU, a_membrane_that_does_not_fit_in_the_gpu_runs_on_the_cpu) {
  const LabMembrane membrane = {3000, 0.5, 0.0002, 0.75, {9, 9}, {9, 9}};
  fill_gpu_memory(64 << 20);
  ck_assert_int_eq(choose_auto_backend((JobEstimate){.cpu_s = INFINITY}), BACKEND_CUDA);
  ASSERT_FAILS(lab_open(&membrane, LAB_STEPS, (Execution){.backend = BACKEND_CUDA}, &error), "out of memory");
  Lab *lab = lab_open(&membrane, LAB_STEPS, AUTO_WITH_LAUNCH_SHAPE, &error);
  ASSERT_OK(lab);
  float samples[LAB_STEPS];
  render_half_of_lab_steps(lab, samples);
  assert_lab_finishes_on_cpu(lab, &membrane, samples);
}

// The double-precision stepper allocates for each block of samples.
TEST_REQUIRING(REQUIRES_GPU, a_membrane_continues_on_the_cpu_if_the_gpu_fails_halfway) {
  const LabMembrane membrane = {600, 0.01, 0.0002, 0.75, {9, 9}, {9, 9}};
  Lab *lab = lab_open(&membrane, LAB_STEPS, AUTO_WITH_LAUNCH_SHAPE, &error);
  ASSERT_OK(lab);
  float samples[LAB_STEPS];
  render_half_of_lab_steps(lab, samples);
  ck_assert_int_eq(lab_get_execution(lab).backend, BACKEND_CUDA);
  fill_gpu_memory(0);
  assert_lab_finishes_on_cpu(lab, &membrane, samples);
}

TEST_REQUIRING(REQUIRES_GPU, threads_whose_records_do_not_fit_in_the_gpu_run_on_the_cpu) {
  constexpr unsigned BLOCK_COUNT = 4096;
  constexpr unsigned THREAD_COUNT = BLOCK_COUNT * 1024;
  const IndexDemo launch = {{BLOCK_COUNT, 1, 1},
                            {1024, 1, 1},
                            .records = allocate_zeroed(THREAD_COUNT, sizeof(ThreadRecord), &error)};
  fill_gpu_memory(64 << 20);
  Backend backend = BACKEND_AUTO;
  ASSERT_OK(run_index_demo(&launch, &backend, &error));
  ck_assert_int_eq(backend, BACKEND_CPU);
  ck_assert_uint_eq(launch.records[THREAD_COUNT - 1].index, THREAD_COUNT - 1);
  free(launch.records);
}

static constexpr long JOB_FRAMES = 2 * SLICE_FRAMES + 100;
static float expected_samples[JOB_FRAMES], job_samples[JOB_FRAMES];

// Also renders the job on the CPU, into `expected_samples`.
static RenderJob create_stroke_job(Voice **voice) {
  const DrumDesign *design = load_drum_design("ideal", "head.nodes=24 head.decay=2");
  *voice = create_voice(design, 44100);
  RenderJob job = {voice_get_body(*voice),
                   {.velocity = 0.5, .position = design->strike_position},
                   .samples = expected_samples,
                   .max_frames = JOB_FRAMES};
  ASSERT_OK(render_batch(&job, 1, (Execution){.backend = BACKEND_CPU}, &error));
  ck_assert_int_eq(job.rendered_frames, JOB_FRAMES);
  job.samples = job_samples;
  return job;
}

static bool append_samples(void *context, size_t index, const float *samples, size_t frame_count, bool,
                           Error *) {
  size_t *total_frames = context;
  ck_assert_uint_eq(index, 1);
  memcpy(job_samples + *total_frames, samples, frame_count * sizeof(float));
  *total_frames += frame_count;
  return true;
}

TEST(the_cpu_delivers_only_the_frames_that_a_batch_has_not_delivered) {
  Voice *voice;
  const RenderJob finished = create_stroke_job(&voice);
  RenderJob jobs[] = {finished, finished};
  jobs[1].rendered_frames = SLICE_FRAMES;
  jobs[1].status = RENDER_JOB_PENDING;
  size_t frame_count = 0;
  ASSERT_OK(finish_batch_on_cpu(jobs, COUNT_OF(jobs), (Execution){.backend = BACKEND_CPU},
                                (SampleSink){append_samples, .context = &frame_count}, &error));
  ck_assert_uint_eq(frame_count, JOB_FRAMES - SLICE_FRAMES);
  ck_assert_mem_eq(job_samples, expected_samples + SLICE_FRAMES, frame_count * sizeof(float));
  voice_destroy(voice);
}

TEST_REQUIRING(REQUIRES_GPU, a_batch_on_a_full_gpu_finishes_on_the_cpu_unless_cuda_was_requested) {
  Voice *voice;
  RenderJob job = create_stroke_job(&voice);
  Execution execution = {.backend = BACKEND_CUDA};
  fill_gpu_memory(0);
  ASSERT_FAILS(render_resolved_batch(&job, 1, BACKEND_CUDA, &execution, &error), "out of memory");
  ASSERT_OK(render_resolved_batch(&job, 1, BACKEND_AUTO, &execution, &error));
  ck_assert_int_eq(execution.backend, BACKEND_CPU);
  ck_assert_mem_eq(job_samples, expected_samples, sizeof job_samples);
  voice_destroy(voice);
}

static bool reject_samples(void *call_count, size_t, const float *, size_t, bool, Error *sink_error) {
  ++*(int *)call_count;
  return FAIL(sink_error, "the disk is full");
}

TEST_REQUIRING(REQUIRES_GPU, a_failure_of_the_sample_sink_is_not_retried_on_the_cpu) {
  Voice *voice;
  RenderJob job = create_stroke_job(&voice);
  int call_count = 0;
  ASSERT_FAILS(stream_resolved_batch(&job, 1, BACKEND_AUTO, &(Execution){.backend = BACKEND_CUDA},
                                     (SampleSink){reject_samples, .context = &call_count}, &error),
               "the disk is full");
  ck_assert_int_eq(call_count, 1);
  voice_destroy(voice);
}

// On one core, `auto` would select a working GPU for each of these commands.
static void assert_commands_finish_on_cpu(void) {
  ck_assert_int_eq(run_shell("drumsynth hit --grid 64 --steps 9 --print --backend cuda").status, 1);
  ck_assert_ptr_nonnull(strstr(SHELL_OK("grid_512_512 4"), "0.249800"));
  ck_assert_ptr_nonnull(strstr(SHELL_OK("drumsynth threads 2>&1"), "on the CPU"));
  SHELL_OK(
      "drumsynth hit snare --seconds 0.3 -o snare.wav && taskset -c 0 drumsynth fit snare.wav --from snare "
      "--tries 200 -o fitted.ini && test -s fitted.ini");
  SHELL_OK("taskset -c 0 drumsynth export snare -o exported && ls exported/*.sfz");
}

TEST_REQUIRING(REQUIRES_GPU, commands_finish_when_another_process_has_filled_the_gpu) {
  fill_gpu_memory(0);
  assert_commands_finish_on_cpu();
}

TEST_REQUIRING(REQUIRES_GPU, commands_finish_when_the_driver_rejects_the_code) {
  setenv("CUDA_FORCE_PTX_JIT", "1", 1);
  setenv("CUDA_DISABLE_PTX_JIT", "1", 1);
  setenv("CUDA_CACHE_DISABLE", "1", 1);
  assert_commands_finish_on_cpu();
}
