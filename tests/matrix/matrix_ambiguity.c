// Text whose numbers are not all entries of one dense matrix.
#define SUITE "matrix_ambiguity"
#include "linalg/file/ambiguity.h"
#include "support/matrices.h"

#define OCTAVE "# Created by Octave 7.3.0\n# name: A\n# type: "
#define C_ARRAYS                                                           \
  "#ifndef W_H\r\n#define W_H\r\nfloat w[2][2] = {1, 2,\r\n3, 4};\r\n\r\n" \
  "// wide\r\nconst float W[1][3] =\r\n{{5, 6, 7}};\r\nint v[2] = {8, 9};\r\n#endif\r\n"

// `expected` is a matrix if it begins with a bracket, and otherwise an error.
static const struct {
  const char *text, *expected;
  MatrixSource source;
} cases[] = {
    {"3 3 3\n1 1 2\n2 2 4\n3 3 5\n",
     "m:1: this looks like (row, column, value) triples with no Matrix Market",
     {}},
    {"% from 0\n2 3 3\n0 0 2.5\n1 1 4\n0 2 5\n", "m:2: this looks like (row", {}},
    {"1 1 2\n2 1 -1\n2 2 4\n3 3 5\n", "triples", {}},
    {"row,col,value\n0,0,2\n0,2,1\n1,1,4\n2,2,5\n", "triples", {}},
    {"4 4 1\n1 1 2\n3 1 7\n3 3 5\n2 2 4\n", "triples", {}},
    {"3.0 3 3\n1 1 2\n2 2 4\n3 3 5\n", "[3 3 3; 1 1 2; 2 2 4; 3 3 5]", {}},
    {"2 2 2\n1 1 3\n2 2 4\n", "[2 2 2; 1 1 3; 2 2 4]", {}},
    {"1 1 1\n1 2 4\n1 3 9\n1 4 16\n", "[1 1 1; 1 2 4; 1 3 9; 1 4 16]", {}},
    {"1 1 5\n1 2 6\n2 1 7\n2 2 9\n", "[1 1 5; 1 2 6; 2 1 7; 2 2 9]", {}},

    {OCTAVE "sparse matrix\n# nnz: 2\n# rows: 2\n# columns: 3\n1 1 2\n2 3 4.5\n\n\n", "[2 0 0; 0 0 4.5]", {}},
    {OCTAVE "matrix\n# rows: 2\n# columns: 2\n 1 2\n 3 4\n", "[1 2; 3 4]", {}},
    {OCTAVE "scalar\n7\n", "[7]", {}},
    {OCTAVE "diagonal matrix\n# rows: 2\n# columns: 2\n1\n2\n", "Octave type 'diagonal matrix'", {}},
    {OCTAVE "double_range\n# base, limit, increment\n1 9 1\n", "Octave type 'double_range'", {}},
    {OCTAVE "scalar\n7\n\n# name: b\n# type: scalar\n8\n", "holds both 'A' and 'b'", {}},
    {"# name: blur\n# type: kernel\n1 2\n", "[1 2]", {}},

    {"0,1\n1.0,0.0\n1.0,1.0\n1.0,2.0\n", "m:1: this row may be pandas' default header", {}},
    {"0\t1\t2\n0.25\t3\t1\n", "default header", {}},
    {"0 1 2\n0.5 0.1 0.7\n0.2 0.3 0.9\n0.4 0.6 0.8\n", "default header", {}},
    {"0,1,2,3\n5,0,7,1\n2,2,2,2\n", "default header", {}},
    {"0,1,2\n1,2,3\n4,5,6\n7,8,9\n", "default header", {}},
    {"0,1,2\n0,0,0\n0,9,0\n0,0,0\n", "default header", {}},
    {"0,1,2\n0.5,0.3,0.9\n1.5,1.1,1.2\n", "default header", {}},
    {"0,1,2\n5,3,9\n1,1,1\n", "[0 1 2; 5 3 9; 1 1 1]", {.expects_square = true}},
    {"0,1,2\n-1,0,1\n-2,-1,0\n", "[0 1 2; -1 0 1; -2 -1 0]", {}},
    {"0\n1\n3\n", "like the matrix's first, may be pandas'", {.may_have_numbered_header = true}},
    {"0\n1.5\n3\n", "[0; 1.5; 3]", {}},
    {"0,1\n1.0,0.5\n", "[0 1; 1 0.5]", {.expects_square = true}},
    {"0.0,1\n1.0,0.0\n1.0,1.0\n", "[0 1; 1 0; 1 1]", {}},
    {"0 1\n0.5 1\n1 1\n", "[0 1; 0.5 1; 1 1]", {}},
    {"0,1,2,3\n4,5,6,7\n", "[0 1 2 3; 4 5 6 7]", {}},
    {"x,y\n0,1\n0.5,2.5\n1,4\n", "[0 1; 0.5 2.5; 1 4]", {}},

    {"     a  b\n0  1.5  2\n1  3.0  4\n2  5.0  9\n",
     "m:1: this header has no name for the first of the 3",
     {}},
    {"a  b\n0  1.5  2\n1  3.0  4\n", "row labels", {}},
    {"   unit price  n\n7         1.5  2\n3         3.0  4\n", "row labels", {}},
    {"      a  b\nid        \n7   1.5  2\n3   3.0  4\n", "row labels", {}},
    {"a b\n1 1.5 2\n2 3 4\n3 5 9\n4 1 1\n", "row labels", {}},
    {"   0  1\n0  5  6\n1  7  8\n", "a header and row labels", {}},
    {"Matrix A\n1 1 1\n2 4 8\n3 9 27\n", "[1 1 1; 2 4 8; 3 9 27]", {}},
    {" t   y\n 0 1.5\n 1 3.0\n", "[0 1.5; 1 3]", {}},

    {C_ARRAYS, "declares the arrays w, W, v;", {}},
    {C_ARRAYS, "[1 2; 3 4]", {.array_name = "w"}},
    {C_ARRAYS, "[5 6 7]", {.array_name = "W"}},
    {C_ARRAYS, "[8 9]", {.array_name = "v"}},
    {C_ARRAYS, "no array 'u', only w, W, v", {.array_name = "u"}},
    {"1 2\n", "declares no C array", {.array_name = "w"}},
};

TEST_EACH(indices_and_labels_are_never_read_as_entries, cases) {
  MatrixSource source = cases[_i].source;
  source.name = "m";
  Matrix matrix;
  const bool ok = parse_unterminated_copy(cases[_i].text, strlen(cases[_i].text), &source, &matrix);
  if (cases[_i].expected[0] == '[') {
    ASSERT_OK(ok);
    assert_matrix(&matrix, cases[_i].expected, 0);
  } else {
    ASSERT_FAILS(ok, cases[_i].expected);
  }
  matrix_free(&matrix);
}

TEST(under_one_in_a_thousand_tables_of_small_integers_resembles_triples) {
  constexpr int TABLE_COUNT = 100000;
  constexpr int MAX_ROWS = 12;
  double values[3 * MAX_ROWS];
  int match_count = 0;
  for (int i = 0; i < TABLE_COUNT; i++) {
    const Matrix table = {
        .row_count = (size_t)get_random_int(4, MAX_ROWS), .column_count = 3, .values = values};
    const int min = get_random_int(0, 1), max = get_random_int(3, 9);
    for (size_t j = 0; j < matrix_get_entry_count(&table); j++) values[j] = get_random_int(min, max);
    match_count += resembles_triples(&table);
  }
  ck_assert_int_lt(match_count, TABLE_COUNT / 1000);
}
