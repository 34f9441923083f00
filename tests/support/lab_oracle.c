#include "support/lab_oracle.h"

#include <stdlib.h>

#include "compute/float_mode.h"
#include "support/testing.h"

static void step_oracle_grid(const LabMembrane *membrane, int n, double u[restrict n][n], double u1[n][n],
                             double u2[n][n]) {
  double rho = membrane->rho, eta = membrane->eta, gain = membrane->gain, scale = 1 / (1 + eta);
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++) {
      double laplacian = u1[i - 1][j] + u1[i + 1][j] + u1[i][j - 1] + u1[i][j + 1] - 4 * u1[i][j];
      u[i][j] = (rho * laplacian + 2 * u1[i][j] - (1 - eta) * u2[i][j]) * scale;
    }
  for (int j = 1; j < n - 1; j++) {
    u[0][j] = gain * u[1][j];
    u[n - 1][j] = gain * u[n - 2][j];
  }
  for (int i = 0; i < n; i++) {
    u[i][0] = gain * u[i][1];
    u[i][n - 1] = gain * u[i][n - 2];
  }
}

LabOracleResult run_lab_oracle(const LabMembrane *membrane, int step_count) {
  int n = membrane->nodes_per_side;
  double *grids[3];
  double *samples = allocate_zeroed((size_t)step_count, sizeof(double), &error);
  for (int i = 0; i < 3; i++) grids[i] = allocate_zeroed((size_t)n * n, sizeof(double), &error);
  grids[0][membrane->hit.row * n + membrane->hit.column] = 1;
  FloatMode mode = float_mode_flush_denormals();
  for (int t = 0; t < step_count; t++) {
    step_oracle_grid(membrane, n, (void *)grids[(t + 1) % 3], (void *)grids[t % 3],
                     (void *)grids[(t + 2) % 3]);
    samples[t] = grids[(t + 1) % 3][membrane->pickup.row * n + membrane->pickup.column];
  }
  float_mode_restore(mode);
  free(grids[(step_count + 1) % 3]);
  free(grids[(step_count + 2) % 3]);
  return (LabOracleResult){samples, grids[step_count % 3]};
}

void lab_oracle_result_free(LabOracleResult result) {
  free(result.samples);
  free(result.grid);
}
