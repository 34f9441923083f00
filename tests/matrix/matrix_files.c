#define SUITE "matrix_files"
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "linalg/file/write.h"
#include "support/matrices.h"
#include "support/shell.h"

#define BANNER "%%MatrixMarket matrix "

static const char *const valid_market_files[][2] = {
    {BANNER "array real general\n% note\n2 3\n1\n4\n2\n5\n3\n6\n", "[1 2 3; 4 5 6]"},
    {BANNER "array integer symmetric\r\n2 2\r\n1\r\n2\r\n3", "[1 2; 2 3]"},
    {BANNER "array real skew-symmetric\n3 3\n1\n2\n3\n", "[0 -1 -2; 1 0 -3; 2 3 0]"},
    {BANNER "coordinate real general\n\n 2 2  3\n1 2 5\n2 1 1D1\n1 2 .5\n\n", "[0 5.5; 10 0]"},
    {BANNER "Coordinate Pattern Symmetric\n2 2 2\n2 1\n2 2\n", "[0 1; 1 1]"},
    {"\n%MatrixMarket matrix coordinate real skew-symmetric\n2 2 1\n2 1 7\n", "[0 -7; 7 0]"},
};

TEST_EACH(matrix_market_is_read_with_its_symmetries, valid_market_files) {
  Matrix matrix = parse_matrix_literal(valid_market_files[_i][0]);
  assert_matrix(&matrix, valid_market_files[_i][1], 0);
  matrix_free(&matrix);
}

static const char *const invalid_market_files[][2] = {
    {BANNER "array complex general\n1 1\n1 2\n", "m:1: the matrix is complex"},
    {BANNER "array real diagonal\n1 1\n1\n", "m:1: the banner has 'diagonal'"},
    {BANNER "array real general\n2 2\n1.0\n2.0\n3.0\n", "m:5: the file ends before its last entry"},
    {BANNER "array real general\n1 1\n1\n2\n", "m:4: the file has more than the 1 entries"},
    {BANNER "array real general\n1 1\n1,5\n", "m:3: '1,5' is not a number"},
    {BANNER "array real general\n30000 30000\n1\n", "m:2: the file is too short"},
    {BANNER "array real symmetric\n1 2\n1\n2\n", "m:2: 1 x 2 cannot be symmetric"},
    {BANNER "coordinate real general\n4294967296 4294967296 1\n1 1 1\n", "exceeds the limit of 134217728"},
    {BANNER "coordinate real general\n40000 40000 1\n1 1 1\n", "limit of 1073741824"},
    {BANNER "coordinate real general\n1 1 2\n1 1 1e308\n1 1 1e308\n", "row 1, column 1 overflows"},
    {BANNER "coordinate real general\n2 2 2\n1 1 1\n1 1.5 1\n", "m:4: '1.5' is not a column index"},
    {BANNER "coordinate real general\n2 2 1\n0 1 1\n", "m:3: '0' is not a row index from 1 to 2"},
    {BANNER "coordinate real general\n2 2 1\n1 1\n", "m:3: this line has 2 fields; expected 3"},
    {BANNER "coordinate real symmetric\n2 2 2\n1 2 1\n2 1 1\n", "m:2: row 2, column 1 is given twice"},
};

TEST_EACH(a_matrix_market_error_is_reported_with_its_line, invalid_market_files) {
  Matrix matrix;
  ASSERT_FAILS(parse_unterminated_copy(invalid_market_files[_i][0], strlen(invalid_market_files[_i][0]),
                                       &(MatrixSource){.name = "m"}, &matrix),
               invalid_market_files[_i][1]);
}

#define BYTES(text) text, sizeof(text) - 1

