#define SUITE "matrix_text"
#include <locale.h>
#include <stdlib.h>

#include "support/matrices.h"
#include "support/shell.h"

[[nodiscard]] static bool parse_matrix_with_options(MatrixSource source, const char *text, Matrix *matrix) {
  source.name = "m.txt";
  return parse_unterminated_copy(text, strlen(text), &source, matrix);
}

[[nodiscard]] static bool parse_matrix_text(const char *text, Matrix *matrix) {
  return parse_matrix_with_options((MatrixSource){}, text, matrix);
}

static const char *const equivalent_texts[] = {
    "1 -2.5 3\n4 5 60\n",
    "\xEF\xBB\xBF 1\t-2.5\t+3 \r\n\r\n4\t5\t6e1",
    "1,-2.5,3\r4, 5, 60,\r,,\r",
    "\"1\",\"-2.5\",\"3\"\n\"4\",\"5\",\"60\"\n",
    "1;-2,5;3\n4;5;60\n",
    "1,000;-2,500;3,000\n4,000;5,000;60,000\n",
    "1,\"-2,5\",3\n4,5,60\n",
    "1 \u22122,5\u00A03\n4 5 60\n",
    "# weights\n1 -2.5 3 // top\n% bottom\n4 5 /* 7\n8 */ 60\n",
    "a,b,c\n1,-2.5,3\n4,5,60\n",
    "sep=;\nThe second try;;\n;;\n\"Column 1\";Column 2;\u00E9 (m)\n1;-2,5;3\n4;5;60\n;;\n",
    "x[0] x[1] x[2]\n1 -2.5 3\n4 5 60\n",
    "[1 -2.5 3; 4 5 60]",
    "[1, -2.5, 3 % 1st row\n 4 5 60]",
    "const int N = 3;\nint A[2][N] = {{1, -2.5, 3}, {4, 5, 60}};",
    "A = [1, -2.5, ...\n 3\n 4, 5, 60];",
    "A=[1 4; -2.5 5; 3 60]';",
    "A =\n\n   1.0000  -2.5000   3.0000\n   4.0000   5.0000  60.0000\n",
    "[[ 1.  -2.5\n   3. ]\n [ 4.   5.  60. ]]\n",
    "array([[ 1. , -2.5,  3. ],\n       [ 4. ,  5. , 60. ]], dtype=float32)",
    "a = np.array([[1, -2.5, 3], [4, 5, 60]])",
    "{{1, -2.5, 3},\n {4, 5, 60}};\n",
    "#pragma once\n/* A */\nstatic const float A_2[2][3] =\n{\n\t{1.f,\t-2.5f,\t3},\n\t{4, 5, 6e1F},\n};\n",
    "double A[][3]={1,-2.5,\n3,4,\n5,60};",
    "double A[M][N] = {1, -2.5, 3,\n4, 5, 60};",
    " 0.1D+01 -0.25d1 3.0E+00\n 4. .5D1 0.6D+002\n",
};

TEST_EACH(a_matrix_reads_the_same_however_it_is_written, equivalent_texts) {
  static const double expected[] = {1, -2.5, 3, 4, 5, 60};
  Matrix matrix;
  ASSERT_OK(parse_matrix_text(equivalent_texts[_i], &matrix));
  ck_assert(matrix.row_count == 2 && matrix.column_count == 3);
  ck_assert_mem_eq(matrix.values, expected, sizeof expected);
  matrix_free(&matrix);
}

