#define SUITE "cli_solve"
#include <math.h>
#include <stdlib.h>

#include "support/matrices.h"
#include "support/shell.h"

static void write_system(const char *a, const char *b) {
  write_text("A.txt", a);
  write_text("b.txt", b);
}

static void assert_solved(CommandResult result, const char *x, const char *expected_text) {
  Matrix actual = parse_matrix_literal(assert_success_and_get_output(result));
  assert_matrix(&actual, x, 1e-12);
  ck_assert_msg(strstr(result.stderr_text, expected_text) && strchr(result.stderr_text, '\n')[1] == 0, "%s",
                result.stderr_text);
  matrix_free(&actual);
}

TEST(the_solution_goes_to_standard_output_and_one_line_of_checks_to_standard_error) {
  write_system("2 1\n1 3\n", "4\n7\n");
  CommandResult result = run_shell("drumsynth solve A.txt b.txt");
  ck_assert_str_eq(assert_success_and_get_output(result), "1\n2\n");
  ck_assert_str_eq(result.stderr_text, "residual |Ax - b| = 0, relative 0; condition 3.2\n");
  ck_assert_str_eq(SHELL_OK("echo 4 7 | drumsynth solve A.txt - --residual"), "1\n2\n\n# residual\n0\n0\n");
  ck_assert_str_eq(SHELL_OK("echo '[4 2; 7 1]' | drumsynth solve A.txt - --residual -o x.csv; cat x.csv"),
                   "0 0\n0 0\n1.0,1.0\n2.0,0.0\n");
}

TEST(a_failure_to_print_the_residual_preserves_the_existing_output_file) {
  write_text("A.txt", "2 1\n1 3\n");
  write_text("x.txt", "older\n");
  ck_assert_str_eq(
      SHELL_OK("echo 4 7 | drumsynth solve A.txt - --residual -o x.txt >/dev/full 2>&1; echo $?; cat x.txt"),
      "1\nolder\n");
}

TEST(an_inverse_round_trips_through_every_format) {
  write_text("A.txt", "1 2\n3 4\n");
  assert_solved(run_shell("drumsynth invert A.txt"), "[-2 1; 1.5 -0.5]",
                "residual |A inv(A) - I| = 0; condition 21");
  ck_assert_str_eq(SHELL_OK("drumsynth invert A.txt -o 1.npy && drumsynth invert 1.npy -o 2.csv && "
                            "drumsynth invert 2.csv -o 3.mtx && drumsynth invert - <3.mtx"),
                   "1 2\n3 4\n");
}

TEST(convolve_reads_and_writes_the_same_formats) {
  write_system("1 2\n3 4\n", "0.1\n");
  ck_assert_str_eq(
      SHELL_OK("drumsynth invert b.txt -o k.npy && drumsynth convolve A.txt 1.npy --kernel k.npy && "
               "drumsynth convolve 1.npy 2.mtx --kernel k.npy && drumsynth convolve 2.mtx - --kernel k.npy"),
      "1000 2000\n3000 4000\n");
}

TEST(the_meaning_of_commas_in_a_applies_to_b) {
  write_system("0,5;0\n0;1\n", "1,5\n2,5\n");
  assert_solved(run_shell("drumsynth solve A.txt b.txt"), "[3; 2.5]", "residual");
  assert_solved(run_shell("echo '[0.5, 0; 0, 1]' | drumsynth solve - b.txt"), "[2 10; 2 5]", "residual");
  assert_rejected(run_shell("echo '[0.5 0; 0 1]' | drumsynth solve - b.txt"), 1,
                  "b.txt:1: '1,5' is ambiguous");
}

TEST(singular_and_rectangular_systems_report_their_rank_and_solution_type) {
  write_system("1 1\n1 1\n", "2 2\n");
  assert_solved(run_shell("drumsynth solve A.txt b.txt"), "[1; 1]",
                "singular, rank 1 of 2: minimum-norm solution");
  assert_solved(run_shell("echo 1 3 | drumsynth solve A.txt - --least-squares"), "[1; 1]",
                "|Ax - b| = 1.4, relative 0.45");
  assert_solved(run_shell("echo '[1; 2]' | drumsynth solve - b.txt --least-squares"), "1.2",
                "least-squares solution");
  assert_solved(run_shell("echo '[1 0; 0 1e-20]' | drumsynth solve - b.txt"), "[2; 2e20]",
                "condition 1e+20, or 1.5 once scaled");
}

