// The audio thread, concurrent with a slow worker and with a thread that saves and restores.
#define SUITE "lv2_realtime"
#include <dlfcn.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "support/lv2_host.h"
#include "support/shell.h"

constexpr int BLOCK_FRAMES = 64;
constexpr int STROKE_FRAMES = 1024;
constexpr int SHORT_BLOCK_FRAMES = 2;
constexpr int FULL_BLOCK_COUNT = 4; // at the start of each round
constexpr int TABLA_CHOICE = 12;

static const struct {
  const char *name, *pitch_symbol;
  const char *file_header; // precedes the keys of a drum in the instrument's file
} instruments[] = {
    {"drum", "pitch", ""},
    {"kit", "snare_pitch", "[kick]\npreset = kick\nhead.nodes = 24\n[snare]\npreset = tom\nnotes = 38\n"}};

static void write_instrument_file(int instrument_index, const char *path, const char *keys) {
  char text[256];
  snprintf(text, sizeof text, "%s%s", instruments[instrument_index].file_header, keys);
  write_text(path, text);
}

static thread_local bool is_monitored;
static atomic_int forbidden_call_count;

// The sanitizers interpose these functions themselves.
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
// NOLINTBEGIN: they must have the C library's names
void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t);
void *__libc_memalign(size_t, size_t), __libc_free(void *);
static void count_forbidden_call(void) {
  if (is_monitored) forbidden_call_count++;
}
void *malloc(size_t size) {
  count_forbidden_call();
  return __libc_malloc(size);
}
void *calloc(size_t count, size_t size) {
  count_forbidden_call();
  return __libc_calloc(count, size);
}
void *realloc(void *old, size_t size) {
  count_forbidden_call();
  return __libc_realloc(old, size);
}
void *aligned_alloc(size_t alignment, size_t size) {
  count_forbidden_call();
  return __libc_memalign(alignment, size);
}
void free(void *memory) {
  count_forbidden_call();
  __libc_free(memory);
}
int pthread_mutex_lock(pthread_mutex_t *mutex) {
  static int (*_Atomic real)(pthread_mutex_t *);
  if (!real) real = dlsym(RTLD_NEXT, "pthread_mutex_lock");
  count_forbidden_call();
  return real(mutex);
}
// NOLINTEND
#endif

// Makes every system call of this thread, except sched_yield and exit, terminate the process.
[[nodiscard]] static bool forbid_system_calls(void) {
  struct sock_filter program[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
                                  BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_sched_yield, 2, 0),
                                  BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit, 1, 0),
                                  BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP),
                                  BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){COUNT_OF(program), program}) == 0;
}

typedef struct ConcurrencyFixture {
  Host *host;
  float *preset, *pitch, *level; // Kit has no preset control
  bool enforces_real_time;
  LilvState *states[2]; // restored alternately, unless null
  int round_count;
  atomic_int restore_count;
  atomic_int save_count;
  atomic_int finished_job_count;
  atomic_bool is_finished;
  double peak;
} ConcurrencyFixture;

// Requests each kind of job in a cycle of 8 rounds. The built-in preset is selected for only 2 of them, as it
// takes longer to build than a.ini.
static void set_inputs_for_round(ConcurrencyFixture *fixture, int round) {
  Host *host = fixture->host;
  const int phase = round % 8;
  if (phase == 0) host->path_to_send = "a.ini";
  if (phase == 4) host->path_to_send = "missing.ini";
  if (fixture->preset) *fixture->preset = phase == 3 || phase == 4 ? TABLA_CHOICE : 0;
  *fixture->pitch = (float)(round % 5 + 1);
  *fixture->level = (float)-(round % 3);
  host_queue_midi(host, round, 0x90, 38, 100);
  if (round % 7 == 6) host_queue_midi(host, round, 0xB0, 120, 0);
}

// ThreadSanitizer slows rendering about 50-fold, so the blocks that only wait for another thread are short.
// Neither sleeping nor yielding synchronizes threads, so neither can hide a race.
static void run_block(ConcurrencyFixture *fixture, int block_index) {
  const int frame_count = block_index < FULL_BLOCK_COUNT ? BLOCK_FRAMES : SHORT_BLOCK_FRAMES;
  host_run_block(fixture->host, nullptr, frame_count);
  fixture->peak = compute_max_or_nan(fixture->peak, fabsf(fixture->host->audio[0][frame_count - 1]));
  if (is_monitored)
    sched_yield();
  else
    usleep(2000);
}

// Each round lasts until the worker has finished a job and, if there are states, one has been restored.
static void *run_audio_thread(void *context) {
  ConcurrencyFixture *fixture = context;
  if (fixture->enforces_real_time) is_monitored = forbid_system_calls();
  for (int round = 0; round < fixture->round_count; round++) {
    set_inputs_for_round(fixture, round);
    const int job_count = fixture->finished_job_count;
    const int min_restore_count = fixture->states[0] ? round + 1 : 0;
    for (int i = 0; i < FULL_BLOCK_COUNT || fixture->finished_job_count == job_count ||
                    fixture->restore_count < min_restore_count;
         i++)
      run_block(fixture, i);
  }
  fixture->enforces_real_time = is_monitored;
  fixture->is_finished = true;
  if (is_monitored) syscall(SYS_exit, 0);
  return nullptr;
}