static const char *const invalid_inputs[][2] = {
    {"1 2 3\n\n4 5\n", "m.txt:3: this row has 2 numbers, but the previous rows have 3"},
    {"1 2 e\n4 5 6\n", "m.txt:1: 'e' is not a number"},
    {"l,2,3\n4,5,6\n", "m.txt:1: 'l' is not a number"},
    {"l.5\n2\n3\n", "m.txt:1: 'l.5' is not a number"},
    {"Matrix 1\n1 2\n", "m.txt:1: 'Matrix' is not a number; if the line is a title"},
    {"2\n1 2\n3 4\n",
     "m.txt:2: this row has 2 numbers, but the previous rows have 1; if the first gives sizes"},
    {"1,2\n3\n5,6\n", "m.txt:1: '1,2' is ambiguous"},
    {"2020,01\n2020,02\n", "m.txt:1: '2020,01' is ambiguous"},
    {"1x 2y\n3 4\n", "m.txt:1: '1x' is not a number"},
    {"nan nan\n1 2\n", "m.txt:1: 'nan' is not a number"},
    {"1 2\n3 nan\n", "m.txt:2: 'nan' is not a number"},
    {"1 2\n3 1e999\n", "m.txt:2: '1e999' is infinite"},
    {"1 2\na b\n3 4\n", "m.txt:2: 'a' is not a number"},
    {"1 2+3i\n", "m.txt:1: '2+3i' is complex"},
    {" (1.0e+00+2.0e+00j) (3.0e+00+0.0e+00j)\n", "is complex"},
    {"1 5%\n", "'5%' is not a number"},
    {"1 1.#INF\n", "'1.#INF' is not a number"},
    {"1,,3\n", "m.txt:1: a number is missing"},
    {",2,3\n", "m.txt:1: a number is missing"},
    {",0,1\n0,5,6\n1,7,8\n", "m.txt:1: the first cell is empty; if row labels follow"},
    {"\"V1\" \"V2\"\n\"1\" 5 6\n", "m.txt:1: this header has 2 names, but the rows have 3 numbers"},
    {"# nothing\n", "has no numbers"},
    {"", "has no numbers"},
    {"1,5 2,5\n3.5 4.5\n", "m.txt:2: '3.5' has a decimal point, but other numbers have a decimal comma"},
    {"1.5 2.5\n3,5 4,5\n", "m.txt:2: numbers are separated by both ' ' and ','"},
    {"1 2 1; 2 4 2", "separated by both ' ' and ';'"},
    {"1\t\t3\n4\t\t6\n", "m.txt:1: a number is missing beside a tab"},
    {"\t1\t\n1\t\t\n", "m.txt:2: a number is missing beside a tab"},
    {"5 %;10 %;5 %\n", "'%' is not a number"},
    {"1,2\n#N/A,5\n", "m.txt:2: '#N/A' is not a number"},
    {"1,0,(1)\n", "opens within a row"},
    {"1\n(5)\n3\n", "m.txt:2: '5' is not within the same brackets"},
    {"1,000\t250\n", "'1,000' is ambiguous"},
    {"1.234,5;2\n", "'1.234,5' is ambiguous"},
    {"1,234.5\n2,345.6\n3,456.7\n", "m.txt:1: '1,234.5' is ambiguous"},
    {"1\u00A0234,5\n", "is not a number"},
    {"\n1,5\n2,25\n3,5\n", "m.txt:2: '1,5' is ambiguous: one number with a decimal comma, or two?"},
    {"[[1,2],[2,4", "brackets do not match"},
    {"[[1 2 ... 8 9]]", "omitted entries"},
    {"float A[2][2] = {{1, 2}};", "declared as 2 x 2, but its initializer is 1 x 2"},
    {"float b[3] = {1, 2};", "declared with 3 entries, but has 2"},
    {"PK\3\4\24", "not plain text"},
};

TEST_EACH(a_syntax_error_is_reported_with_its_line, invalid_inputs) {
  Matrix matrix;
  ASSERT_FAILS(parse_matrix_text(invalid_inputs[_i][0], &matrix), invalid_inputs[_i][1]);
}

static const struct {
  MatrixSource source;
  const char *text, *expected;
} ambiguous_texts[] = {
    {{.expects_square = true}, "1,5\n2,25\n", "[1 5; 2 25]"},
    {{.expects_square = true}, "1,5\n", "1.5"},
    {{.expected_row_count = 2}, "1,5\n", "[1 5]"},
    {{.expected_row_count = 2, .commas = COMMAS_DECIMAL}, "1,5\n2,25\n", "[1.5; 2.25]"},
    {{.expected_row_count = 2, .commas = COMMAS_SEPARATE}, "1,5\n2,25\n", "[1 5; 2 25]"},
    {{.expected_row_count = 2}, "1,5\n2\n", "[1.5; 2]"},
    {{.expected_row_count = 2}, "1,5\n2,05\n", "[1.5; 2.05]"},
    {{.expected_row_count = 2}, "u,v\n1,5\n2,25\n", "[1 5; 2 25]"},
    {{.expected_row_count = 2}, "b\n1\n2\n", "[1; 2]"},
    {{.expected_row_count = 5}, "[1. 2. 3.\n 4. 5.]", "[1 2 3 4 5]"},
    {{.expected_row_count = 2}, "[1 2\n 3 4]", "[1 2; 3 4]"},
    {{.expected_row_count = 3}, "float b[3][1] = {{1}, {2}, {3}};", "[1; 2; 3]"},
    {{.expects_square = true}, "float A[2 * 2] = {1, 2, 3,\n4};", "[1 2; 3 4]"},
    {{.expects_square = true}, "float A[N][N] = {1, 2, 3, 4};", "[1 2; 3 4]"},
    {{}, "0.15+101 -0.2-100", "1.5e100 -2e-101"},
};

TEST_EACH(the_expected_shape_resolves_ambiguous_text, ambiguous_texts) {
  Matrix matrix;
  ASSERT_OK(parse_matrix_with_options(ambiguous_texts[_i].source, ambiguous_texts[_i].text, &matrix));
  assert_matrix(&matrix, ambiguous_texts[_i].expected, 0);
  matrix_free(&matrix);
}

