// A GPU renders more strokes concurrently than a process may have open files, or should hold in memory. So
// each stroke is appended to a file of raw floats, which is open only while a slice is written, and is
// encoded after the last slice.
#include "tools/export/samples.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "compute/cpu_environment.h"

constexpr int CONCURRENT_GPU_STROKES = 128; // on a typical GPU

typedef struct SampleWriter {
  ExportPlan *plan;
  const char *directory;
  pthread_mutex_t lock; // for opening and closing outputs, and for progress
  double completed_cost_s, total_cost_s;
} SampleWriter;

[[nodiscard]] static SoundFile *create_sample_file(SampleWriter *writer, const char *path,
                                                   uint32_t dither_seed, Error *error) {
  SoundFormat format = writer->plan->request->format;
  format.dither_seed = dither_seed;
  pthread_mutex_lock(&writer->lock);
  SoundFile *sound = sound_file_create(path, format, 0, error);
  pthread_mutex_unlock(&writer->lock);
  return sound;
}

[[nodiscard]] static bool close_sample_file(SampleWriter *writer, SoundFile *sound, bool is_complete,
                                            double *gain, Error *error) {
  pthread_mutex_lock(&writer->lock);
  if (!is_complete) sound_file_discard(sound);
  is_complete = is_complete && sound_file_commit(sound, gain, error);
  pthread_mutex_unlock(&writer->lock);
  return is_complete;
}

[[nodiscard]] static bool encode_sample_file(SampleWriter *writer, FILE *raw_file, ExportSample *sample,
                                             Error *error) {
  char path[PATH_MAX + SAMPLE_NAME_SIZE];
  snprintf(path, sizeof path, "%s/%s", writer->directory, sample->name);
  SoundFile *sound = create_sample_file(writer, path, (uint32_t)(sample - writer->plan->samples), error);
  if (!sound) return false;
  float chunk[4 * SLICE_FRAMES];
  bool is_readable = fseek(raw_file, 0, SEEK_SET) == 0;
  bool ok = true;
  while (ok && is_readable && !feof(raw_file)) {
    const size_t frame_count = fread(chunk, sizeof(float), COUNT_OF(chunk), raw_file);
    is_readable = !ferror(raw_file);
    if (is_readable && frame_count > 0) ok = sound_file_write(sound, chunk, frame_count, error);
  }
  if (!is_readable) ok = FAIL(error, "cannot read the temporary file of sample %s: %m", sample->name);
  if (ok) ok = sound_file_compute_checksum(sound, &sample->checksum, error);
  return close_sample_file(writer, sound, ok, &sample->gain, error);
}

[[nodiscard]] static bool append_sample_slice(SampleWriter *writer, size_t job_index, const float *samples,
                                              size_t frame_count, bool is_last, Error *error) {
  char path[PATH_MAX + 32];
  snprintf(path, sizeof path, "%s/%zu", writer->directory, job_index);
  FILE *raw_file = fopen(path, "a+be");
  bool ok = raw_file && fwrite(samples, sizeof(float), frame_count, raw_file) == frame_count &&
            fflush(raw_file) == 0;
  if (!ok)
    error_set(error, "cannot write a sample in directory %s: %m", writer->plan->request->output_directory);
  if (ok && is_last) ok = encode_sample_file(writer, raw_file, &writer->plan->samples[job_index], error);
  if (raw_file) fclose(raw_file);
  if (is_last) unlink(path);
  return ok;
}

[[nodiscard]] static bool handle_rendered_slice(void *context, size_t job_index, const float *samples,
                                                size_t frame_count, bool is_last, Error *error) {
  SampleWriter *writer = context;
  const ExportRequest *request = writer->plan->request;
  ExportSample *sample = &writer->plan->samples[job_index];
  for (size_t t = 0; !sample->name[0] && t < frame_count; t++)
    sample->energy += (double)samples[t] * samples[t];
  if (sample->name[0] && !append_sample_slice(writer, job_index, samples, frame_count, is_last, error))
    return false;

  pthread_mutex_lock(&writer->lock);
  if (is_last) writer->completed_cost_s += plan_estimate_job_time_s(writer->plan, job_index, BACKEND_CPU);
  request->show_progress(request->context, writer->completed_cost_s / writer->total_cost_s);
  pthread_mutex_unlock(&writer->lock);
  return true;
}

bool samples_write(ExportPlan *plan, const char *directory, Backend *chosen_backend, Error *error) {
  SampleWriter writer = {plan, directory, .lock = PTHREAD_MUTEX_INITIALIZER};
  Execution execution = plan->request->execution;
  double gpu_s = 0, longest_gpu_s = 0;
  for (size_t job_index = 0; job_index < plan->job_count; job_index++) {
    writer.total_cost_s += plan_estimate_job_time_s(plan, job_index, BACKEND_CPU);
    gpu_s += plan_estimate_job_time_s(plan, job_index, BACKEND_CUDA) / CONCURRENT_GPU_STROKES;
    longest_gpu_s = fmax(longest_gpu_s, plan_estimate_job_time_s(plan, job_index, BACKEND_CUDA));
  }
  if (!backend_choose(execution.backend,
                      writer.total_cost_s / (execution.thread_count ?: cpu_get_core_count()),
                      fmax(gpu_s, longest_gpu_s), chosen_backend, error))
    return false;
  execution.backend = *chosen_backend;
  const SampleSink sink = {handle_rendered_slice, &writer, .has_long_jobs = true};
  const bool ok = stream_resolved_batch(plan->jobs, plan->job_count, plan->request->execution.backend,
                                        &execution, sink, error);
  *chosen_backend = execution.backend;
  return ok;
}
