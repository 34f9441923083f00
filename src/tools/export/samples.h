// Renders a plan's stroke jobs as one batch, into WAV files.
#pragma once

#include "tools/export/plan.h"

// Sets the measurements in `plan->samples`. `directory` must be temporary: a failure leaves files in it.
[[nodiscard]] bool samples_write(ExportPlan *plan, const char *directory, Backend *chosen_backend,
                                 Error *error);
