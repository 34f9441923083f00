// Selects a stepper, and maps between the membrane's nodes and that stepper's grid.
#include "fem/lab/lab.h"

#include <stdlib.h>

#include "fem/lab/stepper.h"

// One displacement at the latest two steps.
typedef struct Displacement {
  double u1, u2;
} Displacement;

struct Lab {
  LabMembrane membrane;
  Execution requested, execution;
  bool is_replayable; // its only stroke is lab_open()'s, so another back end can recompute its state
  const LabStepper *stepper;
  void *state;
  int grid_size; // cells per side of the stepper's grid
  int64_t step, step_count;
  // With a free edge the whole membrane drifts, until float rounding error exceeds its vibration. The grid
  // therefore stores displacements from the mean, and `mean` is stepped separately in double.
  Displacement mean;
  char description[LAB_DESCRIPTION_SIZE];
  float row_buffer[]; // one row of u1, then one row of u2
};

static LabCellReference map_node_to_cell(const Lab *lab, Node node) {
  return lab->stepper->has_folded_sides ? lab_map_to_interior(&lab->membrane, node)
                                        : (LabCellReference){node, 1};
}

static double compute_past_weight(const LabMembrane *membrane) {
  return (1 - membrane->eta) / (1 + membrane->eta);
}

// The stroke violates the boundary condition for one step: it displaces a side node without its interior
// neighbour, or the reverse. A grid with folded sides cannot represent that, so the returned u2 supplies the
// equivalent correction to the first step.
static Displacement compute_folded_stroke(const LabMembrane *membrane) {
  int n = membrane->nodes_per_side;
  Node hit = membrane->hit;
  LabConstants constants = lab_compute_constants(membrane);
  LabWeights first_weights = lab_compute_weights(&constants, 0);
  int containing_side_count = lab_count_adjacent_sides(hit.row, n) + lab_count_adjacent_sides(hit.column, n);
  if (containing_side_count == 2) return (Displacement){0, 0}; // nothing reads a corner
  if (containing_side_count == 1)
    return (Displacement){0, -(double)first_weights.neighbour / first_weights.past};
  int adjacent_side_count =
      lab_count_adjacent_sides(hit.row - 1, n - 2) + lab_count_adjacent_sides(hit.column - 1, n - 2);
  return (Displacement){1, adjacent_side_count * (double)first_weights.side / first_weights.past};
}

[[nodiscard]] static bool apply_strike(Lab *lab, double amount, Error *error) {
  Displacement stroke = compute_folded_stroke(&lab->membrane);
  bool has_drift = lab->membrane.gain == 1 && !lab_needs_double(&lab->membrane);
  double amount_per_node = has_drift ? amount / pow(lab->membrane.nodes_per_side - 2, 2) : 0;
  Displacement mean_change = {amount_per_node * stroke.u1, amount_per_node * stroke.u2};
  lab->mean = (Displacement){lab->mean.u1 + mean_change.u1, lab->mean.u2 + mean_change.u2};
  if (!lab->stepper->has_folded_sides) stroke = (Displacement){1, 0};

  Node struck_cell = map_node_to_cell(lab, lab->membrane.hit).cell;
  float *u1 = lab->row_buffer, *u2 = lab->row_buffer + lab->grid_size;
  for (int i = 0; i < lab->grid_size; i++) {
    if (i != struck_cell.row && !has_drift) continue;
    if (!lab->stepper->read_row(lab->state, i, u1, u2, error)) return false;
    for (int j = 0; j < lab->grid_size; j++) {
      double cell_amount = i == struck_cell.row && j == struck_cell.column ? amount : 0;
      u1[j] = (float)(u1[j] + cell_amount * stroke.u1 - mean_change.u1);
      u2[j] = (float)(u2[j] + cell_amount * stroke.u2 - mean_change.u2);
    }
    if (!lab->stepper->write_row(lab->state, i, u1, u2, error)) return false;
  }
  return true;
}