static const struct {
  const char *command;
  int status;
  const char *expected_text;
} invalid_commands[] = {
    {"echo 1 3 | drumsynth solve A.txt -", 1,
     "A.txt: the matrix is singular, rank 1 of 2, and there is no solution"},
    {"drumsynth invert A.txt", 1, "singular, rank 1 of 2, and has no inverse"},
    {"drumsynth solve b.txt b.txt", 1, "b.txt:3: the matrix is 3 x 1, which is not square; --least-squares"},
    {"drumsynth solve A.txt b.txt", 1, "b.txt:3: dimension mismatch: b is 3 x 1, and A has 2 rows"},
    {"echo 1 x | drumsynth solve A.txt -", 1, "standard input:1: 'x' is not a number"},
    {"echo 1e-300 | drumsynth solve - <(echo 1e300)", 1, "too large for double precision"},
    {"drumsynth solve A.txt missing.txt", 1, "cannot read missing.txt"},
    {"CUDA_VISIBLE_DEVICES= drumsynth invert A.txt --backend cuda", 1, "no GPU"},
    {"drumsynth solve A.txt", 2, "solve A b"},
    {"drumsynth solve - -", 2, "only one"},
    {"drumsynth invert A.txt b.txt", 2, "unexpected argument 'b.txt' after A;"},
    {"drumsynth invert old.txt", 2, "is also an input"},
};

TEST_EACH(an_error_is_one_line_and_preserves_an_existing_output_file, invalid_commands) {
  write_system("1 1\n1 1\n", "5\n2\n3\n");
  write_text("old.txt", "2\n");
  assert_rejected(run_shell("%s -o old.txt", invalid_commands[_i].command), invalid_commands[_i].status,
                  invalid_commands[_i].expected_text);
  ck_assert_str_eq(SHELL_OK("cat old.txt; ls -A"), "2\nA.txt\nb.txt\nold.txt\n");
}

TEST(a_contradiction_beside_a_large_entry_of_b_is_rejected) {
  write_system("1 0 0\n0 1 1\n0 1 1\n", "1e7\n1\n2\n");
  assert_rejected(run_shell("drumsynth solve A.txt b.txt"), 1, "there is no solution");
}

TEST(a_numbered_header_over_integers_is_not_solved_as_an_equation) {
  write_system("0\t1\n1\t0\n0\t1\n1\t1\n", "0\n1\n2\n3\n");
  assert_rejected(run_shell("drumsynth solve A.txt b.txt --least-squares"), 1, "header");
}

TEST(rcond_sets_the_cut_off_for_singular_values) {
  write_system("1 0\n0 1e-8\n", "1\n2e-8\n");
  assert_solved(run_shell("drumsynth solve A.txt b.txt --rcond 1e-6 --least-squares"), "[1; 0]",
                "singular, rank 1 of 2");
  assert_solved(run_shell("drumsynth solve A.txt b.txt --rcond 5e-9"), "[1; 2]", "condition 1e+08");
  assert_solved(run_shell("drumsynth solve A.txt b.txt --rcond 0"), "[1; 2]", "condition 1e+08");
  assert_rejected(run_shell("drumsynth invert A.txt --rcond 1e-6"), 1, "has no inverse");
  assert_rejected(run_shell("drumsynth invert A.txt --rcond 1"), 2, "rcond");
}

TEST(an_unsupported_output_format_is_rejected_before_the_input_is_read) {
  assert_rejected(run_shell("drumsynth solve missing.txt b.txt -o x.xlsx"), 2, "xlsx");
  assert_rejected(run_shell("drumsynth invert missing.txt -o x.npz"), 2, "npz");
}

