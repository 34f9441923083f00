#include "cli/solution_report.h"

#include <stdio.h>

typedef struct ReportField {
  char text[96];
} ReportField;

static ReportField format_rank(const Solution *solution) {
  ReportField field;
  snprintf(field.text, sizeof field.text, "%srank %s%zu of %zu",
           solution_is_singular(solution) ? "singular, " : "",
           solution->rank_is_upper_bound ? "at most " : "", solution->rank, solution->max_rank);
  return field;
}

static ReportField format_residual(const Solution *solution, ResultKind result_kind) {
  ReportField field;
  if (result_kind == RESULT_INVERSE)
    snprintf(field.text, sizeof field.text, "residual |A inv(A) - I| = %.2g", solution->residual_norm);
  else
    snprintf(field.text, sizeof field.text, "residual |Ax - b| = %.2g, relative %.2g",
             solution->residual_norm, solution->relative_residual);
  return field;
}

static ReportField format_condition(const Solution *solution) {
  ReportField field;
  const double unscaled = solution->condition;
  const double scaled = solution->scaled_condition;
  if (solution_is_singular(solution))
    snprintf(field.text, sizeof field.text, "condition %.2g or more", unscaled);
  else if (scaled > 0 && scaled < unscaled / 100)
    snprintf(field.text, sizeof field.text, "condition %.2g, or %.2g once scaled", unscaled, scaled);
  else
    snprintf(field.text, sizeof field.text, "condition %.2g", unscaled);
  return field;
}

bool check_result_exists(const Solution *solution, ResultKind result_kind, Error *error) {
  if (!solution_is_singular(solution) || result_kind == RESULT_LEAST_SQUARES) return true;
  if (result_kind == RESULT_INVERSE)
    return FAIL(error, "the matrix is %s, and has no inverse; %s", format_rank(solution).text,
                format_condition(solution).text);
  if (!solution->is_inconsistent) return true;
  return FAIL(error,
              "the matrix is %s, and there is no solution; %s; %s; --least-squares minimizes the residual",
              format_rank(solution).text, format_residual(solution, result_kind).text,
              format_condition(solution).text);
}

void solution_print_report(const Solution *solution, ResultKind result_kind) {
  const size_t unknown_count = solution->x.row_count;
  if (solution_is_singular(solution) || unknown_count != solution->residual.row_count)
    fprintf(stderr, "%s: %s%ssolution%s; ", format_rank(solution).text,
            solution->rank < unknown_count ? "minimum-norm " : "",
            result_kind == RESULT_LEAST_SQUARES ? "least-squares " : "",
            solution->minimizes_scaled_norm ? ", with the columns scaled" : "");
  if (solution->b_digit_count)
    fprintf(stderr, "rcond 1e-%d, as b has %d digits; ", solution->b_digit_count, solution->b_digit_count);
  fprintf(stderr, "%s; %s\n", format_residual(solution, result_kind).text, format_condition(solution).text);
}

const char *solution_get_method_name(const Solution *solution) {
  return solution->used_sparse_factors ? "sparse" : backend_names[solution->backend];
}
