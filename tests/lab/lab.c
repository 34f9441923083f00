// Compares every stepper of the lab membrane with its equations in double precision.
#define SUITE "lab"
#include "fem/lab/lab.h"

#include <math.h>
#include <stdlib.h>

#include "compute/cpu_level.h"
#include "fem/lab/stepper.h"
#include "support/lab_oracle.h"
#include "support/testing.h"

constexpr double TOLERANCE = 2e-4;

typedef struct TestCase {
  LabMembrane membrane;
  int step_count;
  LabOracleResult expected;
} TestCase;

static TestCase create_test_case(LabMembrane membrane, int step_count) {
  return (TestCase){membrane, step_count, run_lab_oracle(&membrane, step_count)};
}

static LabMembrane make_course_membrane(int n) {
  return (LabMembrane){n, 0.5, 0.0002, 0.75, {n / 2, n / 2}, {n / 2, n / 2}};
}

// Reads the samples in blocks of random length, and then the whole grid.
static void assert_matches_oracle(const TestCase *test_case, Execution execution) {
  const LabMembrane *membrane = &test_case->membrane;
  size_t step_count = (size_t)test_case->step_count;
  size_t n = (size_t)membrane->nodes_per_side;
  float *samples = allocate_zeroed(step_count + n * n, sizeof(float), &error);
  float *grid = samples + step_count;
  Lab *lab = lab_open(membrane, test_case->step_count, execution, &error);
  ASSERT_OK(lab);
  SoundSource source = lab_get_source(lab);
  for (size_t completed_steps = 0, frame_count; completed_steps < step_count;
       completed_steps += frame_count) {
    frame_count = (size_t)get_random_int(1, test_case->step_count / 2 + 1);
    ASSERT_OK(source.read_frames(source.context, samples + completed_steps, &frame_count, &error));
  }
  for (size_t row = 0; row < n; row++) ASSERT_OK(lab_read_row(lab, (int)row, grid + row * n, &error));

  double sample_error = compute_relative_rms_error(samples, test_case->expected.samples, step_count);
  double grid_error = compute_relative_rms_error(grid, test_case->expected.grid, n * n);
  // After a long run the grid has decayed, so its relative error does not represent the whole run.
  ck_assert_msg(sample_error <= TOLERANCE && (step_count > 1000 || grid_error <= TOLERANCE),
                "%s: relative RMS error is %.1e in the samples and %.1e in the grid (n %zu, %zu steps, rho "
                "%g, eta %g, gain %g, hit %d,%d, "
                "pickup %d,%d)",
                lab_get_description(lab), sample_error, grid_error, n, step_count, membrane->rho,
                membrane->eta, membrane->gain, membrane->hit.row, membrane->hit.column, membrane->pickup.row,
                membrane->pickup.column);
  lab_close(lab);
  free(samples);
}

// A checker frees `test_case.expected`.
typedef void TestCaseChecker(TestCase test_case);

static void check_case_on_cpu(TestCase test_case) {
  assert_matches_oracle(&test_case, (Execution){.backend = BACKEND_SERIAL});
  for (CpuLevel level = CPU_BASELINE; level <= cpu_detect_level(); level++) {
    setenv("DRUMSYNTH_CPU", cpu_level_names[level], 1);
    assert_matches_oracle(&test_case,
                          (Execution){.backend = BACKEND_CPU, .thread_count = get_random_int(0, 5)});
  }
  lab_oracle_result_free(test_case.expected);
}

static void check_case_on_gpu(TestCase test_case) {
  assert_matches_oracle(&test_case, (Execution){.backend = BACKEND_CUDA});
  // Enough threads to finish quickly, with counts that rarely divide the grid.
  int thread_count = get_random_int(1, MAX_BLOCK_THREADS);
  int n = test_case.membrane.nodes_per_side;
  int block_count = DIVIDE_ROUND_UP(n * n, thread_count * 8) + get_random_int(0, 9);
  assert_matches_oracle(&test_case, (Execution){BACKEND_CUDA, thread_count, block_count,
                                                get_random_int(SPLIT_ROWS, SPLIT_TILES)});
  lab_oracle_result_free(test_case.expected);
}

