// Finds a head's outline in an image.
#pragma once

#include "fem/key.h"
#include "image/png.h"

constexpr int MASK_MAX_SIDE = 256;

// The head consists of the pixels that differ from the background, which is the majority colour of the
// image's corners: dark on light, light on dark, or any colour on transparent. The result points to
// `coverage`, or is zeroed if the image has no shape.
Mask convert_image_to_mask(const Image *image, uint8_t coverage[MASK_MAX_SIDE * MASK_MAX_SIDE]);
