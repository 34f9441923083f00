// Runs the registered tests and counts them.
#include "support/testing.h"

#include <ftw.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "compute/gpu.h"
#include "compute/realtime_group.h"
#include "file/output_file.h"

static constexpr int MAX_TESTS = 1024;
static constexpr int TIMEOUT_S = 150;

typedef struct RegisteredTest {
  const char *suite, *tags;
  const TTest *test;
  int run_count, requirements;
} RegisteredTest;

static RegisteredTest registered_tests[MAX_TESTS];
static int registered_count;
static char build_directory[PATH_MAX];
static char scratch_directory[] = "/tmp/drumsynth-tests-XXXXXX";

Error error;

void register_test(const char *suite, const TTest *test, int run_count, int requirements, const char *tags) {
  if (registered_count == MAX_TESTS) abort();
  registered_tests[registered_count++] = (RegisteredTest){suite, tags, test, run_count, requirements};
}

const char *get_build_directory(void) { return build_directory; }

const char *get_reference_path(const char *name) {
  static char path[2 * PATH_MAX];
  const char *directory = getenv("DRUMSYNTH_REFERENCE");
  snprintf(path, sizeof path, "%s/%s", directory ? directory : SOURCE_DIRECTORY "/../shared/data", name);
  return path;
}

void set_random_seed(int seed) { srand48(seed); }
int get_random_int(int min, int max) { return min + (int)(drand48() * (max - min + 1)); }
double get_random_real(double min, double max) { return min + drand48() * (max - min); }

double compute_max_or_nan(double a, double b) { return a > b || isnan(a) ? a : b; }

double compute_relative_rms_error(const float *samples, const double *reference, size_t sample_count) {
  double error_energy = 0, reference_energy = 0;
  for (size_t i = 0; i < sample_count; i++) {
    error_energy += pow(samples[i] - reference[i], 2);
    reference_energy += pow(reference[i], 2);
  }
  return error_energy == 0 ? 0 : sqrt(error_energy / reference_energy);
}

// CUDA does not survive a fork, so this process must never start it.
static bool has_gpu(void) {
  int status = 1;
  pid_t child = fork();
  if (child == 0) _exit(!gpu_probe(&(GpuInfo){}, &error));
  return waitpid(child, &status, 0) == child && status == 0;
}

static int detect_met_requirements(void) {
  int met_requirements = (has_gpu() ? REQUIRES_GPU : 0) |
                         (access(get_reference_path(""), R_OK) == 0 ? REQUIRES_REFERENCE_DATA : 0);
  if (access(SOURCE_DIRECTORY, R_OK) == 0) met_requirements |= REQUIRES_SOURCE;
  if (access("/usr/bin/jackd", X_OK) == 0) met_requirements |= REQUIRES_JACK;
  if (set_thread_priority(pthread_self(), DEVICE_THREAD_PRIORITY) && set_thread_priority(pthread_self(), 0))
    met_requirements |= REQUIRES_REALTIME;
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
  met_requirements |= REQUIRES_PLAIN_BUILD;
#endif
  return met_requirements;
}

// No test may open the machine's sound card or sound server.
static void hide_audio_devices(void) {
  static const char alsa_config[] =
      "pcm.none { type hw card 99 }\n"; // PortAudio aborts if there is no entry at all
  char text[sizeof scratch_directory + 16];
  snprintf(text, sizeof text, "%s/alsa.conf", scratch_directory);
  ASSERT_OK(write_whole_file(text, alsa_config, strlen(alsa_config), &error));
  setenv("ALSA_CONFIG_PATH", text, 1);
  snprintf(text, sizeof text, "drumsynth-test-%d", getpid());
  setenv("JACK_DEFAULT_SERVER", text, 1);
  setenv("JACK_NO_AUDIO_RESERVATION", "1", 1);
}

static void enter_empty_directory(void) {
  char directory[sizeof scratch_directory + 8];
  snprintf(directory, sizeof directory, "%s/XXXXXX", scratch_directory);
  ck_assert(mkdtemp(directory) && chdir(directory) == 0);
}

static int remove_entry(const char *path, const struct stat *, int, struct FTW *) { return remove(path); }

static void add_test(SRunner *runner, const RegisteredTest *entry) {
  TCase *test_case = tcase_create(entry->test->name);
  tcase_set_timeout(test_case, TIMEOUT_S);
  tcase_set_tags(test_case, entry->tags);
  tcase_add_checked_fixture(test_case, enter_empty_directory, nullptr);
  tcase_add_checked_fixture(test_case, hide_audio_devices, nullptr);
  tcase_add_loop_test(test_case, entry->test, 0, entry->run_count);
  Suite *suite = suite_create(entry->suite);
  suite_add_tcase(suite, test_case);
  srunner_add_suite(runner, suite);
}

int main(void) {
  if (readlink("/proc/self/exe", build_directory, sizeof build_directory - 1) < 0 ||
      !mkdtemp(scratch_directory)) {
    perror("drumsynth-tests");
    return 1;
  }
  *strrchr(build_directory, '/') = 0;

  SRunner *runner = srunner_create(nullptr);
  int skipped_count = 0;
  const int met_requirements = detect_met_requirements();
  for (const RegisteredTest *entry = registered_tests; entry < registered_tests + registered_count; entry++) {
    if (entry->requirements & ~met_requirements)
      skipped_count += entry->run_count;
    else
      add_test(runner, entry);
  }
  srunner_run_all(runner, CK_SILENT);
  int failed_count = srunner_ntests_failed(runner);
  int passed_count = srunner_ntests_run(runner) - failed_count;
  if (failed_count > 0 || getenv("CK_VERBOSITY")) srunner_print(runner, CK_ENV);
  srunner_free(runner);
  nftw(scratch_directory, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
  printf("%d passed, %d failed, %d skipped\n", passed_count, failed_count, skipped_count);
  return failed_count > 0 || passed_count == 0;
}
