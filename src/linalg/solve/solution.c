#include "linalg/solve/solution.h"

void solution_free(Solution *solution) {
  matrix_free(&solution->x);
  matrix_free(&solution->residual);
}
