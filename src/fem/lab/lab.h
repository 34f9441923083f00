// A running simulation of the lab membrane, on any back end. Not thread-safe.
#pragma once

#include "base/sound_source.h"
#include "compute/backend.h"
#include "fem/lab/membrane.h"

typedef struct Lab Lab;

// Both open a simulation of `step_count` samples. lab_open() also strikes the membrane once and, if a GPU
// that `auto` selected fails later, continues on the CPU unless lab_strike() has been called.
[[nodiscard]] Lab *lab_open(const LabMembrane *membrane, int64_t step_count, Execution execution,
                            Error *error);
[[nodiscard]] Lab *lab_open_at_rest(const LabMembrane *membrane, int64_t step_count, Execution execution,
                                    Error *error);
void lab_close(Lab *lab);

// Adds `amount` to u1 at the membrane's struck node.
[[nodiscard]] bool lab_strike(Lab *lab, double amount, Error *error);

// Returns a source of one sample per step, valid until lab_close(lab).
SoundSource lab_get_source(Lab *lab);

// Stores the displacement of the nodes of `row`, sides included, in `u`. Requires at least one completed
// step.
[[nodiscard]] bool lab_read_row(Lab *lab, int row, float *u, Error *error);

// The execution in use: `backend` is never BACKEND_AUTO, and `thread_count` is 0 if the request was ignored.
Execution lab_get_execution(const Lab *lab);

// Describes the stepper, for example "cpu, avx2, 4 threads".
const char *lab_get_description(const Lab *lab);
