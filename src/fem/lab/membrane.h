// The lab membrane: a square grid of nodes, struck once. Each step,
//
//   interior  u = (rho (up + down + left + right - 4 u1) + 2 u1 - (1 - eta) u2) / (1 + eta)
//   sides     u = gain * the interior neighbour
//   corners   u = gain * a side neighbour
//
// where u1 and u2 are the two previous steps. The sample is u at the pickup.
#pragma once

#include "base/error.h"

// Limits of LabMembrane.nodes_per_side.
constexpr int LAB_MIN_NODES = 3;
constexpr int LAB_MAX_NODES = 16384;

typedef struct Node {
  int row, column;
} Node;

typedef struct LabMembrane {
  int nodes_per_side;
  double rho;  // tension, up to 0.5
  double eta;  // loss
  double gain; // 0 is a clamped edge and 1 a free one
  Node hit;    // u1 starts at 1 here, and at 0 elsewhere
  Node pickup;
} LabMembrane;

SHARED_INLINE size_t lab_count_cells(const LabMembrane *membrane) {
  return (size_t)membrane->nodes_per_side * membrane->nodes_per_side;
}

// A node of the membrane is `factor` times a cell of some grid.
typedef struct LabCellReference {
  Node cell;
  double factor;
} LabCellReference;

// Maps `node` to a cell of the grid that contains only the interior nodes.
SHARED_INLINE LabCellReference lab_map_to_interior(const LabMembrane *membrane, Node node) {
  int last = membrane->nodes_per_side - 2;
  int row = MIN(MAX(node.row, 1), last);
  int column = MIN(MAX(node.column, 1), last);
  LabCellReference reference = {
      {row - 1, column - 1},
      (row == node.row ? 1 : membrane->gain) * (column == node.column ? 1 : membrane->gain)};
  return reference;
}

// Whether float rounding could cause a relative RMS error above 2e-4 within one second.
bool lab_needs_double(const LabMembrane *membrane);

// The number of steps in which the slowest mode decays by 80 dB, or infinity if it does not decay.
double lab_estimate_decay_steps(const LabMembrane *membrane);