// tridiag(-1, 2, -1) times a vector of ones is 1 in the first and last rows.
static void write_tridiagonal_system(int row_count) {
  SHELL_OK(
      "awk -v n=%d 'BEGIN { print \"%%%%MatrixMarket matrix coordinate real symmetric\"; "
      "print n, n, 2 * n - 1; for (i = 1; i <= n; i++) { print i, i, 2; if (i > 1) print i, i - 1, -1; "
      "print (i == 1 || i == n) >\"b.txt\" } }' >A.mtx",
      row_count);
}

TEST_REQUIRING(REQUIRES_PLAIN_BUILD, a_large_sparse_file_is_solved_in_little_memory) {
  write_tridiagonal_system(100000);
  ck_assert_str_eq(SHELL_OK("ulimit -v 900000; drumsynth solve A.mtx b.txt --threads 2 | uniq -c"),
                   " 100000 1\n");
}

TEST(the_benchmark_times_a_system_from_files) {
  write_tridiagonal_system(400);
  ck_assert_str_eq(
      SHELL_OK("drumsynth bench solve A.mtx b.txt --csv | awk -F, '/serial|sparse/ { print $1 $2 }'"),
      "\"serial 400\"\n\"sparse 400\"\n");
  assert_rejected(run_shell("drumsynth bench solve A.mtx"), 2, "the two files A and b");
  assert_rejected(run_shell("cp b.txt b.svg; drumsynth bench solve A.mtx b.svg --plot b.svg"), 2,
                  "is also an input");
}

TEST_REQUIRING(REQUIRES_PLAIN_BUILD, an_oversized_matrix_is_rejected_in_little_memory) {
  write_text("wide.mtx", "%%MatrixMarket matrix coordinate real general\n40000 40000 1\n1 1 1\n");
  write_text("large.mtx", "%%MatrixMarket matrix coordinate real general\n30000 30000 1\n1 1 1\n");
  assert_rejected(run_shell("ulimit -v 1000000; drumsynth invert wide.mtx"), 1,
                  "wide.mtx:2: 40000 x 40000 is past the limit");
  assert_rejected(run_shell("ulimit -v 1000000; drumsynth invert large.mtx"), 1, "out of memory");
  assert_rejected(run_shell("truncate -s 40G big.txt; ulimit -v 1000000; drumsynth invert big.txt"), 1,
                  "limit of 32 GB");
}

TEST_REQUIRING(REQUIRES_PLAIN_BUILD, a_tight_memory_limit_never_hangs_the_library) {
  SHELL_OK(
      "awk 'BEGIN { for (i = 0; i < 90000; i++) printf \"%%f%%s\", rand(), (i + 1) %% 300 ? \" \" : \"\\n\" "
      "}' >A.txt");
  assert_rejected(run_shell("ulimit -v 280000; timeout 20 drumsynth invert A.txt --backend cpu"), 1,
                  "out of memory");
  SHELL_OK("ulimit -v 500000; timeout 20 drumsynth invert A.txt --backend cpu -o inverse.npy");
}

TEST(the_libraries_are_loaded_only_when_they_are_used) {
  write_system("2\n", "4\n");
  const char *command =
      "LD_DEBUG=files drumsynth solve A.txt b.txt %s 2>&1 | grep -cE 'blas|lapack|cusolver|umfpack'";
  ck_assert_str_eq(run_shell(command, "").stdout_text, "0\n");
  ck_assert_str_ne(run_shell(command, "--backend cpu").stdout_text, "0\n");
}

TEST(the_benchmark_gives_each_back_ends_residual) {
  ck_assert_str_eq(
      SHELL_OK("drumsynth bench solve 32 100 --csv --plot p.svg | awk -F, '/serial|cpu/ && $(NF-1) < 1e-14 "
               "&& $NF < 1e-10 { print $1 $2 }'; grep -c '<svg' p.svg"),
      "\"serial 32\"\n\"cpu 32\"\n\"serial 100\"\n\"cpu 100\"\n1\n");
}

static Matrix read_course_matrix(char letter, int n) {
  char path[32];
  snprintf(path, sizeof path, "%c_%d.txt", letter, n);
  Matrix matrix;
  ASSERT_OK(matrix_read(&(MatrixSource){.name = path}, &matrix, &error));
  return matrix;
}

