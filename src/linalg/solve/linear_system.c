#include "linalg/solve/linear_system.h"

#include "linalg/file/ambiguity.h"
#include "linalg/file/read.h"

[[nodiscard]] static bool read_right_hand_side(MatrixSource source, Matrix *b, Error *error) {
  if (!matrix_read(&source, b, error)) return false;
  if (b->row_count == 1 && b->column_count == source.expected_row_count && !matrix_transpose(b, error))
    return false;
  if (b->row_count == source.expected_row_count) return true;
  error_set(error, "dimension mismatch: b is %zu x %zu, and A has %zu rows", b->row_count, b->column_count,
            source.expected_row_count);
  return matrix_add_error_location(&source, error);
}

bool linear_system_read(const char *const paths[2], bool requires_square, int worker_count,
                        LinearSystem *system, Error *error) {
  *system = (LinearSystem){};
  MatrixSource source = {.name = paths[0], .worker_count = worker_count, .expects_square = requires_square};
  // An inverse is dense whatever A is.
  if (paths[1] ? !matrix_read_dense_or_sparse(&source, &system->dense, &system->sparse, error)
               : !matrix_read(&source, &system->dense, error))
    return false;
  system->row_count = MAX(system->dense.row_count, system->sparse.row_count);
  system->column_count = MAX(system->dense.column_count, system->sparse.column_count);
  if (requires_square && system->row_count != system->column_count) {
    const bool may_have_header =
        system->dense.row_count == system->column_count + 1 && has_numbered_first_row(&system->dense);
    error_set(error, "the matrix is %zu x %zu, which is not square%s%s", system->row_count,
              system->column_count, may_have_header ? "; if its first row is a header, put # before it" : "",
              paths[1] ? "; --least-squares accepts any shape" : "");
    return matrix_add_error_location(&source, error);
  }
  if (!paths[1]) return true;
  return read_right_hand_side((MatrixSource){.name = paths[1],
                                             .worker_count = worker_count,
                                             .expected_row_count = system->row_count,
                                             .commas = source.commas,
                                             .may_have_numbered_header = source.may_have_numbered_header},
                              &system->b, error);
}

bool linear_system_solve(const LinearSystem *system, SolveOptions options, Solution *solution, Error *error) {
  const Matrix *b = system->b.values ? &system->b : nullptr;
  return system->sparse.row_count ? solve_sparse(&system->sparse, b, options, solution, error)
                                  : solve_dense(&system->dense, b, options, solution, error);
}

void linear_system_free(LinearSystem *system) {
  matrix_free(&system->dense);
  triplet_matrix_free(&system->sparse);
  matrix_free(&system->b);
}
