// Conversion of triplets to compressed sparse rows.
#pragma once

#include "linalg/file/triplets.h"
#include "linalg/solve/system_matrix.h"

// Sums entries with equal indices. Loads SuiteSparse. The caller frees `matrix`, even after a failure.
[[nodiscard]] bool sparse_matrix_from_triplets(const TripletMatrix *triplets, int worker_count,
                                               SparseMatrix *matrix, Error *error);
void sparse_matrix_free(SparseMatrix *matrix);
