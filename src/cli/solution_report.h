// The accuracy report and the singularity errors of `solve` and `invert`.
#pragma once

#include "linalg/solve/solve.h"

typedef enum ResultKind : int { RESULT_EXACT_SOLUTION, RESULT_LEAST_SQUARES, RESULT_INVERSE } ResultKind;

// Fails if A is singular and `result_kind` is an inverse, or an exact solution of an inconsistent system.
[[nodiscard]] bool check_result_exists(const Solution *solution, ResultKind result_kind, Error *error);

// One line on standard error: the residual, the condition, and the rank unless A is regular.
void solution_print_report(const Solution *solution, ResultKind result_kind);

// The back end's name, or "sparse".
const char *solution_get_method_name(const Solution *solution);