static void *run_worker_thread(void *context) {
  ConcurrencyFixture *fixture = context;
  for (; !fixture->is_finished; usleep(200)) {
    if (!fixture->host->has_pending_work) continue;
    host_run_worker(fixture->host);
    fixture->finished_job_count++;
  }
  return nullptr;
}

static void restore_state(Host *host, const LilvState *state) {
  lilv_state_restore(state, host->instance, nullptr, nullptr, 0, nullptr);
}

// The calling thread saves and restores.
static void run_fixture_threads(ConcurrencyFixture *fixture) {
  Host *host = fixture->host;
  const bool enforces_real_time = fixture->enforces_real_time;
  host->defers_work = true;
  pthread_t audio_thread, worker_thread;
  ck_assert_int_eq(pthread_create(&audio_thread, nullptr, run_audio_thread, fixture), 0);
  ck_assert_int_eq(pthread_create(&worker_thread, nullptr, run_worker_thread, fixture), 0);
  for (; !fixture->is_finished; usleep(5000)) {
    if (fixture->states[0]) {
      restore_state(host, fixture->states[fixture->restore_count % 2]);
      fixture->restore_count++;
    }
    lilv_state_free(host_capture_state(host, false));
    // Without a release operation between two saves, ThreadSanitizer misses their races with the worker.
    fixture->save_count++;
  }
  pthread_join(audio_thread, nullptr);
  pthread_join(worker_thread, nullptr);
  ck_assert_int_gt(fixture->save_count, 0);
  ck_assert(fixture->enforces_real_time == enforces_real_time && fixture->peak > 0.01 && fixture->peak < 1);
}

static void init_fixture(ConcurrencyFixture *fixture, int instrument_index, bool enforces_real_time) {
  write_instrument_file(instrument_index, "a.ini", "head.nodes = 24\n");
  Host *host = host_open(instruments[instrument_index].name, 44100);
  *fixture = (ConcurrencyFixture){host, instrument_index == 0 ? host_get_control(host, "preset") : nullptr,
                                  host_get_control(host, instruments[instrument_index].pitch_symbol),
                                  host_get_control(host, "level"), .enforces_real_time = enforces_real_time};
}

static void check_run_with_concurrent_worker(int instrument_index, bool enforces_real_time) {
  ConcurrencyFixture fixture;
  init_fixture(&fixture, instrument_index, enforces_real_time);
  fixture.round_count = 20;
  run_fixture_threads(&fixture);
  ck_assert_str_eq(fixture.host->reported_path, "a.ini");
  host_close(fixture.host);
}

static void reactivate_and_render_stroke(Host *host, Frame output[STROKE_FRAMES]) {
  lilv_instance_deactivate(host->instance);
  lilv_instance_activate(host->instance);
  host_queue_midi(host, 0, 0x90, 38, 100);
  host_run_blocks(host, output, STROKE_FRAMES, BLOCK_FRAMES);
}

static void check_run_with_concurrent_restores(int instrument_index, bool enforces_real_time) {
  static Frame expected[STROKE_FRAMES], actual[STROKE_FRAMES];
  ConcurrencyFixture fixture;
  init_fixture(&fixture, instrument_index, enforces_real_time);
  Host *host = fixture.host;
  fixture.round_count = 8;
  host->path_to_send = "a.ini";
  host_run_blocks(host, nullptr, 16L * BLOCK_FRAMES, BLOCK_FRAMES);
  fixture.states[0] = host_capture_state(host, false);
  write_instrument_file(instrument_index, "b.ini", "head.nodes = 30\nhead.pitch = 140\n");
  host->path_to_send = "b.ini";
  host_run_blocks(host, nullptr, 16L * BLOCK_FRAMES, BLOCK_FRAMES);
  reactivate_and_render_stroke(host, expected);
  ck_assert_str_eq(host->last_log_message, "");
  fixture.states[1] = host_capture_state(host, false);

  run_fixture_threads(&fixture);
  // The last restore determines the sound, whatever job was in progress.
  if (fixture.preset) *fixture.preset = 0;
  *fixture.pitch = *fixture.level = 0;
  restore_state(host, fixture.states[1]);
  host_run_block(host, nullptr, BLOCK_FRAMES);
  host_run_worker(host);
  reactivate_and_render_stroke(host, actual);
  ck_assert_mem_eq(actual, expected, sizeof expected);
  ck_assert_str_eq(host->reported_path, "b.ini");
  lilv_state_free(fixture.states[0]);
  lilv_state_free(fixture.states[1]);
  host_close(host);
}

// These two use only Drum, as Kit takes minutes under ThreadSanitizer.
THREADED_TEST(save_may_run_concurrently_with_run_and_the_worker) {
  check_run_with_concurrent_worker(0, false);
}

THREADED_TEST(restore_may_run_concurrently_with_run_and_the_worker) {
  check_run_with_concurrent_restores(0, false);
}

TEST_WITH(run_does_not_allocate_lock_or_make_system_calls, COUNT_OF(instruments), REQUIRES_PLAIN_BUILD, "") {
  check_run_with_concurrent_worker(_i, true);
  check_run_with_concurrent_restores(_i, true);
  ck_assert_int_eq(forbidden_call_count, 0);

  // Positive control: the monitor counts the plug-in's calls when the job runs on this thread.
  Host *host = host_open("drum", 44100);
  *host_get_control(host, "preset") = 1;
  is_monitored = true;
  host_run_block(host, nullptr, 1);
  is_monitored = false;
  ck_assert_int_gt(forbidden_call_count, 0);
  host_close(host);
}