// Defines one test per checker. The second requires a GPU.
#define ON_CPU_AND_GPU(name, requirements)                                                      \
  static void name(TestCaseChecker *check_case);                                                \
  TEST_REQUIRING(requirements, name##_on_the_cpu) { name(check_case_on_cpu); }                  \
  TEST_REQUIRING((requirements) | REQUIRES_GPU, name##_on_the_gpu) { name(check_case_on_gpu); } \
  static void name(TestCaseChecker *check_case)

ON_CPU_AND_GPU(one_second_of_the_course_membrane_matches_the_oracle, REQUIRES_PLAIN_BUILD) {
  check_case(create_test_case(make_course_membrane(512), 44100));
}

ON_CPU_AND_GPU(a_stroke_on_any_node_of_a_small_grid_matches_the_oracle, REQUIRES_NOTHING) {
  for (int n = 3; n <= 6; n++)
    for (int node = 0; node < n * n; node++) {
      LabMembrane membrane = make_course_membrane(n);
      membrane.hit = (Node){node / n, node % n};
      membrane.pickup = (Node){get_random_int(0, n - 1), get_random_int(0, n - 1)};
      check_case(create_test_case(membrane, 150));
    }
}

// The constants at which float is least accurate: low loss, low tension, and a nearly free edge. They lie on
// both sides of each threshold in lab_needs_double().
ON_CPU_AND_GPU(ill_conditioned_constants_match_the_oracle_for_one_second, REQUIRES_NOTHING) {
  static const double constants[][3] = {{0.5, 0, 0.75},       {0.3, 3e-5, 0.3},   {0.001, 1e-5, 0.9},
                                        {0.02, 3e-5, 0},      {0.5, 0.0002, 1},   {0.21, 3e-5, 1},
                                        {0.45, 0.0002, 0.97}, {0.5, 0, 0.999999}, {0.499, 0.001, 0.6}};
  for (size_t i = 0; i < COUNT_OF(constants); i++)
    for (int n = 4; n < 40; n += 13) {
      LabMembrane membrane = {n,          constants[i][0], constants[i][1], constants[i][2],
                              {1, n / 3}, {n / 2, n - 2}};
      check_case(create_test_case(membrane, 44100));
    }
}

ON_CPU_AND_GPU(a_large_grid_with_low_loss_matches_the_oracle_for_one_second, REQUIRES_PLAIN_BUILD) {
  check_case(create_test_case((LabMembrane){129, 0.5, 0, 0.75, {1, 40}, {64, 127}}, 44100));
  check_case(create_test_case((LabMembrane){129, 0.5, 1e-7, 0.99, {53, 19}, {90, 1}}, 44100));
  check_case(create_test_case((LabMembrane){129, 0.21, 3e-5, 1, {1, 40}, {64, 127}}, 44100));
}

static int get_random_index_biased_to_sides(int n) {
  int distance = get_random_int(0, 1) ? get_random_int(0, 2) : get_random_int(0, n - 1);
  return get_random_int(0, 1) ? distance : n - 1 - distance;
}

static LabMembrane make_random_membrane(int n) {
  return (LabMembrane){n,
                       get_random_int(0, 1) ? 0.5 : get_random_real(0.25, 0.5),
                       get_random_real(0, 0.002),
                       get_random_real(0, 1),
                       {get_random_index_biased_to_sides(n), get_random_index_biased_to_sides(n)},
                       {get_random_index_biased_to_sides(n), get_random_index_biased_to_sides(n)}};
}

ON_CPU_AND_GPU(random_membranes_match_the_oracle, REQUIRES_NOTHING) {
  set_random_seed(1);
  for (int i = 0; i < 40; i++) {
    int n = get_random_int(3, 200);
    check_case(create_test_case(make_random_membrane(n),
                                3 * n + get_random_int(20, 100))); // time for the wave to cross
  }
}

// On an H100 these sizes select each resident tile shape in turn, and then passes.
ON_CPU_AND_GPU(large_odd_grids_match_the_oracle, REQUIRES_PLAIN_BUILD) {
  static const int sizes[] = {389, 513, 701, 1009, 1531};
  for (size_t i = 0; i < COUNT_OF(sizes); i++) {
    LabMembrane membrane = make_course_membrane(sizes[i]);
    membrane.hit = (Node){sizes[i] - 90, 101};
    membrane.pickup = (Node){sizes[i] - 171, 33};
    check_case(create_test_case(membrane, 501));
  }
}

THREADED_TEST(adjacent_row_bands_synchronize_without_a_data_race) {
  TestCase test_case = create_test_case(make_course_membrane(150), 300);
  for (int thread_count = 2; thread_count <= 5; thread_count++)
    assert_matches_oracle(&test_case, (Execution){.backend = BACKEND_CPU, .thread_count = thread_count});
  lab_oracle_result_free(test_case.expected);
}

TEST_REQUIRING(REQUIRES_GPU, every_decomposition_matches_the_oracle_whether_or_not_it_divides_the_grid) {
  static const int shapes[][2] = {{1, 1}, {16, 1}, {1024, 16}, {33, 7}, {1000, 12}, {2, 5000}};
  TestCase test_case = create_test_case(make_course_membrane(37), 100);
  for (size_t i = 0; i < COUNT_OF(shapes); i++)
    for (Split split = SPLIT_ROWS; split < SPLIT_COUNT; split++)
      assert_matches_oracle(&test_case, (Execution){BACKEND_CUDA, shapes[i][0], shapes[i][1], split});
  lab_oracle_result_free(test_case.expected);
}

// Each is struck at the node where the first part ends: first for a thread's iterations, then for the blocks.
TEST_REQUIRING(REQUIRES_GPU, a_step_that_is_launched_in_parts_matches_the_oracle) {
  static const struct {
    int nodes_per_side, block_count;
    Node boundary;
  } cases[] = {{330, 1, {301, 172}}, {1000, 1000000, {796, 16}}};
  for (size_t i = 0; i < COUNT_OF(cases); i++)
    for (Split split = SPLIT_UNSET; split < SPLIT_COUNT; split++) {
      LabMembrane membrane = make_course_membrane(cases[i].nodes_per_side);
      const Node node = cases[i].boundary;
      membrane.hit = membrane.pickup = split == SPLIT_COLUMNS ? (Node){node.column, node.row} : node;
      if (split == SPLIT_UNSET) membrane.rho = 0.01; // for the kernel in double
      TestCase test_case = create_test_case(membrane, 8);
      assert_matches_oracle(&test_case, (Execution){BACKEND_CUDA, 1, cases[i].block_count, split});
      lab_oracle_result_free(test_case.expected);
    }
}

#ifdef WITH_CUDA
TEST_REQUIRING(REQUIRES_GPU, resident_tiles_fall_back_to_passes_after_a_timeout) {
  TestCase test_case = create_test_case(make_course_membrane(300), 1000);
  lab_tile_max_poll_count = 0;
  assert_matches_oracle(&test_case, (Execution){.backend = BACKEND_CUDA});
  lab_oracle_result_free(test_case.expected);
}
#endif

TEST(the_signal_falls_by_80_db_within_the_estimated_decay_steps) {
  static const LabMembrane membranes[] = {{32, 0.5, 0.002, 0.75, {16, 16}, {16, 16}},
                                          {32, 0.1, 0.3, 0.75, {16, 16}, {16, 16}}}; // overdamped
  for (size_t i = 0; i < COUNT_OF(membranes); i++) {
    int step_count = (int)lab_estimate_decay_steps(&membranes[i]);
    LabOracleResult expected = run_lab_oracle(&membranes[i], step_count);
    double early_peak = 0, final_peak = 0;
    for (int t = 0; t < 200; t++) {
      early_peak = compute_max_or_nan(early_peak, fabs(expected.samples[step_count / 4 + t]));
      final_peak = compute_max_or_nan(final_peak, fabs(expected.samples[step_count - 1 - t]));
    }
    ck_assert_double_gt(early_peak, 1e-4);
    ck_assert_double_lt(final_peak, 1e-4);
    lab_oracle_result_free(expected);
  }
  ck_assert(isinf(
      lab_estimate_decay_steps(&(LabMembrane){.nodes_per_side = 32, .rho = 0.5, .eta = 0, .gain = 0.75})));
  ck_assert(isinf(
      lab_estimate_decay_steps(&(LabMembrane){.nodes_per_side = 32, .rho = 0.5, .eta = 0.1, .gain = 1})));
}
