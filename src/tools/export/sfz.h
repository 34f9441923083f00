// The text of an SFZ instrument. It uses only SFZ 1 opcodes, which every player supports.
#pragma once

#include "tools/export/plan.h"

// The caller frees the result. `samples_directory` is relative to the .sfz file.
[[nodiscard]] char *sfz_format_text(const ExportPlan *plan, const char *samples_directory, Error *error);

// The attenuation of every region that keeps the maximum volume within SFZ's range.
double sfz_compute_attenuation_db(const ExportPlan *plan);
