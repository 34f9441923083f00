// The few modes of a bare head that decide the drum's note, found on the grid that will be stepped.
#pragma once

#include "fem/drum/design.h"
#include "fem/drum/model.h"

constexpr int HEAD_MAX_MODES = 10;

// Lowest first. Each shape is scaled so that its modal mass is node_count x node_kg.
typedef struct HeadModes {
  int count;
  double eigenvalue[HEAD_MAX_MODES];                       // of the grid's operator A
  double volume[HEAD_MAX_MODES];                           // mean displacement
  double seesaw[HEAD_MAX_MODES];                           // mean of displacement times x
  double lug_displacement[HEAD_MAX_MODES][DRUM_LUG_COUNT]; // at each shell contact
  double muffle_overlap[HEAD_MAX_MODES][HEAD_MAX_MODES];   // overlap of two modes under the muffling ring
} HeadModes;

// Computes the modes that couple to the air or the shell, and the seesaw mode if that is the note. Returns
// false if allocation fails.
[[nodiscard]] bool compute_head_modes(const DrumModel *model, const DrumDesign *design, int head,
                                      HeadModes *modes);
