// Converts between the project's Error and the library's DrumsynthError.
#pragma once

#include "base/error.h"
#include "drumsynth.h"

// Both return false. convert_to_public_error() accepts a null `destination`.
bool convert_to_public_error(DrumsynthError *destination, const Error *source);
bool convert_from_public_error(Error *destination, const DrumsynthError *source);