TEST(a_thousands_separator_is_not_parsed_as_two_columns) {
  Matrix matrix;
  ASSERT_FAILS(parse_matrix_with_options((MatrixSource){.expected_row_count = 2, .commas = COMMAS_SEPARATE},
                                         "1,000\n2,500\n", &matrix),
               "no thousands separator");
}

TEST(a_word_instead_of_a_column_s_first_number_is_not_a_header) {
  Matrix matrix;
  ASSERT_FAILS(parse_matrix_with_options((MatrixSource){.expected_row_count = 3}, "O\n1\n2\n", &matrix),
               "m.txt:1: 'O' is not a number");
}

// `style` selects the separator and line ending, and `prefix` precedes `irregular_row`. `has_comments` forces
// the serial parser.
static char *format_rows(const Matrix *matrix, int style, size_t irregular_row, const char *prefix,
                         bool has_comments) {
  static const char *const separators[] = {" ", "\t", ",", " , ", ";", "   "};
  static const char *const line_endings[] = {"\n", "\r\n", " \n\n"};
  char *text = nullptr;
  FILE *stream = open_memstream(&text, &(size_t){});
  for (size_t i = 0; i < matrix->row_count; i++) {
    fputs(i == irregular_row ? prefix : "", stream);
    for (size_t j = 0; j < matrix->column_count; j++)
      fprintf(stream, "%s%.1f", j ? separators[style % COUNT_OF(separators)] : "",
              matrix_get_row(matrix, i)[j]);
    fprintf(stream, "%s%s", has_comments ? " # so" : "",
            line_endings[style / COUNT_OF(separators) % COUNT_OF(line_endings)]);
  }
  fclose(stream);
  return text;
}

THREADED_TEST(the_parallel_and_serial_parsers_give_the_same_matrices_and_errors) {
  static const char *const irregular_prefixes[] = {"", "# note\n", "x", "1 ", ",", "\t", "\r", "1e999 ", "+"};
  for (int iteration = 0; iteration < 27; iteration++) {
    Matrix expected =
        create_random_matrix(get_random_int(1500, 2000), get_random_int(1, iteration % 2 ? 30 : 3), 999);
    Matrix actual[2];
    const size_t irregular_row = (size_t)get_random_int(1, (int)expected.row_count - 1);
    const int style = get_random_int(0, 17);
    Error errors[2] = {};
    for (int has_comments = 0; has_comments < 2; has_comments++) {
      char *text = format_rows(&expected, style, irregular_row,
                               irregular_prefixes[iteration % COUNT_OF(irregular_prefixes)], has_comments);
      if (!parse_matrix_with_options((MatrixSource){.worker_count = 3}, text, &actual[has_comments]))
        errors[has_comments] = error;
      free(text);
    }
    ck_assert_str_eq(errors[0].message, errors[1].message);
    if (iteration % COUNT_OF(irregular_prefixes) < 2) ck_assert_str_eq(errors[0].message, "");
    if (!errors[0].message[0]) ck_assert_double_eq(compute_max_difference(&actual[0], &expected), 0);
    matrix_free(&expected);
    matrix_free(&actual[0]);
    matrix_free(&actual[1]);
  }
}

TEST(corrupted_text_gives_a_matrix_or_an_error_that_names_the_file) {
  for (int iteration = 0; iteration < 20000; iteration++) {
    char text[256];
    const int size =
        snprintf(text, sizeof text, "%s", equivalent_texts[iteration % COUNT_OF(equivalent_texts)]);
    for (int i = get_random_int(0, 3); i > 0; i--)
      text[get_random_int(0, size - 1)] = "\n\r\t ,;.\"[]{}(%#/*=e-1x\xC2"[get_random_int(0, 23)];
    Matrix matrix;
    bool ok = parse_unterminated_copy(text, (size_t)get_random_int(size / 2, size),
                                      &(MatrixSource){"m.txt", .expected_row_count = iteration % 7}, &matrix);
    if (ok ? matrix_get_entry_count(&matrix) == 0 : strncmp(error.message, "m.txt:", 6) != 0)
      ck_abort_msg("%s", text);
    matrix_free(&matrix);
  }
}

TEST(a_locale_with_decimal_commas_changes_nothing) {
  write_text("commas", "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3\nEND LC_NUMERIC\n");
  write_text("map", "<code_set_name> ANSI_X3.4-1968\nCHARMAP\n<U002C> \\x2c\n<U002E> \\x2e\nEND CHARMAP\n");
  run_shell("localedef -c -f ./map -i ./commas ./xx"); // fails on the missing categories
  setenv("LOCPATH", ".", true);
  ck_assert(setlocale(LC_NUMERIC, "xx") && strcmp(localeconv()->decimal_point, ",") == 0);
  Matrix matrix = parse_matrix_literal("1.5,2\n3,4.25\n");
  ck_assert(matrix.values[0] == 1.5 && matrix.values[3] == 4.25);
  matrix_free(&matrix);
  setlocale(LC_NUMERIC, "C");
}