bool lab_strike(Lab *lab, double amount, Error *error) {
  lab->is_replayable = false;
  return apply_strike(lab, amount, error);
}

// These flags describe a CUDA launch, so `auto` selects a GPU for them if one is available.
static bool has_launch_shape(const Lab *lab) {
  return lab->requested.block_count || lab->requested.split ||
         (size_t)lab->requested.thread_count >= lab_count_cells(&lab->membrane);
}

[[nodiscard]] static bool choose_backend(Lab *lab, Error *error) {
  const double cell_count = (double)lab_count_cells(&lab->membrane);
  const double step_count = (double)lab->step_count;
  const bool needs_double = lab_needs_double(&lab->membrane);
  const int thread_count = lab->requested.thread_count;
  const double cpu_s =
      step_count * cell_count /
      (needs_double ? 1e9 : lab_estimate_cpu_cells_per_s(lab->membrane.nodes_per_side - 2, thread_count));
  const double cuda_s =
      thread_count ? INFINITY : step_count * fmax(0.25e-6, cell_count / 1e12) * (needs_double ? 12 : 1);
  return backend_choose(lab->requested.backend, has_launch_shape(lab) ? INFINITY : cpu_s,
                        has_launch_shape(lab) ? 0 : cuda_s, &lab->execution.backend, error);
}

static const LabStepper *select_stepper(const Lab *lab) {
  const bool needs_double = lab_needs_double(&lab->membrane);
#ifdef WITH_CUDA
  if (lab->execution.backend == BACKEND_CUDA)
    return needs_double                                           ? &lab_cuda_double_stepper
           : has_launch_shape(lab) || lab->requested.thread_count ? &lab_cuda_course_stepper
                                                                  : &lab_cuda_tile_stepper;
#endif
  return needs_double                               ? &lab_double_stepper
         : lab->execution.backend == BACKEND_SERIAL ? &lab_serial_stepper
                                                    : &lab_cpu_stepper;
}

// Opens a stepper on `lab->execution.backend`, with zero displacement.
[[nodiscard]] static bool open_stepper(Lab *lab, Error *error) {
  const LabMembrane *membrane = &lab->membrane;
  // With a launch shape, `thread_count` is a CUDA block size and not a CPU worker count.
  if (has_launch_shape(lab) && lab->execution.backend != BACKEND_CUDA &&
      lab->requested.backend != BACKEND_CPU)
    lab->execution.thread_count = 0;
  lab->stepper = select_stepper(lab);
  lab->grid_size = membrane->nodes_per_side - (lab->stepper->has_folded_sides ? 2 : 0);
  LabGrid grid = {lab->grid_size, map_node_to_cell(lab, membrane->pickup).cell,
                  lab_compute_constants(membrane), membrane};
  lab->state = lab->stepper->open(&grid, &lab->execution, lab->description, error);
  return lab->state != nullptr;
}

// Call after a failure. Returns false unless the back end that failed is a GPU that `auto` selected.
[[nodiscard]] static bool reopen_on_cpu(Lab *lab, Error *error) {
  if (!backend_fall_back_to_cpu(lab->requested.backend, &lab->execution.backend)) return false;
  if (lab->state) lab->stepper->close(lab->state);
  return open_stepper(lab, error);
}

[[nodiscard]] static bool advance_in_batches(Lab *lab, float *samples, size_t step_count, Error *error) {
  for (int64_t end = lab->step + (int64_t)step_count, batch_steps; lab->step < end;
       samples += batch_steps, lab->step += batch_steps) {
    batch_steps = MIN(end - lab->step, LAB_MAX_BATCH_STEPS - lab->step % LAB_MAX_BATCH_STEPS);
    if (!lab->stepper->advance(lab->state, lab->step, (int)batch_steps, samples, error)) return false;
  }
  return true;
}