// `expected` is a matrix if it begins with a bracket, and otherwise an error message.
static const struct {
  const char *type, *order, *shape, *data;
  size_t size;
  const char *expected;
} npy_cases[] = {
    {"|i1", "False", "2, 3", BYTES("\1\2\3\4\5\xFF"), "[1 2 3; 4 5 -1]"},
    {"|u1", "True", "2, 3", BYTES("\1\2\3\4\5\xFF"), "[1 3 5; 2 4 255]"},
    {">i2", "False", "2,", BYTES("\1\0\xFF\xFE"), "[256; -2]"},
    {"<i8", "False", "", BYTES("\xFD\xFF\xFF\xFF\xFF\xFF\xFF\xFF"), "[-3]"},
    {"<f2", "False", "1L, 2L", BYTES("\0\xC1\1\0"), "[-2.5 5.9604644775390625e-8]"},
    {"<f4", "False", "1,", BYTES("\0\0\xC0\x3F"), "[1.5]"},
    {">f8", "False", "1, 1", BYTES("\x3F\xF8\0\0\0\0\0\0"), "[1.5]"},
    {"|b1", "False", "1, 2", BYTES("\1\0"), "[1 0]"},
    {"<f4", "False", "1, 2", BYTES("\0\0\0\0\0\0\xC0\x7F"), "m: row 1, column 2 is NaN"},
    {"<c8", "False", "1,", BYTES("12345678"), "m: the array is complex"},
    {"|O", "False", "1,", BYTES("12345678"), "dtype is not supported"},
    {"|u1", "False", "1, 1, 1", BYTES("1"), "more than two dimensions"},
    {"<f8", "False", "0,", BYTES(""), "is empty"},
    {"<f8", "False", "30000, 30000", BYTES("12345678"), "requires 7200000000 bytes, but the file has 8"},
    {"<f8", "False", "99999999999999999999999, 2", BYTES(""), "the limit"},
};

TEST_EACH(an_npy_file_of_any_real_type_is_read_and_any_other_rejected, npy_cases) {
  char file[256] = "\x93NUMPY\1\0";
  const int header_size = sprintf(file + 10, "{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }\n",
                                  npy_cases[_i].type, npy_cases[_i].order, npy_cases[_i].shape);
  file[8] = (char)header_size;
  memcpy(file + 10 + header_size, npy_cases[_i].data, npy_cases[_i].size);
  const size_t size = 10 + (size_t)header_size + npy_cases[_i].size;
  Matrix matrix;
  for (size_t truncated_size = 6; truncated_size < size; truncated_size++)
    ASSERT_FAILS(parse_unterminated_copy(file, truncated_size, &(MatrixSource){.name = "m"}, &matrix), "m: ");
  const bool ok = parse_unterminated_copy(file, size, &(MatrixSource){.name = "m"}, &matrix);
  if (npy_cases[_i].expected[0] == '[')
    assert_matrix(&matrix, npy_cases[_i].expected, 0);
  else
    ASSERT_FAILS(ok, npy_cases[_i].expected);
  matrix_free(&matrix);
}

static void save_matrix(const Matrix *matrix, const char *name) {
  FILE *file = fopen(name, "w");
  ck_assert_ptr_nonnull(file);
  ASSERT_OK(matrix_write(matrix, (MatrixTarget){.name = name, .stream = file}, &error));
  fclose(file);
}

static const char *const file_names[] = {"m.txt", "m.csv", "m.tsv", "m.mtx", "m.npy"};

// The matrices are large enough to be read as a snapshot, and to be written in several blocks.
TEST_EACH(a_written_matrix_reads_back_exactly, file_names) {
  Matrix expected = create_random_matrix(130, 170, 1);
  Matrix actual;
  for (size_t i = 0; i < matrix_get_entry_count(&expected); i++)
    expected.values[i] =
        ldexp(get_random_real(-1, 1),
              i % 2 ? get_random_int(-DBL_MAX_EXP - 20, DBL_MAX_EXP - 1) : get_random_int(-20, 60));
  save_matrix(&expected, file_names[_i]);
  ASSERT_OK(matrix_read(&(MatrixSource){.name = file_names[_i]}, &actual, &error));
  ck_assert_double_eq(compute_max_difference(&actual, &expected), 0);
  matrix_free(&expected);
  matrix_free(&actual);
}

TEST_EACH(nan_and_infinities_read_back_only_where_they_are_accepted, file_names) {
  Matrix expected = {
      .row_count = 3, .column_count = 2, .values = (double[]){1, 2, -NAN, INFINITY, -INFINITY, 3}};
  Matrix actual;
  save_matrix(&expected, file_names[_i]);
  ck_assert(!matrix_read(&(MatrixSource){.name = file_names[_i]}, &actual, &error));
  ASSERT_OK(
      matrix_read(&(MatrixSource){.name = file_names[_i], .accepts_non_finite = true}, &actual, &error));
  ck_assert(actual.row_count == 3 && actual.column_count == 2 && isnan(actual.values[2]));
  ck_assert_mem_eq(actual.values + 3, expected.values + 3, 3 * sizeof(double));
  matrix_free(&actual);
}

