// The lab membrane's equations, transcribed in double precision and sharing no code with the steppers.
#pragma once

#include "fem/lab/membrane.h"

typedef struct LabOracleResult {
  double *samples; // one per step
  double *grid;    // after the last step
} LabOracleResult;

LabOracleResult run_lab_oracle(const LabMembrane *membrane, int step_count);
void lab_oracle_result_free(LabOracleResult result);
