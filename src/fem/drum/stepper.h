// The serial reference stepper. step_vector.h declares the vector code.
#pragma once

#include "fem/drum/body.h"

BodyRenderFunction drum_render_serial;
