// How a matrix file's bytes are obtained: out of gzip, and from a file that may change.
#define SUITE "matrix_input"
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "file/input_file.h"
#include "linalg/file/gzip.h"
#include "linalg/file/write.h"
#include "support/matrices.h"
#include "support/shell.h"

static void save_matrix(const Matrix *matrix, const char *name) {
  FILE *file = fopen(name, "w");
  ck_assert_ptr_nonnull(file);
  ASSERT_OK(matrix_write(matrix, (MatrixTarget){.name = name, .stream = file}, &error));
  fclose(file);
}

[[nodiscard]] static bool read_matrix(const char *name, Matrix *matrix) {
  return matrix_read(&(MatrixSource){.name = name}, matrix, &error);
}

static const char *const file_names[] = {"m.txt", "m.mtx", "m.npy"};

TEST_EACH(gzip_gives_the_same_matrix_with_one_member_or_several, file_names) {
  Matrix expected = create_random_matrix(300, 200, 99999);
  Matrix actual;
  save_matrix(&expected, file_names[_i]);
  SHELL_OK(
      "gzip -c m.* >1.gz; (head -c 999 m.* | gzip; tail -c +1000 m.* | gzip; head -c 99 /dev/zero) >2.gz");
  for (int i = 0; i < 2; i++) {
    ASSERT_OK(read_matrix(i ? "2.gz" : "1.gz", &actual));
    ck_assert_double_eq(compute_max_difference(&actual, &expected), 0);
    matrix_free(&actual);
  }
  matrix_free(&expected);
}

TEST(truncated_corrupt_or_oversized_gzip_is_rejected) {
  SHELL_OK("seq 100 >m; gzip -k m; tar -czf m.tgz m");
  size_t size = 0, output_size = 0;
  char *bytes = read_whole_file("m.gz", 1000, &size, &error);
  Matrix matrix;
  for (size_t length = 2; length < size; length++)
    ASSERT_FAILS(parse_unterminated_copy(bytes, length, &(MatrixSource){.name = "m"}, &matrix),
                 "m: the gzip data is");
  ASSERT_FAILS(gzip_decompress((Span){bytes, bytes + size}, 291, &output_size, &error), "exceeds the limit");
  char *output = gzip_decompress((Span){bytes, bytes + size}, 292, &output_size, &error);
  ck_assert(output && output_size == 292);
  bytes[size - 8] ^= 1; // in the CRC
  ASSERT_FAILS(parse_unterminated_copy(bytes, size, &(MatrixSource){.name = "m"}, &matrix),
               "gzip data is corrupt");
  ASSERT_FAILS(read_matrix("m.tgz", &matrix), "this is a tar archive");
  free(output);
  free(bytes);
}

TEST_EACH(a_matrix_is_unaffected_when_its_file_is_saved_again_or_truncated, file_names) {
  Matrix expected = create_random_matrix(600, 500, 999);
  Matrix other = create_random_matrix(600, 500, 999);
  Matrix actual;
  save_matrix(&expected, file_names[_i]);
  ASSERT_OK(read_matrix(file_names[_i], &actual));
  save_matrix(&other, file_names[_i]);
  ck_assert_double_eq(compute_max_difference(&actual, &expected), 0);
  ck_assert_int_eq(truncate(file_names[_i], 0), 0);
  ck_assert_double_eq(compute_max_difference(&actual, &expected), 0);
  matrix_free(&expected);
  matrix_free(&other);
  matrix_free(&actual);
}

THREADED_TEST(nan_in_a_large_npy_file_is_located) {
  Matrix matrix = create_random_matrix(600, 500, 9);
  Matrix actual;
  matrix_get_row(&matrix, 598)[6] = NAN;
  save_matrix(&matrix, "m.npy");
  ASSERT_FAILS(read_matrix("m.npy", &actual), "m.npy: row 599, column 7 is NaN");
  matrix_free(&matrix);
}

static const char *const modifications[] = {"echo 3 4 >m", "echo 3 4 >>m", ": >m"};

TEST_EACH(a_write_during_reading_is_an_error, modifications) {
  SHELL_OK("echo 1 2 >m; touch -d '1 minute ago' m");
  Snapshot file;
  char bytes[4];
  ASSERT_OK(snapshot_open("m", &file, &error) && snapshot_read(&file, 0, sizeof bytes, bytes, 1, &error));
  SHELL_OK("%s", modifications[_i]);
  ASSERT_FAILS(snapshot_read(&file, 0, sizeof bytes, bytes, 1, &error), "changed while it was being read");
  snapshot_close(&file);
}