TEST_EACH(integers_that_resemble_indices_or_a_header_read_back, file_names) {
  static const char *const texts[] = {"[3 3 3; 1 1 2; 2 2 4; 3 3 5]", "[0 1 2; 0.5 1 7]",
                                      "[0 1 2; .5 .5 .5; 1 1 1; 2 2 2]"};
  for (size_t i = 0; i < COUNT_OF(texts); i++) {
    Matrix expected = parse_matrix_literal(texts[i]);
    Matrix actual;
    save_matrix(&expected, file_names[_i]);
    ASSERT_OK(matrix_read(&(MatrixSource){.name = file_names[_i]}, &actual, &error));
    assert_matrix(&actual, texts[i], 0);
    matrix_free(&expected);
    matrix_free(&actual);
  }
}

TEST(an_extension_of_another_format_is_rejected) {
  static const char *const rejected[] = {"x.flac",   "x.XLSX", "x.npz", "x.mat",
                                         "x.mtx.gz", "x.png",  "x.7z",  "x.wma"};
  static const char *const accepted[] = {"-",   "x",   "x.",    "x.out", "x.dat",
                                         "x.1", "x.m", "x.mtx", "x.npy", "a.zip/x"};
  for (size_t i = 0; i < COUNT_OF(rejected); i++)
    ASSERT_FAILS(matrix_check_output_name(rejected[i], &error), "cannot write a matrix as");
  for (size_t i = 0; i < COUNT_OF(accepted); i++) ASSERT_OK(matrix_check_output_name(accepted[i], &error));
}

TEST(an_image_is_written_as_a_three_dimensional_array) {
  FILE *file = fopen("a.npy", "w");
  ck_assert_ptr_nonnull(file);
  npy_write_image((float[24]){[23] = -800}, 2, 4, 3, file);
  fclose(file);
  ck_assert_str_eq(
      SHELL_OK("wc -c <a.npy; head -c 128 a.npy | tail -c +11 | tr -s ' '; od -An -j220 -f a.npy | xargs"),
      "224\n{'descr': '<f4', 'fortran_order': False, 'shape': (2, 4, 3), } \n-800\n");
}

// The path graph's matrix: 2 on the diagonal and -1 beside it. A comment forces the serial parser.
THREADED_TEST(a_coordinate_file_above_the_dense_limit_is_read_as_triplets) {
  constexpr int ORDER = 40000;
  for (int has_comment = 0; has_comment < 2; has_comment++) {
    FILE *file = fopen("a.mtx", "w");
    ck_assert_ptr_nonnull(file);
    fprintf(file, "%scoordinate real symmetric\n%d %d %d\n", BANNER, ORDER, ORDER, 2 * ORDER - 1);
    for (int i = 1; i < ORDER; i++) fprintf(file, "%d %d 2\n%d %d -1\n", i, i, i + 1, i);
    fprintf(file, "%s%d %d 2\n", has_comment ? "% last\n" : "", ORDER, ORDER);
    fclose(file);
    Matrix dense;
    TripletMatrix sparse;
    ASSERT_OK(matrix_read_dense_or_sparse(&(MatrixSource){.name = "a.mtx", .worker_count = 3}, &dense,
                                          &sparse, &error));
    ck_assert(!dense.values && sparse.row_count == ORDER && sparse.column_count == ORDER &&
              sparse.entry_count == 3 * ORDER - 2);
    // The product with (1, 2, 3, ...) is 0 except for its last entry.
    double *product = calloc(ORDER, sizeof *product);
    for (size_t i = 0; i < sparse.entry_count; i++)
      product[sparse.row_indices[i]] += sparse.values[i] * (sparse.column_indices[i] + 1);
    size_t zero_count = 0;
    for (size_t i = 0; i < ORDER; i++) zero_count += product[i] == 0;
    ck_assert(zero_count == ORDER - 1 && product[ORDER - 1] == ORDER + 1);
    free(product);
    triplet_matrix_free(&sparse);
  }
}

TEST(a_vector_is_written_as_numpy_writes_it) {
  Matrix vector = parse_matrix_literal("1.5 0 0");
  save_matrix(&vector, "v.npy");
  ck_assert_str_eq(SHELL_OK("wc -c <v.npy; head -c 128 v.npy | tail -c +11 | tr -s ' '"),
                   "152\n{'descr': '<f8', 'fortran_order': False, 'shape': (3,), } \n");
  matrix_free(&vector);
}

TEST(text_in_utf_16_is_read) {
  Matrix matrix;
  ASSERT_OK(parse_unterminated_copy(BYTES("\xFF\xFE"
                                          "1\0\t\0"
                                          "2\0\r\0\n\0"),
                                    &(MatrixSource){.name = "m"}, &matrix));
  assert_matrix(&matrix, "1 2", 0);
  matrix_free(&matrix);
}
