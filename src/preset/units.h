// Quantities as a musician writes them: 14 in, 250ms, F#2.
#pragma once

#include "base/error.h"

// Returns the factor from `unit` to SI units, or 1 if it needs no conversion.
double get_unit_scale(const char *unit);

// Parses a bare number, or one followed by a unit compatible with `unit`. `*value` is in `unit`.
[[nodiscard]] bool parse_quantity(const char *text, const char *unit, double *value, Error *error);

// Parses a note in scientific pitch notation, with A4 at 440 Hz.
[[nodiscard]] bool parse_note(const char *text, double *hz, Error *error);
