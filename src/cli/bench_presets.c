// The presets' part of drumsynth bench membrane.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/bench.h"
#include "cli/progress.h"
#include "compute/clock.h"
#include "compute/cpu_environment.h"
#include "compute/gpu.h"
#include "engine/voice.h"
#include "fem/batch.h"
#include "preset/builtin.h"
#include "preset/preset.h"
#include "preset/source.h"

constexpr int RATE_HZ = 44100;
constexpr int BLOCK_FRAMES = 147;
constexpr int BEAT_FRAMES = RATE_HZ / 4;
constexpr int BEAT_COUNT = 4;
constexpr int JOB_FRAMES = RATE_HZ / 2;
constexpr int JOBS_PER_CORE = 2;
constexpr int JOBS_PER_MULTIPROCESSOR = 6;

enum {
  COLUMN_NODES,
  COLUMN_SUBSTEPS,
  COLUMN_START_MS,
  COLUMN_ONE_CORE,
  COLUMN_CPU_BATCH,
  COLUMN_CUDA_BATCH,
  COLUMN_COUNT
};
// NOLINTNEXTLINE(readability-redundant-casting): GCC warns about comparing two different enums
static_assert((int)COLUMN_ONE_CORE == (int)PRESET_PLOT_COLUMN, "the plot shows the speed on one core");

static const TableColumn columns[COLUMN_COUNT] = {{"nodes", "%.0f"},     {"steps/sample", "%.0f"},
                                                  {"start ms", "%.0f"},  {"one core", "%.1f"},
                                                  {"cpu batch", "%.1f"}, {"cuda batch", "%.0f"}};

// Returns seconds of sound per second. The voice is struck four times a second, since a silent one costs
// nothing.
static double measure_voice_speed(Voice *voice) {
  float block[BLOCK_FRAMES];
  size_t audible_frames = 0;
  const double start_s = get_monotonic_time_s();
  for (int beat = 0; beat < BEAT_COUNT; beat++) {
    voice_strike(voice, 1, nullptr, nullptr);
    for (int frame = 0; frame < BEAT_FRAMES; frame += BLOCK_FRAMES)
      audible_frames += voice_render(voice, block, BLOCK_FRAMES);
  }
  return (double)audible_frames / RATE_HZ / (get_monotonic_time_s() - start_s);
}

// Every stroke has its own velocity and position. The time includes all transfers, and `speed` counts only
// rendered frames, not the silence after them.
[[nodiscard]] static bool measure_batch_speed(const Voice *voice, Backend backend, int job_count,
                                              double *speed, Error *error) {
  RenderJob *jobs = allocate_zeroed((size_t)job_count, sizeof *jobs, error);
  float *samples = allocate_zeroed((size_t)job_count * JOB_FRAMES, sizeof *samples, error);
  bool ok = jobs && samples;
  for (int i = 0; ok && i < job_count; i++)
    jobs[i] = (RenderJob){
        .body = voice_get_body(voice),
        .stroke = {.velocity = 1 - 0.7 * i / job_count, .position = {0.6 * cos(i), 0.5 * sin(2.0 * i)}},
        .samples = samples + (size_t)i * JOB_FRAMES,
        .max_frames = JOB_FRAMES};
  const double start_s = get_monotonic_time_s();
  ok = ok && render_batch(jobs, (size_t)job_count, (Execution){.backend = backend}, error);
  const double elapsed_s = get_monotonic_time_s() - start_s;
  *speed = 0;
  for (int i = 0; ok && i < job_count; i++) *speed += (double)jobs[i].rendered_frames / RATE_HZ / elapsed_s;
  free(samples);
  free(jobs);
  return ok;
}

[[nodiscard]] static bool benchmark_preset(Table *table, const Preset *preset, BodySetup setup,
                                           int gpu_job_count, Error *error) {
  TableRow *row = &table->rows[table->row_count++];
  snprintf(row->name, sizeof row->name, "%.64s", preset->settings.origin);
  const double start_s = get_monotonic_time_s();
  Voice *voice = voice_create(preset_create_body(preset, setup, error), error);
  if (!voice) return false;
  row->values[COLUMN_START_MS] = 1e3 * (get_monotonic_time_s() - start_s);
  row->values[COLUMN_NODES] = voice_get_body(voice)->info.node_count;
  row->values[COLUMN_SUBSTEPS] = voice_get_body(voice)->info.substep_count;
  row->values[COLUMN_ONE_CORE] = measure_voice_speed(voice);
  row->values[COLUMN_CUDA_BATCH] = NAN;
  bool ok = measure_batch_speed(voice, BACKEND_CPU, JOBS_PER_CORE * cpu_get_core_count(),
                                &row->values[COLUMN_CPU_BATCH], error);
  if (ok && gpu_job_count > 0)
    ok = measure_batch_speed(voice, BACKEND_CUDA, gpu_job_count, &row->values[COLUMN_CUDA_BATCH], error);
  voice_destroy(voice);
  return ok;
}

bool benchmark_presets(Table *table, Error *error) {
  GpuInfo gpu;
  Error probe_error;
  CpuLevel level;
  if (!cpu_choose_level(&level, error)) return false;
  const int gpu_job_count =
      gpu_probe(&gpu, &probe_error) ? JOBS_PER_MULTIPROCESSOR * gpu.multiprocessor_count : 0;
  *table = (Table){.name_title = "preset", .columns = columns, .column_count = COLUMN_COUNT};
  snprintf(table->title, sizeof table->title,
           "The presets, in seconds of sound a second: %s, %d cores, %.128s", cpu_level_names[level],
           cpu_get_core_count(), gpu_job_count ? gpu.name : "no GPU");
  Progress progress = progress_start("timing");
  bool ok = true;
  for (size_t i = 0; ok && i < builtin_presets_count; i++) {
    const IniSource source = {builtin_presets[i].name, builtin_presets[i].text};
    IniSourceKind kind;
    FileBundle files = {};
    Preset preset;
    ok = ini_source_detect_kind(source, &kind, error);
    if (ok && kind != SOURCE_LAB)
      ok = preset_parse(&files, source.text, source.origin, &preset, error) &&
           benchmark_preset(table, &preset, (BodySetup){RATE_HZ, .cpu_level = level}, gpu_job_count, error);
    progress_show(&progress, (double)(i + 1) / (double)builtin_presets_count);
  }
  progress_erase();
  return ok;
}
