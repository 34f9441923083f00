// drumsynth threads: shows and checks a CUDA thread configuration.
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/names.h"
#include "base/number.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "compute/launch/launch.h"

static constexpr int MAX_LISTED_THREADS = 1 << 22;
static constexpr int MAX_ADDITION_THREADS = 1 << 30;
static constexpr int MAX_ELEMENTS = 1 << 24;

typedef struct ThreadsSettings {
  IndexDemo launch;
  Backend backend;
  int row_count, column_count; // of the addition; row_count is 0 for a vector
} ThreadsSettings;

enum { OPTION_GRID = FIRST_LONG_KEY, OPTION_BLOCK, OPTION_ADD, OPTION_INDEX, OPTION_BACKEND };

static const struct argp_option options[] = {
    {"grid", OPTION_GRID, "X,Y,Z", 0, "blocks in the grid; missing numbers are 1", 0},
    {"block", OPTION_BLOCK, "X,Y,Z", 0, "threads in a block; missing numbers are 1", 0},
    {"add", OPTION_ADD, "N|RxC", 0, "add the vectors i and 10i, or the matrices i + j and 10(i + j)", 0},
    {"index", OPTION_INDEX, "HOW", 0, "global (default), or thread-x for the naive threadIdx.x", 0},
    {"backend", OPTION_BACKEND, "NAME", 0, "auto (a GPU if there is one), serial, cpu or cuda", 0},
    {}};

// Parses up to `max_count` integers separated by ',' or 'x'. An omitted one is 1.
[[nodiscard]] static bool parse_dimensions(const char *text, int max_count, unsigned sizes[3], Error *error) {
  sizes[0] = sizes[1] = sizes[2] = 1;
  for (int i = 0; i < max_count; i++) {
    char token[32];
    int64_t size = 1;
    const size_t length = strcspn(text, ",xX");
    snprintf(token, sizeof token, "%.*s", (int)length, text);
    if (length > 0 && !parse_integer(token, 0, (int64_t)1e15, &size, error))
      return FAIL(error, "'%s' is not a count", token);
    sizes[i] = (unsigned)MIN(size, UINT32_MAX);
    if (!text[length]) return true;
    text += length + 1;
  }
  return FAIL(error, "expected at most %d numbers", max_count);
}

[[nodiscard]] static bool parse_addition_size(ThreadsSettings *settings, const char *text, Error *error) {
  unsigned sizes[3];
  const size_t length = strlen(text);
  if (length == 0 || strchr(text, ',') || strchr("xX", text[0]) || strchr("xX", text[length - 1]))
    return FAIL(error, "'%s' is not a length such as 1024, or a size such as 32x32", text);
  if (!parse_dimensions(text, 2, sizes, error)) return false;
  const size_t element_count = (size_t)sizes[0] * sizes[1];
  if (element_count < 1 || element_count > MAX_ELEMENTS)
    return FAIL(error, "%zu elements is out of range; use 1 to %d elements", element_count, MAX_ELEMENTS);
  settings->launch.element_count = element_count;
  settings->row_count = strpbrk(text, "xX") ? (int)sizes[0] : 0;
  settings->column_count = (int)sizes[settings->row_count ? 1 : 0];
  return true;
}

[[nodiscard]] static bool parse_threads_option(void *context, int key, const char *text, Error *error) {
  static const char *const rule_names[INDEX_RULE_COUNT] = {"global", "thread-x"};
  ThreadsSettings *settings = context;
  IndexDemo *launch = &settings->launch;
  unsigned sizes[3];
  int choice = 0;
  if ((key == OPTION_GRID || key == OPTION_BLOCK) && !parse_dimensions(text, 3, sizes, error)) return false;
  switch (key) {
    case OPTION_GRID:
      launch->grid = (Dim3){sizes[0], sizes[1], sizes[2]};
      return check_cuda_grid_limits(launch->grid, error);
    case OPTION_BLOCK:
      launch->block = (Dim3){sizes[0], sizes[1], sizes[2]};
      return check_cuda_block_limits(launch->block, error);
    case OPTION_ADD:
      return parse_addition_size(settings, text, error);
    case OPTION_INDEX:
      choice = FIND_NAME_INDEX("index", text, rule_names, error);
      launch->rule = (IndexRule)choice;
      return choice >= 0;
    case OPTION_BACKEND:
      choice = FIND_NAME_INDEX("back end", text, backend_names, error);
      settings->backend = (Backend)choice;
      return choice >= 0;
    default:
      return FAIL(error, "'%s': threads accepts only options, such as --grid 2,2", text);
  }
}

static uint64_t count_launch_threads(const IndexDemo *launch) {
  return dim3_get_volume(launch->grid) * dim3_get_volume(launch->block);
}

