// The vector stepper of each CPU level.
#pragma once

#include "compute/vector.h"
#include "fem/drum/stepper.h"

BodyRenderFunction LIST_LEVEL_VARIANTS(drum_render_vector);
