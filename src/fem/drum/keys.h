// The keys of a DrumDesign, and the rules that relate them.
#pragma once

#include "fem/body.h"

extern const KeyTable drum_keys;

bool drum_is_key_used(const BodyDesign *design, const Key *key);
[[nodiscard]] bool drum_validate_design(const BodyDesign *design, Error *error);