[[nodiscard]] static bool allocate_launch_arrays(ThreadsSettings *settings, Error *error) {
  IndexDemo *launch = &settings->launch;
  const size_t element_count = launch->element_count;
  const int max_threads = element_count ? MAX_ADDITION_THREADS : MAX_LISTED_THREADS;
  if (dim3_get_volume(launch->grid) > max_threads / dim3_get_volume(launch->block))
    return FAIL_USAGE(error, "CUDA allows this configuration, but the limit for %s is %d threads",
                      element_count ? "an addition" : "a list", max_threads);
  if (!element_count) {
    launch->records = allocate_zeroed(count_launch_threads(launch), sizeof(ThreadRecord), error);
    return launch->records != nullptr;
  }
  launch->a = allocate_zeroed(3 * element_count, sizeof(int), error);
  if (!launch->a) return false;
  launch->b = launch->a + element_count;
  launch->c = launch->b + element_count;
  for (int i = 0; i < (int)element_count; i++) {
    launch->a[i] = i / settings->column_count + i % settings->column_count;
    launch->b[i] = 10 * launch->a[i];
  }
  launch->write_counts = allocate_zeroed(element_count, sizeof(unsigned), error);
  return launch->write_counts != nullptr;
}

static void print_dim3(Dim3 index) {
  const int width = printf("(%u,%u,%u) ", index.x, index.y, index.z);
  printf("%*s", MAX(0, 16 - width), "");
}

static void print_thread_records(const IndexDemo *launch) {
  printf("%-16s%-16s%s\n", "blockIdx", "threadIdx", launch->rule == INDEX_GLOBAL ? "global index" : "index");
  for (const ThreadRecord *record = launch->records; record < launch->records + count_launch_threads(launch);
       record++) {
    print_dim3(record->block_idx);
    print_dim3(record->thread_idx);
    printf("%" PRIu64 "\n", record->index);
  }
}

static void print_element_index(const ThreadsSettings *settings, const char *prefix, int i) {
  if (settings->row_count)
    printf("%s(%d,%d)", prefix, i / settings->column_count, i % settings->column_count);
  else
    printf("%s%d", prefix, i);
}

// Prints the index ranges of the elements whose write count is from `min_writes` to `max_writes`.
static void print_write_count_ranges(const ThreadsSettings *settings, const char *title, unsigned min_writes,
                                     unsigned max_writes) {
  const unsigned *write_counts = settings->launch.write_counts;
  const int element_count = (int)settings->launch.element_count;
  int match_count = 0;
  for (int i = 0; i < element_count; i++)
    match_count += write_counts[i] >= min_writes && write_counts[i] <= max_writes;
  printf("%s: %d of %d", title, match_count, element_count);
  for (int first = 0, end = 0; first < element_count; first = end) {
    while (end < element_count && write_counts[end] == write_counts[first]) end++;
    if (write_counts[first] < min_writes || write_counts[first] > max_writes) continue;
    print_element_index(settings, end - first > 1 ? ", elements " : ", element ", first);
    if (end - first > 1) print_element_index(settings, " to ", end - 1);
    if (write_counts[first] > 1) printf(" (%u times)", write_counts[first]);
  }
  putchar('\n');
}

static void print_addition_result(const ThreadsSettings *settings) {
  const IndexDemo *launch = &settings->launch;
  const size_t last = launch->element_count - 1;
  const int width = settings->row_count ? snprintf(nullptr, 0, "%d", launch->a[last] + launch->b[last]) : 1;
  for (size_t i = 0; i <= last; i++) {
    const char separator = (i + 1) % (size_t)settings->column_count ? ' ' : '\n';
    if (launch->write_counts[i])
      printf("%*d%c", width, launch->c[i], separator);
    else
      printf("%*s%c", width, ".", separator);
  }
  print_write_count_ranges(settings, "missed", 0, 0);
  print_write_count_ranges(settings, "written twice or more", 2, UINT32_MAX);
}

[[nodiscard]] static bool launch_and_print(ThreadsSettings *settings, Error *error) {
  const IndexDemo *launch = &settings->launch;
  if (!allocate_launch_arrays(settings, error) || !run_index_demo(launch, &settings->backend, error))
    return false;
  fprintf(stderr, "%" PRIu64 " x %" PRIu64 " = %" PRIu64 " threads, %s\n", dim3_get_volume(launch->grid),
          dim3_get_volume(launch->block), count_launch_threads(launch),
          settings->backend == BACKEND_CUDA ? "launched on the GPU" : "run one by one on the CPU");
  if (launch->element_count)
    print_addition_result(settings);
  else
    print_thread_records(launch);
  return true;
}

bool run_threads_command(int argc, char **argv, Error *error) {
  ThreadsSettings settings = {.launch = {.grid = {1, 1, 1}, .block = {1, 1, 1}}};
  OptionGroup group = {options, parse_threads_option, &settings};
  bool ok = parse_options(&group, 1, nullptr,
                          "Lists the threads of a CUDA launch, or checks that they cover an addition.\v"
                          "Examples:\n  drumsynth threads --grid 2,2 --block 4\n"
                          "  drumsynth threads --grid 2,2 --block 16,16 --add 32x32\n"
                          "  drumsynth threads --grid 4 --block 8 --add 32 --index thread-x",
                          argc, argv, error);
  if (ok) ok = launch_and_print(&settings, error);
  free(settings.launch.records);
  free(settings.launch.a);
  free(settings.launch.write_counts);
  return ok;
}