// A failed GPU's state is lost, so the CPU computes the first `step_count` steps again.
[[nodiscard]] static bool replay_on_cpu(Lab *lab, int64_t step_count, Error *error) {
  const Displacement mean = lab->mean;
  if (!lab->is_replayable || !reopen_on_cpu(lab, error) || !apply_strike(lab, 1, error)) return false;
  lab->mean = mean;
  float discarded[LAB_MAX_BATCH_STEPS];
  for (lab->step = 0; lab->step < step_count;)
    if (!advance_in_batches(lab, discarded, MIN(COUNT_OF(discarded), (size_t)(step_count - lab->step)),
                            error))
      return false;
  return true;
}

Lab *lab_open_at_rest(const LabMembrane *membrane, int64_t step_count, Execution execution, Error *error) {
  Lab *lab = allocate_zeroed(1, sizeof *lab + 2 * (size_t)membrane->nodes_per_side * sizeof(float), error);
  if (!lab) return nullptr;
  *lab =
      (Lab){.membrane = *membrane, .requested = execution, .execution = execution, .step_count = step_count};
  if (choose_backend(lab, error) && (open_stepper(lab, error) || reopen_on_cpu(lab, error))) return lab;
  lab_close(lab);
  return nullptr;
}

Lab *lab_open(const LabMembrane *membrane, int64_t step_count, Execution execution, Error *error) {
  Lab *lab = lab_open_at_rest(membrane, step_count, execution, error);
  if (!lab) return nullptr;
  lab->is_replayable = true;
  if (apply_strike(lab, 1, error) || replay_on_cpu(lab, 0, error)) return lab;
  lab_close(lab);
  return nullptr;
}

void lab_close(Lab *lab) {
  if (lab && lab->state) lab->stepper->close(lab->state);
  free(lab);
}

[[nodiscard]] static bool read_lab_frames(void *context, float *samples, size_t *frame_count, Error *error) {
  Lab *lab = context;
  *frame_count = MIN(*frame_count, (size_t)(lab->step_count - lab->step));
  const int64_t first_step = lab->step;
  while (!advance_in_batches(lab, samples, *frame_count, error))
    if (!replay_on_cpu(lab, first_step, error)) return false;
  double factor = map_node_to_cell(lab, lab->membrane.pickup).factor;
  double past = compute_past_weight(&lab->membrane);
  for (size_t t = 0; t < *frame_count; t++) {
    lab->mean = (Displacement){lab->mean.u1 + past * (lab->mean.u1 - lab->mean.u2), lab->mean.u1};
    samples[t] = (float)(factor * samples[t] + lab->mean.u1);
  }
  return true;
}

SoundSource lab_get_source(Lab *lab) {
  // A block is long enough to amortize the call overhead, and short enough for regular progress updates.
  double span_count = 8e9 / ((double)lab->grid_size * lab->grid_size) / LAB_SPAN_STEPS;
  size_t block_frames = (size_t)fmin(LAB_MAX_BATCH_STEPS, LAB_SPAN_STEPS * ceil(span_count));
  return (SoundSource){
      .read_frames = read_lab_frames, .context = lab, .channel_count = 1, .block_frames = block_frames};
}

bool lab_read_row(Lab *lab, int row, float *u, Error *error) {
  while (!lab->stepper->read_row(lab->state, map_node_to_cell(lab, (Node){row, 0}).cell.row, lab->row_buffer,
                                 lab->row_buffer + lab->grid_size, error))
    if (!replay_on_cpu(lab, lab->step, error)) return false;
  for (int column = 0; column < lab->membrane.nodes_per_side; column++) {
    LabCellReference reference = map_node_to_cell(lab, (Node){row, column});
    // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): nodes_per_side is at least 3
    u[column] = (float)(reference.factor * lab->row_buffer[reference.cell.column] + lab->mean.u1);
  }
  return true;
}

Execution lab_get_execution(const Lab *lab) { return lab->execution; }

const char *lab_get_description(const Lab *lab) { return lab->description; }
