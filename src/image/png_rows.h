// PNG's row filters, which store each byte as its difference from a prediction. A row's first byte is its
// filter type.
#pragma once

#include "image/raster.h"

BEGIN_C_API

// Writes row `y` to `row` with the Sub filter, which compresses nearly as well as the best of all five and is
// a single vector subtraction.
void png_filter_row(const Raster *raster, int y, unsigned char *row);

// Reverses the filters of colour pixels in place, one pixel per vector, several times as fast as lodepng.
// Sets the filter type of each processed row to 0, and leaves unsupported rows filtered. Reads up to
// PNG_ROWS_PADDING_BYTES past the end of `rows`.
constexpr int PNG_ROWS_PADDING_BYTES = 8;
void png_unfilter_rows(unsigned char *rows, size_t height, size_t width, size_t pixel_bytes);

// Converts 16-bit samples between PNG's big-endian order and the little-endian order of supported hosts.
void png_swap_bytes(unsigned char *samples, size_t size);

END_C_API
