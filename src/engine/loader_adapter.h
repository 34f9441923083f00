// Lets a FileBundle load files through the caller's DrumsynthLoader.
#pragma once

#include "drumsynth.h"
#include "preset/file_bundle.h"

// The result refers to `loader`.
FileLoader wrap_public_loader(const DrumsynthLoader *loader);