// The ranks are those of NumPy's matrix_rank.
static void check_course_systems(const char *backend) {
  static const struct {
    int n;
    const char *expected_text;
  } systems[] = {
      {10, "residual"}, {32, "residual"}, {512, "singular, rank 492 "}, {1024, "singular, rank 979 "}};
  SHELL_OK("ln -sf %s/* .", get_reference_path("matrices/course"));
  for (size_t i = 0; i < COUNT_OF(systems); i++) {
    const int n = systems[i].n;
    CommandResult result =
        run_shell("drumsynth solve A_%d.txt b_%d.txt -o y_%d.txt --backend %s", n, n, n, backend);
    assert_success_and_get_output(result);
    ck_assert_msg(strstr(result.stderr_text, systems[i].expected_text) == result.stderr_text, "%s",
                  result.stderr_text);
    Matrix a = read_course_matrix('A', n);
    Matrix b = read_course_matrix('b', n);
    Matrix x = read_course_matrix('y', n);
    Matrix expected_x = read_course_matrix('X', n);
    Matrix ax = multiply_matrices(&a, &x);
    ck_assert_double_le(compute_relative_error(&ax, &b), 1e-6);
    ck_assert_double_le(compute_relative_error(&x, &expected_x), 0.3);
    if (n <= 32) ck_assert_double_le(compute_max_difference(&x, &expected_x), 1e-5);
    matrix_free(&a);
    matrix_free(&b);
    matrix_free(&x);
    matrix_free(&expected_x);
    matrix_free(&ax);
  }
}

TEST_REQUIRING(REQUIRES_REFERENCE_DATA | REQUIRES_PLAIN_BUILD, the_courses_systems_are_solved) {
  check_course_systems("serial");
  check_course_systems("cpu");
}

TEST_REQUIRING(REQUIRES_REFERENCE_DATA | REQUIRES_GPU, the_courses_systems_are_solved_on_the_gpu) {
  check_course_systems("cuda");
}

TEST_REQUIRING(REQUIRES_REFERENCE_DATA,
               each_matrix_market_file_is_inverted_or_rejected_with_the_expected_error) {
  static const char *const files[][2] = {{"2col_array", "not square"},
                                         {"lp_afiro", "not square"},
                                         {"complex", "is complex"},
                                         {"coordinate_hermitian_row", "is complex"},
                                         {"skew_fp64", ":4: 'inf' is infinite"},
                                         {"array_skew-symmetric", "singular, rank 2 of 3"},
                                         {"karate", "singular, rank 24 of 34"},
                                         {"matrix_int32", "singular, rank 6 of 7"}};
  SHELL_OK("ln -s %s/* .", get_reference_path("matrices/market"));
  for (size_t i = 0; i < COUNT_OF(files); i++) {
    assert_rejected(run_shell("drumsynth invert %s.mtx", files[i][0]), 1, files[i][1]);
    SHELL_OK("rm %s.mtx", files[i][0]);
  }
  ck_assert_str_eq(SHELL_OK("for f in *.mtx; do drumsynth invert $f -o inverse.npy; done 2>&1 | "
                            "awk '$1 == \"residual\" && $7 + 0 < 1e-8 { good++ } END { print good }'"),
                   "14\n");
}

TEST(standard_input_is_read_from_its_current_offset) {
  write_text("a.txt", "1\n4\n");
  ck_assert_str_eq(SHELL_OK("{ read -r; drumsynth invert -; } <a.txt"), "0.25\n");
}

// The FIFO blocks the command until the line has been drawn, as a long call into a library would.
TEST(progress_appears_on_a_terminal_while_the_command_is_blocked_and_is_then_erased) {
  SHELL_OK("mkfifo A.txt");
  SHELL_OK(
      "{ timeout 60 sh -c 'until grep -qs inverting terminal.log; do sleep 0.1; done'; echo 4 >A.txt; } & "
      "script --quiet --flush --return --command 'drumsynth invert A.txt -o x.txt' terminal.log </dev/null");
  char *log = read_text("terminal.log");
  ck_assert_ptr_nonnull(strstr(log, "\r\033[Kinverting: "));
  ck_assert(strncmp(strrchr(log, '\033') - 3, "s \r\033[K", 6) == 0);
  free(log);
}
